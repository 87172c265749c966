package tarindex

import (
	"bytes"
	"hash/maphash"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/stream"
	"github.com/uidready/uidready/layers/rootfs"
)

// Index is all that a scan needs from a layer.
type Index struct {
	Entries []rootfs.Entry
	// Usage is what reading the layer cost.
	Usage limits.Usage
}

// Keep chooses what to keep of a regular file; nil keeps nothing.
type Keep func(e *rootfs.Entry, content io.Reader) []byte

// Read indexes a layer. keep may be nil.
func Read(t *stream.Tar, budget *limits.Budget, keep Keep) (*Index, error) {
	b := builder{tar: t, budget: budget, keep: keep, seed: maphash.MakeSeed(), dirs: map[uint64]struct{}{}}
	headerBytes, err := Walk(t, budget, b.add)
	if err != nil {
		return nil, err
	}
	b.usage[limits.Headers] = headerBytes
	b.usage[limits.Expansion] = t.Expansion()
	return &Index{Entries: slices.Concat(append(b.full, b.batch)...), Usage: b.usage}, nil
}

// Footprint estimates the memory that the index holds.
func (x *Index) Footprint() int64 {
	const entrySize = 120
	return int64(len(x.Entries))*entrySize + x.Usage[limits.Memory]
}

// batchSize entries are gathered at a time: growing one slice would copy a large layer many times over.
const batchSize = 4096

type builder struct {
	tar    *stream.Tar
	budget *limits.Budget
	keep   Keep
	usage  limits.Usage
	// kept and read are the bytes that keep has returned and consumed.
	kept, read int64

	full  [][]rootfs.Entry
	batch []rootfs.Entry

	seed maphash.Seed
	dirs map[uint64]struct{} // hashes of the directories counted so far
}

func (b *builder) add(e *rootfs.Entry, content io.Reader) error {
	if b.keep != nil && e.Type == rootfs.File && b.kept < limits.KeptBytes && b.read < limits.KeepReadBytes {
		start := b.tar.Offset()
		// The clone drops spare capacity, which the budget would not see.
		e.Kept = bytes.Clone(b.keep(e, content))
		b.kept += int64(keptBytes(e))
		b.read += b.tar.Offset() - start
	}
	if len(b.batch) == batchSize {
		b.full = append(b.full, b.batch)
		b.batch = make([]rootfs.Entry, 0, batchSize)
	}
	b.batch = append(b.batch, *e)
	parents, parentBytes := b.impliedParents(e)
	if err := b.spend(limits.Paths, 1+parents); err != nil {
		return err
	}
	return b.spend(limits.Memory, heldBytes(e)+parentBytes)
}

func (b *builder) spend(r limits.Resource, amount int) error {
	b.usage[r] += int64(amount)
	return b.budget.Spend(r, int64(amount))
}

// impliedParents counts the directories that the entry makes without listing them, and the bytes of their paths.
// One deep name can make 2,000 of them, and 4 MB.
func (b *builder) impliedParents(e *rootfs.Entry) (count, size int) {
	name := path.Clean(strings.Trim(e.Name, "/"))
	if e.Type == rootfs.Dir {
		b.dirs[maphash.String(b.seed, name)] = struct{}{}
	}
	for ; ; count++ {
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			return count, size
		}
		name = name[:slash]
		hash := maphash.String(b.seed, name)
		if _, seen := b.dirs[hash]; seen {
			return count, size
		}
		b.dirs[hash] = struct{}{}
		size += len(name)
	}
}

func keptBytes(e *rootfs.Entry) int {
	if e.Sensitive != nil {
		return len(e.Sensitive.Masked) + len(e.Sensitive.Whole)
	}
	return len(e.Kept)
}

func heldBytes(e *rootfs.Entry) int {
	const mapSize, slotSize = 256, 64
	size := len(e.Name) + len(e.Link) + keptBytes(e)
	if e.Xattrs != nil {
		size += mapSize
	}
	for name, value := range e.Xattrs {
		size += slotSize + len(name) + len(value)
	}
	return size
}
