package main

import (
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func TestSquashedImageCanBeRead(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	img, err := testimages.Image{Layers: []testimages.Layer{
		testimages.Step("first", testimages.File("/a", 0o644, "a"), testimages.File("/b", 0o644, "old")),
		testimages.Step("second", testimages.File("/.wh.a", 0o644, ""), testimages.File("/b", 0o644, "b")),
	}}.Build()
	check(err)
	img, err = squash(img, filepath.Join(t.TempDir(), "layer"))
	check(err)
	dir, err := layout.Write(t.TempDir(), empty.Index)
	check(err)
	check(dir.AppendImage(img))
	sources, err := layers.NewClient(layers.Options{}).Open(t.Context(), "oci:"+string(dir), "")
	check(err)
	defer sources[0].Close()
	read := sources[0].Images[0]
	_, err = read.Snapshot(t.Context(), nil)
	check(err)
	if len(read.Layers) != 1 {
		t.Errorf("it has %d layers", len(read.Layers))
	}
}
