package main

import (
	"errors"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"
)

// squash returns an image with the files of img in one layer, which it keeps at path. It compresses as buildah does.
func squash(img v1.Image, path string) (v1.Image, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	merged, compressor := mutate.Extract(img), gzip.NewWriter(file)
	_, err = io.Copy(compressor, merged)
	if err := errors.Join(err, merged.Close(), compressor.Close(), file.Close()); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromFile(path)
	if err != nil {
		return nil, err
	}
	return imageOf(layer)
}
