package shell

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const onlyAsRoot = `do it only under: if [ "$(id -u)" = 0 ]`

// switcher models the programs that start another as some other user.
func switcher(name string) tool {
	switch name {
	case "gosu", "su-exec", "s6-setuidgid", "setuidgid":
		return (*shell).gosu
	case "su", "runuser":
		return (*shell).su
	case "sudo", "doas":
		return (*shell).sudo
	case "setpriv":
		return (*shell).setpriv
	case "sg":
		return (*shell).sg
	case "s6-applyuidgid":
		return (*shell).applyUIDGID
	case "chpst":
		return (*shell).chpst
	case "chroot":
		return (*shell).chroot
	case "start-stop-daemon":
		return (*shell).startStopDaemon
	}
	return nil
}

func (sh *shell) asRoot(capability, why, advice string) status {
	return sh.attempt(startup.Need{Op: startup.Root, Capability: capability, Why: why, Advice: advice}, nil)
}

// describeUser names an account only if the image has it, since an argument may be anything.
func (sh *shell) describeUser(user string) string {
	if line, found := sh.findUser(user); found == text.Yes {
		return "user " + line.name
	}
	return "another user"
}

// become switches to USER[:GROUP] and goes on in a new process.
func (sh *shell) become(with, spec string, level startup.Level, next func(child *shell) status) status {
	user, group, _ := strings.Cut(spec, ":")
	sh.run.NoteSwitch(user)
	result := sh.attempt(startup.Need{
		Op: startup.Root, Capability: "SETUID", Level: level, Why: "switches to " + sh.describeUser(user) + " with " + with,
		Advice: "start the command without " + with + ", or " + onlyAsRoot,
	}, nil)
	return result.then(func() status {
		child := sh.subshell()
		line, _ := sh.findUser(user)
		child.user = account{idOf(user, sh.findUser), []string{cmp.Or(idOf(group, sh.findGroup), line.gid, "0")}}
		if sh.run.Container.Has("SETUID") && known(child.user.uid) && child.user.uid != "0" {
			defer sh.run.LeaveRoot()()
		}
		return next(child)
	})
}

// launchAs starts a command as a user. A program that never starts does not do its work, checked or not.
func (sh *shell) launchAs(with, spec string, level startup.Level, args []string) status {
	result := sh.become(with, spec, level, func(child *shell) status { return child.launch(args) })
	if result.ok == text.No {
		return sh.notRun(args, result)
	}
	return result
}

func (sh *shell) gosu(args []string) status {
	if len(args) < 3 || strings.HasPrefix(args[1], "-") {
		return presumed
	}
	return sh.launchAs(args[0], args[1], startup.Certain, args[2:])
}

