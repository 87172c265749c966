package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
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
	p, err := c.pusher(ctx, to, from)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for _, blob := range bundle.Blobs {
		group.Go(func() error { return p.pushBlob(groupCtx, bundle.Store, blob) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, manifest := range bundle.Manifests[:len(bundle.Manifests)-1] {
		if err := p.pushManifest(ctx, manifest, manifest.Digest.String()); err != nil {
			return err
		}
	}
	return p.pushManifest(ctx, root, cmp.Or(to.Tag, to.Digest))
}

type pusher struct {
	*session
	// mounter may also read mountFrom. It is nil where there is nothing to mount from.
	mounter   *session
	mountFrom string
}

func (c *Client) pusher(ctx context.Context, to, from imageref.Name) (p pusher, err error) {
	config, err := c.config()
	if err != nil {
		return p, err
	}
	endpoint, err := config.Direct(to)
	if err != nil {
		return p, err
	}
	scope := repositoryScope(to.Path, "pull,push")
	if p.session, err = c.session(ctx, endpoint, scope); err != nil || from.Host != to.Host || from.Path == to.Path {
		return p, err
	}
	p.mountFrom = from.Path
	p.mounter, err = c.session(ctx, endpoint, scope, repositoryScope(from.Path, "pull"))
	return p, err
}

func (p pusher) pushBlob(ctx context.Context, store oci.Store, blob v1.Descriptor) error {
	if err := p.head(ctx, blob); !hasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed) {
		return err
	}
	var location *url.URL
	if overlay, ok := store.(*oci.Overlay); p.mounter != nil && (!ok || !overlay.Adds(blob.Digest)) {
		// A mount only saves time. Should it be refused, the upload tells whether that matters.
		mount := url.Values{"mount": {blob.Digest.String()}, "from": {p.mountFrom}}
		err := p.host.patience.retry(ctx, func() (err error) {
			location, err = p.mounter.startUpload(ctx, mount)
			return err
		})
		if err == nil && location == nil {
			return nil
		}
	}
	err := p.host.patience.retry(ctx, func() (err error) {
		defer func() { location = nil }() // a broken upload cannot be used again
		if location == nil {
			if location, err = p.startUpload(ctx, nil); err != nil {
				return err
			}
		}
		return p.upload(ctx, *location, store, blob)
	})
	if err != nil {
		return fmt.Errorf("sending blob %s: %w", oci.Short(blob.Digest), err)
	}
	return nil
}

// startUpload returns where to send a blob, or nil if it was mounted.
func (s *session) startUpload(ctx context.Context, mount url.Values) (*url.URL, error) {
	r := request{method: http.MethodPost, url: s.url("blobs", "uploads/"), want: []int{http.StatusAccepted}}
	if mount != nil {
		r.url.RawQuery, r.want = mount.Encode(), append(r.want, http.StatusCreated)
	}
	resp, err := s.send(ctx, r)
	if err != nil {
		return nil, err
	}
	defer discard(resp)
	if resp.StatusCode == http.StatusCreated {
		return nil, nil
	}
	location, err := resp.Location()
	if err != nil {
		return nil, permanent{fmt.Errorf("%s named no place to upload to", s.host.name)}
	}
	if location.Host == s.base.Host { // behind a proxy that ends TLS, a registry may believe that it speaks HTTP
		location.Scheme = s.base.Scheme
	}
	return location, nil
}

func (p pusher) upload(ctx context.Context, location url.URL, store oci.Store, blob v1.Descriptor) error {
	if location.RawQuery != "" {
		location.RawQuery += "&"
	}
	location.RawQuery += "digest=" + url.QueryEscape(blob.Digest.String())
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	resp, err := p.send(ctx, request{
		method: http.MethodPut,
		url:    &location,
		header: http.Header{"Content-Type": {"application/octet-stream"}},
		body: func() (io.ReadCloser, error) {
			source, err := store.Open(ctx, blob)
			if err != nil {
				return nil, err
			}
			return &uploadBody{blob: blob, fail: cancel, source: source, verified: oci.Verified(ctx, source, blob)}, nil
		},
		size: blob.Size,
		want: []int{http.StatusCreated},
	})
	if err == nil {
		discard(resp)
		return nil
	}
	if sourceErr, ok := errors.AsType[permanent](context.Cause(ctx)); ok {
		return sourceErr
	}
	return err
}

// uploadBody reports the source's failures to fail, as trying the upload again cannot cure them.
type uploadBody struct {
	blob v1.Descriptor
	fail context.CancelCauseFunc

	// mu is needed because net/http may close a body while it reads it.
	mu       sync.Mutex
	source   io.Closer
	verified io.Reader
}

func (b *uploadBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.verified == nil {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := b.verified.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.fail(permanent{err})
	}
	return n, err
}

func (b *uploadBody) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.verified = nil
	return b.source.Close()
}

func (p pusher) pushManifest(ctx context.Context, manifest oci.Document, id string) error {
	header, err := p.call(ctx, request{
		method: http.MethodPut,
		url:    p.url("manifests", id),
		header: http.Header{"Content-Type": {string(manifest.MediaType)}},
		body:   func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(manifest.Raw)), nil },
		size:   int64(len(manifest.Raw)),
		want:   []int{http.StatusCreated, http.StatusOK, http.StatusAccepted},
	})
	if err != nil {
		return fmt.Errorf("sending the manifest: %w", err)
	}
	stored, err := v1.NewHash(header.Get("Docker-Content-Digest"))
	if err == nil && stored.Algorithm == manifest.Digest.Algorithm && stored != manifest.Digest {
		return fmt.Errorf("%s changed the manifest: it stored %s as %s", p.host.name, manifest.Digest, stored)
	}
	return nil
}
