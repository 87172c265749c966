package scanner_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func wantNoSecret(t *testing.T, images ...report.Image) {
	t.Helper()
	if text, err := json.Marshal(images); err != nil || bytes.Contains(text, []byte("hush")) {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestASecretNameChangesNoVerdict(t *testing.T) {
	for _, name := range []string{"MAKE_REPORT", "MAKE_TOKEN"} {
		for value, want := range map[string]bool{"always": true, "never": false} {
			got := scantest.Case{
				Image:  ti.Image{Env: []string{"HOME=/tmp"}},
				Files:  []ti.Entry{ti.Dir("/data", 0o755).Owned(1001, 1001)},
				Script: name + "=" + value + "\nif [ $" + name + " = always ]; then date > /data/f; fi",
			}.Judge(t)
			if (got.Verdict == report.NotReady) != want {
				t.Errorf("%s=%s: %s", name, value, got.Verdict)
			}
		}
	}
}

func TestSecretsOfScriptsReachNeitherReportNorCache(t *testing.T) {
	const script = "#!/bin/sh\nset -e\nDB_PASSWORD=hush-1\n. /app/.env\nmkdir /data/$DB_PASSWORD\necho > /data/$API_TOKEN\necho > /data/$(cat /app/id)\n"
	image := ti.Image{User: "1001", Cmd: []string{"/start"}, Layers: []ti.Layer{ti.Base(), ti.Step("RUN login hush-2 && mkdir /data",
		ti.Dir("/data", 0o755), ti.File("/start", 0o755, script), ti.Dir("/app", 0o755),
		ti.File("/app/.env", 0o644, "# OLD_TOKEN=hush-3\nAPI_TOKEN=hush-4\n"), ti.File("/app/id", 0o644, "hush5hush5\n"))}}
	cache, targets := t.TempDir(), []scanner.Target{{Reference: image.Layout(t)}}
	cold := scanner.Scan(t.Context(), layers.NewClient(layers.Options{CacheDir: cache}), targets, scanner.Batch{})
	warm := scanner.Scan(t.Context(), layers.NewClient(layers.Options{CacheDir: cache}), targets, scanner.Batch{})
	if wantNoSecret(t, cold...); cold[0].Verdict != report.NotReady || !reflect.DeepEqual(cold, warm) {
		t.Errorf("cold %+v\nwarm %+v", cold, warm)
	}
	var stored strings.Builder
	err := filepath.WalkDir(cache, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(name)
		stored.Write(content)
		return err
	})
	if text := stored.String(); err != nil || strings.Contains(text, "hush") || !strings.Contains(text, "DB_PASSWORD=") {
		t.Errorf("the cache holds %q, %v", text, err)
	}
}
