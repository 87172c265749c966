//go:build services

package trial_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

const serve = "httpd -f -p 8080 -h /www"

func TestVerdicts(t *testing.T) {
	cgi := []testimages.Entry{
		ofApp("/data"), testimages.Dir("/www/cgi-bin", 0o755),
		testimages.File("/www/cgi-bin/save", 0o755, "#!/bin/sh\nif date >/data/saved; then echo 'Status: 200'; else echo 'Status: 500'; fi; echo\n"),
	}
	cases := map[string]struct {
		script  string
		entries []testimages.Entry
		change  func(*testimages.Image)
		options trial.Options
		errors  []string
	}{
		"a job that writes to /tmp": {script: "date >/tmp/x"},
		"a job that writes to its own directory": {
			script: "date >/data/x", entries: []testimages.Entry{ofApp("/data")}, errors: []string{"unwritable-path /data"},
		},
		"a temporary file that is gone by the end": {
			script: "set -e; exec 2>&-; date >/srv/spool/x; rm /srv/spool/x", entries: []testimages.Entry{ofApp("/srv/spool")},
			errors: []string{"unwritable-path /srv/spool"},
		},
		"a relative path in a grandchild": {
			script: `cd /www; (sh -c 'date >../data/x && true' && true) && true`, entries: []testimages.Entry{ofApp("/data")}, errors: []string{"unwritable-path /data"},
		},
		"a rename into another directory": {
			script: "date >/tmp/x; cd /tmp; mv x ../data/x", entries: []testimages.Entry{ofApp("/data")}, errors: []string{"unwritable-path /data"},
		},
		"a VOLUME that the image has": {
			script: "exec 2>&-; date >/data/x", entries: []testimages.Entry{ofApp("/data")},
			change: func(i *testimages.Image) { i.Volumes = []string{"/data"} }, errors: []string{"unwritable-path /data"},
		},
		"a VOLUME that CRI-O makes": {script: "date >/state/x", change: func(i *testimages.Image) { i.Volumes = []string{"/state"} }},
		"a cache in HOME": {
			script: "mkdir -p ~/.cache/app", entries: []testimages.Entry{ofApp("/home/app")}, errors: []string{"unwritable-path /.cache"},
		},
		"a chown behind a root test": {
			script: `if [ "$(id -u)" = 0 ]; then chown -R app /www; mkdir /run/app; fi; cat /www/index.html`,
			change: func(i *testimages.Image) { i.User = "" },
		},
		"a harmless denial": {
			script: "mkdir /data/__pycache__; chmod 700 /data; true", entries: []testimages.Entry{ofApp("/data")},
		},
		"a file that only its owner may read": {
			script: "cat /srv/key", entries: []testimages.Entry{testimages.File("/srv/key", 0o600, "k")},
			change: func(i *testimages.Image) { i.User = "" }, errors: []string{"unreadable-path /srv/key"},
		},
		"a command that only its owner may execute": {
			entries: []testimages.Entry{testimages.File("/srv/run", 0o744, "#!/bin/sh\n")},
			change:  func(i *testimages.Image) { i.User, i.Cmd = "", []string{"/srv/run"} }, errors: []string{"not-executable /srv/run"},
		},
		"a lookup with no passwd entry": {
			script: "whoami", entries: []testimages.Entry{testimages.Dir("/etc", 0o755), testimages.File("/etc/passwd", 0o664, testimages.Passwd)},
			errors: []string{"passwd-entry /etc/passwd"},
		},
		"the last UID alone fails": {script: `[ "$(id -u)" != 5009 ]`, options: trial.Options{UIDRange: "5000/10"}, errors: []string{"needs-root"}},
		"settings that stay behind in the own user's home": {
			script: "cat ~/.apprc", entries: []testimages.Entry{ofApp("/home/app"), testimages.File("/home/app/.apprc", 0o644, "x")},
			errors: []string{"unreadable-path /home/app/.apprc"},
		},
		"the marks of a pod": {script: `[ "$(hostname)" != localhost ] && hostname -i && [ "$KUBERNETES_SERVICE_HOST" ]`},
		"a server":           {script: "exec " + serve},
		"a low port":         {script: "exec httpd -f -p 80 -h /www", errors: []string{"privileged-port 80"}},
		"a child that dies": {
			script: "(exec 2>&-; date >/data/x && exec watch true >/dev/null) & exec " + serve, entries: []testimages.Entry{ofApp("/data")},
			errors: []string{"unwritable-path /data"},
		},
		"a write during the stop": {
			script: "trap 'date >/data/dump; exit 0' TERM; " + serve + " & wait", entries: []testimages.Entry{ofApp("/data")},
			errors: []string{"unwritable-path /data"},
		},
		"a request that fails": {
			script: "exec " + serve, entries: cgi, options: trial.Options{ProbeHTTP: "8080/cgi-bin/save"}, errors: []string{"unwritable-path /data"},
		},
		"a probe that fails": {
			script: "exec " + serve, entries: cgi, options: trial.Options{Probe: "date >/data/x"}, errors: []string{"unwritable-path /data"},
		},
		"a HEALTHCHECK that fails": {
			script: "exec " + serve, change: func(i *testimages.Image) { i.Healthcheck = []string{"CMD-SHELL", `[ "$(id -un)" = app ]`} },
			errors: []string{"needs-root"},
		},
	}
	onEachEngine(t, func(t *testing.T, engine string) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				image := busybox(t, c.script, c.entries...)
				if c.change != nil {
					c.change(&image)
				}
				c.options.Engine = engine
				result := verify(t, image, scanner.Options{}, c.options)
				expectErrors(t, result, c.errors...)
				if len(c.errors) > 0 && c.errors[0] != "needs-root" && len(result.Findings[0].Remedies) == 0 {
					t.Errorf("no remedy in %+v", result.Findings[0])
				}
			})
		}
	})
}

