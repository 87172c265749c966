package layers_test

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/uidready/uidready/layers"
)

func TestWarmCacheNoticesADamagedFile(t *testing.T) {
	layer := layerWith(t, "/file")
	layout := newRawLayout(t)
	reference := layout.list(layout.add(ociManifest, layout.manifest(configFor("amd64", layer), layer)))
	archive := tempFile(t, "image.tar", tarOf(t, member("layer", layer), member("config", configFor("amd64", layer)),
		member("manifest.json", `[{"Config":"config","Layers":["layer"]}]`)))
	time.Sleep(60 * time.Millisecond) // A younger file is never taken on trust.

	for _, tt := range []struct{ reference, file, stored string }{
		{reference, layout.blobPath(digestOf(gzipOf(layer))), gzipOf(layer)},
		{archive, archive, layer},
	} {
		options := layers.Options{CacheDir: t.TempDir()}
		read := func() error {
			sources, err := layers.NewClient(options).Open(t.Context(), tt.reference, "")
			check(t, err)
			defer sources[0].Close()
			_, err = sources[0].Images[0].Snapshot(t.Context(), nil)
			return err
		}
		check(t, read())
		check(t, read())

		before, err := os.Stat(tt.file)
		check(t, err)
		content, err := os.ReadFile(tt.file)
		check(t, err)
		content[bytes.Index(content, []byte(tt.stored))+len(tt.stored)-1]++
		check(t, os.WriteFile(tt.file, content, 0o600))
		check(t, os.Chtimes(tt.file, before.ModTime(), before.ModTime()))
		checkSays(t, read(), "digest mismatch")
		time.Sleep(60 * time.Millisecond)
		checkSays(t, read(), "digest mismatch")
	}
}
