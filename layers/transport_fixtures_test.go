package layers_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/tarlayer"
	"github.com/uidready/uidready/testimages"
)

const (
	ociManifest = "application/vnd.oci.image.manifest.v1+json"
	ociIndex    = "application/vnd.oci.image.index.v1+json"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkSays(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Fatalf("error = %q, want one line that says %q", err, part)
		}
	}
}

func newClient() *layers.Client { return layers.NewClient(layers.Options{}) }

func openAll(t testing.TB, reference, platform string) []*layers.Source {
	t.Helper()
	sources, err := newClient().Open(t.Context(), reference, platform)
	check(t, err)
	for _, src := range sources {
		t.Cleanup(func() { check(t, src.Close()) })
	}
	return sources
}

func openOne(t testing.TB, reference, platform string) *layers.Source {
	t.Helper()
	sources := openAll(t, reference, platform)
	if len(sources) != 1 {
		t.Fatalf("%s holds %d images, want 1", reference, len(sources))
	}
	return sources[0]
}

func write(t testing.TB, src *layers.Source, destination string) (digest string) {
	t.Helper()
	digest, err := newClient().Write(t.Context(), src, destination)
	check(t, err)
	return digest
}

// checkHolds reads every layer, and looks for the paths.
func checkHolds(t testing.TB, img *layers.Image, paths ...string) {
	t.Helper()
	snapshot, err := img.Snapshot(t.Context(), nil)
	check(t, err)
	for _, path := range paths {
		if snapshot.Tree.Lookup(path) == nil {
			t.Errorf("%s lacks %s", img.Reference, path)
		}
	}
}

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func hexOf(content string) string { return strings.TrimPrefix(digestOf(content), "sha256:") }

func tarOf(t testing.TB, entries ...testimages.Entry) string {
	content, err := testimages.Tar(entries...)
	check(t, err)
	return string(content)
}

func layerWith(t testing.TB, path string) string { return tarOf(t, testimages.File(path, 0o644, path)) }

func gzipOf(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return b.String()
}

func tempFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func member(name, content string) testimages.Entry { return testimages.File(name, 0o644, content) }

func configFor(arch string, plainLayers ...string) string {
	diffIDs := []string{}
	for _, layer := range plainLayers {
		diffIDs = append(diffIDs, digestOf(layer))
	}
	list, _ := json.Marshal(diffIDs)
	return fmt.Sprintf(`{"os":"linux","architecture":%q,"rootfs":{"type":"layers","diff_ids":%s}}`, arch, list)
}

// rawLayout builds a layout from JSON text, which may hold what no library would write.
type rawLayout struct {
	t   testing.TB
	dir string
}

func newRawLayout(t testing.TB) rawLayout {
	l := rawLayout{t, t.TempDir()}
	check(t, os.MkdirAll(filepath.Join(l.dir, "blobs", "sha256"), 0o755))
	check(t, os.WriteFile(filepath.Join(l.dir, "oci-layout"), []byte(`{"imageLayoutVersion":"1.0.0"}`), 0o644))
	return l
}

func (l rawLayout) blobPath(digest string) string {
	return filepath.Join(l.dir, "blobs", "sha256", strings.TrimPrefix(digest, "sha256:"))
}

// add stores a blob and returns its descriptor, with more fields if there are any.
func (l rawLayout) add(mediaType, content string, more ...string) string {
	check(l.t, os.WriteFile(l.blobPath(digestOf(content)), []byte(content), 0o644))
	fields := fmt.Sprintf(`"mediaType":%q,"digest":%q,"size":%d`, mediaType, digestOf(content), len(content))
	return "{" + strings.Join(append([]string{fields}, more...), ",") + "}"
}

// manifest stores a config and layers, and returns the text of their manifest.
func (l rawLayout) manifest(config string, plainLayers ...string) string {
	var descriptors []string
	for _, layer := range plainLayers {
		descriptors = append(descriptors, l.add("application/vnd.oci.image.layer.v1.tar+gzip", gzipOf(layer)))
	}
	return fmt.Sprintf(`{"schemaVersion":2,"config":%s,"layers":[%s]}`, l.add("application/vnd.oci.image.config.v1+json", config), strings.Join(descriptors, ","))
}

// platform stores an image that holds /ARCH, and returns its entry for an index.
func (l rawLayout) platform(os, arch, variant string) string {
	layer := layerWith(l.t, "/"+arch+variant)
	return l.add(ociManifest, l.manifest(configFor(arch, layer), layer), fmt.Sprintf(`"platform":{"os":%q,"architecture":%q,"variant":%q}`, os, arch, variant))
}

func indexOf(entries ...string) string {
	return `{"schemaVersion":2,"manifests":[` + strings.Join(entries, ",") + `]}`
}

func tagged(tag string) string {
	return `"annotations":{"org.opencontainers.image.ref.name":"` + tag + `"}`
}

// list writes index.json and returns the layout's reference.
func (l rawLayout) list(entries ...string) string {
	check(l.t, os.WriteFile(filepath.Join(l.dir, "index.json"), []byte(indexOf(entries...)), 0o644))
	return "oci:" + l.dir
}

func (l rawLayout) read(digest string) string {
	content, err := os.ReadFile(l.blobPath(digest))
	check(l.t, err)
	return string(content)
}

// contentsOf describes everything below dir.
func contentsOf(t testing.TB, dir string) string {
	var b strings.Builder
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a directory has none
		fmt.Fprintln(&b, path, hexOf(string(content)))
		return err
	}))
	return b.String()
}

func sampleImage(docker bool) testimages.Image {
	return testimages.Image{
		Docker: docker, User: "app", Env: []string{"HOME=/root", "A=1"}, Cmd: []string{"/app"}, Healthcheck: []string{"CMD", "/app"},
		Layers: []testimages.Layer{testimages.Step("COPY app /", member("/app", "app")), testimages.Step("COPY conf /", member("/conf", "conf"))},
	}
}

// amended adds /added to every image, and sets USER and HOME.
func amended(t testing.TB, src *layers.Source) *layers.Source {
	t.Helper()
	plain := layerWith(t, "/added")
	stored := gzipOf(plain)
	additions := map[*layers.Image]layers.Addition{}
	for _, img := range src.Images {
		additions[img] = layers.Addition{
			Layer:  tarlayer.Blob{Path: tempFile(t, "layer", stored), Digest: v1.Hash{Algorithm: "sha256", Hex: hexOf(stored)}, Size: int64(len(stored))},
			DiffID: v1.Hash{Algorithm: "sha256", Hex: hexOf(plain)},
			Step:   "repair", User: new("1001"), Env: []string{"HOME=/home/app", "B=2"},
		}
	}
	result, err := layers.Amend(src, additions)
	check(t, err)
	return result
}

// headerOnly is the start of a tar whose first member claims a size.
func headerOnly(t testing.TB, size int64) string {
	var b bytes.Buffer
	check(t, tar.NewWriter(&b).WriteHeader(&tar.Header{Name: "layer.tar", Size: size}))
	return b.String()
}