func TestRunsAreAsOnOpenShift(t *testing.T) {
	const script = `set -ex; [ "$(id -u)" != 1500 ] || exit 0
		u=$(id -u); [ "$(id -g)" = 0 ]; id -G | grep -w 1000680000; [ "$HOME" = / ]
		grep -x "$u:x:$u:0:$u user:/:/sbin/nologin" /etc/passwd
		grep 'CapBnd:.0*$' /proc/self/status
		[ "$(cat /proc/sys/net/ipv4/ip_unprivileged_port_start)" = 1024 ]
		[ "$(stat -c %u:%a /made /www | xargs)" = "$u:755 0:755" ]
		! grep -E ' /(made|www|tmp|run) ' /proc/mounts`
	onEachEngine(t, func(t *testing.T, engine string) {
		image := busybox(t, script)
		image.Volumes, image.WorkingDir = []string{"/made", "/www"}, "/www"
		result := verify(t, image, scanner.Options{}, trial.Options{Engine: engine})
		expectErrors(t, result)
		var users []string
		for _, run := range result.Trial.Runs {
			users = append(users, run.User)
		}
		if want := []string{"own", "1000680000:0", "1000689999:0"}; !slices.Equal(users, want) {
			t.Errorf("ran as %q, want %q", users, want)
		}
	})
}

func TestRunsAsItsPod(t *testing.T) {
	const script = `set -ex; [ "$(cat /etc/app/mode)" = fast ]; [ "$GREETING" = "two
lines" ]; [ ! -e /www/index.html ]; date >/www/x; date >/dev/shm/x
		[ "$(id -u)" = 1500 ] || { [ "$(id -u):$(id -g)" = 4000:4001 ] && ! touch /tmp/x; }`
	pod := report.Pod{
		UID: new(int64(4000)), GID: new(int64(4001)), FSGroup: new(int64(4002)), ReadOnlyRoot: true, Args: opaque(script),
		Env: []report.EnvVar{{Name: "GREETING", Value: "two\nlines"}},
		Mounts: []report.Mount{
			{Path: "/www", Kind: report.MountClaim},
			{Path: "/etc/app", Kind: report.MountFiles, Files: []report.MountedFile{{Name: "mode", Content: "fast"}}},
		},
	}
	onEachEngine(t, func(t *testing.T, engine string) {
		expectErrors(t, verify(t, busybox(t, "false"), scanner.Options{Pod: pod}, trial.Options{Engine: engine}))
	})
}

func TestARunDoesNotExcuseAWriteToAReadOnlyMount(t *testing.T) {
	pod := report.Pod{
		Entrypoint: []string{"sh", "-c", "echo x >/settings/out"},
		Mounts:     []report.Mount{{Path: "/settings", Kind: report.MountFiles, ReadOnly: true, Files: []report.MountedFile{{Name: "mode"}}}},
	}
	if result := verify(t, busybox(t, "false"), scanner.Options{Pod: pod}, trial.Options{Engine: "podman"}); result.Verdict != report.NotReady {
		t.Errorf("got %s: %+v", result.Verdict, result.Findings)
	}
}

func TestProbesAnImageWithNoShell(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		image := testimages.Image{Cmd: []string{"/httpd", "-f", "-p", "8080", "-h", "/www"}, Layers: []testimages.Layer{testimages.Step("COPY . /",
			testimages.File("/httpd", 0o755, busyboxBinary(t)), testimages.Dir("/www", 0o755),
			testimages.File("/www/open", 0o644, "x"), testimages.File("/www/closed", 0o600, "x"),
		)}}
		expectErrors(t, verify(t, image, scanner.Options{}, trial.Options{Engine: engine, ProbeHTTP: "8080/open"}))
		expectErrors(t, verify(t, image, scanner.Options{}, trial.Options{Engine: engine, ProbeHTTP: "8080/closed"}), "unreadable-path /www/closed")
	})
}

