package main

import (
	"math/rand/v2"
	"testing"

	"github.com/uidready/uidready/testimages"
)

func TestStackTakesEachBigLayerOnce(t *testing.T) {
	noise := make([]byte, bigLayerBytes+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	img := testimages.Image{Layers: []testimages.Layer{testimages.Base(), testimages.Step("big", testimages.File("big", 0o644, string(noise)))}}
	dir := t.TempDir()
	for _, tag := range []string{"one", "two"} {
		if err := img.WriteLayout(dir, tag); err != nil {
			t.Fatal(err)
		}
	}
	for tag, want := range map[string]int{"": 1, "two": 2} {
		stack, err := stackFromLayout(dir, tag)
		if err != nil {
			t.Fatal(err)
		}
		if layers, err := stack.Layers(); err != nil || len(layers) != want {
			t.Errorf("tag %q: got %d layers and %v, want %d", tag, len(layers), err, want)
		}
	}
	if _, err := stackFromLayout(dir, "missing"); err == nil {
		t.Error("a missing tag gave an image")
	}
}
