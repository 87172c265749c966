package programs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// ownLine looks up the running UID.
func (p proc) ownLine() (process.AccountLine, status) {
	line, found := p.FindUser(p.User.UID)
	if found != text.No {
		p.LastName = line.Name
		return line, status{OK: found}
	}
	result := failure
	if p.User.UID == p.ContainerAccount().UID {
		// A failed lookup is how scripts find out that they must add an entry, so it counts only where it is fatal.
		at := p.Handling
		if p.Impact() == process.Ignored {
			at = process.Handled
		}
		result = p.Within(at, func() status { return p.Attempt(startup.Need{Op: startup.Passwd, Why: "looks up its own name"}, nil) })
	}
	return process.AccountLine{Line: unknown, Name: unknown, ID: p.User.UID, GID: unknown, Home: unknown}, result
}

func (p proc) whoami([]string) status {
	line, result := p.ownLine()
	return result.Then(func() status { return p.Println(line.Name) })
}

func (p proc) id(args []string) status {
	o := options.Parse(args[1:], "")
	user, names := p.User, o.Has("n name")
	if key := o.Operand(0); key != "" {
		line, found := p.FindUser(key)
		if found == text.No {
			return failure
		}
		if user = (process.Account{UID: line.ID, Groups: []string{line.GID}}); found == text.Maybe || names {
			p.Println(line.Name)
			return status{OK: found}
		}
	}
	groups := user.Groups
	if names {
		groups = nil
		for _, gid := range user.Groups {
			line, _ := p.FindGroup(gid)
			groups = append(groups, cmp.Or(line.Name, gid))
		}
	}
	switch {
	case o.Has("u user") && names:
		result := p.whoami(nil)
		if result.OK == text.No {
			p.Println(user.UID)
		}
		return result
	case o.Has("u user"):
		return p.Println(user.UID)
	case o.Has("g group"):
		return p.Println(groups[0])
	case o.Has("G groups"):
		return p.Println(strings.Join(groups, " "))
	}
	line, _ := p.FindUser(user.UID)
	return p.Println("uid=" + user.UID + "(" + line.Name + ") gid=" + groups[0] + " groups=" + strings.Join(groups, ","))
}

func (p proc) getent(args []string) status {
	o := options.Parse(args[1:], "s service")
	find := map[string]func(string) (process.AccountLine, text.Truth){"passwd": p.FindUser, "group": p.FindGroup}[o.Operand(0)]
	switch key := o.Operand(1); {
	case find == nil || key == "":
		return p.OpaqueAnswer()
	case key == p.User.UID && o.Operand(0) == "passwd":
		line, result := p.ownLine()
		return result.Then(func() status { return p.Println(line.Line) })
	}
	line, found := find(o.Operand(1))
	if found != text.No {
		p.Println(line.Line)
	}
	return status{OK: found, Code: 2}
}

// inGroup says whether the process is a member of a group given by name or number.
func (p proc) inGroup(group string) text.Truth {
	gid := process.IDOf(group, p.FindGroup)
	if !text.Known(gid) {
		return text.Maybe
	}
	return text.Is(slices.Contains(p.ContainerAccount().Groups, gid))
}
