package oci

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Store gives stored bytes by descriptor. It is safe for concurrent use.
type Store interface {
	// Open streams the bytes, unverified.
	Open(ctx context.Context, d v1.Descriptor) (io.ReadCloser, error)
	// Confirm fails unless Open would find the bytes now. It reads none of them.
	Confirm(ctx context.Context, d v1.Descriptor) error
	// Stamp tells whether the bytes lie in a file of this host. If so, the stamp stays the same only as long as
	// they do, or else is empty.
	Stamp(d v1.Descriptor) (stamp string, isFile bool)
}

// Overlay lays new documents and files over a store.
type Overlay struct {
	base      Store
	documents map[v1.Hash][]byte
	files     map[v1.Hash]string
}

// NewOverlay returns an overlay that adds nothing yet. Fill it before sharing it.
func NewOverlay(base Store) *Overlay {
	return &Overlay{base, map[v1.Hash][]byte{}, map[v1.Hash]string{}}
}

// Add adds a document.
func (o *Overlay) Add(doc Document) { o.documents[doc.Digest] = doc.Raw }

// AddFile adds the host's file at path.
func (o *Overlay) AddFile(digest v1.Hash, path string) { o.files[digest] = path }

// Open implements Store.
func (o *Overlay) Open(ctx context.Context, d v1.Descriptor) (io.ReadCloser, error) {
	if raw, ok := o.documents[d.Digest]; ok {
		return io.NopCloser(bytes.NewReader(raw)), nil
	}
	if path, ok := o.files[d.Digest]; ok {
		return os.Open(path)
	}
	return o.base.Open(ctx, d)
}

// Confirm implements Store.
func (o *Overlay) Confirm(ctx context.Context, d v1.Descriptor) error {
	if _, ok := o.documents[d.Digest]; ok {
		return nil
	}
	if path, ok := o.files[d.Digest]; ok {
		_, err := os.Stat(path)
		return err
	}
	return o.base.Confirm(ctx, d)
}

// Stamp implements Store.
func (o *Overlay) Stamp(d v1.Descriptor) (stamp string, isFile bool) {
	if o.Adds(d.Digest) {
		return "", true
	}
	return o.base.Stamp(d)
}

// Adds tells whether this overlay, or one below it, brings the blob.
func (o *Overlay) Adds(digest v1.Hash) bool {
	_, isDocument := o.documents[digest]
	_, isFile := o.files[digest]
	lower, stacked := o.base.(*Overlay)
	return isDocument || isFile || stacked && lower.Adds(digest)
}

// Copy writes the blob that d names to w, and fails if it is not what d says.
func Copy(ctx context.Context, w io.Writer, store Store, d v1.Descriptor) error {
	blob, err := store.Open(ctx, d)
	if err != nil {
		return err
	}
	defer blob.Close()
	_, err = io.Copy(w, Verified(ctx, blob, d))
	return err
}

// Verified returns a reader that holds back the last bytes of r unless all of it matches d,
// so that a receiver never has a complete but wrong blob.
func Verified(ctx context.Context, r io.Reader, d v1.Descriptor) io.Reader {
	sum, err := v1.Hasher(d.Digest.Algorithm)
	return &verifier{ctx: ctx, r: r, want: d, sum: sum, left: d.Size, err: err}
}

// SizeError reports a blob whose size is not the one its descriptor states.
func SizeError(d v1.Descriptor, size int64) error {
	return fmt.Errorf("blob %s has the wrong size: %d bytes, where its descriptor says %d", Short(d.Digest), size, d.Size)
}

type verifier struct {
	ctx  context.Context
	r    io.Reader
	want v1.Descriptor
	sum  hash.Hash
	left int64
	err  error
}

func (v *verifier) Read(p []byte) (n int, err error) {
	if v.err == nil {
		v.err = v.ctx.Err()
	}
	if v.err != nil {
		return 0, v.err
	}
	if v.left > 0 {
		n, err = v.r.Read(p[:min(int64(len(p)), v.left)])
		v.sum.Write(p[:n])
		v.left -= int64(n)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		v.err = err
	case v.left <= 0:
		if v.err = v.finish(); v.err == nil {
			v.err = io.EOF
			return n, io.EOF
		}
	case err != nil:
		v.err = SizeError(v.want, v.want.Size-v.left)
	default:
		return n, nil
	}
	return 0, v.err
}

func (v *verifier) finish() error {
	if n, _ := io.ReadFull(v.r, make([]byte, 1)); n > 0 {
		return fmt.Errorf("blob %s has the wrong size: more than the %d bytes that its descriptor says", Short(v.want.Digest), v.want.Size)
	}
	got := v1.Hash{Algorithm: v.want.Digest.Algorithm, Hex: hex.EncodeToString(v.sum.Sum(nil))}
	if got != v.want.Digest {
		return fmt.Errorf("blob %s does not match its digest: its content is %s", Short(v.want.Digest), Short(got))
	}
	return nil
}
