package layer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/layers/tarlayer"
	"github.com/uidready/uidready/scanner/plan"
)

// Blob is a gzipped layer on the host.
type Blob struct {
	Path, Digest, DiffID string
	Size                 int64
}

// Write stores the edits to tree as a layer in dir. The spool must hold the content of the changed files.
func Write(ctx context.Context, dir string, tree *rootfs.Tree, edits []plan.Edit, spool *Spool) (blob Blob, err error) {
	file, err := os.CreateTemp(dir, "layer")
	if err != nil {
		return Blob{}, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	digest, diffID := sha256.New(), sha256.New()
	compressed := gzip.NewWriter(io.MultiWriter(file, digest))
	changes := map[string]tarlayer.Change{}
	for _, edit := range edits {
		changes[edit.Path] = changeOf(edit, spool)
	}
	if err := errors.Join(tarlayer.Write(ctx, io.MultiWriter(compressed, diffID), tree, changes), compressed.Close()); err != nil {
		return Blob{}, fmt.Errorf("write the new layer: %w", err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return Blob{
		Path: file.Name(), Size: size,
		Digest: fmt.Sprintf("sha256:%x", digest.Sum(nil)), DiffID: fmt.Sprintf("sha256:%x", diffID.Sum(nil)),
	}, err
}

func changeOf(edit plan.Edit, spool *Spool) (change tarlayer.Change) {
	switch {
	case edit.After == nil:
		return change
	case edit.File != nil:
		change.Open = func() (io.ReadCloser, error) { return os.Open(edit.File.Host) }
	case edit.After.Layer != rootfs.NoLayer:
		change.Open = func() (io.ReadCloser, error) { return io.NopCloser(spool.Open(edit.After)), nil }
	}
	change.Entry = edit.After.Entry
	return change
}
