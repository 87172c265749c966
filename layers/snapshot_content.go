package layers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/stream"
	"github.com/uidready/uidready/layers/internal/tarindex"
	"github.com/uidready/uidready/layers/rootfs"
)

const (
	// maxRereads bounds the passes over layers that the scripts of one image can cause.
	maxRereads = 100
	// A file that is asked for is often one of many, as in conf.d/*. Its small neighbours come along, up to a total.
	neighbourSize, neighbourTotal = 64 << 10, 1 << 20
)

// contents holds the files that were read after the layers had been indexed.
type contents struct {
	keeper Keeper

	mu sync.Mutex
	// asked holds the files that were asked for, which are cached unless they hold a secret; spare holds their neighbours, which are not.
	asked, spare map[rootfs.Location][]byte
	// whole holds what WholeContents has read.
	whole   map[rootfs.Location][]byte
	rereads int
}

func newContents(keeper Keeper) *contents {
	return &contents{keeper: keeper, asked: map[rootfs.Location][]byte{}, spare: map[rootfs.Location][]byte{}, whole: map[rootfs.Location][]byte{}}
}

// Content returns what the Keeper makes of a regular file. If it kept nothing, the file's layer is read again.
func (s *Snapshot) Content(ctx context.Context, n *rootfs.Node) ([]byte, error) {
	switch {
	case n.Kept != nil:
		return n.Kept, nil
	case n.Type == rootfs.File && n.Size == 0:
		return []byte{}, nil
	case n.Sensitive != nil && n.Sensitive.Whole != nil:
		return n.Sensitive.Whole, nil
	case s.contents == nil || s.contents.keeper == nil:
		return nil, errors.New("the snapshot was taken without contents")
	}
	at, err := s.locate(n)
	if err != nil {
		return nil, err
	}
	c := s.contents
	c.mu.Lock()
	defer c.mu.Unlock()
	if data, found := c.asked[at]; found {
		return data, nil
	}
	disk := s.Image.indexer.disk
	key := cacheKey(s.Image.Layers[at.Layer], c.keeper, strconv.Itoa(int(at.Index)))
	data, cached := disk.Get(key)
	if !cached {
		if data, err = s.distill(ctx, at); err != nil {
			return nil, err
		}
		if bytes.Equal(c.keeper.Mask(&s.entries[at.Layer][at.Index], data), data) {
			disk.Put(key, data)
		}
	}
	c.asked[at] = data
	return data, nil
}

// distill reads a file and its neighbours, unless it came as a neighbour itself.
func (s *Snapshot) distill(ctx context.Context, at rootfs.Location) ([]byte, error) {
	c := s.contents
	if data, found := c.spare[at]; found {
		return data, nil
	}
	if c.rereads++; c.rereads > maxRereads {
		return nil, limits.Exceeded("the image's start needs files from more than %d further passes over its layers", maxRereads)
	}
	dir := path.Dir(s.entries[at.Layer][at.Index].Name)
	found := map[rootfs.Location][]byte{}
	room := int64(neighbourTotal)
	err := s.Image.indexer.begin(s.Image, []int{at.Layer}).walk(ctx, at.Layer, func(e *rootfs.Entry, content io.Reader) error {
		// A start that reads one file with a secret often reads more, and none of them is cached.
		isSensitive := int(e.Index) < len(s.entries[at.Layer]) && s.entries[at.Layer][e.Index].Sensitive != nil
		if e.Index != at.Index && !isSensitive {
			if e.Size == 0 || e.Size > min(neighbourSize, room) || path.Dir(e.Name) != dir {
				return nil
			}
			room -= max(e.Size, 256)
		}
		found[rootfs.Location{Layer: at.Layer, Index: e.Index}] = c.keeper.Distill(e, content)
		return nil
	})
	if err != nil {
		return nil, err
	}
	maps.Copy(c.spare, found)
	return found[at], nil
}

// WholeContents returns the true content of regular files, for one pass over the layers that hold them.
// It stays in memory, since one snapshot is judged many times over.
func (s *Snapshot) WholeContents(ctx context.Context, nodes []*rootfs.Node) (map[*rootfs.Node][]byte, error) {
	c := s.contents
	c.mu.Lock()
	defer c.mu.Unlock()
	unread := slices.DeleteFunc(slices.Clone(nodes), func(n *rootfs.Node) bool { return c.whole[n.Location()] != nil })
	read := map[rootfs.Location][]byte{}
	err := s.ReadFiles(ctx, unread, func(n *rootfs.Node, content io.Reader) (err error) {
		read[n.Location()], err = io.ReadAll(content)
		return err
	})
	if err != nil {
		return nil, err
	}
	maps.Copy(c.whole, read)
	found := map[*rootfs.Node][]byte{}
	for _, n := range nodes {
		found[n] = c.whole[n.Location()]
	}
	return found, nil
}

// ReadFiles gives the true, whole content of regular files to each, one at a time, in the order of the layers and of
// the entries in them. Of nodes that share content, as hard links do, only the first is given.
// It reads only the layers that hold the files, each once. What each has seen may be trusted only if ReadFiles returns nil,
// and each must not read layers itself.
func (s *Snapshot) ReadFiles(ctx context.Context, nodes []*rootfs.Node, each func(*rootfs.Node, io.Reader) error) error {
	wanted := map[rootfs.Location]*rootfs.Node{}
	var positions []int
	for _, n := range slices.Backward(nodes) {
		at, err := s.locate(n)
		if err != nil {
			return err
		}
		wanted[at] = n
		if !slices.Contains(positions, at.Layer) {
			positions = append(positions, at.Layer)
		}
	}
	slices.Sort(positions)
	read := s.Image.indexer.begin(s.Image, positions)
	for _, position := range positions {
		err := read.walk(ctx, position, func(e *rootfs.Entry, content io.Reader) error {
			if n := wanted[rootfs.Location{Layer: position, Index: e.Index}]; n != nil {
				return each(n, content)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Snapshot) locate(n *rootfs.Node) (rootfs.Location, error) {
	if n.Layer < 0 || n.Layer >= len(s.entries) || n.Index < 0 || int(n.Index) >= len(s.entries[n.Layer]) ||
		n.Type != rootfs.File || s.entries[n.Layer][n.Index].Type != rootfs.File {
		return rootfs.Location{}, fmt.Errorf("%q is not a regular file of the image", n.Name)
	}
	return n.Location(), nil
}

// walk visits the entries of a layer that has been indexed before.
func (r *imageRead) walk(ctx context.Context, position int, visit func(*rootfs.Entry, io.Reader) error) error {
	err := r.stream(ctx, r.image.Layers[position], func(t *stream.Tar) error {
		_, err := tarindex.Walk(t, r.budget, visit)
		return err
	})
	if err != nil {
		return r.image.layerError(position, err)
	}
	return nil
}
