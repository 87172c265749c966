//go:build services

package trial_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

// onEachEngine runs a test under every engine, and checks that it leaves nothing in them.
func onEachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	services.EachEngine(t, func(t *testing.T, engine string) {
		expectNoLeftovers(t, engine, services.Need(t, engine))
		test(t, engine)
	})
}

// expectNoLeftovers puts a wrapper for client on PATH that records the names in use, since others may share the engine.
func expectNoLeftovers(t *testing.T, engine, client string) {
	dir := t.TempDir()
	calls := filepath.Join(dir, "calls")
	script := fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%s\nexec %s \"$@\"\n", calls, client)
	if err := os.WriteFile(filepath.Join(dir, engine), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	volumes := services.Run(t, engine, "volume", "ls", "--quiet")
	t.Cleanup(func() {
		used, err := os.ReadFile(calls)
		if err != nil {
			t.Fatal(err)
		}
		for kind, pattern := range map[string]string{"container": `--name (uidready-\w+)`, "image": `(localhost/uidready-\S+)`} {
			args := []string{kind, "inspect"}
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(used), -1) {
				if !slices.Contains(args, match[1]) {
					args = append(args, match[1])
				}
			}
			// It fails for what is gone, and still prints the rest.
			if present, _ := exec.Command(engine, args...).Output(); strings.Contains(string(present), "uidready-") {
				t.Errorf("left in the engine: %s", present)
			}
		}
		if !services.Eventually(func() bool { return len(services.Run(t, engine, "volume", "ls", "--quiet")) <= len(volumes) }) {
			t.Error("a volume was left in the engine")
		}
	})
}

// opaque returns a command whose steps the scan cannot follow, as if it were compiled.
func opaque(script string) []string {
	return []string{"sh", "-c", `eval "$(echo ` + base64.StdEncoding.EncodeToString([]byte(script)) + ` | base64 -d)"`}
}

// ofApp is a directory of the account app.
func ofApp(name string) testimages.Entry {
	return testimages.Dir(name, 0o755).Owned(testimages.AppID, testimages.AppID)
}

// busybox returns an image that runs script, unseen by the scan, as the account app.
func busybox(t *testing.T, script string, entries ...testimages.Entry) testimages.Image {
	site := []testimages.Entry{testimages.Dir("/www", 0o755), testimages.File("/www/index.html", 0o644, "hello")}
	return testimages.Image{
		User: fmt.Sprint(testimages.AppID), Cmd: opaque(script),
		Layers: []testimages.Layer{services.Busybox(t), testimages.Step("COPY . /", append(site, entries...)...)},
	}
}

func tryVerify(ctx context.Context, t *testing.T, image testimages.Image, scan scanner.Options, options trial.Options) (report.Image, error) {
	t.Helper()
	snapshot := scantest.Load(t, image)
	return trial.Verify(ctx, snapshot, scan, options)
}

func verify(t *testing.T, image testimages.Image, scan scanner.Options, options trial.Options) report.Image {
	t.Helper()
	result, err := tryVerify(t.Context(), t, image, scan, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expectErrors checks the error findings, each spelled "rule subject".
func expectErrors(t *testing.T, result report.Image, want ...string) {
	t.Helper()
	if result.Trial == nil {
		t.Fatalf("%s with no runs: %s", result.Verdict, result.Error)
	}
	var got []string
	for _, finding := range result.Findings {
		if finding.Severity == report.Error {
			subject := finding.Path
			if finding.Port > 0 {
				subject = fmt.Sprint(finding.Port)
			}
			got = append(got, strings.TrimSpace(finding.Rule+" "+subject))
		}
	}
	if !slices.Equal(got, want) || result.Verdict == report.Inconclusive || result.Trial.Worked != (len(want) == 0) {
		t.Fatalf("%s with errors %q, want %q\n%s\n%+v", result.Verdict, got, want, result.Error, result.Trial.Runs)
	}
}
