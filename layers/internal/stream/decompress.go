package stream

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/uidready/uidready/layers/internal/limits"
)

const bufferSize = 128 << 10

// skipReader can pass over bytes without copying them.
type skipReader interface {
	io.Reader
	Discard(n int) (int, error)
}

// decompress goes by the first bytes, as the runtimes do: media types are often wrong.
func decompress(stored io.Reader) (r skipReader, release func(), err error) {
	buffered := bufio.NewReaderSize(stored, bufferSize)
	magic, _ := buffered.Peek(10) // A short layer is no error, and a failed source fails again.
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		z, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, nil, err
		}
		return bufio.NewReaderSize(z, bufferSize), func() {}, nil
	case isZstd(magic):
		z, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(limits.ZstdWindow))
		if err != nil {
			return nil, nil, err
		}
		return bufio.NewReaderSize(z, bufferSize), z.Close, nil
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return bufio.NewReaderSize(bzip2.NewReader(buffered), bufferSize), func() {}, nil
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		return nil, nil, errors.New("xz is not supported; copy the image with gzip or zstd compression")
	}
	return buffered, func() {}, nil
}

// isZstd accepts a data frame or a skippable one.
func isZstd(magic []byte) bool {
	return bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")) ||
		len(magic) >= 4 && magic[0]&0xf0 == 0x50 && string(magic[1:4]) == "\x2a\x4d\x18"
}
