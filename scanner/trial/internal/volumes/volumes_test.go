package volumes

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

func TestChoose(t *testing.T) {
	image := testimages.Image{Volumes: []string{"/store"}, Layers: []testimages.Layer{testimages.Base(), testimages.Step("COPY",
		testimages.Dir("/store", 0o755), testimages.Dir("/run/app", 0o755), testimages.Dir("/var/cache/app", 0o755), testimages.File("/app/main.js", 0o644, "x"),
	)}}
	snapshot := scantest.Load(t, image)
	c, err := platform.Setup(t.Context(), snapshot, "", report.Pod{Mounts: []report.Mount{{Path: "/claimed", Kind: report.MountClaim}}})
	if err != nil {
		t.Fatal(err)
	}
	// A path that ends in a slash is a directory.
	for written, want := range map[string]string{
		"/tmp/a /tmp/b/ /tmp/hsperfdata_1/":        "/tmp",
		"/var/cache/app/a/ /var/cache/app/b/":      "/var/cache/app",
		"/app/.cache/":                             "/app/.cache",
		"/app/out.txt":                             "/app hides",
		"/store/pgdata/":                           "/store loses",
		"/run/a.pid /run/new/":                     "/run",
		"/run/a.pid /run/app/a.sock":               "/run /run/app",
		"/app/__pycache__/ /claimed/x /dev/shm/x":  "",
		"/etc/passwd- /.history /usr/local/bin/ok": "",
	} {
		var paths []Written
		for name := range strings.FieldsSeq(written) {
			paths = append(paths, Written{Path: strings.TrimSuffix(name, "/"), Dir: strings.HasSuffix(name, "/")})
		}
		var got []string
		for _, volume := range Choose(c, paths) {
			got = append(got, volume.Path)
			for _, warning := range volume.Warnings {
				got = append(got, strings.Fields(warning)[2])
			}
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestManifest(t *testing.T) {
	var chosen []report.Volume
	for _, dir := range []string{"/a/B", "/a: #b", "/true"} {
		chosen = append(chosen, report.Volume{Name: nameFor(dir, chosen), Path: dir})
	}
	const want = `volumes:
  - name: a-b
    emptyDir: {}
  - name: a-b-2
    emptyDir: {}
  - name: "true"
    emptyDir: {}
volumeMounts:
  - name: a-b
    mountPath: /a/B
  - name: a-b-2
    mountPath: '/a: #b'
  - name: "true"
    mountPath: /true
`
	if got, err := Manifest(chosen); got != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}
