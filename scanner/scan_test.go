package scanner_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

var idleImage = testimages.Image{User: "1001", Env: []string{"HOME=/tmp"}, Cmd: []string{"true"}, Layers: []testimages.Layer{testimages.Base()}}

func verdictsOf(images []report.Image) []report.Verdict {
	var verdicts []report.Verdict
	for _, image := range images {
		verdicts = append(verdicts, image.Verdict)
	}
	return verdicts
}

func TestScanJudgesADigestOncePerPod(t *testing.T) {
	host := testimages.Registry(t)
	one, two, other := idleImage.Push(t, host+"/app:1"), idleImage.Push(t, host+"/app:2"), idleImage.Push(t, host+"/other:1")
	writes := scanner.Options{Writable: []string{"/srv"}}
	var judged atomic.Int32
	batch := scanner.Batch{Judge: func(ctx context.Context, image *layers.Snapshot, options scanner.Options) (report.Image, error) {
		judged.Add(1)
		return scanner.Judge(ctx, image, options)
	}}
	images := scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{
		{Reference: one}, {Reference: host + "/missing:1"}, {Reference: two, Options: writes}, {Reference: one, Options: writes}, {Reference: other},
	}, batch)

	if got, want := verdictsOf(images), []report.Verdict{report.Ready, report.Failed, report.NotReady, report.NotReady, report.Ready}; !slices.Equal(got, want) {
		t.Fatalf("verdicts %v, want %v", got, want)
	}
	if judged.Load() != 2 || images[2].Reference != two || images[3].Reference != one {
		t.Errorf("judged %d times, named %s and %s", judged.Load(), images[2].Reference, images[3].Reference)
	}
	scanner.Gate{Waivers: []scanner.Waiver{{Image: two, Reason: "only this tag"}}}.Apply(&report.Report{Images: images})
	if images[2].Findings[0].Waiver == nil || images[3].Findings[0].Waiver != nil {
		t.Error("a waiver for one tag did not stay with it")
	}
}

func TestScanDoesNotPassACopyThatLacksItsLayer(t *testing.T) {
	whole, dir := idleImage.Layout(t), t.TempDir()
	built, _ := idleImage.Build()
	manifest, _ := built.Manifest()
	if err := idleImage.WriteLayout(dir, "latest"); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, "blobs", "sha256", manifest.Layers[0].Digest.Hex)); err != nil {
		t.Fatal(err)
	}
	images := scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{{Reference: whole}, {Reference: "oci:" + dir}}, scanner.Batch{Jobs: 1})
	if got := verdictsOf(images); !slices.Equal(got, []report.Verdict{report.Ready, report.Failed}) {
		t.Errorf("verdicts %v", got)
	}
}

func TestScanNamesTheTimeout(t *testing.T) {
	stall := func(ctx context.Context, _ *layers.Snapshot, _ scanner.Options) (report.Image, error) {
		<-ctx.Done()
		return report.Image{}, ctx.Err()
	}
	images := scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{{Reference: idleImage.Layout(t)}},
		scanner.Batch{Timeout: 20 * time.Millisecond, Judge: stall})
	if images[0].Verdict != report.Failed || !strings.Contains(images[0].Error, "timeout of 20ms") {
		t.Errorf("got %+v", images[0])
	}
}

func TestScanReportsNoSecrets(t *testing.T) {
	pod := report.Pod{
		Env: []report.EnvVar{
			{Name: "DB_PASSWORD", Value: "hush-1"}, {Name: "URL", Value: "postgres://app:hush-2@db/shop"},
			{Name: "FLAG", Value: "hush-3", Private: true}, {Name: "PGDATA", Value: "/data/pg"},
		},
		Args:   []string{"true", "--password", "hush-4", "--token=hush-5", "--port", "8080"},
		Mounts: []report.Mount{{Path: "/conf", Kind: report.MountFiles, Files: []report.MountedFile{{Name: "app.ini", Content: "password = hush-6\n"}}}},
	}
	images := scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{
		{Reference: idleImage.Layout(t), Options: scanner.Options{Pod: pod}, UsedBy: []report.ContainerRef{{Name: "web"}}},
		{Reference: "me:hush-7@127.0.0.1:1/app"},
	}, scanner.Batch{})
	encoded, _ := json.Marshal(images)
	if text := string(encoded); strings.Contains(text, "hush") || !strings.Contains(text, "/data/pg") || !strings.Contains(text, `"--port"`) {
		t.Errorf("got %s", text)
	}
	if pod.Env[0].Value != "hush-1" || pod.Args[2] != "hush-4" || !strings.Contains(pod.Mounts[0].Files[0].Content, "hush-6") {
		t.Error("the caller's pod was changed")
	}
}

func TestScanSurvivesAPanic(t *testing.T) {
	trip := func(ctx context.Context, image *layers.Snapshot, options scanner.Options) (report.Image, error) {
		if options.Pod.ReadOnlyRoot {
			panic("tripped")
		}
		return scanner.Judge(ctx, image, options)
	}
	tripping := scanner.Target{Reference: idleImage.Layout(t), Options: scanner.Options{Pod: report.Pod{ReadOnlyRoot: true}}}
	images := scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{tripping, {Reference: tripping.Reference}}, scanner.Batch{Judge: trip})
	if !slices.Equal(verdictsOf(images), []report.Verdict{report.Failed, report.Ready}) || !strings.Contains(images[0].Error, "tripped") {
		t.Errorf("got %+v", images)
	}
}

func TestBrokenImageOfAnArchiveIsOneResult(t *testing.T) {
	archive, err := testimages.Tar(testimages.File("config", 0o644, "{}"),
		testimages.File("manifest.json", 0o644, `[{"Config":"lost","RepoTags":["a:1"]},{"Config":"config","RepoTags":["b:1"]}]`))
	path := filepath.Join(t.TempDir(), "two.tar")
	if err != nil || os.WriteFile(path, archive, 0o600) != nil {
		t.Fatal("cannot write the archive")
	}
	results := scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{{Reference: path}}, scanner.Batch{})
	if len(results) != 2 || results[0].Verdict != report.Failed || !strings.HasSuffix(results[0].Reference, ":a:1") || results[1].Verdict == report.Failed {
		t.Errorf("got %+v", results)
	}
}
