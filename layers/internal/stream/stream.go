// Package stream turns the stored bytes of a layer into its tar, and verifies them.
package stream

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/uidready/uidready/layers/internal/compression"
	"github.com/uidready/uidready/layers/internal/limits"
)

// Blob describes the stored bytes of a layer.
type Blob struct {
	// Digest names the stored bytes. Without it, DiffID names the tar.
	Digest, DiffID string
	// Size is 0 when unknown.
	Size int64
	// Progress, if set, is told of each run of stored bytes.
	Progress func(n int64)
	// Abort, if set, ends a read of the source that is waiting. Read calls it when it needs no more.
	Abort func()
}

// Verifier is a source that ends in an error unless its bytes have a digest, so that they need no second hashing.
type Verifier interface {
	Verifies() (digest string)
}

// Tar is the unpacked layer.
type Tar struct {
	ctx      context.Context
	unpacked compression.Skipper
	stored   *storedReader
	budget   *limits.Budget
	offset   int64
	// expansion is the most by which the unpacked bytes have been ahead of the free ratio.
	expansion int64
}

// Read gives the tar in source to use, and then verifies the whole blob.
// What use has seen may be trusted only if Read returns nil.
// With a nil use it only verifies, and unpacks only what a DiffID needs.
func Read(ctx context.Context, source io.Reader, blob Blob, budget *limits.Budget, use func(*Tar) error) error {
	if blob.Size > limits.StoredBytes {
		return errTooLarge
	}
	v, err := newVerifier(cmp.Or(blob.Digest, blob.DiffID))
	if err != nil {
		return err
	}
	self, verifies := source.(Verifier)
	if verifies = verifies && self.Verifies() == blob.Digest; !verifies && blob.Digest != "" {
		source = io.TeeReader(source, v)
	}
	ahead := readAhead(source, blob.Abort)
	defer ahead.stop()
	t := &Tar{ctx: ctx, stored: &storedReader{ctx: ctx, source: ahead, progress: blob.Progress}, budget: budget}
	if blob.Digest == "" {
		if err := t.unpack(v, use); err != nil {
			return err
		}
		return v.check()
	}
	t.stored.size = blob.Size
	if use != nil {
		err = t.unpack(nil, use)
	}
	if _, overLimit := errors.AsType[*limits.Error](err); overLimit || ctx.Err() != nil && err != nil {
		return err
	}
	// Damage shows first as a decoding error, but the digest tells the cause better.
	if _, err := io.Copy(io.Discard, t.stored); err != nil {
		return err
	}
	if verifies {
		return err
	}
	return cmp.Or(v.check(), err)
}

// unpack runs use and reads on to the end, since a tar reader stops at the end marker.
func (t *Tar) unpack(tarHash io.Writer, use func(*Tar) error) (err error) {
	defer func() {
		if failure := t.stored.failure(); failure != nil {
			err = failure
		}
	}()
	unpacked, err := compression.NewReader(t.stored)
	if err != nil {
		return fmt.Errorf("decompress: %w", err)
	}
	defer unpacked.Close()
	if t.unpacked = unpacked; tarHash != nil {
		t.unpacked = bufio.NewReaderSize(io.TeeReader(unpacked, tarHash), chunkSize)
	}
	if use != nil {
		if err := use(t); err != nil {
			return err
		}
	}
	for err == nil {
		err = t.Skip(1 << 30)
	}
	if err == io.EOF { //nolint:errorlint // Only the bare value is a clean end.
		return nil
	}
	return err
}

// Read implements io.Reader.
func (t *Tar) Read(p []byte) (int, error) {
	n, err := t.unpacked.Read(p)
	return n, t.advance(n, err)
}

// Skip passes over n bytes. It returns io.EOF if fewer are left.
func (t *Tar) Skip(n int64) error {
	const step = 4 << 20
	for n > 0 {
		skipped, err := t.unpacked.Discard(int(min(n, step)))
		if err := t.advance(skipped, err); err != nil {
			return err
		}
		n -= int64(skipped)
	}
	return nil
}

// Offset is the number of unpacked bytes read or skipped.
func (t *Tar) Offset() int64 { return t.offset }

// Expansion is how much of limits.Expansion the layer has spent.
func (t *Tar) Expansion() int64 { return t.expansion }

// Foresee refuses a file that would pass the limits, before any time goes into unpacking it.
func (t *Tar) Foresee(size int64) error {
	stored := t.stored.size
	if stored <= 0 {
		stored = limits.StoredBytes
	}
	return t.budget.Foresee(limits.Expansion, size-stored*limits.Ratio)
}

func (t *Tar) advance(n int, err error) error {
	t.offset += int64(n)
	if ahead := t.offset - t.stored.count*limits.Ratio; ahead > t.expansion {
		spent := ahead - t.expansion
		t.expansion = ahead
		if err := errors.Join(t.ctx.Err(), t.budget.Spend(limits.Expansion, spent)); err != nil {
			return err
		}
	}
	switch {
	case err == nil || err == io.EOF: //nolint:errorlint // Readers compare it too.
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return limits.Exceeded("the layer needs a zstd window of more than %d MiB", limits.ZstdWindow>>20)
	}
	return fmt.Errorf("decompress: %w", err)
}
