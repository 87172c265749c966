package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/internal/oci"
)

// download streams a blob, and goes on from where it was when the connection breaks or stalls.
type download struct {
	*Repository
	blob v1.Descriptor
	req  *http.Request

	body   io.ReadCloser
	offset int64
	// connectedAt is the offset at which body began.
	connectedAt int64
	noRanges    bool
	// patient is set once the first byte has been slow to come.
	patient bool
	backoff backoff
	err     error
}

// realProgress is what a connection must bring for the failures before it to be forgotten.
const realProgress = 4 << 10

// begin answers the library's request with a body that resumes.
func (b *download) begin(req *http.Request) (*http.Response, error) {
	b.req = req
	if err := b.connect(); err != nil {
		return nil, err
	}
	return &http.Response{Request: req, StatusCode: http.StatusOK, ContentLength: -1, Body: b}, nil
}

func (b *download) Read(p []byte) (int, error) {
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

func (b *download) resume(failure error) error {
	b.body.Close()
	if b.offset-b.connectedAt >= realProgress {
		b.backoff = backoff{Patience: b.backoff.Patience}
	} else if err := b.wait(b.cut(failure)); err != nil {
		return err
	}
	return b.connect()
}

// slowestProxy is the rate, in bytes a second, at which a pull-through proxy is taken to fetch a blob.
const slowestProxy = 1 << 20

func (b *download) firstByteLimit() time.Duration {
	return b.backoff.FirstByte + time.Duration(min(b.blob.Size/slowestProxy, 24*3600))*time.Second
}

// wait is the backoff's, except for silence before the first byte. A proxy such as Nexus sends nothing
// until it has the whole blob, so the next request gets the time for that, and is the last.
func (b *download) wait(failure error) error {
	if _, stalled := errors.AsType[stallError](failure); !stalled || b.offset > 0 {
		return b.backoff.wait(b.req.Context(), failure)
	}
	if b.patient {
		return permanent{fmt.Errorf("blob %s never began: %w; if that is a proxy, check that it reaches its upstream", oci.Short(b.blob.Digest), failure)}
	}
	if b.patient = true; b.client.options.Waiting != nil {
		b.client.options.Waiting(b.host.name, b.firstByteLimit())
	}
	return nil
}

// cut does not wrap an end of file, which callers would take for the blob's.
func (b *download) cut(failure error) error {
	if errors.Is(failure, io.EOF) || errors.Is(failure, io.ErrUnexpectedEOF) {
		failure = errors.New("the connection was cut")
	}
	return fmt.Errorf("after %d of %d bytes: %w", b.offset, b.blob.Size, failure)
}

func (b *download) connect() error {
	for {
		err := b.request()
		if err == nil {
			return nil
		}
		if b.offset > 0 || errors.Is(err, io.EOF) {
			err = b.cut(err)
		}
		if err := b.wait(err); err != nil {
			return err
		}
	}
}

func (b *download) request() error {
	ctx := b.req.Context()
	if b.patient && b.offset == 0 {
		ctx = context.WithValue(ctx, firstByteKey{}, b.firstByteLimit())
	}
	req, ranged := b.req.Clone(ctx), b.offset > 0 && !b.noRanges
	if ranged {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", b.offset, b.blob.Size-1))
	}
	resp, err := b.send(req)
	if ranged && hasStatus(err, http.StatusRequestedRangeNotSatisfiable, http.StatusBadRequest, http.StatusNotImplemented) {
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
func (b *download) seek(resp *http.Response) error {
	var start int64
	if resp.StatusCode == http.StatusPartialContent {
		_, err := fmt.Sscanf(strings.ToLower(resp.Header.Get("Content-Range")), "bytes %d-", &start)
		if err != nil || start < 0 || start > b.offset {
			return permanent{errors.New("the server sent another range than was asked for")}
		}
	} else if b.req.Method == http.MethodGet && resp.ContentLength >= 0 && resp.ContentLength != b.blob.Size {
		return permanent{oci.SizeError(b.blob, resp.ContentLength)}
	}
	_, err := io.CopyN(io.Discard, resp.Body, b.offset-start)
	return err
}

func (b *download) Close() error { return b.body.Close() }
