package fixups_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

// app is an image of the base system and one more layer, with a HOME that needs no repair.
func app(entries ...ti.Entry) ti.Image {
	return ti.Image{User: "1500", Env: []string{"HOME=/tmp"}, Cmd: []string{"/bin/true"}, Layers: []ti.Layer{ti.Base(), ti.Step("COPY", entries...)}}
}

func writable(paths ...string) scanner.Options { return scanner.Options{Writable: paths} }

// outcome is a repair that was written to a layout.
type outcome struct {
	fixups.Result
	dir string
}

func tryRepair(t *testing.T, source string, options fixups.Options, pods ...scanner.Options) (outcome, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	job := fixups.Job{Destination: "oci:" + dir + ":fixed"}
	for _, pod := range append(pods, scanner.Options{})[:max(1, len(pods))] {
		job.Targets = append(job.Targets, scanner.Target{Reference: source, Options: pod})
	}
	result, err := fixups.Repair(t.Context(), layers.NewClient(layers.Options{}), job, options)
	return outcome{result, dir}, err
}

// repair also holds every repair to giving the same digest twice, and to changing nothing in its own result.
func repair(t *testing.T, img ti.Image, options fixups.Options, pods ...scanner.Options) outcome {
	t.Helper()
	source := img.Layout(t)
	fixed := must(tryRepair(t, source, options, pods...))(t)
	if twin := must(tryRepair(t, source, options, pods...))(t); twin.Digest != fixed.Digest {
		t.Errorf("the same input gave %s and %s", fixed.Digest, twin.Digest)
	}
	if again := must(tryRepair(t, fixed.Job.Destination, options, pods...))(t); again.Digest != fixed.Digest {
		t.Errorf("a second repair changed %v", again.Images[0].Fix.Changes)
	}
	return fixed
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// topLayer lists the last layer of the result, read without this module's code.
func (o outcome) topLayer(t *testing.T) string {
	t.Helper()
	index := must(layout.ImageIndexFromPath(o.dir))(t)
	image := must(index.Image(must(index.IndexManifest())(t).Manifests[0].Digest))(t)
	if err := validate.Image(image); err != nil {
		t.Fatal(err)
	}
	all := must(image.Layers())(t)
	stream := must(all[len(all)-1].Uncompressed())(t)
	defer stream.Close()
	var lines []string
	for archive := tar.NewReader(stream); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(lines, "\n")
		}
		h = must(h, err)(t)
		line := fmt.Sprintf("%s %o %d:%d %s%s", h.Name, h.Mode, h.Uid, h.Gid, h.Linkname, must(io.ReadAll(archive))(t))
		for key, value := range h.PAXRecords {
			if name, ok := strings.CutPrefix(key, "SCHILY.xattr."); ok {
				line += fmt.Sprintf(" %s=%.8q", name, value)
			}
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
}

func (o outcome) wantLayer(t *testing.T, lines ...string) {
	t.Helper()
	if got, want := o.topLayer(t), strings.Join(lines, "\n"); got != want {
		t.Errorf("the layer holds:\n%s\nwant:\n%s", got, want)
	}
}

func (o outcome) wantNote(t *testing.T, part string) {
	t.Helper()
	if notes := strings.Join(o.Images[0].Fix.Notes, "\n"); !strings.Contains(notes, part) {
		t.Errorf("no note says %q:\n%s", part, notes)
	}
}

func (o outcome) wantNoErrors(t *testing.T) {
	t.Helper()
	for _, image := range o.Images {
		if image.Verdict != report.Ready && image.Verdict != report.AtRisk {
			t.Errorf("%s remains %s: %+v", image.Platform, image.Verdict, image.Findings)
		}
	}
}

func (o outcome) config(t *testing.T) layers.Config {
	t.Helper()
	source := must(layers.NewClient(layers.Options{}).Open(t.Context(), o.Job.Destination, ""))(t)[0]
	defer source.Close()
	return source.Images[0].Config
}

func hostFile(t *testing.T, name, content string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}
