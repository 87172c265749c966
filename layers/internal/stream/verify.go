package stream

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/uidready/uidready/layers/internal/limits"
)

// verifier hashes bytes and compares them with the digest that names them.
type verifier struct {
	hash.Hash
	algorithm, want string
}

func newVerifier(digest string) (*verifier, error) {
	algorithm, want, _ := strings.Cut(digest, ":")
	switch algorithm {
	case "sha256":
		return &verifier{sha256.New(), algorithm, want}, nil
	case "sha512":
		return &verifier{sha512.New(), algorithm, want}, nil
	}
	return nil, fmt.Errorf("cannot verify digest %q: only sha256 and sha512 are supported", digest)
}

func (v *verifier) check() error {
	if got := hex.EncodeToString(v.Sum(nil)); got != v.want {
		return fmt.Errorf("digest mismatch: the content has digest %s:%s; the image is damaged, so push or save it again", v.algorithm, got)
	}
	return nil
}

// storedReader counts the stored bytes and holds them to the declared size.
// It remembers its first error, which a decompressor may hide behind one of its own.
type storedReader struct {
	ctx      context.Context
	source   io.Reader
	size     int64 // 0 when unknown
	progress func(int64)
	count    int64
	err      error
}

func (r *storedReader) Read(p []byte) (int, error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.source.Read(p)
	r.count += int64(n)
	if r.progress != nil {
		r.progress(int64(n))
	}
	switch {
	case r.size > 0 && r.count > r.size:
		err = fmt.Errorf("size mismatch: the content is longer than the %d bytes that the manifest declares", r.size)
	case r.count < r.size && errors.Is(err, io.EOF):
		err = fmt.Errorf("size mismatch: the content has %d bytes, but the manifest declares %d", r.count, r.size)
	case r.count > limits.StoredBytes:
		err = errTooLarge
	}
	r.err = err
	return n, err
}

// failure is the error that ended the source early, if any.
func (r *storedReader) failure() error {
	if r.err == io.EOF { //nolint:errorlint // A wrapped EOF is a broken connection.
		return nil
	}
	return r.err
}

var errTooLarge = limits.Exceeded("the layer is larger than %d GiB", limits.StoredBytes>>30)
