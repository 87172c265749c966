package inflate

import (
	"encoding/binary"
	"errors"
	"io"
)

// need buffers at least n bytes of input, or all that is left. Past the end, reading gives zeros,
// so that only overran has to look out for a stream that is cut short.
func (z *Reader) need(n int) error {
	start := z.position / 8
	if z.sourceDone || z.end-start >= n {
		return nil
	}
	z.end = copy(z.in[:], z.in[start:z.end])
	z.position %= 8
	for z.end < n {
		count, err := z.source.Read(z.in[z.end : inputSize-slack])
		z.end += count
		if errors.Is(err, io.EOF) {
			z.sourceDone = true
			clear(z.in[z.end : z.end+slack])
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// overran tells that more bits were taken than the stream has.
func (z *Reader) overran() bool {
	return z.position > z.end*8
}

// peek returns at least the next 56 bits.
func (z *Reader) peek() uint64 {
	return binary.LittleEndian.Uint64(z.in[min(z.position/8, z.end):]) >> (z.position % 8)
}

// take consumes up to 32 bits.
func (z *Reader) take(n int) uint32 {
	value := uint32(z.peek() & (1<<n - 1))
	z.position += n
	return value
}

func (z *Reader) alignToByte() {
	z.position = (z.position + 7) &^ 7
}

// takeBytes consumes n whole bytes, at most 64 KiB. They are valid until more input is read.
func (z *Reader) takeBytes(n int) ([]byte, error) {
	if err := z.need(n); err != nil {
		return nil, err
	}
	start := z.position / 8
	if z.end-start < n {
		return nil, io.ErrUnexpectedEOF
	}
	z.position += n * 8
	return z.in[start : start+n], nil
}
