// Package layer writes the changes of a plan as a reproducible image layer.
package layer

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
)

// Spool holds on disk the files of an image that have to be shipped again,
// so that their layers are read once, however often a plan is revised.
type Spool struct {
	snapshot *layers.Snapshot
	file     *os.File
	size     int64
	offsets  map[rootfs.Location]int64
}

// NewSpool starts an empty spool in a directory that the caller removes.
func NewSpool(snapshot *layers.Snapshot, dir string) (*Spool, error) {
	file, err := os.CreateTemp(dir, "spool")
	if err != nil {
		return nil, err
	}
	return &Spool{snapshot: snapshot, file: file, offsets: map[rootfs.Location]int64{}}, nil
}

// Close releases the spool's file.
func (s *Spool) Close() error { return s.file.Close() }

// Fetch reads the content of those nodes that have one and are not yet held.
func (s *Spool) Fetch(ctx context.Context, nodes []*rootfs.Node) error {
	var missing []*rootfs.Node
	for _, n := range nodes {
		if n != nil && n.Type == rootfs.File && n.Size > 0 && n.Layer != rootfs.NoLayer {
			if _, held := s.offsets[n.Location()]; !held {
				missing = append(missing, n)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return s.snapshot.ReadFiles(ctx, missing, func(n *rootfs.Node, content io.Reader) error {
		// A layer whose download broke is read again from its start, so a file may come twice.
		if _, err := io.CopyN(io.NewOffsetWriter(s.file, s.size), content, n.Size); err != nil {
			return fmt.Errorf("keep %q for the new layer: %w", n.Name, err)
		}
		s.offsets[n.Location()] = s.size
		s.size += n.Size
		return nil
	})
}

// Open returns the content of a node that was fetched. That of any other is empty.
func (s *Spool) Open(n *rootfs.Node) io.Reader {
	offset, held := s.offsets[n.Location()]
	if !held {
		return io.NewSectionReader(s.file, 0, 0)
	}
	return io.NewSectionReader(s.file, offset, n.Size)
}
