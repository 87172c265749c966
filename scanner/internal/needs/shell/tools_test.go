package shell

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func TestFileTools(t *testing.T) {
	expect(t, []scriptCase{
		{`mkdir -p /closed /open/a/b`, ""},
		{`mkdir -p /closed/a/b`, "certain create /closed/a/b"},
		{`echo > /closed/shared`, ""},
		{`echo > /open/conf`, "certain write /open/conf"},
		{`sed -i s/a/b/ /open/conf`, ""},
		{`sed -i s/a/b/ /closed/shared`, "certain replace /closed/shared"},
		{`echo > /dev/stderr 2> /dev/null > /proc/1/fd/1`, ""},
		{`echo > /closed/log-$(date +%F)`, "likely write /closed"},
		{`cd /closed; echo > "$(app)"`, ""},
		{`cat /closed/private`, "certain read /closed/private"},
		{`cd /root; exec app`, "likely search /root"},
		{`cd /closed; cd /root || true; date > "$(date).log"`, "tolerated search /root; likely write /closed"},
		{`set -e; t=$(mktemp -p /closed); rm "$t"`, "certain write /closed"},
		{`cd /root`, "certain search /root"},
		{`cp /open/conf /closed/new`, "certain write /closed/new"},
		{`cp /closed/conf /open`, "certain write /open/conf"},
		{`cp -n /closed/conf /open && cp -f /closed/conf /open`, ""},
		{`cp -r /open /tmp/copy && chmod -R 700 /tmp/copy && echo > /tmp/copy/conf`, ""},
		{`cp -r /closed /tmp/copy`, "certain read /closed"},
		{`mkdir /tmp/d; cp -a /tmp/d/. /open`, "certain own /open"},
		{`mv /closed/conf /tmp`, "certain replace /closed/conf"},
		{`ln -s /tmp /closed/l`, "certain create /closed/l"},
		{`rm -f /closed/none /open/conf`, ""},
		{`rm -f /closed/conf`, "certain replace /closed/conf"},
		{`install -d -m 700 /open`, "certain own /open"},
		{`install -o app /closed/conf /tmp`, "certain root"},
		{`t=$(mktemp) && chmod 600 $t && chown "$(id -u):0" $t && rm $t`, ""},
		{`mktemp -p /closed`, "certain write /closed"},
		{`t=$(mktemp -p /closed); echo > "$t"`, "certain write /closed"},
		{`tar czf /closed/a.tgz -C /open conf`, "certain write /closed/a.tgz"},
		{`tar -xf /open/conf -C /closed`, "certain write /closed"},
		{`curl -o /closed/a http://localhost`, "certain write /closed/a"},
		{`openssl req -keyout /tmp/k -out /closed/c`, "certain write /closed/c"},
		{`chmod 777 /open`, "certain own /open"},
		{`chgrp -R 0 /open`, "certain own /open"},
		{`touch /tmp/a; chown app /tmp/a`, "certain root"},
		{`touch /tmp/a; chgrp app /tmp/a`, "certain root"},
		{`find /open ! -user app -exec chown app {} +`, "certain root"},
		{`find /open -name conf -exec chmod 600 {} \;`, "possible own /open/conf"},
		{`find /open -name none -exec chown app {} +`, ""},
		{`find / -name none`, "certain read /root"},
		{`find / -name none | head -1`, ""},
		{`find /closed -name conf -delete`, "certain replace /closed/conf"},
		{`find /open -name conf -print0 | xargs -0 chmod 600`, "certain own /open/conf"},
		{`usermod -o -u 1500 app && apt-get --version && mount && sysctl vm.x && hostname`, ""},
	}, start{}, followed.denials)
}

func TestWhatOnlyRootMay(t *testing.T) {
	for _, script := range []string{
		"gosu app app", "su-exec app:app app", "su app -c app", "su - app", "sudo -u app app", "runuser -u app -- app",
		"setpriv --reuid=app --init-groups app", "chpst -u app app", "s6-setuidgid app app", "chroot --userspec=app / app",
		"start-stop-daemon --start --chuid app --exec /bin/app", "usermod -u 7 app", "adduser -D new", "apk add curl",
		"apt-get -y install curl", "setcap cap_net_raw+ep /bin/app", "mount -t tmpfs x /open", "sysctl -w a=1", "echo 1 > /proc/sys/a",
		"setuser app app", "sg app -c app", "s6-applyuidgid -u 1500 -g 1500 app", "env -S 'A=1 gosu app' app",
	} {
		expect(t, []scriptCase{{script, "certain root"}}, start{}, followed.denials)
	}
}

