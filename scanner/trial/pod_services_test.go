//go:build services

package trial_test

import (
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/testimages"
)

func TestRunsWithWhatItsPodAdds(t *testing.T) {
	save := testimages.File("/www/cgi-bin/save", 0o755, "#!/bin/sh\nif date >/data/saved; then echo 'Status: 200'; else echo 'Status: 500'; fi; echo\n")
	shared := report.Mount{Path: "/work", Kind: report.MountEmpty, Volume: "work"}
	readOnly := report.Mount{Path: "/seed", Kind: report.MountEmpty, Volume: "work", SubPath: "out", ReadOnly: true}
	seed := func(script string) []report.InitContainer {
		pod := report.Pod{Args: opaque(script), Mounts: []report.Mount{shared}}
		return []report.InitContainer{{Name: "seed", Image: busybox(t, "false", ofApp("/data")).Layout(t), Pod: pod}}
	}
	asRoot, nested := seed("touch /work/f && chown 7:8 /work/f && mkdir -m 700 /work/d && chown 5000 /work/d"), seed("echo set >/work/conf")
	asRoot[0].Pod.UID, asRoot[0].Pod.Capabilities = new(int64(0)), []string{"CHOWN"}
	nested[0].Pod.ReadOnlyRoot = true
	nested[0].Pod.Mounts = []report.Mount{shared, {Path: "/work/own", Kind: report.MountFiles, Files: []report.MountedFile{{Name: "key", Content: "k"}}}}
	cases := map[string]struct {
		script string
		pod    report.Pod
		errors []string
	}{
		"an HTTP probe that writes": {
			script: "exec " + serve, pod: report.Pod{Probes: []report.Probe{{Name: "readinessProbe", Port: 8080, Scheme: "http", Path: "/cgi-bin/save"}}},
			errors: []string{"unwritable-path /data"},
		},
		"an exec probe that writes": {
			script: "exec " + serve, pod: report.Pod{Probes: []report.Probe{{Name: "livenessProbe", Command: opaque("date >/data/alive")}}},
			errors: []string{"unwritable-path /data"},
		},
		"a TCP probe of a slow starter": {
			script: "sleep 4; exec " + serve, pod: report.Pod{Probes: []report.Probe{{Name: "startupProbe", Port: 8080, Seconds: 30}}},
		},
		"a hook that writes": {
			script: "exec " + serve, pod: report.Pod{Probes: []report.Probe{{Name: report.PostStart, Command: opaque("date >/data/hooked")}}},
			errors: []string{"unwritable-path /data"},
		},
		"an init container that fills a read-only mount": {
			script: `[ "$(cat /seed/name)" = "$(id -u)" ] && { [ "$(id -u)" = 1500 ] || ! touch /seed/more; }`,
			pod:    report.Pod{Mounts: []report.Mount{readOnly}, Init: seed("mkdir /work/out; id -u >/work/out/name")},
		},
		"a write to a read-only mount": {
			script: "date >/seed/x", pod: report.Pod{Mounts: []report.Mount{readOnly}}, errors: []string{"unwritable-path /seed/x"},
		},
		"an init container that works only as the pod's user": {
			script: `[ "$(stat -c %u:%g /work/f)" = 7:8 ] && { [ "$(id -u)" = 1500 ] || touch /work/d/x; }`,
			pod:    report.Pod{UID: new(int64(5000)), Mounts: []report.Mount{shared}, Init: asRoot},
		},
		"a file of an init container under a read-only root": {
			script: `[ "$(cat /etc/app.conf)" = set ] && [ ! -e /work/own/key ]`,
			pod: report.Pod{UID: new(int64(5000)), ReadOnlyRoot: true, Init: nested, Mounts: []report.Mount{
				shared, {Path: "/etc/app.conf", Kind: report.MountOpaque, Volume: "work", SubPath: "conf"},
			}},
		},
		"a hook that outlives its job": {
			script: "sleep 3", pod: report.Pod{Probes: []report.Probe{{Name: report.PostStart, Command: []string{"sleep", "15"}}}},
		},
	}
	onEachEngine(t, func(t *testing.T, engine string) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				image := busybox(t, c.script, ofApp("/data"), testimages.Dir("/www/cgi-bin", 0o755), save)
				expectErrors(t, verify(t, image, scanner.Options{Pod: c.pod}, trial.Options{Engine: engine}), c.errors...)
			})
		}
		t.Run("a TCP probe exercises nothing", func(t *testing.T) {
			t.Parallel()
			pod := report.Pod{UID: new(int64(5000)), Mounts: []report.Mount{{Path: "/seed", Kind: report.MountOpaque, Volume: "claim", ReadOnly: true}}}
			pod.Probes = []report.Probe{{Name: "readinessProbe", Port: 8080}}
			image := busybox(t, "exec "+serve, ofApp("/data"))
			image.Volumes = []string{"/data"}
			result := verify(t, image, scanner.Options{Pod: pod}, trial.Options{Engine: engine})
			if result.Verdict != report.AtRisk || !strings.Contains(strings.Join(result.Notes, "\n"), "lacked the content of /seed") {
				t.Errorf("got %s with the notes %q", result.Verdict, result.Notes)
			}
		})
		t.Run("an init container that leaves too much", func(t *testing.T) {
			t.Parallel()
			pod := report.Pod{Mounts: []report.Mount{shared}, Init: seed("cd /work; truncate -s 8M f; for i in $(seq 65); do ln f $i; done")}
			if _, err := tryVerify(t.Context(), t, busybox(t, "true"), scanner.Options{Pod: pod}, trial.Options{Engine: engine}); err == nil || !strings.Contains(err.Error(), "512 MiB") {
				t.Errorf("got %v", err)
			}
		})
		t.Run("an init container that fails", func(t *testing.T) {
			t.Parallel()
			pod := report.Pod{Mounts: []report.Mount{shared}, Init: seed("date >/data/x")}
			result := verify(t, busybox(t, "true"), scanner.Options{Pod: pod}, trial.Options{Engine: engine})
			if result.Verdict != report.Inconclusive || !strings.Contains(result.Error, "init container seed") {
				t.Errorf("got %s: %s", result.Verdict, result.Error)
			}
		})
	})
}

