package inflate

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

type bitWriter struct {
	data  []byte
	count int
}

func (w *bitWriter) put(value, n int) {
	for i := range n {
		if w.count%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.count/8] |= byte(value>>i&1) << (w.count % 8)
		w.count++
	}
}

// putSymbol works out the canonical code the slow, plain way.
func (w *bitWriter) putSymbol(lengths []uint8, symbol int) {
	pattern := 0
	for other, length := range lengths {
		if length != 0 && (length < lengths[symbol] || length == lengths[symbol] && other < symbol) {
			pattern += 1 << (lengths[symbol] - length)
		}
	}
	for i := int(lengths[symbol]) - 1; i >= 0; i-- {
		w.put(pattern>>i, 1)
	}
}

// randomCode is a complete code of any shape, with more long codes than a compressor would choose.
func randomCode(rng *rand.Rand, symbols int) []uint8 {
	lengths := []uint8{1, 1}
	for reach := 1 + rng.IntN(symbols); len(lengths) < symbols; {
		i := len(lengths) - 1 - rng.IntN(min(len(lengths), reach))
		if lengths[i] == maxCodeBits {
			reach++
			continue
		}
		lengths[i]++
		lengths = append(lengths, lengths[i])
	}
	rng.Shuffle(symbols, func(i, j int) { lengths[i], lengths[j] = lengths[j], lengths[i] })
	return lengths
}

func (w *bitWriter) putRandomBlock(rng *rand.Rand) {
	lengths, distances := randomCode(rng, maxLengthCodes), randomCode(rng, maxDistanceCodes)
	w.put(1|dynamicBlock<<1, 3)
	w.put(maxLengthCodes-257, 5)
	w.put(maxDistanceCodes-1, 5)
	w.put(len(codeLengthOrder)-4, 4)
	header := slices.Concat(repeat(4, 16), repeat(0, 3))
	for _, symbol := range codeLengthOrder {
		w.put(int(header[symbol]), 3)
	}
	for _, length := range slices.Concat(lengths, distances) {
		w.putSymbol(header, int(length))
	}
	for range 600 {
		for range rng.IntN(5) {
			w.putSymbol(lengths, rng.IntN(256))
		}
		length, distance := 257+rng.IntN(29), rng.IntN(maxDistanceCodes)
		w.putSymbol(lengths, length)
		w.put(rng.Int(), int(lengthSymbols[length].bits()))
		w.putSymbol(distances, distance)
		w.put(rng.Int(), int(distanceSymbols[distance].bits()))
	}
	w.putSymbol(lengths, 256)
}

func TestRandomCodes(t *testing.T) {
	rng, z := rand.New(rand.NewPCG(7, 7)), new(Reader)
	// A stored block fills the window, so that every distance is valid.
	window := append([]byte{storedBlock, 0x00, 0x80, 0xff, 0x7f}, sample(rng, windowSize)...)
	for range 200 {
		w := bitWriter{data: slices.Clone(window), count: len(window) * 8}
		w.putRandomBlock(rng)
		want, err := io.ReadAll(flate.NewReader(bytes.NewReader(w.data)))
		if err != nil {
			t.Fatal(err)
		}
		stream := append([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00"), w.data...)
		stream = binary.LittleEndian.AppendUint32(stream, crc32.ChecksumIEEE(want))
		z.Reset(bytes.NewReader(binary.LittleEndian.AppendUint32(stream, uint32(len(want)))))
		if got, err := io.ReadAll(z); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %d bytes and %v, want %d", len(got), err, len(want))
		}
	}
}
