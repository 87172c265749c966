package shell

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const (
	doAtBuild      = "do it when the image is built, or "
	setSysctlInPod = "set it in the pod's securityContext.sysctls, or " + onlyAsRoot
)

// rootTask is a program that only root may use, if any of its arguments is one of verbs, or always where there are none.
type rootTask struct{ capability, why, verbs string }

func rootTaskOf(name string) (task rootTask, ok bool) {
	switch name {
	case "useradd", "adduser", "userdel", "deluser", "usermod", "groupadd", "addgroup", "groupdel", "delgroup", "groupmod",
		"chpasswd", "passwd", "gpasswd", "chsh":
		return rootTask{why: "changes the accounts"}, true
	case "apt", "apt-get", "aptitude", "apk", "yum", "dnf", "microdnf", "zypper":
		return rootTask{why: "changes the installed packages", verbs: "install update upgrade dist-upgrade remove purge add del"}, true
	case "dpkg", "rpm":
		return rootTask{why: "changes the installed packages", verbs: "-i --install --configure -U -Uvh -ivh"}, true
	case "dpkg-reconfigure", "locale-gen":
		return rootTask{why: "reconfigures the system"}, true
	case "setcap":
		return rootTask{capability: "SETFCAP", why: "sets a file capability"}, true
	case "mount", "umount", "swapon", "unshare":
		return rootTask{capability: "SYS_ADMIN", why: "changes mounts"}, true
	case "modprobe", "insmod":
		return rootTask{capability: "SYS_MODULE", why: "loads a kernel module"}, true
	case "mknod":
		return rootTask{capability: "MKNOD", why: "makes a device", verbs: "b c u"}, true
	case "iptables", "ip6tables", "iptables-restore", "nft", "ipset":
		return rootTask{capability: "NET_ADMIN", why: "changes the firewall"}, true
	case "ip", "route", "tc", "ifconfig":
		return rootTask{capability: "NET_ADMIN", why: "changes the network", verbs: "add del delete set replace flush up down"}, true
	}
	return rootTask{}, false
}

// administrator models the programs that change the system.
func administrator(name string) tool {
	switch name {
	case "sysctl":
		return (*shell).sysctl
	case "hostname":
		return (*shell).hostname
	case "update-ca-certificates":
		return rewrites("/etc/ssl/certs")
	case "a2enmod", "a2ensite", "a2enconf", "a2dismod", "a2dissite", "a2disconf":
		return (*shell).apacheSwitch
	case "ldconfig":
		return (*shell).ldconfig
	case "update-ca-trust":
		return rewrites("/etc/pki/ca-trust/extracted")
	}
	if task, ok := rootTaskOf(name); ok {
		return task.run
	}
	return nil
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

func (t rootTask) run(sh *shell, args []string) status {
	if onlyAsks(args) || t.verbs != "" && !slices.ContainsFunc(args[1:], func(arg string) bool { return among(arg, t.verbs) }) {
		sh.print(unknown)
		return undecided
	}
	// usermod leaves before it locks anything if there is nothing to change.
	if o := options.Parse(args[1:], "u uid"); args[0] == "usermod" && o.Only("o non-unique u uid") {
		if line, found := sh.findUser(o.Operand(0)); found == text.Yes && line.id == o.Value("u uid") {
			return success
		}
	}
	advice := onlyAsRoot
	if t.capability == "" || t.capability == "SETFCAP" {
		advice = doAtBuild + advice
	}
	return sh.asRoot(t.capability, t.why+" with "+args[0], advice)
}

func rewrites(dir string) tool {
	return func(sh *shell, _ []string) status {
		if !sh.isDir(dir) {
			return presumed
		}
		return sh.attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true, Advice: doAtBuild + onlyAsRoot}, nil)
	}
}

func (sh *shell) sysctl(args []string) status {
	if !slices.ContainsFunc(args[1:], func(arg string) bool { return strings.Contains(arg, "=") || among(arg, "-p --system") }) {
		return sh.opaqueOutput(nil)
	}
	return sh.asRoot("SYS_ADMIN", "changes a setting of the kernel", setSysctlInPod)
}

func (sh *shell) hostname(args []string) status {
	if len(options.Parse(args[1:], "").Operands) == 0 {
		return sh.println(someWord)
	}
	return sh.asRoot("SYS_ADMIN", "sets the host name", "set the pod's hostname field instead")
}

// ldconfig replaces /etc/ld.so.cache. Opening /etc for that would be unsafe, so it counts as root's work.
func (sh *shell) ldconfig(args []string) status {
	if len(args) > 1 || !sh.run.Can("/etc/ld.so.cache", rootfs.Read) || sh.run.Can("/etc", rootfs.Write) {
		return sh.opaqueOutput(nil)
	}
	return sh.asRoot("", "rebuilds the library cache with ldconfig", doAtBuild+onlyAsRoot)
}
