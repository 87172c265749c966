package heuristics

import (
	"path"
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
	// variable is the name of one, as it is written.
	variable string
	// isOwn is set where the setting is surely meant for this program, and guarded where the program may do without it.
	isOwn, guarded bool
	// mayBeOperand is set for the last word of a command, which the flag before it need not take.
	mayBeOperand bool
}

// needs records what a setting says in so many words.
func (p *program) needs(s setting, need startup.Need) {
	need.Guarded, need.Evidence = need.Guarded || s.guarded, s.evidence
	p.need(startup.Setting, need)
}

func (p *program) readSetting(s setting) {
	switch first := s.values[0]; {
	case userKey.MatchString(s.key):
		p.readUser(s, first)
	case strings.HasSuffix(s.key, "chroot") && path.IsAbs(first) && p.run.Container.Own.UID == 0:
		p.needs(s, startup.Need{Op: startup.Root, Capability: "SYS_CHROOT", Why: "calls chroot", Advice: "turn the chroot off"})
	case switchOff.MatchString(first):
		p.placed[roleOfKey(s.key)] = true
	default:
		p.readPort(s)
		for _, value := range s.values {
			p.readPath(s, value)
		}
	}
}

// readUser notes the account. Many programs ignore it unless they are root, so the switch is guarded.
func (p *program) readUser(s setting, name string) {
	c := p.run.Container
	if account := c.Accounts.User(name); name != "" && !account.Unresolved && account.Name != "" && account.UID != c.Identity.UID {
		p.accounts = append(p.accounts, account.Name)
		p.run.NoteSwitch(name)
		p.needs(s, startup.Need{
			Op: startup.Root, Capability: "SETUID", Why: "may switch to user " + account.Name, Advice: "leave the user setting out, or empty",
			Guarded: true,
		})
	}
}

// readPath weighs a value that may be a path, by its key first and by its own looks second.
func (p *program) readPath(s setting, value string) {
	if file, ok := appcode.SQLitePath(value); ok {
		p.writes(s, stateRole, path.Dir(p.cmd.Abs(file)), true)
		p.writes(s, stateRole, p.cmd.Abs(file), false)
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
	s.guarded = s.guarded || isOccasional(s.key, name)
	if s.variable != "" && presence == startup.Present && entry.Type == rootfs.File {
		p.needs(s, startup.Need{Op: startup.Read, Path: name})
	}
	isFilled := presence == startup.Present && p.holdsFiles(name)
	isBare := isDir && !isFilled || presence == startup.Absent && path.Ext(name) == ""
	switch kind := pathkind.OfWrite(name); {
	case role == noRole && isBare && (kind.Written() || p.run.Container.InVolume(name) || isDir && p.isHandedOver(entry)):
		// Its key, such as -d, does not say what it is for.
		p.placed[roleOfKind[kind]] = true
		p.placed[stateRole] = p.placed[stateRole] || kind != pathkind.Log && s.isOwn
		p.pointsAt(s, name, true)
	case role == noRole, role == inputRole:
		// Whoever names an open directory has most likely moved the state there.
		p.placed[stateRole] = p.placed[stateRole] || role == noRole && isBare && p.isOpen(name)
		s.guarded = s.guarded || !s.isOwn
		p.needs(s, startup.Need{Op: startup.Read, Path: name})
	case isFilled && (role == stateRole && entry.UID == 0 || s.mayBeOperand && !placeKey.MatchString(s.key)):
		// What the image brings along is as often read as written.
		p.placed[role] = true
		p.suggest(startup.Loss, name, isDir, s.evidence)
	case isFilled && role == stateRole && isDir:
		p.placed[role] = true
		p.pointsAt(s, name, true)
	default:
		p.writes(s, role, name, isDir || presence == startup.Absent && namesDirectory(s.key, role, name))
	}
}

// writes records a setting whose name says that a path is written. A variable has to be one that the program reads.
func (p *program) writes(s setting, role role, name string, dir bool) {
	p.placed[role] = true
	need := p.writing(name, dir, s.evidence)
	need.Fresh = (role == socketRole || role == pidRole) && !dir
	if s.variable == "" || s.isOwn || p.isDenied(need) && p.spells(s.variable) {
		p.needs(s, need)
	} else {
		p.pointsAt(s, name, dir)
	}
}

// pointsAt records a setting that only points at a path, with the conventions that say that data is kept there.
func (p *program) pointsAt(s setting, name string, dir bool) {
	if s.guarded {
		p.suggest(startup.Loss, name, dir, s.evidence)
		return
	}
	p.suggest(startup.Prepared, name, dir, s.evidence)
	if dir && p.isStateDir(name) {
		p.suggest(startup.StateDir, name, true, s.evidence)
	}
	if dir && p.run.Container.InVolume(path.Dir(name)) && pathkind.OfPlace(name) != pathkind.Config && pathkind.OfDir(name) < pathkind.Config {
		p.suggest(startup.Volume, name, true, s.evidence)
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

// isHandedOver reports whether someone made a path writable for an account other than root.
func (p *program) isHandedOver(e *rootfs.Entry) bool {
	return e.UID != 0 && e.Mode&0o200 != 0 || e.GID != 0 && e.Mode&0o020 != 0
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
