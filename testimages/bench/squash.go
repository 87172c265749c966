package main

import (
	"archive/tar"
	"errors"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/klauspost/compress/gzip"
)

// squash returns an image with the entries of all of img's layers in one, which it keeps at path.
// It compresses as buildah does. An entry that a later one replaces stays, so that both images hold the same bytes.
func squash(img v1.Image, path string) (v1.Image, error) {
	layers, err := img.Layers()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	compressor := gzip.NewWriter(file)
	archive := tar.NewWriter(compressor)
	for _, layer := range layers {
		if err := copyEntries(archive, layer); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromFile(path)
	if err != nil {
		return nil, err
	}
	return imageOf(layer)
}

func copyEntries(to *tar.Writer, layer v1.Layer) error {
	plain, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer plain.Close()
	for from := tar.NewReader(plain); ; {
		header, err := from.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		header.Format = tar.FormatPAX
		if err := to.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.Copy(to, from); err != nil {
			return err
		}
	}
}
