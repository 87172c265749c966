package layers

import (
	"context"
	"io"
	"sync"

	"github.com/uidready/uidready/layers/rootfs"
)

// Keeper chooses the file contents that a snapshot holds. Its methods are called from many goroutines.
// What they return is cached on disk, so it must depend only on the arguments.
// Neither argument may be used after the call.
type Keeper interface {
	// Version is part of the cache key. It changes whenever Keep, Distill or Mask does.
	Version() string
	// Keep is called for each regular file, and may read part of content. A nil result keeps nothing.
	Keep(e *rootfs.Entry, content io.Reader) []byte
	// Distill is for a file that is asked for although Keep passed it over. Its result is never nil.
	Distill(e *rootfs.Entry, content io.Reader) []byte
	// Mask returns what Keep or Distill gave, without its secrets. Content that it alters stays off the disk,
	// and is read from its layer by each process that asks for it.
	Mask(e *rootfs.Entry, kept []byte) []byte
	// MayCache is false for a header that holds a secret, as an xattr can. Its layer's index then stays off the disk.
	MayCache(e *rootfs.Entry) bool
}

// Snapshot is an image with its layers verified and merged.
type Snapshot struct {
	Image  *Image
	Config Config
	Tree   *rootfs.Tree
	// Problems are what the extractor would object to.
	Problems []rootfs.Problem

	entries  [][]rootfs.Entry
	contents *contents
	// mergedBy remembers the snapshot of each extractor. It is nil once With has replaced the tree.
	mergedBy *sync.Map
}

// Snapshot streams and verifies the layers in parallel, and merges them as containers/storage does.
// With a nil keeper it holds no contents.
func (img *Image) Snapshot(ctx context.Context, keeper Keeper) (*Snapshot, error) {
	entries, err := img.indexer.indexAll(ctx, img, keeper)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Image: img, Config: img.Config, entries: entries, contents: newContents(keeper), mergedBy: new(sync.Map)}
	return s.As(rootfs.ContainersStorage), nil
}

// As returns the same layers merged by the given extractor. A snapshot that With has changed stays as it is.
func (s *Snapshot) As(extractor rootfs.Extractor) *Snapshot {
	if s.mergedBy == nil {
		return s
	}
	merged, found := s.mergedBy.Load(extractor)
	if !found {
		fresh := *s
		fresh.Tree, fresh.Problems = rootfs.Merge(s.entries, extractor)
		merged, _ = s.mergedBy.LoadOrStore(extractor, &fresh)
	}
	return merged.(*Snapshot)
}

// With returns the snapshot with another tree and config, to judge changes before they are written.
// A node that keeps its Layer and Index keeps its content; a new one brings it in Kept.
func (s *Snapshot) With(tree *rootfs.Tree, config Config) *Snapshot {
	changed := *s
	changed.Tree, changed.Config, changed.mergedBy = tree, config, nil
	return &changed
}
