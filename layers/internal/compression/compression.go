// Package compression tells how a layer or an archive is compressed, and unpacks it.
// It goes by the first bytes, as the runtimes do: media types and file names are often wrong.
package compression

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/uidready/uidready/layers/internal/inflate"
	"github.com/uidready/uidready/layers/internal/limits"
)

// Kind is a way to compress.
type Kind int

// The kinds.
const (
	None Kind = iota
	Gzip
	Zstd
	Bzip2
	Xz
)

// HeadSize is how many bytes Of needs.
const HeadSize = 10

// Of gives the kind of the data that begins with head.
func Of(head []byte) Kind {
	switch {
	case bytes.HasPrefix(head, []byte(inflate.Magic)):
		return Gzip
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")),
		len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18": // a skippable frame
		return Zstd
	case len(head) >= HeadSize && string(head[:3]) == "BZh" && string(head[4:HeadSize]) == "1AY&SY":
		return Bzip2
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return Xz
	}
	return None
}

// Skipper can pass over bytes without copying them.
type Skipper interface {
	io.Reader
	Discard(n int) (int, error)
}

// Reader gives unpacked bytes.
type Reader struct {
	Skipper
	release func()
}

// Close frees the decoder, and leaves the source open.
func (r *Reader) Close() error {
	if r.release != nil {
		r.release()
	}
	*r = Reader{}
	return nil
}

var inflaters = sync.Pool{New: func() any { return new(inflate.Reader) }}

// NewReader unpacks stored, within a bound on memory.
func NewReader(stored io.Reader) (*Reader, error) {
	peeker := bufio.NewReaderSize(stored, 16) // Larger reads go past its buffer.
	head, _ := peeker.Peek(HeadSize)          // Short data is no error, and a failed source fails again.
	buffered := func(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 128<<10) }
	switch Of(head) {
	case Gzip:
		z := inflaters.Get().(*inflate.Reader)
		z.Reset(peeker)
		return &Reader{z, func() { z.Reset(nil); inflaters.Put(z) }}, nil
	case Zstd:
		z, err := zstd.NewReader(buffered(peeker), zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(limits.ZstdWindow))
		if err != nil {
			return nil, err
		}
		return &Reader{buffered(z), z.Close}, nil
	case Bzip2:
		return &Reader{Skipper: buffered(bzip2.NewReader(buffered(peeker)))}, nil
	case Xz:
		return nil, errors.New("xz is not supported; copy the image with gzip or zstd compression")
	default:
		return &Reader{Skipper: buffered(peeker)}, nil
	}
}
