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
	}
	onEachEngine(t, func(t *testing.T, engine string) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				image := busybox(t, c.script, ofApp("/data"), testimages.Dir("/www/cgi-bin", 0o755), save)
				expectErrors(t, verify(t, image, scanner.Options{Pod: c.pod}, trial.Options{Engine: engine}), c.errors...)
			})
		}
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
