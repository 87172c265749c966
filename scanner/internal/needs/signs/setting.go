package signs

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/source"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
	"github.com/uidready/uidready/scanner/report"
)

// setting is a flag, a variable or a directive.
type setting struct {
	// key and section are spelled by splitWords.
	key, section string
	values       []string
	evidence     report.Evidence
	// level is the most that the setting can show.
	level trace.Level
	// mayInclude is set where a config file that the setting names is surely this program's own.
	mayInclude bool
}

func (p *program) readSetting(s setting) {
	if len(s.values) == 0 {
		return
	}
	switch first := s.values[0]; {
	case userKey.MatchString(s.key) && s.section == "" || userKey.MatchString(s.key) && !theirsKey.MatchString(s.section):
		p.readUser(s, first)
	case strings.HasSuffix(s.key, "chroot") && path.IsAbs(first) && p.run.Container.Own.UID == 0:
		p.need(trace.Need{Op: trace.Root, Capability: "SYS_CHROOT", Why: "calls chroot", Advice: "turn the chroot off"}, s.level, s.evidence)
	case switchOff.MatchString(first):
		p.placed[roleOfKey(s.key)] = true
	case s.key == "directory" || s.key == "chdir":
		p.base = p.cmd.Abs(first)
		fallthrough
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
		p.need(trace.Need{
			Op: trace.Root, Capability: "SETUID", Why: "may switch to user " + account.Name, Advice: "leave the user setting out, or empty",
		}, min(s.level, trace.Possible), s.evidence)
	}
}

func (p *program) readPort(s setting) {
	for i, value := range s.values {
		match := portValue.FindStringSubmatch(value)
		if match == nil || i > 0 && value == match[1] && s.values[i-1] != "port" {
			continue
		}
		port, _ := strconv.Atoi(match[1])
		theirs := theirsKey.MatchString(s.key) || theirsKey.MatchString(s.section)
		named := listenKey.MatchString(s.key) || len(s.key) == 1 && (value != match[1] || s.key == "p")
		ours := surelyOurs.MatchString(s.key) && (s.section == "" || surelyOurs.MatchString(s.section+" port") || slices.Contains(p.names, s.section)) ||
			strings.HasPrefix(value, ":") || strings.HasPrefix(value, "0.0.0.0:") || strings.HasPrefix(value, "[::]:")
		if ours && !theirs && (named || s.key == "") || named && p.exposes(port) && (!theirs || strings.Contains(s.key, "listen")) {
			p.listens = true
			p.need(trace.Need{Op: trace.Listen, Port: port}, s.level, s.evidence)
		}
	}
}

func (p *program) exposes(port int) bool {
	return slices.ContainsFunc(p.run.Container.Image.Config.ExposedPorts, func(exposed string) bool {
		number, _, _ := strings.Cut(exposed, "/")
		return number == strconv.Itoa(port)
	})
}

// readPath weighs a value that may be a path, by its key first and by its own looks second.
func (p *program) readPath(s setting, value string) {
	if file, ok := source.SQLitePath(value); ok {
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
	isDir := presence == trace.Present && entry.Type == rootfs.Dir
	role := roleOfKey(s.key)
	if role == noRole && s.section != "" {
		if role = roleOfKey(s.section); role == inputRole {
			role = noRole
		}
	}
	looks := roleOfPath(name)
	if looks >= logRole && looks <= socketRole && (role != inputRole || looks != socketRole) {
		role = looks
	}
	switch {
	case s.mayInclude && (configKey.MatchString(s.key) || role == noRole && len(s.key) <= 1 && !isDir && isConfigName(name)):
		p.readConfigs(name, s.evidence)
	case role == noRole && isDir && (looks != noRole || p.isHandedOver(entry) && !p.holdsFiles(name) || p.isVolume(name) && !p.holdsFiles(name)):
		p.writes(max(looks, stateRole), name, true, s.level, s.evidence)
	case role == noRole && looks != noRole && presence == trace.Absent:
		p.writes(looks, name, path.Ext(name) == "", min(s.level, p.levelIn(name)), s.evidence)
	case role == noRole || role == inputRole:
		if isDir && role == noRole && p.run.Can(name, rootfs.Write) {
			p.placed[stateRole] = true
		}
		p.need(trace.Need{Op: trace.Read, Path: name}, s.level, s.evidence)
	case role == stateRole && presence == trace.Present && entry.UID == 0 && p.holdsFiles(name):
		// Data that root put there is as often read as written.
		p.writes(role, name, isDir, min(s.level, trace.Possible), s.evidence)
	default:
		p.writes(role, name, isDir || presence == trace.Absent && namesDirectory(s.key, role, name), s.level, s.evidence)
	}
}

// asPath makes a value absolute. A relative one counts only where its key or its looks leave no doubt.
func (p *program) asPath(s setting, value string) (string, bool) {
	if rest, ok := strings.CutPrefix(value, "~/"); ok {
		value = p.cmd.Env["HOME"] + "/" + rest
	}
	if !trace.Known(value) || value == "/" || strings.ContainsAny(value, " :,") || notLiteral.MatchString(value) && !configKey.MatchString(s.key) {
		return "", false
	}
	if path.IsAbs(value) {
		return value, true
	}
	name := path.Join(p.base, value)
	_, presence := p.run.Stat(name)
	keyed := roleOfKey(s.key) != noRole && (strings.HasSuffix(s.key, "dir") || strings.HasSuffix(s.key, "directory") || strings.HasSuffix(s.key, "path"))
	return name, presence == trace.Present && strings.ContainsAny(value, "./") || value != "" && keyed || strings.HasPrefix(value, "./")
}

func namesDirectory(key string, role role, name string) bool {
	return strings.Contains(key, "dir") || strings.Contains(key, "folder") || strings.HasSuffix(name, "/") ||
		path.Ext(name) == "" && !strings.Contains(key, "file") && (role == stateRole || role == cacheRole)
}

// writes records that the program writes at a path in some role.
func (p *program) writes(role role, name string, dir bool, level trace.Level, evidence report.Evidence) {
	p.placed[role] = true
	need := trace.Need{Op: trace.Write, Path: name, Dir: dir, Tree: dir && !isSystemDir(p.run.Resolve(name))}
	if role == socketRole && !dir {
		need.Fresh = true
	}
	p.need(need, level, evidence)
}

// levelIn trusts a path more when its directory was handed to an account.
func (p *program) levelIn(name string) trace.Level {
	if dir, presence := p.run.Stat(path.Dir(name)); presence == trace.Present && p.isHandedOver(dir) {
		return trace.Likely
	}
	return trace.Possible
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

func isSystemDir(name string) bool {
	return slices.Contains([]string{"/", "/tmp", "/run", "/run/lock", "/var", "/var/tmp", "/var/log", "/var/lib", "/var/cache", "/var/spool"}, name)
}
