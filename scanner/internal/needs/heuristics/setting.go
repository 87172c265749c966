package heuristics

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/appcode"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

// setting is a flag, a variable or a directive.
type setting struct {
	// key and section are spelled by splitWords.
	key, section string
	values       []string
	origin       origin
	evidence     report.Evidence
	// level is the most that the setting can show.
	level startup.Level
	// mayInclude is set where a config file that the setting names is surely this program's own.
	mayInclude bool
}

func (p *program) readSetting(s setting) {
	switch first := s.values[0]; {
	case userKey.MatchString(s.key):
		// A tool's user is the one that it logs in as.
		if !p.isTool && !theirsKey.MatchString(s.section+" "+s.key) {
			p.readUser(s, first)
		}
	case strings.HasSuffix(s.key, "chroot") && path.IsAbs(first) && p.run.Container.Own.UID == 0:
		p.need(startup.Need{Op: startup.Root, Capability: "SYS_CHROOT", Why: "calls chroot", Advice: "turn the chroot off"}, s.level, s.evidence)
	case switchOff.MatchString(first):
		p.placed[roleOfKey(s.key)] = true
	default:
		p.readPort(s)
		for _, value := range s.values {
			p.readPath(s, value)
		}
	}
}

// readUser notes the account. Many programs ignore it unless they are root, so the switch is only possible.
func (p *program) readUser(s setting, name string) {
	c := p.run.Container
	if account := c.Accounts.User(name); name != "" && !account.Unresolved && account.Name != "" && account.UID != c.Identity.UID {
		p.accounts = append(p.accounts, account.Name)
		p.run.NoteSwitch(name)
		p.need(startup.Need{
			Op: startup.Root, Capability: "SETUID", Why: "may switch to user " + account.Name, Advice: "leave the user setting out, or empty",
		}, min(s.level, startup.Possible), s.evidence)
	}
}

// readPath weighs a value that may be a path, by its key first and by its own looks second.
func (p *program) readPath(s setting, value string) {
	if file, ok := appcode.SQLitePath(value); ok {
		p.writes(stateRole, path.Dir(p.cmd.Abs(file)), true, s.level, s.evidence)
		p.writes(stateRole, p.cmd.Abs(file), false, s.level, s.evidence)
		return
	}
	if match := embedded.FindStringSubmatch(value); match != nil && !strings.HasPrefix(value, "http") {
		value = match[1]
	}
	name, isPath := p.asPath(s, value)
	if !isPath {
		return
	}
	entry, presence := p.run.Stat(name)
	isDir := presence == startup.Present && entry.Type == rootfs.Dir
	role := roleOfSetting(s, name)
	if isOccasional(s.key, name) {
		s.level = min(s.level, startup.Possible)
	}
	switch {
	case role == noRole:
		p.readUnexplained(s, name)
	case role == inputRole:
		p.need(startup.Need{Op: startup.Read, Path: name}, s.level, s.evidence)
	case role == stateRole && presence == startup.Present && (entry.UID == 0 && p.holdsFiles(name) || HoldsSite(p.run, name)):
		// Data that root put there is as often read as written, and a site is mostly served.
		p.writes(role, name, isDir, min(s.level, startup.Possible), s.evidence)
	default:
		p.writes(role, name, isDir || presence == startup.Absent && namesDirectory(s.key, role, name), s.level, s.evidence)
	}
}

// readUnexplained weighs a path whose key, such as -d, does not say what it is for.
func (p *program) readUnexplained(s setting, name string) {
	entry, presence := p.run.Stat(name)
	isDir := presence == startup.Present && entry.Type == rootfs.Dir
	isEmpty := isDir && !p.holdsFiles(name)
	toBeMade := presence == startup.Absent && path.Ext(name) == ""
	switch looks, called := roleOfPath(name), roleOfName(name); {
	case isDir && looks != noRole:
		p.writes(looks, name, true, s.level, s.evidence)
	case presence == startup.Absent && looks != noRole:
		p.writes(looks, name, toBeMade, min(s.level, p.levelIn(name)), s.evidence)
	case isEmpty && (p.isHandedOver(entry) || p.isVolume(name)), p.keepsState && (isEmpty || toBeMade) && called != noRole:
		p.placed[max(called, stateRole)] = true
		p.suggest(startup.Prepared, name, true, s.evidence)
	default:
		// Whoever names an open directory has most likely moved the state there.
		p.placed[stateRole] = p.placed[stateRole] || (isDir || toBeMade) && p.isOpen(name)
		p.need(startup.Need{Op: startup.Read, Path: name}, s.level, s.evidence)
	}
}

// asPath makes a value absolute. A relative one counts only where its key or its looks leave no doubt.
func (p *program) asPath(s setting, value string) (string, bool) {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		value = path.Join(p.run.Home(p.cmd), rest)
	}
	if !startup.Known(value) || value == "/" || strings.ContainsAny(value, " :,") || notLiteral.MatchString(value) && !configKey.MatchString(s.key) {
		return "", false
	}
	if path.IsAbs(value) {
		return value, true
	}
	name := path.Join(p.base, value)
	_, presence := p.run.Stat(name)
	keyed := roleOfKey(s.key) != noRole && (strings.HasSuffix(s.key, "dir") || strings.HasSuffix(s.key, "directory") || strings.HasSuffix(s.key, "path"))
	return name, presence == startup.Present && strings.ContainsAny(value, "./") || value != "" && keyed || strings.HasPrefix(value, "./")
}

func namesDirectory(key string, role role, name string) bool {
	return strings.Contains(key, "dir") || strings.Contains(key, "folder") || strings.HasSuffix(name, "/") ||
		path.Ext(name) == "" && !strings.Contains(key, "file") && (role == stateRole || role == cacheRole)
}

// writes records that the program writes at a path in some role.
func (p *program) writes(role role, name string, dir bool, level startup.Level, evidence report.Evidence) {
	p.placed[role] = true
	need := startup.Need{Op: startup.Write, Path: name, Dir: dir, Tree: dir && !pathkind.IsShared(p.run.Resolve(name))}
	if (role == socketRole || role == pidRole) && !dir {
		need.Fresh = true
	}
	p.need(need, level, evidence)
}

// levelIn trusts a path more when its directory was handed to an account.
func (p *program) levelIn(name string) startup.Level {
	if dir, presence := p.run.Stat(path.Dir(name)); presence == startup.Present && p.isHandedOver(dir) {
		return startup.Likely
	}
	return startup.Possible
}

// isHandedOver reports whether someone made a path writable for an account other than root.
func (p *program) isHandedOver(e *rootfs.Entry) bool {
	return e.UID != 0 && e.Mode&0o200 != 0 || e.GID != 0 && e.Mode&0o020 != 0
}

func (p *program) isVolume(name string) bool {
	return slices.ContainsFunc(p.run.Container.Image.Config.Volumes, func(volume string) bool { return rootfs.Within(name, path.Clean(volume)) })
}

// holdsFiles reports whether a path is, or has below it, a file with content that is not hidden.
func (p *program) holdsFiles(name string) bool {
	found := false
	p.run.Walk(name, func(below string, e *rootfs.Entry) bool {
		found = found || e.Type == rootfs.File && e.Size > 0 && path.Base(below)[0] != '.'
		return !found
	})
	return found
}

// HoldsSite reports whether a directory has a front page, which marks it as content to serve, whoever owns it.
func HoldsSite(run *startup.Run, dir string) bool {
	return appcode.FirstFile(run, dir+"/index.html", dir+"/index.htm") != ""
}
