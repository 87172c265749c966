package logs

import (
	"regexp"
	"slices"
	"strings"
)

// Kind is what a line complains of. These are the failures that no denied system call shows.
type Kind int

// The kinds.
const (
	// Escalation is a setuid program, such as sudo, that no-new-privileges has disarmed.
	Escalation Kind = iota
	// Nameless is a lookup of a UID that has no passwd entry.
	Nameless
	// Ownership is a program's check of a path's owner.
	Ownership
	// Death is a child process that ended badly.
	Death
)

// Complaint is a line of one of those kinds. An image can print anything, so no repair opens a path for it.
type Complaint struct {
	Kind Kind
	Line string
	// Paths are the absolute ones that the line names.
	Paths []string
}

// patterns are matched against a line in lower case. The first match decides.
var patterns = []*regexp.Regexp{
	Escalation: regexp.MustCompile(`"no new privileges" flag|effective uid is not 0|must be (suid|setuid)`),
	Nameless: regexp.MustCompile(`no user exists for uid|getpwuid|cannot find name for user|unknown (uid|userid)|look up effective user id|` +
		`uv_os_get_passwd|unable to look up current user|(not exist|not found) in the (passwd|password)|no (passwd|password) entry|local user with id \d+ does not exist`),
	Ownership: regexp.MustCompile(`(wrong|dubious|bad|unsafe|invalid) owner|must (be owned by|own)|not owned by|owned by (someone|another)`),
	Death:     regexp.MustCompile(`not expected\)|gave up|entered fatal state|segmentation fault|(exited|terminated|died) (with|abnormally|unexpectedly)`),
}

var (
	// hints keep the patterns away from nearly every line. Each pattern needs one of them.
	hints    = strings.Fields("uid user priv passw own expected gave fatal fault exited terminated died")
	absolute = regexp.MustCompile("(?:^|[\\s'\"`‘“(\\[<=:,])(/[\\pL\\pN_.@%+~/-]*)")
)

func parseComplaint(line string) (Complaint, bool) {
	lower := strings.ToLower(line)
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
		return Complaint{}, false
	}
	kind := slices.IndexFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(lower) })
	complaint := Complaint{Kind: Kind(kind), Line: line}
	for _, match := range absolute.FindAllStringSubmatch(line, 8) {
		complaint.Paths = append(complaint.Paths, strings.TrimRight(match[1], "."))
	}
	return complaint, kind >= 0
}
