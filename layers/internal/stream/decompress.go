package stream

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

const bufferSize = 128 << 10

var inflaters = sync.Pool{New: func() any { return new(inflate.Reader) }}

// skipReader can pass over bytes without copying them.
type skipReader interface {
	io.Reader
	Discard(n int) (int, error)
}

// decompress goes by the first bytes, as the runtimes do: media types are often wrong.
func decompress(stored io.Reader) (r skipReader, release func(), err error) {
	peeker := bufio.NewReaderSize(stored, 16) // Larger reads go past its buffer.
	magic, _ := peeker.Peek(10)               // A short layer is no error, and a failed source fails again.
	buffered := func() *bufio.Reader { return bufio.NewReaderSize(peeker, bufferSize) }
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		z := inflaters.Get().(*inflate.Reader)
		z.Reset(peeker)
		return z, func() { z.Reset(nil); inflaters.Put(z) }, nil
	case isZstd(magic):
		z, err := zstd.NewReader(buffered(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(limits.ZstdWindow))
		if err != nil {
			return nil, nil, err
		}
		return bufio.NewReaderSize(z, bufferSize), z.Close, nil
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return bufio.NewReaderSize(bzip2.NewReader(buffered()), bufferSize), func() {}, nil
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		return nil, nil, errors.New("xz is not supported; copy the image with gzip or zstd compression")
	}
	return buffered(), func() {}, nil
}

// isZstd accepts a data frame or a skippable one.
func isZstd(magic []byte) bool {
	return bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")) ||
		len(magic) >= 4 && magic[0]&0xf0 == 0x50 && string(magic[1:4]) == "\x2a\x4d\x18"
}