func TestWrappersReachTheProgram(t *testing.T) {
	for _, wrapper := range []string{
		"tini -g --", "dumb-init -r 15:3", "env -u A B=1", "nohup", "nice -n 5", "timeout -s TERM 9", "flock /tmp/lock", "exec",
		"command", "setpriv --no-new-privs", "busybox env", "gosu app", "xargs", "start-stop-daemon -S -x show --",
		"env -S", "env -S'-u A nohup'", "s6-applyuidgid -z",
	} {
		command := wrapper + " show -x a"
		if strings.Contains(wrapper, "show") {
			command = wrapper + " -x a"
		}
		expect(t, []scriptCase{{command, "-x|a"}}, start{}, followed.shown)
	}
	hooks := []rootfs.Entry{file("d/10-a", 0o755, "#!/usr/bin/env sh\nshow a"), file("d/20.off", 0o755, "show b"), file("d/30-c", 0o644, "show c")}
	expect(t, []scriptCase{
		{`run-parts /d`, "a"},
		{`find /d -type f | sort -V | while read -r f; do [ -x "$f" ] && "$f"; done`, "a; b"},
		{`for f in /d/*c; do . "$f"; done; su app -c 'show "$1"' sh d`, "c; d"},
	}, start{files: hooks}, followed.shown)
}

func TestLaunchNeeds(t *testing.T) {
	capable := file("opt/capable", 0o755, startup.ELFMagic)
	capable.Xattrs = map[string]string{rootfs.CapabilityXattr: "\x01\x00\x00\x02\x00\x04\x00\x00" + strings.Repeat("\x00", 12)}
	files := []rootfs.Entry{
		capable, file("opt/owner-only", 0o744, "#!/bin/sh\n"), file("opt/unreadable", 0o711, "#!/bin/sh\n"),
		file("root/python", 0o755, startup.ELFMagic), file("opt/venv", 0o755, "#!/root/python\n"),
		file("opt/ld.so", 0o744, startup.ELFMagic), file("opt/dynamic", 0o755, startup.ELFMagic+"/opt/ld.so"),
		file("opt/app", 0o700, startup.ELFMagic), file("opt/install", 0o755, "#!/bin/sh\ntouch /closed/a"),
	}
	for command, want := range map[string]string{
		"/opt/owner-only":          "certain execute /opt/owner-only",
		"sh /opt/owner-only":       "",
		"/opt/unreadable":          "certain read /opt/unreadable",
		"/opt/venv":                "certain execute /root/python",
		"/opt/dynamic":             "certain execute /opt/ld.so",
		"tini -- /opt/capable":     "certain execute /opt/capable",
		"env PATH=/opt:/bin app":   "possible execute /opt/app",
		"env PATH=/root python":    "certain execute /root/python",
		"/opt/install":             "certain write /closed/a",
		"busybox sh -c >/closed/b": "certain write /closed/b",
	} {
		if got := (start{command: strings.Fields(command), files: files}).follow(t).denials(); got != want {
			t.Errorf("%s gives %q, want %q", command, got, want)
		}
	}
}

func TestProgramsInheritWhatAFailureDoes(t *testing.T) {
	expect(t, []scriptCase{
		{`exec app`, "certain"}, {`app || exit 1; echo`, "certain"}, {`app & wait`, "likely"}, {`app; sleep 9`, "likely"},
		{`if pgrep x; then app; fi`, "possible"}, {`app || true`, "tolerated"},
	}, start{}, func(f followed) string { return levelNames[f.programs[0].Level] })

	got := start{script: `export A=1; B=2; cd /open; C=3 exec app`}.follow(t).programs[0]
	if got.Env["A"]+got.Env["B"]+got.Env["C"] != "13" || got.Dir != "/open" || got.Path != "/usr/bin/app" {
		t.Errorf("got %+v", got)
	}
}

func TestPathsThatMustNotBeMadeInAdvance(t *testing.T) {
	expect(t, []scriptCase{
		{`mkdir -p /closed/d`, ""},
		{`[ -d /closed/d ] || mkdir /closed/d`, ""},
		{`mkdir /closed/d`, "fresh"},
		{`set -e; mkdir -p /closed/d; chmod 700 /closed/d`, "fresh"},
		{`set -e; if [ ! -d /closed/d ]; then mkdir -p /closed/d; app --init; fi`, "fresh"},
		{`[ -f /closed/f ] || cp /open/conf /closed/f`, "fresh"},
	}, start{}, func(f followed) string { return map[bool]string{true: "fresh"}[f.Records[len(f.Records)-1].Fresh] })
}
