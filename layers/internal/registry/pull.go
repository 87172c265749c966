package registry

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/oci"
)

// Repository is an oci.Store in a registry.
type Repository struct {
	// Name is where the image was found, which may be a mirror.
	Name imageref.Name
	*session
	client *Client
}

// Pull finds the manifest or index that name stands for, at the first of its mirrors or its registry that has it.
func (c *Client) Pull(ctx context.Context, name imageref.Name) (repository *Repository, root oci.Document, err error) {
	err = c.firstSource(ctx, name, func(r *Repository) (err error) {
		repository = r
		root, err = r.resolve(ctx)
		return err
	})
	return repository, root, err
}

// firstSource tries the places that name may be pulled from until one works. If none does, it tells of each.
func (c *Client) firstSource(ctx context.Context, name imageref.Name, try func(*Repository) error) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	endpoints, err := config.Sources(name)
	if err != nil {
		return err
	}
	var failures error
	for _, endpoint := range endpoints {
		s, err := c.session(ctx, endpoint, repositoryScope(endpoint.Name.Path, "pull"))
		if err == nil {
			err = try(&Repository{endpoint.Name, s, c})
		}
		if err = c.explain(err, false); err == nil {
			return nil
		}
		if endpoint.Name != name {
			err = fmt.Errorf("mirror %s: %w", endpoint.Name.Repository(), err)
		}
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		if failures = err; ctx.Err() != nil {
			break
		}
	}
	return failures
}

func (r *Repository) resolve(ctx context.Context) (oci.Document, error) {
	var ref name.Reference = r.repository.Tag(r.Name.Tag)
	if r.Name.Digest != "" {
		ref = r.repository.Digest(r.Name.Digest)
	}
	doc, err := r.manifest(ctx, ref)
	return doc, notFound(err, "image not found")
}

// manifest gives the document under the digest that the library computed, and compared with one that was asked for.
func (r *Repository) manifest(ctx context.Context, ref name.Reference) (oci.Document, error) {
	var mediaType string
	got, err := r.puller(func(req *http.Request) (*http.Response, error) {
		resp, raw, err := r.fetch(req, oci.MaxManifestSize)
		if err != nil {
			return nil, err
		}
		if _, err := oci.Decode[struct{}](raw); err != nil { // the library parses without bounds
			return nil, fmt.Errorf("manifest: %w", err)
		}
		mediaType, _, _ = mime.ParseMediaType(resp.Header.Get("Content-Type")) // the content decides in the end
		// The library would take the registry's word for whatever is labelled as a signed schema 1.
		resp.Header.Del("Docker-Content-Digest")
		return resp, nil
	}).Get(ctx, ref)
	if err != nil {
		return oci.Document{}, err
	}
	return oci.Document{Descriptor: v1.Descriptor{MediaType: types.MediaType(mediaType), Digest: got.Digest, Size: got.Size}, Raw: got.Manifest}, nil
}

// Open implements oci.Store. A blob's reader resumes by itself after a fault, and verifies the digest at its end.
func (r *Repository) Open(ctx context.Context, d v1.Descriptor) (io.ReadCloser, error) {
	ref := r.repository.Digest(d.Digest.String())
	if oci.IsManifest(d.MediaType) {
		doc, err := r.manifest(ctx, ref)
		return io.NopCloser(bytes.NewReader(doc.Raw)), r.missing(d, err)
	}
	download := &download{Repository: r, blob: d, backoff: backoff{Patience: r.host.patience}}
	layer, err := r.puller(download.begin).Layer(ctx, ref)
	if err != nil {
		return nil, err
	}
	body, err := layer.Compressed()
	if err != nil {
		return nil, r.missing(d, err)
	}
	return verifiedBlob{body, download}, nil
}

// verifiedBlob is a download behind the library's check of its digest.
type verifiedBlob struct {
	io.ReadCloser
	download *download
}

// Verifies implements stream.Verifier.
func (b verifiedBlob) Verifies() string { return b.download.blob.Digest.String() }

func (b verifiedBlob) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	switch d := b.download; {
	case err == nil || err == io.EOF:
		return n, err
	case d.err == io.EOF: //nolint:errorlint // All arrived, so the error is the library's.
		return 0, fmt.Errorf("blob %s does not match its digest; the image is damaged, so push it again", oci.Short(d.blob.Digest))
	default:
		return n, d.missing(d.blob, err)
	}
}

// Confirm implements oci.Store, with one HEAD request. Some registries, as ECR Public, refuse those and serve the GET.
func (r *Repository) Confirm(ctx context.Context, d v1.Descriptor) error {
	if !r.noHead.Load() {
		head := &download{Repository: r, blob: d, backoff: backoff{Patience: r.host.patience}}
		layer, err := r.puller(head.begin).Layer(ctx, r.repository.Digest(d.Digest.String()))
		if err == nil {
			_, err = layer.Size()
		}
		if !isRefused(err) || hasStatus(err, http.StatusNotFound) {
			return r.missing(d, err)
		}
	}
	blob, err := r.Open(ctx, d)
	if err != nil {
		return err
	}
	r.noHead.Store(true)
	return blob.Close()
}

// Stamp implements oci.Store.
func (*Repository) Stamp(v1.Descriptor) (stamp string, isFile bool) { return "", false }

func (r *Repository) missing(d v1.Descriptor, err error) error {
	return r.client.explain(notFound(err, "blob "+oci.Short(d.Digest)+" is missing"), false)
}
