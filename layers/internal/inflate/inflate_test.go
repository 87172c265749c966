package inflate

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	fastgzip "github.com/klauspost/compress/gzip"
)

func newReader(source io.Reader) *Reader {
	z := new(Reader)
	z.Reset(source)
	return z
}

// sample mixes what takes different paths: noise, skewed bytes that get long codes, and repeats near and far.
func sample(rng *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		kind, distance := rng.IntN(4), 1+rng.IntN(min(len(data), 1<<rng.IntN(16)))
		for range 1 + rng.IntN(1<<rng.IntN(15)) {
			switch kind {
			case 0:
				data = append(data, byte(rng.Uint32()))
			case 1:
				data = append(data, byte(bits.TrailingZeros32(rng.Uint32())*8+rng.IntN(8)))
			default:
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

func compress(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, level)
	w.Name, w.Comment, w.Extra = "name", "comment", []byte("extra")
	_, _ = w.Write(data[:len(data)/2])
	_ = w.Flush()
	_, _ = w.Write(data[len(data)/2:])
	_ = w.Close()
	return out.Bytes()
}

func compressAsPodman(data []byte) []byte {
	var out bytes.Buffer
	w := fastgzip.NewWriter(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

// agree holds z to compress/gzip: both refuse the stream, or both give the same bytes.
func agree(t *testing.T, z *Reader, stream []byte) {
	t.Helper()
	var want []byte
	standard, wantErr := gzip.NewReader(bytes.NewReader(stream))
	if wantErr == nil {
		want, wantErr = io.ReadAll(standard)
	}
	z.Reset(bytes.NewReader(stream))
	got, err := io.ReadAll(z)
	if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes and %v, want %d and %v, for %.200x", len(got), err, len(want), wantErr, stream)
	}
	if common := min(len(got), len(want)); !bytes.Equal(got[:common], want[:common]) {
		t.Fatalf("wrong bytes before the error, for %.200x", stream)
	}
}

func TestRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 100, 5000, outputLimit, outputSize + 1, 3 * inputSize} {
		data := sample(rng, size)
		streams := [][]byte{compressAsPodman(data)}
		for _, level := range []int{gzip.HuffmanOnly, gzip.NoCompression, gzip.BestSpeed, gzip.DefaultCompression} {
			streams = append(streams, compress(data, level))
		}
		for i, stream := range streams {
			for _, wrap := range []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader, iotest.DataErrReader} {
				if got, err := io.ReadAll(newReader(wrap(bytes.NewReader(stream)))); err != nil || !bytes.Equal(got, data) {
					t.Fatalf("size %d, stream %d: got %d bytes, %v", size, i, len(got), err)
				}
			}
		}
		got, err := io.ReadAll(newReader(bytes.NewReader(slices.Concat(streams...))))
		if err != nil || !bytes.Equal(got, bytes.Repeat(data, len(streams))) {
			t.Fatalf("size %d, all members: got %d bytes, %v", size, len(got), err)
		}
	}
}

func TestEveryShortPattern(t *testing.T) {
	var data []byte
	for period := 1; period <= 40; period++ {
		for length := 3; length < 300; length += 7 {
			data = append(data, bytes.Repeat(sample(rand.New(rand.NewPCG(uint64(period), uint64(length))), 99)[99-period:], 300)[:period+length]...)
			data = append(data, byte(length))
		}
	}
	agree(t, new(Reader), compress(data, gzip.DefaultCompression))
}

func TestDiscard(t *testing.T) {
	data := sample(rand.New(rand.NewPCG(2, 2)), 2*outputSize)
	z := newReader(bytes.NewReader(compress(data, gzip.BestSpeed)))
	const skip = outputSize + 17
	got := make([]byte, 10)
	if n, err := z.Discard(skip); n != skip || err != nil {
		t.Fatalf("skipped %d, %v", n, err)
	}
	if _, err := io.ReadFull(z, got); err != nil || !bytes.Equal(got, data[skip:skip+10]) {
		t.Fatalf("read %x, %v", got, err)
	}
	if n, err := z.Discard(len(data)); n != len(data)-skip-10 || !errors.Is(err, io.EOF) {
		t.Fatalf("skipped %d to the end, %v", n, err)
	}
}

func TestDamage(t *testing.T) {
	z := new(Reader)
	rng := rand.New(rand.NewPCG(3, 3))
	for _, stream := range smallStreams() {
		agree(t, z, stream)
		agree(t, z, append(slices.Clone(stream), 0))
		for cut := range stream {
			z.Reset(bytes.NewReader(stream[:cut]))
			if _, err := io.ReadAll(z); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("cut at %d of %d: %v", cut, len(stream), err)
			}
		}
		for range 500 {
			damaged := slices.Clone(stream)
			damaged[rng.IntN(min(len(damaged), 1<<rng.IntN(12)))] ^= 1 << rng.IntN(8)
			agree(t, z, damaged)
		}
	}
}

func TestSourceErrorIsPassedOn(t *testing.T) {
	broken := errors.New("connection reset")
	stream := compress(sample(rand.New(rand.NewPCG(4, 4)), 50_000), gzip.BestSpeed)
	for _, cut := range []int{0, 5, len(stream) / 2, len(stream)} {
		if _, err := io.ReadAll(newReader(io.MultiReader(bytes.NewReader(stream[:cut]), iotest.ErrReader(broken)))); !errors.Is(err, broken) {
			t.Errorf("cut at %d: %v", cut, err)
		}
	}
}

func smallStreams() [][]byte {
	text := bytes.Repeat([]byte("the quick brown fox jumps over the lazy dog, "), 9)
	mixed := append(sample(rand.New(rand.NewPCG(5, 5)), 1500), text...)
	plain := compressAsPodman(text)
	header := slices.Clone(plain[:10])
	header[3] = flagHeaderCRC
	summed := slices.Concat(binary.LittleEndian.AppendUint16(header, uint16(crc32.ChecksumIEEE(header))), plain[10:])
	return [][]byte{
		compress(nil, gzip.BestSpeed), compress(text, gzip.NoCompression), compress(text, gzip.BestCompression),
		compress(mixed, gzip.HuffmanOnly), compress(mixed, gzip.BestCompression), summed,
	}
}

func FuzzAgreesWithStandardLibrary(f *testing.F) {
	for _, stream := range smallStreams() {
		f.Add(stream)
	}
	z := new(Reader)
	f.Fuzz(func(t *testing.T, stream []byte) { agree(t, z, stream) })
}

func BenchmarkInflate(b *testing.B) {
	data := sample(rand.New(rand.NewPCG(6, 6)), 8<<20)
	stream, z := compressAsPodman(data), new(Reader)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		z.Reset(bytes.NewReader(stream))
		if _, err := z.Discard(len(data)); err != nil {
			b.Fatal(err)
		}
	}
}