func busyboxBinary(t *testing.T) string {
	entries := services.Busybox(t).Entries
	return entries[slices.IndexFunc(entries, func(e testimages.Entry) bool { return e.Header.Name == "usr/bin/busybox" })].Content
}

func TestFailingAsItsOwnUserIsInconclusive(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		image := busybox(t, `echo "got $WORD"; [ "$WORD" = right-word ]`)
		with := func(value string) scanner.Options {
			return scanner.Options{Pod: report.Pod{Env: []report.EnvVar{{Name: "WORD", Value: value, Private: true}}}}
		}
		result := verify(t, image, with("wrong-word"), trial.Options{Engine: engine})
		if log := result.Trial.Runs[0].Log; result.Verdict != report.Inconclusive || !strings.Contains(result.Error, "--env") || !slices.Equal(log, []string{"got ***"}) {
			t.Errorf("got %s: %s, with the log %q", result.Verdict, result.Error, log)
		}
		expectErrors(t, verify(t, image, with("right-word"), trial.Options{Engine: engine}))

		image.Cmd = []string{"/missing"}
		if result := verify(t, image, scanner.Options{}, trial.Options{Engine: engine}); result.Verdict != report.Inconclusive {
			t.Errorf("a missing command is %s", result.Verdict)
		}
	})
}

func TestTheTraceNamesTheCallThatNoLogDoes(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		image := busybox(t, `[ $$ = 1 ] || exit 9; cd /srv; exec cat key 2>&-`, testimages.File("/srv/key", 0o600, "k"))
		image.User = ""
		result := verify(t, image, scanner.Options{}, trial.Options{Engine: engine})
		expectErrors(t, result, "unreadable-path /srv/key")
		if got := result.Findings[0]; got.Basis != report.Observed || got.Evidence[0].Text != "cat: open /srv/key: EACCES" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestARunThatWorksClearsTheImage(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		result := verify(t, busybox(t, "exec "+serve, ofApp("/home/app")), scanner.Options{}, trial.Options{Engine: engine})
		if result.Verdict != report.Ready || !strings.HasPrefix(result.Trial.Exercised, "the start, GET :8080/") {
			t.Errorf("%s after %q: %+v", result.Verdict, result.Trial.Exercised, result.Findings)
		}
		image := busybox(t, "exec "+serve, ofApp("/data"))
		image.Volumes = []string{"/data"}
		result = verify(t, image, scanner.Options{}, trial.Options{Engine: engine})
		if result.Verdict != report.AtRisk || !strings.Contains(strings.Join(result.Notes, "\n"), "--probe-http 8080/") {
			t.Errorf("a server with a closed volume is %s: %q", result.Verdict, result.Notes)
		}
	})
}

func TestFindsAndProvesVolumes(t *testing.T) {
	const script = "set -e; date >/tmp/x; mkdir -p /var/cache/app/pages; date >/data/db; date >/srv/conf/live; mkdir -p /srv/code/__pycache__ || true"
	onEachEngine(t, func(t *testing.T, engine string) {
		open := func(name string) testimages.Entry { return testimages.Dir(name, 0o775).Owned(testimages.AppID, 0) }
		image := busybox(t, script, open("/data"), open("/var/cache/app"), open("/srv/conf"), open("/srv/code"),
			testimages.File("/srv/conf/sample", 0o644, "x"), testimages.File("/srv/code/app.py", 0o644, "x"))
		result := verify(t, image, scanner.Options{}, trial.Options{Engine: engine, FindVolumes: true})
		expectErrors(t, result)
		var got []string
		for _, volume := range result.Trial.ReadOnly.Volumes {
			got = append(got, volume.Path+strings.Repeat("!", len(volume.Warnings)))
		}
		if want := []string{"/data!", "/srv/conf!", "/tmp", "/var/cache/app"}; !slices.Equal(got, want) || !result.Trial.ReadOnly.Proven || len(result.Trial.Runs) != 4 {
			t.Errorf("got %q, want %q, in %+v", got, want, result.Trial)
		}

		image.Cmd = opaque("set -e; cat /srv/conf/sample >/srv/conf/live")
		if result = verify(t, image, scanner.Options{}, trial.Options{Engine: engine, FindVolumes: true}); result.Trial.ReadOnly.Proven || result.Verdict != report.NotReady {
			t.Errorf("a volume that hides what is read is %s: %+v", result.Verdict, result.Trial)
		}
	})
}