func (sh *shell) su(args []string) status {
	if onlyAsks(args) {
		return sh.opaqueOutput(nil)
	}
	const valued = "c command session-command s shell g group G supp-group u user w"
	if o := options.Leading(args[1:], valued); o.Has("u user") {
		return sh.launchAs(args[0], o.Value("u user"), startup.Certain, o.Operands)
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
	return sh.launchAs(args[0], operands[0], startup.Certain, append(command, operands[1:]...))
}

func (sh *shell) sudo(args []string) status {
	if onlyAsks(args) {
		return sh.opaqueOutput(nil)
	}
	o := options.Leading(args[1:], "u user g group p prompt C D h R T U")
	command := o.Operands
	if strings.Contains(o.Operand(0), "=") {
		command = append([]string{"env"}, command...)
	}
	// With its setuid bit in force, sudo's own rules decide, and those are not read.
	level := startup.Certain
	if c := sh.run.Container; c.Pod.AllowPrivilegeEscalation && c.Bounds("SETUID") {
		level = startup.Possible
	}
	return sh.launchAs(args[0], cmp.Or(o.Value("u user"), "root"), level, command)
}

func (sh *shell) setpriv(args []string) status {
	o := options.Leading(args[1:], "reuid ruid euid regid rgid egid groups inh-caps ambient-caps bounding-set securebits pdeathsig")
	user := o.Value("reuid ruid euid")
	if (user == "" || idOf(user, sh.findUser) == sh.user.uid) && !o.Has("init-groups clear-groups groups") {
		return sh.launch(o.Operands)
	}
	return sh.launchAs(args[0], cmp.Or(user, sh.user.uid), startup.Certain, o.Operands)
}

func (sh *shell) chpst(args []string) status {
	o := options.Leading(args[1:], "u U b e / C n l L m d o p f c")
	if !o.Has("u") {
		return sh.launch(o.Operands)
	}
	return sh.launchAs(args[0], strings.TrimPrefix(o.Value("u"), ":"), startup.Certain, o.Operands)
}

func (sh *shell) applyUIDGID(args []string) status {
	o := options.Leading(args[1:], "u g G")
	user := o.Value("u")
	if o.Has("U") {
		user = cmp.Or(user, sh.environment()["UID"], unknown)
	}
	if (user == "" || user == sh.user.uid) && !o.Has("G U") {
		return sh.launch(o.Operands)
	}
	return sh.launchAs(args[0], cmp.Or(user, sh.user.uid), startup.Certain, o.Operands)
}

// sg takes no privilege to stay in the group that the process has. With its setuid bit in force, /etc/group decides.
func (sh *shell) sg(args []string) status {
	words := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return arg == "-" || arg == "-c" })
	if len(words) < 2 {
		return presumed
	}
	result, c := success, sh.run.Container
	if gid := idOf(words[0], sh.findGroup); known(gid) && !slices.Contains(sh.user.groups, gid) && (!c.Pod.AllowPrivilegeEscalation || !c.Bounds("SETGID")) {
		result = sh.asRoot("SETGID", "switches to another group with sg", "start the command without sg, or "+onlyAsRoot)
	}
	return result.then(func() status { return sh.launch([]string{"/bin/sh", "-c", words[1]}) })
}

func (sh *shell) chroot(args []string) status {
	if onlyAsks(args) {
		return sh.opaqueOutput(nil)
	}
	o := options.Leading(args[1:], "userspec groups")
	result := sh.asRoot("SYS_CHROOT", "calls chroot", "start the command without chroot, or "+onlyAsRoot)
	return result.then(func() status {
		if o.Operand(0) != "/" {
			sh.note("what runs inside the chroot was not followed")
			return presumed
		}
		child := sh.subshell()
		if user, _, _ := strings.Cut(o.Value("userspec"), ":"); user != "" {
			child.user.uid = idOf(user, sh.findUser)
		}
		return child.launch(o.After(1))
	})
}

func (sh *shell) startStopDaemon(args []string) status {
	o := options.Parse(args[1:], "p pidfile x exec a startas n name u user g group c chuid s signal R retry r chroot d chdir "+
		"N nicelevel P procsched I iosched k umask O output pid ppid notify-timeout")
	if !o.Has("S start") {
		return undecided
	}
	if o.Has("t test") {
		return success
	}
	command := append([]string{cmp.Or(o.Value("a startas"), o.Value("x exec"))}, o.Operands...)
	start := func(child *shell) status { return child.launchIn(cmp.Or(o.Value("d chdir"), "/"), command) }
	// Init scripts look at the status only to print it, yet the daemon is what they are for.
	child := sh.subshell()
	if sh.atStake() < checked && sh.outer >= ignored {
		child.outer, child.limit = fatal, min(child.limit, startup.Likely)
	}
	if sh.serviceLimit > child.ceiling() {
		child.limit = sh.serviceLimit
	}
	result := success
	if o.Has("m make-pidfile") {
		result = child.write(o.Value("p pidfile"), unknown)
	}
	return result.then(func() status {
		if user, _, _ := strings.Cut(o.Value("c chuid"), ":"); user != "" && idOf(user, sh.findUser) != sh.user.uid {
			return child.become(args[0], o.Value("c chuid"), startup.Certain, start)
		}
		return start(child)
	})
}
