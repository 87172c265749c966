package heuristics

import (
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

// role is what a path is for.
type role int

const (
	noRole role = iota
	stateRole
	logRole
	pidRole
	socketRole
	cacheRole
	outputRole
	// inputRole is a path that is only read, whatever else its name says.
	inputRole
)

// anyWord matches one of the given words in a key that splitWords has spelled out.
func anyWord(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^| )(?:` + strings.Join(strings.Fields(words), "|") + `)(?:s|file|dir|directory|path|folder|root|location)?(?: |$)`)
}

var (
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	nonWord   = regexp.MustCompile(`[^a-z0-9]+`)

	// roleWords are tried in order, so that "ssl_cert_cache" is an input and "log_data_dir" a log.
	roleWords = []struct {
		role  role
		words *regexp.Regexp
	}{
		{inputRole, anyWord(`conf config configuration cfg include cert certificate key ca crl ssl tls template static public doc document
			www html web module plugin lib library bin exec command cmd program helper script schema seed input import source src hint
			passwd password secret zone mime font locale asset textfile rule policy class url uri prefix format pattern alias
			upstream backend proxy remote connect client route endpoint`)},
		{pidRole, anyWord(`pid lock`)},
		{socketRole, anyWord(`sock socket unixsocket`)},
		{logRole, anyWord(`log logging errorlog accesslog`)},
		{cacheRole, anyWord(`cache tmp temp scratch run runtime`)},
		{outputRole, anyWord(`out output outfile dest destination export report result backup dump`)},
		{stateRole, anyWord(`data db database state storage store spool queue journal wal binlog upload session snapshot checkpoint
			persist persistence work working lease history repo repository filesystem meta`)},
	}

	configKey = anyWord(`conf config configuration cfg include ini settings`)
	theirsKey = anyWord(`upstream backend proxy remote connect client forward forwarder target peer smtp mail ldap db database redis
		advertise advertised public external acl allow safe ssl relay master parent dest destination outgoing query url host nameserver`)
	// loginKey is a setting that only a client has.
	loginKey   = regexp.MustCompile(`^(?:db ?name|database|password|h|host)$`)
	userKey    = regexp.MustCompile(`^(?:\w+ )?(?:user|username|run as|run as user|setuid|uid|effective user)$`)
	embedded   = regexp.MustCompile(`^(?:[a-z]+:(?://)?|[\w-]+=)(/.*)`)
	switchOff  = regexp.MustCompile(`(?i)^(?:|-|none|off|no|false|null|stdout|stderr|console|syslog|stdio:/dev/\w+|/dev/.*|/proc/.*)$`)
	notLiteral = regexp.MustCompile(`[$%{}*<>|@]`)
)

// splitWords spells a key such as "--storage.tsdbPath" as "storage tsdb path".
func splitWords(key string) string {
	return strings.TrimSpace(nonWord.ReplaceAllString(strings.ToLower(wordBreak.ReplaceAllString(key, "$1 $2")), " "))
}

func roleOfKey(words string) role {
	for _, candidate := range roleWords {
		if candidate.words.MatchString(words) {
			return candidate.role
		}
	}
	return noRole
}

var roleOfKind = map[pathkind.Kind]role{
	pathkind.Data: stateRole, pathkind.Cache: cacheRole, pathkind.Log: logRole, pathkind.Pid: pidRole, pathkind.Lock: pidRole, pathkind.Socket: socketRole,
}

// roleOfPath goes by the extension and by the file system hierarchy.
func roleOfPath(name string) role {
	if kind := pathkind.OfFile(name); kind.Transient() && path.Ext(name) != "" {
		return roleOfKind[kind]
	}
	if pathkind.Temp.Enclosing(name) != "" {
		return noRole
	}
	return roleOfKind[pathkind.OfPlace(name)]
}

// roleOfSetting goes by the key, then by the section. An extension such as .pid says more than either.
func roleOfSetting(s setting, name string) role {
	role, looks := roleOfKey(s.key), roleOfPath(name)
	if inSection := roleOfKey(s.section); role == noRole && inSection != inputRole {
		role = inSection
	}
	switch {
	case looks == logRole, looks == pidRole, looks == socketRole && role != inputRole:
		return looks
	case role == noRole && listenKey.MatchString(s.key) && path.Ext(name) != "" && pathkind.Runtime.Enclosing(name) != "":
		return socketRole
	}
	return role
}

var (
	afterCrash = anyWord(`core coredump crash heap.?dump panic xx.error`)
	overflow   = anyWord(`upload tmp temp`)
	// placeKey ends in a word that asks for a path.
	placeKey = regexp.MustCompile(`(?:dir|directory|path|folder|root|location|file|output)$`)
)

// isOccasional spots the places that a program writes only when it crashes, or when a request outgrows its memory.
func isOccasional(key, name string) bool {
	return afterCrash.MatchString(key) || overflow.MatchString(key) && rootfs.Within(name, "/var/cache")
}

func isConfigName(name string) bool {
	return pathkind.OfFile(name) == pathkind.Config || pathkind.OfPlace(name) == pathkind.Config || strings.Contains(strings.ToLower(path.Base(name)), "conf")
}
