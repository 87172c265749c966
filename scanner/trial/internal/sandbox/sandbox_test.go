//go:build unix

package sandbox

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// standIn is a podman that first runs quirk, in which "refuse WORDS" is the runtime's failure to start a container that was made.
func standIn(t *testing.T, quirk string) *Engine {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("STATE", filepath.Join(dir, "state"))
	script := `#!/bin/sh
refuse() { echo '[{}]' >"$STATE"; echo "Error: $1" >&2; exit 126; }
` + quirk + `
case " $* " in
*" info "*) echo '{"host":{"arch":"amd64"},"version":{"Version":"5.0.0"}}';;
*" create "*) echo '[{}]' >"$STATE";;
*" run "*) echo '[{"State":{"StartedAt":"2026-01-01T00:00:00Z"}}]' >"$STATE";;
*" inspect "*) read -r state <"$STATE" || { echo 'Error: no such container' >&2; exit 125; }; echo "$state";;
*" rm "*) : >"$STATE"; echo gone;;
esac`
	for _, name := range []string{"podman", "runc"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	e, err := Find(t.Context(), "podman")
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func runToItsEnd(t *testing.T, e *Engine) (Ending, error) {
	for {
		var log strings.Builder
		c, err := e.Start(t.Context(), Spec{Image: NewImage(nil, v1.Config{})}, &log)
		if err != nil {
			return Ending{}, err
		}
		<-c.Ended()
		if ending, err := c.Ending(t.Context(), log.String()); !errors.Is(err, ErrAdjusted) {
			return ending, err
		}
	}
}

func TestStartsAsTheHostAllows(t *testing.T) {
	const onRun = `case " $* " in *" run "*) `
	for name, c := range map[string]struct {
		quirk                   string
		fails, notStarted, runc bool
	}{
		"podman 4":            {quirk: `case "$*" in *"--image-volume anonymous"*) echo 'Error: invalid image volume type "anonymous"' >&2; exit 125;; esac`},
		"podman 5":            {quirk: `case "$*" in *"--image-volume bind"*) echo 'Error: invalid image volume mode "bind"' >&2; exit 125;; esac`},
		"few processes":       {quirk: `for w; do case $w in nproc=*) [ ${w#*:} -le 1500 ] || refuse 'runc: error setting rlimit type 6';; esac; done`},
		"few files":           {quirk: `for w; do case $w in nofile=*) [ ${w#*:} -le 1024 ] || refuse 'crun: setrlimit RLIMIT_NOFILE';; esac; done`},
		"no ulimit will do":   {quirk: onRun + `refuse 'crun: setrlimit RLIMIT_NPROC';; esac`, fails: true},
		"crun refuses":        {quirk: onRun + `[ $1 = --runtime ] || refuse 'cgroups in hybrid mode not supported';; esac`, runc: true},
		"crun is missing":     {quirk: `[ $1 = --runtime ] || { echo 'Error: default OCI runtime "crun" not found' >&2; exit 125; }`, runc: true},
		"both runtimes fail":  {quirk: onRun + `refuse 'no cgroups';; esac`, fails: true, runc: true},
		"podman itself fails": {quirk: onRun + `echo 'Error: no space left on device' >&2; exit 125;; esac`, fails: true},
		"crun 1.20's words":   {quirk: onRun + `refuse 'crun: open executable: Permission denied';; esac`, notStarted: true},
		"crun 1.21's words":   {quirk: onRun + `refuse 'crun: the path /run.sh exists but it is not executable';; esac`, notStarted: true},
	} {
		t.Run(name, func(t *testing.T) {
			e := standIn(t, c.quirk)
			ending, err := runToItsEnd(t, e)
			if runc := e.settings.Load().runc; (err != nil) != c.fails || ending.NotStarted != c.notStarted || runc != c.runc {
				t.Errorf("ended with %+v, %v; runc is %v", ending, err, runc)
			}
		})
	}
}

func TestOutputPastItsLimitIsReported(t *testing.T) {
	c := &Container{engine: standIn(t, `case "$*" in *diff*) echo 0123456789; exit;; esac`)}
	for limit, want := range map[int64]error{5: ErrTooMuch, 50: nil} {
		if err := c.stream(t.Context(), limit, func(r io.Reader) error { _, err := io.ReadAll(r); return err }, "diff"); !errors.Is(err, want) {
			t.Errorf("with a limit of %d: %v", limit, err)
		}
	}
}
