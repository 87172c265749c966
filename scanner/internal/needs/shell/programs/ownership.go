package programs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// own does what only a path's owner may.
func (p proc) own(name, why string) status {
	p.MustMakeItself(p.Resolve(name))
	return p.AttemptExisting(startup.Need{Op: startup.Own, Path: name, Why: why, Advice: "do it when the image is built, or only under: if [ -O PATH ]"}, nil)
}

// ownAll is own for the first path at or below name that is another's.
func (p proc) ownAll(name string, recursive bool, why string) status {
	first := ""
	if recursive {
		p.Walk(name, func(inner string, entry *rootfs.Entry) bool {
			if first == "" && entry.Type != rootfs.Symlink && !p.Run.Container.Identity.Owns(entry) {
				first = inner
			}
			return first == ""
		})
	}
	if first == "" {
		first = name
	}
	return p.own(first, why)
}

var (
	modeAsOption = regexp.MustCompile(`^-[rwxXst]+$`)
	modeClause   = regexp.MustCompile(`^([ugoa]*)([-+=])([rwxX]*)$`)
)

func (p proc) chmod(args []string) status {
	args = slices.Clone(args)
	for i, arg := range args {
		if modeAsOption.MatchString(arg) && args[0] == "chmod" {
			args[i] = "a" + arg
		}
	}
	o := options.Parse(args[1:], "reference m x M X set")
	mode, names := o.Operand(0), o.After(1)
	if args[0] != "chmod" || o.Has("reference") {
		mode, names = "", o.Operands
	}
	return process.Each(names, func(name string) status {
		result := p.ownAll(name, o.Has("R recursive"), "changes its mode with "+args[0])
		if entry, _ := p.Stat(name); entry != nil && result.OK == text.Yes {
			// The mode of another's file may widen, as if the call had worked, but not narrow: that would raise false alarms.
			changed := changeMode(entry.Mode, mode)
			if !p.Run.Container.Identity.Owns(entry) {
				changed = entry.Mode | changed&0o111
			}
			p.Run.SetMode(p.Abs(name), changed)
		}
		return result
	})
}

// changeMode applies an octal or a plain symbolic mode, and ignores any other.
func changeMode(mode uint32, spec string) uint32 {
	if octal, err := strconv.ParseUint(spec, 8, 12); err == nil {
		return uint32(octal)
	}
	for clause := range strings.SplitSeq(spec, ",") {
		parts := modeClause.FindStringSubmatch(clause)
		if parts == nil {
			continue
		}
		var who, what uint32
		for _, letter := range parts[1] + parts[3] {
			who |= map[rune]uint32{'u': 0o700, 'g': 0o70, 'o': 0o7, 'a': 0o777}[letter]
			what |= map[rune]uint32{'r': 0o444, 'w': 0o222, 'x': 0o111, 'X': 0o111}[letter]
		}
		if who == 0 {
			who = 0o777
		}
		switch parts[2] {
		case "+":
			mode |= who & what
		case "-":
			mode &^= who & what
		default:
			mode = mode&^who | who&what
		}
	}
	return mode
}

func (p proc) chown(args []string) status {
	o := options.Parse(args[1:], "from reference")
	if o.Has("from reference") {
		return presumed
	}
	user, group, hasGroup := strings.Cut(o.Operand(0), ":")
	if _, found := p.FindUser(user); !hasGroup && found == text.No {
		user, group, _ = strings.Cut(user, ".")
	}
	if args[0] == "chgrp" {
		user, group = "", o.Operand(0)
	}
	return p.changeOwner(user, group, o.After(1), o.Has("R recursive"))
}

// changeOwner changes the owner or group of files. The owner may choose among its own groups; all else is for root.
func (p proc) changeOwner(user, group string, names []string, recursive bool) status {
	if user == "" && group == "" {
		return success
	}
	toSelf, toOwnGroup := text.Yes, text.Yes
	if user != "" {
		toSelf = text.Equal(process.IDOf(user, p.FindUser), p.ContainerAccount().UID)
	}
	if group != "" {
		toOwnGroup = p.inGroup(group)
	}
	need := startup.Need{Op: startup.Root, Capability: "CHOWN", Advice: "drop the change of owner, or " + process.OnlyAsRoot}
	receiver := p.describeUser(user)
	switch {
	case toSelf != text.No && toOwnGroup != text.No && !p.Run.Container.Has("CHOWN"):
		return process.Each(names, func(name string) status { return p.ownAll(name, recursive, "changes its owner or group") })
	case toSelf != text.No:
		receiver = "a group that it is not in"
	}
	asked := false
	return process.Each(names, func(name string) status {
		if _, exists := p.Lstat(name); exists == text.No {
			return p.Missing(name)
		}
		if asked {
			return success
		}
		asked, need.Why = true, "gives a file to "+receiver
		if text.Known(name) && p.Run.Container.Tree.Resolve(p.Abs(name)).Node != nil {
			need.Why = "gives " + p.Resolve(name) + " to " + receiver
		}
		return p.Attempt(need, nil)
	})
}
