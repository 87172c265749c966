// Package inflate reads gzip streams. It accepts what compress/gzip accepts, and exists for speed alone:
// inflating is most of a scan's time, and most of the output is skipped, which here costs no copy.
package inflate

import (
	"errors"
	"hash/crc32"
	"io"
)

// The errors of a damaged stream. One that is cut short gives io.ErrUnexpectedEOF.
var (
	ErrHeader   = errors.New("invalid gzip header")
	ErrCorrupt  = errors.New("corrupt gzip data")
	ErrChecksum = errors.New("wrong gzip checksum")
)

const (
	// windowSize is how far back a match can reach.
	windowSize = 32 << 10
	// The buffers are powers of two, so that masking an index spares its bounds check, and fit a core's cache together.
	inputSize  = 256 << 10
	outputSize = 256 << 10
	// outputLimit is where decoding stops: one more round of the loop still fits, wide stores included.
	outputLimit = outputSize - 512
	// slack lets a wide load or store start at any masked index.
	slack = 64
)

// Reader decompresses a series of gzip members. Its buffers and tables are arrays within it,
// so that the decoding loop needs one register to reach them all.
type Reader struct {
	lengthTable   [lengthTableSize]entry
	distanceTable [distanceTableSize]entry
	out           [outputSize + slack]byte
	in            [inputSize + slack]byte
	state
}

type state struct {
	source io.Reader
	// The unread input is from bit position up to byte end.
	position, end int
	sourceDone    bool

	// out[given:written] has not been handed out yet.
	given, written int
	err            error

	// next does the next piece of work.
	next       func(*Reader) error
	lastBlock  bool
	storedLeft int
	hasFixed   bool // the tables hold the fixed codes
	crc, size  uint32
}

// Reset starts on a new stream. It also readies the zero Reader.
func (z *Reader) Reset(source io.Reader) {
	z.state = state{source: source, next: (*Reader).memberHeader}
}

// Read implements io.Reader.
func (z *Reader) Read(p []byte) (int, error) {
	if err := z.produce(); err != nil {
		return 0, err
	}
	n := copy(p, z.out[z.given:z.written])
	z.given += n
	return n, nil
}

// Discard skips n bytes, or returns an error with the number skipped.
func (z *Reader) Discard(n int) (int, error) {
	for skipped := 0; skipped < n; {
		if err := z.produce(); err != nil {
			return skipped, err
		}
		step := min(n-skipped, z.written-z.given)
		z.given += step
		skipped += step
	}
	return n, nil
}

// produce makes sure that there is output to hand out.
func (z *Reader) produce() error {
	for z.given == z.written && z.err == nil {
		if z.written >= outputLimit {
			z.written = copy(z.out[:], z.out[z.written-windowSize:z.written])
			z.given = z.written
		}
		if z.err = z.next(z); z.overran() {
			z.err = io.ErrUnexpectedEOF
		}
		if z.err != nil {
			z.written = z.given
		}
		z.crc = crc32.Update(z.crc, crc32.IEEETable, z.out[z.given:z.written])
		z.size += uint32(z.written - z.given)
	}
	return z.err
}
