package layers_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func TestEveryDestinationKeepsTheDigest(t *testing.T) {
	for _, docker := range []bool{false, true} {
		dir := t.TempDir()
		src := amended(t, openOne(t, sampleImage(docker).Layout(t), ""))
		want := src.Images[0].Digest
		for _, destination := range []string{
			"oci:" + dir + "/new/layout:1", "oci-archive:" + dir + "/oci.tar:1", "docker-archive:" + dir + "/docker.tar:app",
			dir + "/bare.tar", dir + "/bare.tar.gz", dir + "/bare.tar.zst", dir + "/bare", testimages.Registry(t) + "/app",
		} {
			// Each copy is the next one's source, and is also written over itself.
			for range 2 {
				written := write(t, src, destination)
				src = openOne(t, destination, "")
				if written != want || src.Images[0].Digest != want {
					t.Errorf("%s: wrote %s and read %s, want %s", destination, written, src.Images[0].Digest, want)
				}
			}
			checkHolds(t, src.Images[0], "/app", "/added")
		}
	}
}

func TestImageWithoutManifestSuitsItsDestination(t *testing.T) {
	layer := layerWith(t, "/file")
	src := openOne(t, tempFile(t, "old.tar", tarOf(t, member("layer", layer), member("config", configFor("amd64", layer)),
		member("manifest.json", `[{"Config":"config","Layers":["layer"]}]`))), "")

	out := newRawLayout(t)
	if manifest := out.read(write(t, src, out.dir)); strings.Contains(manifest, "docker") {
		t.Errorf("in a layout: %s", manifest)
	}
	name := testimages.Registry(t) + "/app:1"
	digest := write(t, src, name)
	pushed := openOne(t, name, "").Images[0]
	if pushed.Digest != digest || pushed.Layers[0].Size >= int64(len(layer)) || write(t, src, name) != digest {
		t.Errorf("wrote %s, and the registry has %+v", digest, pushed)
	}
	checkHolds(t, pushed, "/file")
}

func TestLayoutKeepsOtherTags(t *testing.T) {
	const writers = 12
	fresh := "oci:" + filepath.Join(t.TempDir(), "new")
	source := sampleImage(false).Layout(t)
	own := strings.TrimSuffix(source, ":latest")
	var wg sync.WaitGroup
	for i := range writers {
		src := openOne(t, source, "")
		result, err := layers.Amend(src, map[*layers.Image]layers.Addition{src.Images[0]: {User: new(fmt.Sprint(i))}})
		check(t, err)
		for _, layout := range []string{own, fresh} {
			wg.Go(func() {
				if _, err := newClient().Write(t.Context(), result, fmt.Sprintf("%s:v%d", layout, i)); err != nil {
					t.Error(err)
				}
			})
		}
	}
	wg.Wait()
	write(t, amended(t, openOne(t, source, "")), source)
	if a, b := len(openAll(t, own, "")), len(openAll(t, fresh, "")); a != writers+1 || b != writers {
		t.Errorf("the layouts hold %d and %d images", a, b)
	}
	checkHolds(t, openOne(t, source, "").Images[0], "/added")
	checkHolds(t, openOne(t, fresh+":v7", "").Images[0], "/conf")
}

func TestWriteRepairsADamagedBlob(t *testing.T) {
	src, out := openOne(t, sampleImage(false).Layout(t), ""), newRawLayout(t)
	layer := src.Images[0].Layers[0]
	check(t, os.WriteFile(out.blobPath(layer.Digest), make([]byte, layer.Size), 0o644))
	write(t, src, out.dir)
	checkHolds(t, openOne(t, out.dir, "").Images[0], "/app")
}

// occupiedDestinations returns destinations in dir, of which some hold an image already.
func occupiedDestinations(t *testing.T, dir string) []string {
	taken := []string{"oci:" + dir + "/layout:1", "oci-archive:" + dir + "/oci.tar", "docker-archive:" + dir + "/docker.tar"}
	for _, destination := range taken {
		write(t, openOne(t, testimages.Image{}.Layout(t), ""), destination)
	}
	return append(taken, "oci:"+dir+"/new/layout:1", "docker-archive:"+dir+"/new/docker.tar")
}

