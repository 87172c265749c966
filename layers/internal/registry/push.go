package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/oci"
)

const parallelUploads = 4

// Push sends the blobs that the repository lacks, and moves the tag last, so that it always names a whole image.
// Blobs are mounted instead of sent if from, their repository, is in the same registry.
func (c *Client) Push(ctx context.Context, to imageref.Name, bundle *oci.Bundle, from imageref.Name) error {
	root := bundle.Root()
	if to.Digest != "" && to.Digest != root.Digest.String() {
		return fmt.Errorf("the image's digest is %s; name the destination by a tag", root.Digest)
	}
	scope := repositoryScope(to.Path, "pull,push")
	s, err := c.direct(ctx, to, scope)
	// The mounter has a token of its own, so that a refusal of the wider scope costs no more than the mount.
	var mounter *session
	if err == nil && from.Host == to.Host && from.Path != to.Path {
		mounter, err = c.direct(ctx, to, scope, repositoryScope(from.Path, "pull"))
	}
	if err != nil {
		return c.explain(err, true)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for _, blob := range bundle.Blobs {
		layer, _ := partial.CompressedToLayer(outgoingBlob{groupCtx, bundle.Store, blob}) // it only wraps
		if overlay, ok := bundle.Store.(*oci.Overlay); mounter != nil && (!ok || !overlay.Adds(blob.Digest)) {
			layer = &remote.MountableLayer{Layer: layer, Reference: s.repository.Registry.Repo(from.Path).Digest(blob.Digest.String())}
		}
		group.Go(func() error {
			u := &upload{session: s, mounter: mounter, digest: blob.Digest}
			err := s.push(groupCtx, u.roundTrip, func(p *remote.Pusher) error { return p.Upload(groupCtx, s.repository, layer) })
			if err != nil {
				return fmt.Errorf("sending blob %s: %w", oci.Short(blob.Digest), c.explain(err, true))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, doc := range bundle.Manifests {
		var target name.Reference = s.repository.Digest(doc.Digest.String())
		if doc.Digest == root.Digest && to.Tag != "" {
			target = s.repository.Tag(to.Tag)
		}
		m := outgoingManifest{s, doc}
		if err := s.push(ctx, m.roundTrip, func(p *remote.Pusher) error { return p.Put(ctx, target, m) }); err != nil {
			return fmt.Errorf("sending the manifest: %w", c.explain(err, true))
		}
	}
	return nil
}

// push retries a whole step, as a broken upload cannot be used again.
func (s *session) push(ctx context.Context, t roundTripper, step func(*remote.Pusher) error) error {
	pusher, err := remote.NewPusher(s.through(t)...)
	if err != nil {
		return err
	}
	return s.host.patience.retry(ctx, func() error { return withoutURL(step(pusher)) })
}

// upload carries the requests for one blob.
type upload struct {
	session, mounter *session
	digest           v1.Hash
	// stored is set once a registry that takes no PATCH has the blob.
	stored bool
}

func (u *upload) roundTrip(req *http.Request) (*http.Response, error) {
	if u.stored {
		return answer(req, http.StatusCreated, nil), nil
	}
	s := u.session
	if req.URL.Query().Has("mount") {
		s = cmp.Or(u.mounter, s)
	}
	resp, err := s.send(req)
	switch {
	case req.Method == http.MethodHead && isRefused(err): // the upload will tell whether that matters
		return answer(req, http.StatusNotFound, nil), nil
	case req.Method == http.MethodPatch && hasStatus(err, http.StatusMethodNotAllowed, http.StatusNotImplemented):
		return u.inOnePiece(req)
	case err != nil:
		return nil, err
	}
	if location, err := resp.Location(); err == nil {
		// The library would refuse storage at a private address. It is told that the answer came from there, and our guard decides.
		resp.Header.Set("Location", location.String())
		resp.Request = &http.Request{URL: location}
	}
	return resp, nil
}

// inOnePiece sends the blob with the PUT that closes an upload, which is all that the specification requires a registry to take.
func (u *upload) inOnePiece(patch *http.Request) (*http.Response, error) {
	put := patch.Clone(patch.Context())
	put.Method = http.MethodPut
	put.URL.RawQuery = strings.TrimPrefix(put.URL.RawQuery+"&digest="+url.QueryEscape(u.digest.String()), "&")
	resp, err := u.session.send(put)
	if err != nil {
		return nil, err
	}
	u.stored = resp.StatusCode == http.StatusCreated
	return answer(patch, http.StatusAccepted, http.Header{"Location": {patch.URL.String()}}), resp.Body.Close()
}

// outgoingBlob is a blob as the library wants it.
type outgoingBlob struct {
	ctx   context.Context
	store oci.Store
	blob  v1.Descriptor
}

func (b outgoingBlob) Digest() (v1.Hash, error) { return b.blob.Digest, nil }
func (b outgoingBlob) Size() (int64, error)     { return b.blob.Size, nil }

// MediaType is never a foreign layer's, which the library would skip: the bundle has decided what to send.
func (outgoingBlob) MediaType() (types.MediaType, error) { return types.OCILayer, nil }

func (b outgoingBlob) Compressed() (io.ReadCloser, error) { return &uploadBody{outgoingBlob: b}, nil }

// uploadBody opens its blob when it is first read. Trying the upload again cannot cure the source's failures.
type uploadBody struct {
	outgoingBlob
	// mu is needed because net/http may close a body while it reads it.
	mu       sync.Mutex
	source   io.ReadCloser
	verified io.Reader
	closed   bool
}

func (b *uploadBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return 0, http.ErrBodyReadAfterClose
	}
	if b.source == nil {
		source, err := b.store.Open(b.ctx, b.blob)
		if err != nil {
			return 0, permanent{err}
		}
		b.source, b.verified = source, oci.Verified(b.ctx, source, b.blob)
	}
	n, err := b.verified.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = permanent{err}
	}
	return n, err
}

func (b *uploadBody) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed = true; b.source == nil {
		return nil
	}
	return b.source.Close()
}

// outgoingManifest is a manifest or index as the library wants it.
type outgoingManifest struct {
	session *session
	doc     oci.Document
}

func (m outgoingManifest) RawManifest() ([]byte, error)        { return m.doc.Raw, nil }
func (m outgoingManifest) MediaType() (types.MediaType, error) { return m.doc.MediaType, nil }

func (m outgoingManifest) roundTrip(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodGet {
		// For a manifest with a subject the library asks for referrers, and would add a tag to a registry that lists none.
		return answer(req, http.StatusOK, nil), nil
	}
	resp, err := m.session.send(req)
	if err != nil {
		return nil, err
	}
	stored, err := v1.NewHash(resp.Header.Get("Docker-Content-Digest"))
	if sent := m.doc.Digest; err == nil && stored.Algorithm == sent.Algorithm && stored != sent {
		resp.Body.Close()
		return nil, permanent{fmt.Errorf("%s changed the manifest: it stored %s as %s", m.session.host.name, sent, stored)}
	}
	return resp, nil
}
