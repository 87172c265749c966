package layer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/layers/tarlayer"
	"github.com/uidready/uidready/scanner/plan"
)

// Write stores the edits to tree as a layer in dir. The spool must hold the content of the changed files.
func Write(ctx context.Context, dir string, tree *rootfs.Tree, edits []plan.Edit, spool *Spool) (blob tarlayer.Blob, diffID v1.Hash, err error) {
	changes := map[string]tarlayer.Change{}
	for _, edit := range edits {
		changes[edit.Path] = changeOf(edit, spool)
	}
	sum := sha256.New()
	blob, err = tarlayer.Gzip(dir, func(w io.Writer) error { return tarlayer.Write(ctx, io.MultiWriter(w, sum), tree, changes) })
	if err != nil {
		return tarlayer.Blob{}, v1.Hash{}, fmt.Errorf("write the new layer: %w", err)
	}
	return blob, v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(sum.Sum(nil))}, nil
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