func TestFailedWriteTouchesNothing(t *testing.T) {
	l, layer := newRawLayout(t), layerWith(t, "/file")
	good := layerWith(t, "/good")
	src := openOne(t, l.list(l.add(ociManifest, l.manifest(configFor("amd64", good, layer), good, layer))), "")
	check(t, os.WriteFile(l.blobPath(digestOf(gzipOf(layer))), make([]byte, len(gzipOf(layer))), 0o644))

	dir := t.TempDir()
	pushed := testimages.Image{}.Push(t, testimages.Registry(t)+"/app:1")
	destinations := append(occupiedDestinations(t, dir), pushed)
	before, pushedBefore := contentsOf(t, dir), openOne(t, pushed, "").Images[0].Digest
	for _, destination := range destinations {
		_, err := newClient().Write(t.Context(), src, destination)
		checkSays(t, err, "writing", "does not match its digest")
	}
	_, err := newClient().Write(t.Context(), src, "oci:"+dir)
	checkSays(t, err, "not an OCI layout")
	_, err = newClient().Write(t.Context(), src, "oci:"+dir+"/layout:no tag")
	checkSays(t, err, "not a valid tag")
	if after := contentsOf(t, dir); after != before || openOne(t, pushed, "").Images[0].Digest != pushedBefore {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
}

// intercept puts a handler before a registry, and returns the host of the two.
func intercept(t *testing.T, upstream string, handle func(http.ResponseWriter, *http.Request) (done bool)) string {
	next := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: upstream})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !handle(w, r) {
			next.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestBaseLayersStayInTheRegistry(t *testing.T) {
	upstream := testimages.Registry(t)
	sampleImage(false).Push(t, upstream+"/app:1")
	var gets, uploads, mounts atomic.Int32
	host := intercept(t, upstream, func(w http.ResponseWriter, r *http.Request) bool {
		switch isBlob := strings.Contains(r.URL.Path, "/blobs/"); {
		case r.Method == http.MethodHead && strings.Contains(r.URL.Path, "/other/"):
			w.WriteHeader(http.StatusNotFound) // the in-process registry shares blobs between repositories
			return true
		case r.URL.Query().Get("from") == "app":
			mounts.Add(1)
			w.WriteHeader(http.StatusCreated)
			return true
		case isBlob && r.Method == http.MethodGet:
			gets.Add(1)
		case isBlob && r.Method == http.MethodPut:
			uploads.Add(1)
		}
		return false
	})
	result := amended(t, openOne(t, host+"/app:1", ""))
	write(t, result, host+"/app:2")
	write(t, result, host+"/other:2")
	// The one GET is the base's config. The new layer and config go to each repository.
	if gets.Load() != 1 || uploads.Load() != 4 || mounts.Load() != 2 {
		t.Errorf("%d blobs read, %d uploaded and %d mounted", gets.Load(), uploads.Load(), mounts.Load())
	}
}

// Quay's schema for Docker manifests has no plain layers, and containerd saves such manifests.
func TestPlainDockerLayersAreGzippedForARegistry(t *testing.T) {
	const docker = "application/vnd.docker."
	layout := newRawLayout(t)
	platform := func(arch string) string {
		layer := layerWith(t, "/"+arch)
		return layout.add(docker+"distribution.manifest.v2+json", `{"schemaVersion":2,"config":`+layout.add(docker+"container.image.v1+json", configFor(arch, layer))+
			`,"layers":[`+layout.add(docker+"image.rootfs.diff.tar", layer)+`]}`, `"platform":{"os":"linux","architecture":"`+arch+`"}`)
	}
	list := layout.add(docker+"distribution.manifest.list.v2+json", indexOf(platform("amd64"), platform("arm64")))
	for platforms, want := range map[string]int{"all": 2, "linux/arm64": 1} {
		name := testimages.Registry(t) + "/app:1"
		write(t, openOne(t, layout.list(list), platforms), name)
		pushed := openOne(t, name, "all").Images
		if len(pushed) != want {
			t.Fatalf("%d platforms were pushed, want %d", len(pushed), want)
		}
		for _, img := range pushed {
			if layer := img.Layers[0]; layer.Digest == layer.DiffID {
				t.Errorf("%s has a plain layer", img.Platform)
			}
			checkHolds(t, img, strings.TrimPrefix(img.Platform, "linux"))
		}
	}
}
