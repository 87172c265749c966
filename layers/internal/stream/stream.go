// Package stream turns the stored bytes of a layer into its tar, and verifies them.
package stream

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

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
}

// Tar is the unpacked layer.
type Tar struct {
	ctx      context.Context
	unpacked skipReader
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
	stored := &storedReader{ctx: ctx, source: source, progress: blob.Progress}
	t := &Tar{ctx: ctx, stored: stored, budget: budget}
	if blob.Digest == "" {
		return t.readByDiffID(blob.DiffID, use)
	}
	stored.size = blob.Size
	return t.readByDigest(blob.Digest, use)
}

func (t *Tar) readByDigest(digest string, use func(*Tar) error) error {
	v, err := newVerifier(digest)
	if err != nil {
		return err
	}
	hashed := io.TeeReader(t.stored, v)
	if use != nil {
		err = t.unpack(hashed, nil, use)
	}
	if _, overLimit := errors.AsType[*limits.Error](err); overLimit || t.ctx.Err() != nil && err != nil {
		return err
	}
	// Damage shows first as a decoding error, but the digest tells the cause better.
	if _, err := io.Copy(io.Discard, hashed); err != nil {
		return err
	}
	if mismatch := v.check(); mismatch != nil {
		return mismatch
	}
	return err
}

func (t *Tar) readByDiffID(diffID string, use func(*Tar) error) error {
	v, err := newVerifier(diffID)
	if err != nil {
		return err
	}
	if err := t.unpack(t.stored, v, use); err != nil {
		return err
	}
	return v.check()
}

// unpack runs use and reads on to the end, since a tar reader stops at the end marker.
func (t *Tar) unpack(stored io.Reader, tarHash io.Writer, use func(*Tar) error) (err error) {
	defer func() {
		if failure := t.stored.failure(); failure != nil {
			err = failure
		}
	}()
	unpacked, release, err := decompress(stored)
	if err != nil {
		return fmt.Errorf("decompress: %w", err)
	}
	defer release()
	if t.unpacked = unpacked; tarHash != nil {
		t.unpacked = bufio.NewReaderSize(io.TeeReader(unpacked, tarHash), bufferSize)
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
