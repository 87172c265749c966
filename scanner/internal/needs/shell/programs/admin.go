package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

const doAtBuild = "do it when the image is built, or "

// rootTask is a program that only root may use, if any of its arguments is one of verbs, or always where there are none.
type rootTask struct{ names, capability, why, verbs string }

var rootTasks = []rootTask{
	{names: "useradd adduser userdel deluser usermod chpasswd passwd chsh", why: "changes the accounts"},
	{names: "groupadd addgroup groupdel delgroup groupmod gpasswd", why: "changes the accounts"},
	{names: "apt apt-get aptitude apk yum dnf microdnf zypper", why: "changes the installed packages", verbs: "install update upgrade dist-upgrade remove purge add del"},
	{names: "dpkg rpm", why: "changes the installed packages", verbs: "-i --install --configure -U -Uvh -ivh"},
	{names: "dpkg-reconfigure locale-gen", why: "reconfigures the system"},
	{names: "setcap", capability: "SETFCAP", why: "sets a file capability"},
	{names: "mount umount swapon unshare", capability: "SYS_ADMIN", why: "changes mounts"},
	{names: "modprobe insmod", capability: "SYS_MODULE", why: "loads a kernel module"},
	{names: "mknod", capability: "MKNOD", why: "makes a device", verbs: "b c u"},
	{names: "iptables ip6tables iptables-restore nft ipset", capability: "NET_ADMIN", why: "changes the firewall"},
	{names: "ip route tc ifconfig", capability: "NET_ADMIN", why: "changes the network", verbs: "add del delete set replace flush up down"},
}

// TakesRoot says, from its words alone, whether a command is one that only root may run.
func TakesRoot(args []string) bool {
	name := path.Base(args[0])
	args = append([]string{name}, args[1:]...)
	return name == "sysctl" && setsSysctl(args) ||
		slices.ContainsFunc(rootTasks, func(t rootTask) bool { return text.Among(name, t.names) && t.changes(args) }) ||
		slices.ContainsFunc(switchers(), func(r row) bool { return text.Among(name, r.names) })
}

func (t rootTask) changes(args []string) bool {
	return !onlyAsks(args) && (t.verbs == "" || slices.ContainsFunc(args[1:], func(arg string) bool { return text.Among(arg, t.verbs) }))
}

// onlyAsks says whether a program that takes root is called in a way that changes nothing.
func onlyAsks(args []string) bool {
	o := options.Leading(args[1:], "t")
	switch args[0] {
	case "mount":
		return len(o.Operands) == 0 && !o.Has("a all")
	case "passwd":
		return o.Has("S status")
	case "apt", "apt-get", "apk":
		return options.Parse(args[1:], "o t").Has("s simulate dry-run help version")
	case "sudo", "doas":
		return o.Has("V version help")
	}
	return o.Has("help version")
}

func (t rootTask) run(p proc, args []string) status {
	if !t.changes(args) {
		return p.OpaqueAnswer()
	}
	// usermod leaves before it locks anything if there is nothing to change.
	if o := options.Parse(args[1:], "u uid"); args[0] == "usermod" && o.Only("o non-unique u uid") {
		if line, found := p.FindUser(o.Operand(0)); found == text.Yes && line.ID == o.Value("u uid") {
			return success
		}
	}
	advice := process.OnlyAsRoot
	if t.capability == "" || t.capability == "SETFCAP" {
		advice = doAtBuild + advice
	}
	return p.AsRoot(t.capability, t.why+" with "+args[0], advice)
}

func setsSysctl(args []string) bool {
	return slices.ContainsFunc(args[1:], func(arg string) bool { return strings.Contains(arg, "=") || text.Among(arg, "-p --system") })
}

// SysctlsOf names the settings that a call of sysctl assigns.
func SysctlsOf(args []string) (names []string) {
	for _, arg := range options.Parse(args[1:], "").Operands {
		if name, _, assigns := strings.Cut(arg, "="); assigns {
			names = append(names, strings.ReplaceAll(name, "/", "."))
		}
	}
	return names
}

func (p proc) sysctl(args []string) status {
	if !setsSysctl(args) {
		return p.OpaqueOutput()
	}
	return p.SetSysctl(cmp.Or(SysctlsOf(args)...))
}

func (p proc) hostname(args []string) status {
	if len(options.Parse(args[1:], "").Operands) == 0 {
		return p.Println(process.SomeWord)
	}
	return p.AsRoot("SYS_ADMIN", "sets the host name", "set the pod's hostname field instead")
}
