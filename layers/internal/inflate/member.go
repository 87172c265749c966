package inflate

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

// Magic is how a member begins.
const Magic = "\x1f\x8b\x08"

// The flags of a member's header (RFC 1952).
const (
	flagHeaderCRC = 1 << (iota + 1)
	flagExtra
	flagName
	flagComment
)

// maxHeaderString is compress/gzip's limit on a name or comment, with its NUL.
const maxHeaderString = 512

// headerReader sums what it reads, and gives zeros after an error.
type headerReader struct {
	z   *Reader
	crc uint32
	err error
}

func (h *headerReader) read(n int) []byte {
	var data []byte
	if h.err == nil {
		data, h.err = h.z.takeBytes(n)
	}
	if h.err != nil {
		return make([]byte, n)
	}
	h.crc = crc32.Update(h.crc, crc32.IEEETable, data)
	return data
}

func (h *headerReader) require(holds bool) {
	if h.err == nil && !holds {
		h.err = ErrHeader
	}
}

func (z *Reader) memberHeader() error {
	h := headerReader{z: z}
	fixed := h.read(10)
	h.require(string(fixed[:3]) == Magic)
	flags := fixed[3]
	if flags&flagExtra != 0 {
		h.read(int(binary.LittleEndian.Uint16(h.read(2))))
	}
	for _, flag := range [...]byte{flagName, flagComment} {
		for length := 1; flags&flag != 0 && h.read(1)[0] != 0; length++ {
			h.require(length < maxHeaderString)
		}
	}
	if flags&flagHeaderCRC != 0 {
		want := uint16(h.crc)
		h.require(binary.LittleEndian.Uint16(h.read(2)) == want)
	}
	// A match cannot reach into the member before.
	z.given, z.written, z.crc, z.size = 0, 0, 0, 0
	z.next = (*Reader).blockHeader
	return h.err
}

func (z *Reader) memberTrailer() error {
	z.alignToByte()
	trailer, err := z.takeBytes(8)
	if err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(trailer) != z.crc || binary.LittleEndian.Uint32(trailer[4:]) != z.size {
		return ErrChecksum
	}
	if err := z.need(1); err != nil {
		return err
	}
	if z.position == z.end*8 {
		return io.EOF
	}
	z.next = (*Reader).memberHeader
	return nil
}
