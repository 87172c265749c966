package heuristics

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

// origin is where a setting stands. A later one overrides an earlier one.
type origin int

const (
	fromFile origin = iota
	fromVariable
	fromFlag
)

// maxSettings bounds the settings of one program, each of which is compared with all the others.
const maxSettings = 1000

var (
	// attached are the flags that keep a daemon on its terminal, where most then log.
	attached = regexp.MustCompile(`^--?(?:no-?daemon|fg|(?:log-?to-?)?std(?:err|out))$`)
	console  = regexp.MustCompile(`(?i)^(?:-|console|(?:stdio:)?(?:/dev/)?std(?:out|err))$`)
)

// gather keeps a setting for weigh, and follows it at once if it names a config file.
func (p *program) gather(s setting) {
	if len(s.values) == 0 || p.includes(s) {
		return
	}
	if len(p.settings) >= maxSettings {
		p.run.NoteUnknown(p.cmd.Path + " has more settings than are weighed")
		return
	}
	if s.key == "directory" || s.key == "chdir" {
		p.base = path.Clean(p.cmd.Abs(s.values[0]))
	}
	p.settings = append(p.settings, s)
}

// weigh turns the gathered settings into needs, except those that another overrides.
func (p *program) weigh() {
	settings := p.settings
	p.settings = nil
	logsToConsole := slices.ContainsFunc(p.cmd.Args, attached.MatchString)
	someLogToConsole := slices.ContainsFunc(settings, func(s setting) bool {
		return roleOfKey(s.key) == logRole && console.MatchString(s.values[0])
	})
	for i, s := range settings {
		if p.isOverridden(settings, i) || userKey.MatchString(s.key) && p.logsIn(s, settings) {
			continue
		}
		// A log directory that is left over says little once the logs in it were sent elsewhere.
		if roleOfKey(s.key) == logRole && s.origin == fromFile && (logsToConsole || someLogToConsole && strings.Contains(s.key, "dir")) {
			s.guarded = true
		}
		p.readSetting(s)
	}
}

// logsIn reports whether the user that a setting names is one to log in as, rather than to run as.
func (p *program) logsIn(user setting, settings []setting) bool {
	return p.isTool || theirsKey.MatchString(user.section+" "+user.key) || slices.ContainsFunc(settings, func(s setting) bool {
		return s.origin == user.origin && s.section == user.section && loginKey.MatchString(s.key) && !portValue.MatchString(s.values[0]) &&
			!anyAddress.MatchString(s.values[0]+":0") && !strings.Contains(s.values[0], "/")
	})
}

func (p *program) isOverridden(settings []setting, at int) bool {
	s := settings[at]
	for i, other := range settings {
		if (other.origin > s.origin || other.origin == s.origin && i > at) && p.overrides(other, s) {
			return true
		}
	}
	return false
}

// overrides reports whether a setting of higher precedence takes the place of s.
func (p *program) overrides(other, s setting) bool {
	switch {
	case s.key == "" || other.key == "":
		return false
	case other.origin == s.origin:
		// Many keys may be repeated, so only a plain cure counts: turned off, moved to a place that is open, or another port.
		return other.key == s.key && other.section == s.section &&
			(switchOff.MatchString(other.values[0]) || p.isOpen(other.values[0]) || plainPortKey.MatchString(s.key))
	case other.origin == fromFlag && roleOfKey(s.key) == pidRole && pathkind.OfFile(other.values[0]) == pathkind.Pid:
		return true
	case other.origin == fromFlag && (other.key == "p" || other.key == "port") && plainPortKey.MatchString(s.key):
		return portValue.MatchString(other.values[0])
	}
	theirs := joined(other.key)
	return theirs == joined(s.section+s.key) || other.origin == fromFlag && theirs == joined(s.key)
}

var plainPortKey = regexp.MustCompile(`^(?:server |listen )?port$`)

func joined(words string) string { return strings.ReplaceAll(words, " ", "") }

// isOpen reports whether the process may write an absolute path, or make it.
func (p *program) isOpen(name string) bool {
	if !path.IsAbs(name) {
		return false
	}
	for ; name != "/"; name = path.Dir(name) {
		if _, presence := p.run.Stat(name); presence != startup.Absent {
			return presence == startup.Unseen || p.run.Can(name, rootfs.Write)
		}
	}
	return false
}
