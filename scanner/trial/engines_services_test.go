//go:build services

package trial_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

func TestNothingOfTheHostGetsIn(t *testing.T) {
	const script = `set -ex; [ "$no_proxy" = of-the-image ]; if env | grep of-the-host; then exit 1; fi
		[ "$(ls /sys/class/net)" = lo ]; grep 'NoNewPrivs:.1' /proc/self/status
		cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max | grep -x 2048
		cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes | grep -x 268435456`
	onEachEngine(t, func(t *testing.T, engine string) {
		t.Setenv("https_proxy", "of-the-host")
		t.Setenv("DOCKER_CONFIG", filepath.Dir(services.WriteTemp(t, "config.json",
			`{"proxies": {"default": {"httpProxy": "of-the-host", "noProxy": "of-the-host", "allProxy": "of-the-host"}}}`)))
		t.Setenv("CONTAINERS_CONF", services.WriteTemp(t, "containers.conf", "[containers]\nenv_host = true\nenv = [\"EXTRA=of-the-host\"]\n"))
		image := busybox(t, script)
		image.Env = []string{"no_proxy=of-the-image", "https_proxy*"}
		expectErrors(t, verify(t, image, scanner.Options{}, trial.Options{Engine: engine, Memory: 256 << 20}))
	})
}

func TestAConfiguredMountIsRefused(t *testing.T) {
	services.EachPodman(t, testAConfiguredMountIsRefused)
}

func testAConfiguredMountIsRefused(t *testing.T) {
	expectNoLeftovers(t, "podman", services.Need(t, "podman"))
	dir := t.TempDir()
	t.Setenv("CONTAINERS_CONF", services.WriteTemp(t, "containers.conf", fmt.Sprintf("[containers]\nvolumes = [%q]\n", dir+":/mnt")))
	if _, err := tryVerify(t.Context(), t, busybox(t, "true"), scanner.Options{}, trial.Options{Engine: "podman"}); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsEndARun(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		for name, script := range map[string]string{"time": "while :; do :; done", "log": "yes", "memory": "exec awk 'BEGIN { s = 1; while (1) s = s s }'"} {
			image := busybox(t, `[ "$(id -u)" = 1500 ] || `+script)
			options := trial.Options{Engine: engine, UIDRange: "5000/1", Memory: 64 << 20}
			if name == "time" {
				options.RunTimeout = 5 * time.Second
			}
			if result := verify(t, image, scanner.Options{}, options); result.Trial.Worked || result.Verdict == report.Ready || result.Verdict == report.AtRisk {
				t.Errorf("the limit on %s gave %s: %+v", name, result.Verdict, result.Trial.Runs)
			}
		}
	})
}

func TestWhatALimitHidesIsListed(t *testing.T) {
	const script = `for i in $(seq 250); do echo "/$(echo $i | tr 0-9 a-j) has wrong ownership"; done
		for port in $(seq 8001 8008); do httpd -p $port -h /www; done; exec httpd -f -p 8009 -h /www`
	services.Podman(t)
	unknowns := strings.Join(verify(t, busybox(t, script), scanner.Options{}, trial.Options{UIDRange: "5000/1"}).Unknowns, "\n")
	for _, want := range []string{"the log was too long", "too many ports"} {
		if !strings.Contains(unknowns, want) {
			t.Errorf("%q is not among:\n%s", want, unknowns)
		}
	}
}

func TestARunSettlesAnUnreadStart(t *testing.T) {
	services.Podman(t)
	image := busybox(t, "", testimages.File("/start", 0o755, "#!/bin/sh\n"+strings.Repeat("# filler\n", 50<<10)+"true\n"))
	image.Cmd = []string{"/start"}
	result := verify(t, image, scanner.Options{}, trial.Options{UIDRange: "5000/1"})
	if i := slices.IndexFunc(result.Findings, func(f report.Finding) bool { return f.Rule == "unread-start" }); i < 0 || result.Findings[i].Severity != report.Info {
		t.Errorf("%s with %+v", result.Verdict, result.Findings)
	}
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		for _, delay := range []time.Duration{0, 100 * time.Millisecond, 400 * time.Millisecond, 2 * time.Second} {
			ctx, interrupt := context.WithCancel(t.Context())
			options := trial.Options{Engine: engine, Progress: func(string) { time.AfterFunc(delay, interrupt) }}
			if _, err := tryVerify(ctx, t, busybox(t, "sleep 600"), scanner.Options{}, options); !errors.Is(err, context.Canceled) {
				t.Errorf("interrupted after %v: %v", delay, err)
			}
			interrupt()
		}
	})
}

func TestAnInterruptedPodLeavesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		database := busybox(t, "exec "+serve)
		database.Ports = []string{"8080/tcp"}
		work := report.Mount{Path: "/work", Kind: report.MountEmpty, Volume: "work"}
		first := report.InitContainer{Name: "seed", Image: busybox(t, "sleep 1").Layout(t), Pod: report.Pod{Mounts: []report.Mount{work}}}
		work.ReadOnly = true
		for _, pod := range []report.Pod{{Init: []report.InitContainer{first}}, {}} {
			pod.UID, pod.Mounts = new(int64(5000)), []report.Mount{work}
			for _, delay := range []time.Duration{300 * time.Millisecond, 3 * time.Second} {
				ctx, interrupt := context.WithCancel(t.Context())
				options := trial.Options{Engine: engine, With: []string{database.Layout(t)}, Progress: func(step string) {
					if !strings.HasPrefix(step, "loading") {
						time.AfterFunc(delay, interrupt)
					}
				}}
				if _, err := tryVerify(ctx, t, busybox(t, "sleep 600"), scanner.Options{Pod: pod}, options); !errors.Is(err, context.Canceled) {
					t.Errorf("interrupted after %v: %v", delay, err)
				}
				interrupt()
			}
		}
	})
}

func TestFallsBackToRunc(t *testing.T) { services.EachPodman(t, testFallsBackToRunc) }

func testFallsBackToRunc(t *testing.T) {
	expectNoLeftovers(t, "podman", services.Need(t, "podman"))
	runtime := filepath.Join(t.TempDir(), "refusing")
	script := "#!/bin/sh\ncase \"$*\" in *create*) echo 'cgroups in hybrid mode not supported' >&2; exit 1;; esac\nexec " + services.Need(t, "runc") + " \"$@\"\n"
	if err := os.WriteFile(runtime, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	conf := "[engine]\nruntime = \"refusing\"\n[engine.runtimes]\nrefusing = [%q]\n"
	t.Setenv("CONTAINERS_CONF", services.WriteTemp(t, "containers.conf", fmt.Sprintf(conf, runtime)))
	expectErrors(t, verify(t, busybox(t, "true"), scanner.Options{}, trial.Options{}))

	// With runc refusing too, the failure is the engine's and no verdict.
	t.Setenv("CONTAINERS_CONF", services.WriteTemp(t, "containers.conf", fmt.Sprintf(conf+"runc = [%[1]q]\n", runtime)))
	if _, err := tryVerify(t.Context(), t, busybox(t, "true"), scanner.Options{}, trial.Options{}); err == nil || !strings.Contains(err.Error(), "cannot start a container") {
		t.Errorf("got %v", err)
	}
}

// TestRootless needs an account with subordinate IDs: the one that runs it or, for root, the one in UIDREADY_ROOTLESS_USER.
func TestRootless(t *testing.T) {
	client := services.Need(t, "podman")
	if account := os.Getenv("UIDREADY_ROOTLESS_USER"); account != "" {
		client = fmt.Sprintf("env -C / -u CONTAINERS_CONF -u XDG_RUNTIME_DIR %s -u %s -- %s", services.Need(t, "runuser"), account, client)
	} else if os.Geteuid() == 0 {
		services.Unavailable(t, "UIDREADY_ROOTLESS_USER names no account")
	}
	expectNoLeftovers(t, "podman", client)
	image := busybox(t, "set -e; whoami; exec "+serve, testimages.Dir("/srv/taken", 0o755).Owned(65533, 65532))
	result := verify(t, image, scanner.Options{}, trial.Options{Engine: "podman", ProbeHTTP: "8080"})
	expectErrors(t, result)
	saysSo := slices.ContainsFunc(result.Notes, func(note string) bool { return strings.Contains(note, "UID 65531 and 65530") })
	if user := result.Trial.Runs[1].User; user != "65531:0" || !saysSo {
		t.Errorf("ran as %s, with the notes %q", user, result.Notes)
	}
	expectErrors(t, verify(t, busybox(t, "date >/data/x", ofApp("/data")), scanner.Options{}, trial.Options{Engine: "podman"}), "unwritable-path /data")
}

func TestALoadThatMeetsARemovalIsRepeated(t *testing.T) {
	services.Podman(t)
	dir := t.TempDir()
	// The first load leaves the layers out, so the second is the first that must work.
	script := fmt.Sprintf(`#!/bin/sh
case " $* " in *" load "*)
	if mkdir %[1]s/first || mkdir %[1]s/second; then cat >/dev/null; echo "layer not known" >&2; exit 125; fi
esac
exec %[2]s "$@"
`, dir, services.Need(t, "podman"))
	if err := os.WriteFile(filepath.Join(dir, "podman"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	expectErrors(t, verify(t, busybox(t, "true"), scanner.Options{}, trial.Options{Engine: "podman"}))
	if _, err := os.Stat(filepath.Join(dir, "second")); err != nil {
		t.Error("no load was refused")
	}
}
