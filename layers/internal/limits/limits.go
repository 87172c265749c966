// Package limits bounds what one image may cost to read. docs/limits.md lists the values.
package limits

import (
	"fmt"
	"sync/atomic"
)

// The limits on single things.
const (
	// Layers is what containers/storage allows in one image.
	Layers = 500
	// StoredBytes bounds one layer as it is stored.
	StoredBytes = 256 << 30
	// HeaderBytes bounds all the tar headers of one entry.
	HeaderBytes = 4 << 20
	// ZstdWindow is what the zstd command accepts by default.
	ZstdWindow = 128 << 20
	// KeptBytes bounds the contents kept from one layer. Past it, files are read again when they are needed.
	KeptBytes = 16 << 20
	// KeepReadBytes bounds what is read from one layer in order to keep it, in the same way.
	KeepReadBytes = 256 << 20
	// Ratio is the compression ratio up to which unpacked bytes are free of charge.
	Ratio = 100
)

// Resource is something that the layers of an image use up together.
type Resource int

// The resources.
const (
	// Paths counts entries and the parents that they imply.
	Paths Resource = iota
	// Memory counts the bytes of paths, link targets, xattrs and kept contents.
	Memory
	// Headers counts the bytes of tar headers, which are far slower to read than contents.
	Headers
	// Expansion counts unpacked bytes beyond Ratio times the stored ones.
	Expansion
	resources
)

// Usage is an amount of each resource.
type Usage [resources]int64

// PerImage is what the layers of one image may use.
var PerImage = Usage{Paths: 3_000_000, Memory: 512 << 20, Headers: 4 << 30, Expansion: 32 << 30}

// Error says which limit an image passed.
type Error struct{ what string }

// Exceeded describes a limit that was passed.
func Exceeded(format string, args ...any) error {
	return &Error{fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	return e.what + ", which is over the limit (see docs/limits.md)"
}

// Budget is shared by the layers of one image while they are read in parallel.
type Budget struct {
	limit Usage
	used  [resources]atomic.Int64
}

// NewBudget allows up to limit.
func NewBudget(limit Usage) *Budget {
	return &Budget{limit: limit}
}

// Spend fails once more than the limit has been spent.
func (b *Budget) Spend(r Resource, amount int64) error {
	if b.used[r].Add(amount) > b.limit[r] {
		return b.exceeded(r)
	}
	return nil
}

// SpendAll charges what a layer used when it was read earlier, so that a cache changes no verdict.
func (b *Budget) SpendAll(usage Usage) error {
	for r, amount := range usage {
		if err := b.Spend(Resource(r), amount); err != nil {
			return err
		}
	}
	return nil
}

// Foresee fails if amount could never be spent.
func (b *Budget) Foresee(r Resource, amount int64) error {
	if amount > b.limit[r] {
		return b.exceeded(r)
	}
	return nil
}

func (b *Budget) exceeded(r Resource) error {
	limit := b.limit[r]
	switch r {
	case Paths:
		return Exceeded("the image has more than %d entries", limit)
	case Memory:
		return Exceeded("the image has more than %d MiB of paths, attributes and scripts", limit>>20)
	case Headers:
		return Exceeded("the image has more than %d MiB of tar headers", limit>>20)
	default:
		return Exceeded("the image looks like a decompression bomb: it unpacks to more than %d GiB plus %d times its size", limit>>30, Ratio)
	}
}
