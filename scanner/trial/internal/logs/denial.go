package logs

import (
	"regexp"
	"slices"
	"strings"
)

// Kind is what a line says was refused.
type Kind int

// The kinds.
const (
	// Access is a path or a port that could not be used.
	Access Kind = iota
	// Ownership is a chmod, or a program's check of a path's owner.
	Ownership
	// Privilege is something that only root may do.
	Privilege
	// Escalation is a setuid program, such as sudo, that no-new-privileges has disarmed.
	Escalation
	// Identity is a lookup of a UID that has no passwd entry.
	Identity
	// Death is a child process that ended badly.
	Death
)

// Denial is a line that tells of a refusal. An image can print anything, so it is only a claim.
type Denial struct {
	Kind Kind
	Line string
	// Source is the log file or the probe that gave the line; empty for the container's output.
	Source string
	Phase  Phase
	// Paths are those that the line may be about, as it spells them.
	Paths []string
	// Mild is set when the line calls itself a warning, or says that the program goes on.
	Mild bool
}

// kinds are matched against the line in lower case. The first match decides.
var kinds = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{Escalation, regexp.MustCompile(`"no new privileges" flag|effective uid is not 0|must be (suid|setuid)`)},
	{Identity, regexp.MustCompile(`no user exists for uid|getpwuid|cannot find name for user|unknown (uid|userid)|look up effective user id|` +
		`uv_os_get_passwd|unable to look up current user|(not exist|not found) in the (passwd|password)|no (passwd|password) entry|local user with id \d+ does not exist`)},
	{Ownership, regexp.MustCompile(`(chmod|chgrp|utime|(chang|sett?|preserv)\w* (the )?(file )?(permissions|group of|times|mode)).*(not permitted|eperm)|` +
		`(not permitted|eperm).*(chmod|utime)|(wrong|dubious|bad|unsafe) owner|must be owned by|not owned by`)},
	{Privilege, regexp.MustCompile(`not permitted|\beperm\b|(must|need|has|have|only|requir)\w*\W+(\w+\W+){0,5}(root|super-?user)($|[^\w/-])|` +
		`(can't|cannot|unable to|could not|failed to) (drop priv|set ?(e?[ug]id|groups)|switch (to )?user|change (user|identity)|chroot)`)},
	{Access, regexp.MustCompile(`permission ?denied|\beacces\b|\berofs\b|(errno|errcode|os error)\W{0,3}(13|30)\b|accessdenied|access to the path|` +
		`read-?only (file ?system|database)|(not|n't|un) ?(writ(e?able)|readable|accessible)|insufficient permission|no (write|read) (permission|access)|` +
		`(can't|cannot|can not|unable to|could not|couldn't|failed to|failed|error) (creat|open|writ|sav|mkdir|lock)`)},
	{Death, regexp.MustCompile(`not expected\)|gave up|entered fatal state|segmentation fault|(exited|terminated|died) (with|abnormally|unexpectedly)`)},
}

var (
	// hints keep the patterns away from nearly every line. Each pattern needs one of them.
	hints = strings.Fields("not n't unable fail err denied uid user root owner priv pass perm acces erofs only able gave fatal fault exited terminated died")
	mild  = regexp.MustCompile(`\bwarn|\b(notice|info|debug)\b|\[w\]|ignor|falling back|fall ?back|continuing|skipping|disabl|instead|optional|non-?fatal|[,;] using |(going|carrying) on|temporary (cache|config)`)
	// place is where in its own code a program failed, as shells, PHP, Perl and Python tell it, or the exception's name.
	place    = regexp.MustCompile(`^\S+: (line )?\d+: | (in|at) (<b>)?/\S+ (on )?line |^\s*File "[^"]*", line |^[\w.$]+(Error|Exception):`)
	absolute = regexp.MustCompile("(?:^|[\\s'\"`‘“(\\[<=:,])(/[\\pL\\pN_.@%+~/-]*)")
	relative = regexp.MustCompile("['\"`‘“(]([\\w.][\\w.@%+~/-]*)\\\\?['\"`’”)]|(?:^|\\s)([\\w.][\\w@%+~-]*[./][\\w.@%+~/-]*)|\\s([\\w-]+): [Pp]ermission")
)

func parseDenial(line string) (Denial, bool) {
	lower := strings.ToLower(line)
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return Denial{}, false
	}
	for _, k := range kinds {
		if k.pattern.MatchString(lower) {
			return Denial{Kind: k.kind, Line: line, Paths: pathsIn(line), Mild: mild.MatchString(lower)}, true
		}
	}
	return Denial{}, false
}

// pathsIn returns what looks like a path, the absolute ones first.
func pathsIn(line string) []string {
	line = place.ReplaceAllString(line, " ")
	var paths []string
	for _, pattern := range []*regexp.Regexp{absolute, relative} {
		for _, match := range pattern.FindAllStringSubmatch(line, 8) {
			if name := strings.TrimRight(strings.Join(match[1:], ""), "."); name != "" && !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}
