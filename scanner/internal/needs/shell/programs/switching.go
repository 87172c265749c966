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

// describeUser names an account only if the image has it, since an argument may be anything.
func (p proc) describeUser(user string) string {
	if line, found := p.FindUser(user); found == text.Yes {
		return "user " + line.Name
	}
	return "another user"
}

// become switches to USER[:GROUP] and goes on in a new process.
func (p proc) become(with, spec string, level startup.Level, next func(child proc) status) status {
	user, group, _ := strings.Cut(spec, ":")
	p.Run.NoteSwitch(user)
	result := p.Attempt(startup.Need{
		Op: startup.Root, Capability: "SETUID", Level: level, Why: "switches to " + p.describeUser(user) + " with " + with,
		Advice: "start the command without " + with + ", or " + process.OnlyAsRoot,
	}, nil)
	return result.Then(func() status {
		child := p.child()
		line, _ := p.FindUser(user)
		child.User = process.Account{UID: process.IDOf(user, p.FindUser), Groups: []string{cmp.Or(process.IDOf(group, p.FindGroup), line.GID, "0")}}
		if p.Run.Container.Has("SETUID") && text.Known(child.User.UID) && child.User.UID != "0" {
			defer p.Run.LeaveRoot()()
		}
		return next(child)
	})
}

// launchAs starts a command as a user. A program that never starts does not do its work, checked or not.
func (p proc) launchAs(with, spec string, level startup.Level, args []string) status {
	result := p.become(with, spec, level, func(child proc) status { return child.launch(args) })
	if result.OK == text.No {
		return NotRun(p.Process, args, result)
	}
	return result
}

func (p proc) gosu(args []string) status {
	if len(args) < 3 || strings.HasPrefix(args[1], "-") {
		return presumed
	}
	return p.launchAs(args[0], args[1], startup.Certain, args[2:])
}

func (p proc) su(args []string) status {
	if onlyAsks(args) {
		return p.OpaqueOutput()
	}
	const valued = "c command session-command s shell g group G supp-group u user w"
	if o := options.Leading(args[1:], valued); o.Has("u user") {
		return p.launchAs(args[0], o.Value("u user"), startup.Certain, o.Operands)
	}
	o := options.Parse(args[1:], valued)
	operands := slices.DeleteFunc(o.Operands, func(s string) bool { return s == "-" })
	if len(operands) == 0 {
		operands = []string{"root"}
	}
	command := []string{cmp.Or(o.Value("s shell"), "/bin/sh")}
	if o.Has("c command session-command") {
		command = append(command, "-c", o.Value("c command session-command"))
	}
	return p.launchAs(args[0], operands[0], startup.Certain, append(command, operands[1:]...))
}

func (p proc) sudo(args []string) status {
	if onlyAsks(args) {
		return p.OpaqueOutput()
	}
	o := options.Leading(args[1:], "u user g group p prompt C D h R T U")
	command := o.Operands
	if strings.Contains(o.Operand(0), "=") {
		command = append([]string{"env"}, command...)
	}
	// With its setuid bit in force, sudo's own rules decide, and those are not read.
	level := startup.Certain
	if c := p.Run.Container; c.Pod.AllowPrivilegeEscalation && c.Bounds("SETUID") {
		level = startup.Possible
	}
	return p.launchAs(args[0], cmp.Or(o.Value("u user"), "root"), level, command)
}

func (p proc) setpriv(args []string) status {
	o := options.Leading(args[1:], "reuid ruid euid regid rgid egid groups inh-caps ambient-caps bounding-set securebits pdeathsig")
	user := o.Value("reuid ruid euid")
	if (user == "" || process.IDOf(user, p.FindUser) == p.User.UID) && !o.Has("init-groups clear-groups groups") {
		return p.launch(o.Operands)
	}
	return p.launchAs(args[0], cmp.Or(user, p.User.UID), startup.Certain, o.Operands)
}

func (p proc) chpst(args []string) status {
	o := options.Leading(args[1:], "u U b e / C n l L m d o p f c")
	if !o.Has("u") {
		return p.launch(o.Operands)
	}
	return p.launchAs(args[0], strings.TrimPrefix(o.Value("u"), ":"), startup.Certain, o.Operands)
}

func (p proc) applyUIDGID(args []string) status {
	o := options.Leading(args[1:], "u g G")
	user := o.Value("u")
	if o.Has("U") {
		user = cmp.Or(user, p.Environ()["UID"], unknown)
	}
	if (user == "" || user == p.User.UID) && !o.Has("G U") {
		return p.launch(o.Operands)
	}
	return p.launchAs(args[0], cmp.Or(user, p.User.UID), startup.Certain, o.Operands)
}

// sg takes no privilege to stay in the group that the process has. With its setuid bit in force, /etc/group decides.
func (p proc) sg(args []string) status {
	words := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return arg == "-" || arg == "-c" })
	if len(words) < 2 {
		return presumed
	}
	result, c := success, p.Run.Container
	if gid := process.IDOf(words[0], p.FindGroup); text.Known(gid) && !slices.Contains(p.User.Groups, gid) && (!c.Pod.AllowPrivilegeEscalation || !c.Bounds("SETGID")) {
		result = p.AsRoot("SETGID", "switches to another group with sg", "start the command without sg, or "+process.OnlyAsRoot)
	}
	return result.Then(func() status { return p.launch([]string{"/bin/sh", "-c", words[1]}) })
}

func (p proc) chroot(args []string) status {
	if onlyAsks(args) {
		return p.OpaqueOutput()
	}
	o := options.Leading(args[1:], "userspec groups")
	result := p.AsRoot("SYS_CHROOT", "calls chroot", "start the command without chroot, or "+process.OnlyAsRoot)
	return result.Then(func() status {
		if o.Operand(0) != "/" {
			p.Note("what runs inside the chroot was not followed")
			return presumed
		}
		child := p.child()
		if user, _, _ := strings.Cut(o.Value("userspec"), ":"); user != "" {
			child.User.UID = process.IDOf(user, p.FindUser)
		}
		return child.launch(o.After(1))
	})
}

func (p proc) startStopDaemon(args []string) status {
	o := options.Parse(args[1:], "p pidfile x exec a startas n name u user g group c chuid s signal R retry r chroot d chdir "+
		"N nicelevel P procsched I iosched k umask O output pid ppid notify-timeout")
	if !o.Has("S start") {
		return undecided
	}
	if o.Has("t test") {
		return success
	}
	command := append([]string{cmp.Or(o.Value("a startas"), o.Value("x exec"))}, o.Operands...)
	start := func(child proc) status { return child.launchIn(cmp.Or(o.Value("d chdir"), "/"), command) }
	// Init scripts look at the status only to print it, yet the daemon is what they are for.
	child := p.child()
	if p.Impact() < process.Checked && p.ParentHandling >= process.Ignored {
		child.ParentHandling, child.Limit = process.Fatal, min(child.Limit, startup.Likely)
	}
	if p.ServiceLimit > child.Ceiling() {
		child.Limit = p.ServiceLimit
	}
	result := success
	if o.Has("m make-pidfile") {
		result = child.Write(o.Value("p pidfile"), unknown)
	}
	return result.Then(func() status {
		if user, _, _ := strings.Cut(o.Value("c chuid"), ":"); user != "" && process.IDOf(user, p.FindUser) != p.User.UID {
			return child.become(args[0], o.Value("c chuid"), startup.Certain, start)
		}
		return start(child)
	})
}
