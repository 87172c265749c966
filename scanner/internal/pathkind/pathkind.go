// Package pathkind says what a path is for, by the conventions of its name and place. The scan, the planner
// and verify all ask here, so that they agree. Paths are absolute and clean.
package pathkind

import (
	"path"
	"regexp"
	"strings"
)

// Kind is what a path is for.
type Kind int

// The kinds. Those from Data to Socket are written while a program runs.
const (
	Unknown Kind = iota
	// Data should outlive the container.
	Data
	Cache
	Log
	Pid
	Lock
	Socket
	Config
	Secret
	Code
)

// Written reports whether programs write such a path while they run.
func (k Kind) Written() bool { return k >= Data && k <= Socket }

// Transient reports whether such a path is written, and may be lost.
func (k Kind) Transient() bool { return k.Written() && k != Data }

// IsScratch reports whether programs expect a directory to start empty, whatever the image has there.
func IsScratch(dir string) bool { return OfDir(dir).Transient() || OfPlace(dir).Transient() }

const scriptExtensions = ".sh .bash .envsh .py .js .mjs .cjs .ts .rb .ru .pl .psgi .php .cgi"

// table gives each kind's file extensions, a pattern for further file names, its directory names,
// and the system's directories below which all is of that kind. The first match wins.
var table = []struct {
	kind                            Kind
	extensions, files, dirs, places string
}{
	{
		kind: Code,
		extensions: scriptExtensions + " .pyc .pyi .pyx .pyd .pth .pm .phar .inc .jsx .tsx .node .wasm .lua .tcl .r .jl .jar .war .ear .class " +
			".jsp .groovy .so .dll .exe .beam .ex .exs .go .html .htm .css .erb .twig .vue",
		files: `\.so\.\d`,
		dirs: "bin sbin lib lib64 libs libexec src app node_modules site-packages dist-packages vendor venv .venv __pycache__ " +
			"plugins modules extensions scripts hooks .git webapps public static html htdocs www templates themes",
	},
	{kind: Socket, files: `(^|[._-])(sock|socket|fifo|ctl)$|^\.s\.pgsql`},
	{kind: Lock, files: `(^|[._-])(lock|lck)$`, dirs: "lock locks"},
	{kind: Pid, files: `(^|[._-])pid$`, dirs: "pids"},
	{kind: Log, extensions: ".err .out", files: `(^|[._-])log$`, dirs: "log logs", places: "/var/log"},
	{kind: Config, extensions: ".crt .pub", files: `(^|[._-])(ca|certs?|(full)?chain|bundle)\.pem$`},
	{
		kind:       Secret,
		extensions: ".key .pem .p12 .pfx .jks .keystore .keytab .gpg .kdbx .htpasswd .cookie .env",
		files: `(^|[._-])(secrets?|passw(or)?ds?|credentials?|tokens?|private|g?shadow)([._-]|$)|_history$|^(key|auth\.json)$|` +
			`^\.(env|npmrc|pypirc|my\.cnf|s3cfg|boto|dockercfg)(\.|$)|` + ownerOnlyName + `|` + sshKeyName,
		dirs: "secret secrets private credentials tokens .aws .azure .kube .docker .gnupg .ssh",
	},
	{
		kind:       Config,
		extensions: ".conf .cfg .cnf .ini .toml .yaml .yml .json .xml .properties .options .load .policy .hcl .htaccess .tmpl .tpl .template .j2 .sql",
		files:      `(rc|config)$|^(caddy|core|proc)file$`,
		dirs:       "etc conf config configs configuration settings certs ssl",
		places:     "/etc /usr/local/etc",
	},
	{
		kind: Cache,
		dirs: "cache caches .cache tmp .tmp temp work run .npm .yarn .pnpm-store .node-gyp .m2 .gradle .ivy2 .sbt .nuget .composer",
		// What lies in /run is gone at the next start, like a cache.
		places: "/var/cache /run /var/run /var/lock /tmp /var/tmp",
	},
	{
		kind: Data, extensions: ".db .sqlite .sqlite3 .rdb .aof .mdb .wal",
		dirs:   "data .data db state storage upload uploads sessions spool var instance output backups",
		places: "/var/lib /var/db /var/spool /var/mail /var/opt",
	},
}

// The table, ready for look-up.
var (
	byExtension, byDir, byPlace = map[string]int{}, map[string]int{}, map[string]int{}
	filePatterns                = make([]*regexp.Regexp, len(table))
)

func init() {
	for i, row := range table {
		for words, index := range map[string]map[string]int{row.extensions: byExtension, row.dirs: byDir, row.places: byPlace} {
			for word := range strings.FieldsSeq(words) {
				index[word] = i
			}
		}
		if row.files != "" {
			filePatterns[i] = regexp.MustCompile(row.files)
		}
	}
}

func kindIn(index map[string]int, word string) Kind {
	if row, found := index[word]; found {
		return table[row].kind
	}
	return Unknown
}

// OfExtension goes by a file's extension alone, which is quick enough for every file of an image.
func OfExtension(name string) Kind { return kindIn(byExtension, strings.ToLower(path.Ext(name))) }

// OfFile goes by a file's own name.
func OfFile(name string) Kind {
	base := strings.ToLower(path.Base(name))
	row, found := byExtension[path.Ext(base)]
	for i, pattern := range filePatterns {
		if found && i == row || pattern != nil && pattern.MatchString(base) {
			return table[i].kind
		}
	}
	return Unknown
}

// OfDir goes by a directory's own name.
func OfDir(name string) Kind {
	if path.Ext(name) == ".d" {
		return Config
	}
	return kindIn(byDir, strings.ToLower(path.Base(name)))
}

// OfPlace goes by the directory of the system that a path lies below.
func OfPlace(name string) Kind {
	for len(name) > 1 {
		if name = path.Dir(name); kindIn(byPlace, name) != Unknown {
			return kindIn(byPlace, name)
		}
	}
	return Unknown
}

// OfWrite says what a program keeps at a path that it writes, by all parts of the path. It is Unknown or a written kind.
// A database in a directory for temporary files is transient.
func OfWrite(name string) Kind {
	if IsOptional(name) {
		return Cache
	}
	kinds := []Kind{OfFile(name)}
	for dir := name; len(dir) > 1; dir = path.Dir(dir) {
		if kinds = append(kinds, kindIn(byPlace, dir)); !IsShared(dir) {
			kinds = append(kinds, OfDir(dir))
		}
	}
	found := Unknown
	for _, kind := range kinds {
		if kind.Transient() {
			return kind
		} else if kind == Data {
			found = Data
		}
	}
	return found
}

// IsLasting reports whether a written path holds data that should outlive the container.
func IsLasting(name string, inVolume bool) bool {
	kind := OfWrite(name)
	return kind == Data || kind == Unknown && inVolume
}

// IsScript reports whether a file is source code that an interpreter runs as it stands.
func IsScript(name string) bool {
	return path.Ext(name) != "" && strings.Contains(scriptExtensions+" ", path.Ext(name)+" ")
}

// IsPidOrLog reports whether a missing path names a file that may start empty, rather than a directory.
func IsPidOrLog(name string) bool {
	kind := OfFile(name)
	return path.Ext(name) != "" && (kind == Pid || kind == Log)
}

// IsExclusive reports whether a file is one that its program may insist on making itself.
func IsExclusive(name string) bool {
	kind := OfFile(name)
	return kind == Pid || kind == Lock || kind == Socket
}
