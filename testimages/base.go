package testimages

import "strings"

// The account files of Base. The account app has UID and GID 1500.
const (
	Passwd = "root:x:0:0:root:/root:/bin/sh\napp:x:1500:1500::/home/app:/bin/sh\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n"
	Group  = "root:x:0:\napp:x:1500:\nnogroup:x:65534:\n"
	AppID  = 1500
)

// skeleton is the directories and account files of a small system with a merged /usr.
func skeleton() []Entry {
	var entries []Entry
	for dir := range strings.FieldsSeq("etc home opt run srv usr usr/bin usr/sbin usr/lib usr/share usr/local usr/local/bin " +
		"var var/cache var/lib var/log") {
		entries = append(entries, Dir(dir, 0o755))
	}
	return append(entries,
		Dir("root", 0o700), Dir("tmp", 0o1777), Dir("var/tmp", 0o1777),
		Symlink("bin", "usr/bin"), Symlink("sbin", "usr/sbin"), Symlink("lib", "usr/lib"), Symlink("var/run", "/run"),
		File("etc/passwd", 0o644, Passwd), File("etc/group", 0o644, Group),
	)
}

// Base is a small system whose programs look real to a scan but cannot run.
// A later layer should list the parents of what it adds, or they become root's with mode 0755.
func Base() Layer {
	entries := skeleton()
	for program := range strings.FieldsSeq("sh bash env id cat date echo true sleep ls mkdir touch cp mv ln rm chown chgrp chmod " +
		"sed grep awk find tee mktemp install tar su whoami getent dirname basename readlink") {
		entries = append(entries, Program("usr/bin/"+program))
	}
	return Step("ADD rootfs.tar /", entries...)
}

// Busybox is a small system that really runs, made of a static busybox binary and the names of its applets.
func Busybox(binary []byte, applets []string) Layer {
	entries := append(skeleton(), File("usr/bin/busybox", 0o755, string(binary)))
	for _, applet := range applets {
		if applet != "busybox" {
			entries = append(entries, Symlink("usr/bin/"+applet, "busybox"))
		}
	}
	return Step("ADD busybox.tar /", entries...)
}