func TestCompanionsAreFreshAndOnTheLoopback(t *testing.T) {
	// The companion answers once, so a second run beside the same one fails.
	once := testimages.File("/www/cgi-bin/once", 0o755, "#!/bin/sh\necho; mkdir /tmp/asked && cat /tmp/password\n")
	const client = `set -e; [ "$(wget -qO- http://127.0.0.1:5432/cgi-bin/once)" = "hunter2 1500" ]; [ "$(ls /sys/class/net)" = lo ] || ! ip route | grep .; `
	onEachEngine(t, func(t *testing.T, engine string) {
		database := busybox(t, `set -u; echo "$PASSWORD $(id -u)" >/tmp/password; sleep 1; exec httpd -f -p 5432 -h /www`, testimages.Dir("/www/cgi-bin", 0o755), once)
		database.Ports = []string{"5432/tcp"}
		options := trial.Options{Engine: engine, With: []string{database.Layout(t)}, WithEnv: []report.EnvVar{{Name: "PASSWORD", Value: "hunter2"}}}
		expectErrors(t, verify(t, busybox(t, client), scanner.Options{}, options))
		expectErrors(t, verify(t, busybox(t, client+"date >/data/x", ofApp("/data")), scanner.Options{}, options), "unwritable-path /data")

		options.WithEnv, options.RunTimeout = nil, 20*time.Second
		if _, err := tryVerify(t.Context(), t, busybox(t, client), scanner.Options{}, options); err == nil || !strings.Contains(err.Error(), "PASSWORD") {
			t.Errorf("a companion that dies gave %v", err)
		}
	})
}

func TestCompanionsServeTheWholePod(t *testing.T) {
	const fetch = "wget -qO- http://127.0.0.1:"
	server := func(t *testing.T, port, script string, entries ...testimages.Entry) string {
		image := busybox(t, script+"exec httpd -f -h /www -p "+port, entries...)
		image.Ports = []string{port + "/tcp"}
		return image.Layout(t)
	}
	onEachEngine(t, func(t *testing.T, engine string) {
		t.Run("two of them, and an init container", func(t *testing.T) {
			t.Parallel()
			work := []report.Mount{{Path: "/work", Kind: report.MountEmpty, Volume: "work"}}
			first := report.InitContainer{Name: "fetch", Image: busybox(t, fetch+"5432 >/work/page").Layout(t), Pod: report.Pod{Mounts: work}}
			pod := report.Pod{UID: new(int64(5000)), Mounts: work, Init: []report.InitContainer{first}}
			options := trial.Options{Engine: engine, With: []string{server(t, "5432", ""), server(t, "6379", "")}}
			expectErrors(t, verify(t, busybox(t, "grep hello /work/page && "+fetch+"5432 && "+fetch+"6379"), scanner.Options{Pod: pod}, options))
		})
		t.Run("one that dies is not the image's fault", func(t *testing.T) {
			t.Parallel()
			crash := testimages.File("/www/cgi-bin/crash", 0o755, "#!/bin/sh\nkillall httpd\n")
			database := server(t, "5432", "httpd -f -h /www -p 5432; exit 3; ", testimages.Dir("/www/cgi-bin", 0o755), crash)
			image := busybox(t, `[ "$(id -u)" = 1500 ] || { `+fetch+"5432/cgi-bin/crash; sleep 2; false; }")
			result, err := tryVerify(t.Context(), t, image, scanner.Options{Pod: report.Pod{UID: new(int64(5000))}}, trial.Options{Engine: engine, With: []string{database}})
			if err == nil || !strings.Contains(err.Error(), "exited 3") {
				t.Errorf("got %s, %v", result.Verdict, err)
			}
		})
	})
}
