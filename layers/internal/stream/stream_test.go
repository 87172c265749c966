package stream

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/uidready/uidready/layers/internal/limits"
)

var content = bytes.Repeat([]byte("layer "), 1000)

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

func forms(data []byte) map[string][]byte {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(data)
	_ = w.Close()
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	frame := encoder.EncodeAll(data, nil)
	skippable := []byte("\x50\x2a\x4d\x18\x01\x00\x00\x00!")
	return map[string][]byte{"plain": data, "gzip": zipped.Bytes(), "zstd": frame, "zstd:chunked": slices.Concat(skippable, frame, skippable)}
}

// readStart reads only the first bytes, as a tar reader that meets the end marker does.
func readStart(ctx context.Context, source io.Reader, blob Blob, limit limits.Usage) (string, error) {
	start := make([]byte, 5)
	err := Read(ctx, source, blob, limits.NewBudget(limit), func(t *Tar) error {
		_, err := io.ReadFull(t, start)
		return err
	})
	return string(start), err
}

func TestVerifies(t *testing.T) {
	for form, stored := range forms(content) {
		size, wrong := int64(len(stored)), digest(nil)
		damaged := slices.Clone(stored)
		damaged[len(damaged)-12] ^= 1
		for _, c := range []struct {
			stored []byte
			blob   Blob
			want   string
		}{
			{stored, Blob{Digest: digest(stored), DiffID: wrong, Size: size}, ""},
			{stored, Blob{Digest: fmt.Sprintf("sha512:%x", sha512.Sum512(stored))}, ""},
			{stored, Blob{DiffID: digest(content)}, ""},
			{stored, Blob{Digest: wrong, DiffID: digest(content)}, "digest mismatch"},
			{stored, Blob{DiffID: wrong}, "digest mismatch"},
			{damaged, Blob{Digest: digest(stored)}, "digest mismatch"},
			{stored, Blob{Digest: digest(stored), Size: size - 1}, "size mismatch"},
			{stored[:size-1], Blob{Digest: digest(stored), Size: size}, "size mismatch"},
			{stored, Blob{Digest: "md5:00"}, "cannot verify"},
			{stored, Blob{}, "cannot verify"},
			{stored, Blob{Digest: digest(stored), Size: 1 << 50}, "over the limit"},
		} {
			start, err := readStart(t.Context(), bytes.NewReader(c.stored), c.blob, limits.PerImage)
			if c.want == "" && (err != nil || start != "layer") || !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("%s, %+v: got %q and %v, want %q", form, c.blob, start, err, c.want)
			}
		}
	}
}

func TestNamesTheCause(t *testing.T) {
	broken := errors.New("connection reset")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for form, stored := range forms(content) {
		for _, blob := range []Blob{{Digest: digest(stored)}, {DiffID: digest(content)}} {
			cut := io.MultiReader(bytes.NewReader(stored[:len(stored)/2]), iotest.ErrReader(broken))
			if _, err := readStart(t.Context(), cut, blob, limits.PerImage); !errors.Is(err, broken) {
				t.Errorf("%s, cut: %v", form, err)
			}
			if _, err := readStart(cancelled, bytes.NewReader(stored), blob, limits.PerImage); !errors.Is(err, context.Canceled) {
				t.Errorf("%s, cancelled: %v", form, err)
			}
		}
	}
	for want, stored := range map[string]string{
		"xz is not supported": "\xfd7zXZ\x00 and more",
		"corrupt gzip":        "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\x07 and more",
		"zstd window":         "\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00",
	} {
		if _, err := readStart(t.Context(), strings.NewReader(stored), Blob{Digest: digest([]byte(stored))}, limits.PerImage); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// endless repeats its bytes, which for a gzip member or a zstd frame is a valid stream.
type endless struct {
	data   []byte
	offset int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.data[e.offset:])
	e.offset = (e.offset + n) % len(e.data)
	return n, nil
}

func TestBombIsRefused(t *testing.T) {
	bombs := forms(make([]byte, 1<<20))
	for _, form := range []string{"gzip", "zstd"} {
		_, err := readStart(t.Context(), &endless{data: bombs[form]}, Blob{Digest: digest(nil)}, limits.Usage{limits.Expansion: 8 << 20})
		if !strings.Contains(fmt.Sprint(err), "decompression bomb") {
			t.Errorf("%s: %v", form, err)
		}
	}
}

// A source that has gone silent must not hold up a reader that has given up.
func TestGivingUpEndsTheReadAhead(t *testing.T) {
	silent, w := io.Pipe()
	source := io.MultiReader(bytes.NewReader(make([]byte, chunkSize+1)), silent)
	blob := Blob{Digest: "sha256:0", Abort: func() { w.Close() }}
	want := limits.Exceeded("enough")
	if err := Read(t.Context(), source, blob, limits.NewBudget(limits.PerImage), func(*Tar) error { return want }); !errors.Is(err, want) {
		t.Errorf("error = %v", err)
	}
}
