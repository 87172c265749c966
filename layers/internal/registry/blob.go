package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/internal/oci"
)

// blobReader streams a blob, and goes on from where it was when the connection breaks or stalls.
type blobReader struct {
	ctx     context.Context
	session *session
	blob    v1.Descriptor

	body   io.ReadCloser
	offset int64
	// connectedAt is the offset at which body began.
	connectedAt int64
	noRanges    bool
	backoff     backoff
	err         error
}

// realProgress is what a connection must bring for the failures before it to be forgotten.
const realProgress = 4 << 10

func (b *blobReader) Read(p []byte) (int, error) {
	for b.err == nil {
		n, err := b.body.Read(p)
		b.offset += int64(n)
		switch {
		case b.offset > b.blob.Size:
			b.err = fmt.Errorf("blob %s has the wrong size: more than the %d bytes that its descriptor says", oci.Short(b.blob.Digest), b.blob.Size)
		case err != nil && b.offset == b.blob.Size:
			b.err = io.EOF
			return n, io.EOF
		case err == nil || n > 0: // the failure will show again
			return n, nil
		default:
			b.err = b.resume(err)
		}
	}
	return 0, b.err
}

func (b *blobReader) resume(failure error) error {
	b.body.Close()
	if b.offset-b.connectedAt >= realProgress {
		b.backoff = backoff{Patience: b.backoff.Patience}
	} else if err := b.backoff.wait(b.ctx, b.cut(failure)); err != nil {
		return err
	}
	return b.connect()
}

// cut does not wrap an end of file, which callers would take for the blob's.
func (b *blobReader) cut(failure error) error {
	if errors.Is(failure, io.EOF) || errors.Is(failure, io.ErrUnexpectedEOF) {
		failure = errors.New("the connection was cut")
	}
	return fmt.Errorf("after %d of %d bytes: %w", b.offset, b.blob.Size, failure)
}

func (b *blobReader) connect() error {
	for {
		err := b.request()
		if err == nil {
			return nil
		}
		if b.offset > 0 || errors.Is(err, io.EOF) {
			err = b.cut(err)
		}
		if err := b.backoff.wait(b.ctx, err); err != nil {
			return missing(b.blob, err)
		}
	}
}

func (b *blobReader) request() error {
	r := request{method: http.MethodGet, url: b.session.url("blobs", b.blob.Digest.String()), want: []int{http.StatusOK}}
	if b.offset > 0 && !b.noRanges {
		r.header = http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", b.offset, b.blob.Size-1)}}
		r.want = append(r.want, http.StatusPartialContent)
	}
	resp, err := b.session.send(b.ctx, r)
	if r.header != nil && hasStatus(err, http.StatusRequestedRangeNotSatisfiable, http.StatusBadRequest, http.StatusNotImplemented) {
		b.noRanges = true
		return b.request()
	}
	if err != nil {
		return err
	}
	if err := b.seek(resp); err != nil {
		resp.Body.Close()
		return err
	}
	b.body, b.connectedAt = resp.Body, b.offset
	return nil
}

// seek brings an answer to the offset. A server without ranges sends the blob from its start.
func (b *blobReader) seek(resp *http.Response) error {
	var start int64
	if resp.StatusCode == http.StatusPartialContent {
		_, err := fmt.Sscanf(strings.ToLower(resp.Header.Get("Content-Range")), "bytes %d-", &start)
		if err != nil || start < 0 || start > b.offset {
			return permanent{errors.New("the server sent another range than was asked for")}
		}
	} else if resp.ContentLength >= 0 && resp.ContentLength != b.blob.Size {
		return permanent{oci.SizeError(b.blob, resp.ContentLength)}
	}
	_, err := io.CopyN(io.Discard, resp.Body, b.offset-start)
	return err
}

func (b *blobReader) Close() error { return b.body.Close() }
