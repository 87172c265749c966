package registry

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/oci"
)

var acceptManifests = strings.Join([]string{
	string(types.OCIImageIndex), string(types.OCIManifestSchema1),
	string(types.DockerManifestList), string(types.DockerManifestSchema2),
}, ", ")

// Repository is an oci.Store in a registry.
type Repository struct {
	// Name is where the image was found, which may be a mirror.
	Name imageref.Name
	*session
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
			err = try(&Repository{endpoint.Name, s})
		}
		if err == nil {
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
	raw, header, err := r.manifest(ctx, cmp.Or(r.Name.Digest, r.Name.Tag))
	if hasStatus(err, http.StatusNotFound) {
		err = fmt.Errorf("image not found: %w", err)
	}
	if err != nil {
		return oci.Document{}, err
	}
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type")) // the content decides in the end
	doc := oci.NewDocument(types.MediaType(mediaType), raw)
	// A tag's manifest is named only by the registry's own word. Schema 1 is digested otherwise, and refused later.
	claimed, err := v1.NewHash(cmp.Or(r.Name.Digest, header.Get("Docker-Content-Digest")))
	if err != nil || doc.MediaType.IsSchema1() && r.Name.Digest == "" {
		return doc, nil
	}
	doc.Digest = claimed
	if _, err := io.Copy(io.Discard, oci.Verified(ctx, bytes.NewReader(raw), doc.Descriptor)); err != nil {
		return oci.Document{}, fmt.Errorf("manifest: %w", err)
	}
	return doc, nil
}

func (r *Repository) manifest(ctx context.Context, id string) ([]byte, http.Header, error) {
	raw, header, err := r.fetch(ctx, r.url("manifests", id), acceptManifests, oci.MaxManifestSize)
	if len(raw) > oci.MaxManifestSize {
		return nil, nil, fmt.Errorf("the manifest is larger than the limit of %d MiB", oci.MaxManifestSize>>20)
	}
	return raw, header, err
}

// Open implements oci.Store. A blob's reader resumes by itself after a fault.
func (r *Repository) Open(ctx context.Context, d v1.Descriptor) (io.ReadCloser, error) {
	if oci.IsManifest(d.MediaType) {
		raw, _, err := r.manifest(ctx, d.Digest.String())
		return io.NopCloser(bytes.NewReader(raw)), missing(d, err)
	}
	blob := &blobReader{ctx: ctx, session: r.session, blob: d, backoff: backoff{Patience: r.host.patience}}
	if err := blob.connect(); err != nil {
		return nil, err
	}
	return blob, nil
}

// Confirm implements oci.Store, with one HEAD request.
func (r *Repository) Confirm(ctx context.Context, d v1.Descriptor) error {
	err := r.head(ctx, d)
	if hasStatus(err, http.StatusMethodNotAllowed, http.StatusNotImplemented) {
		var blob io.Closer
		if blob, err = r.Open(ctx, d); err == nil {
			return blob.Close()
		}
	}
	return missing(d, err)
}

// Stamp implements oci.Store.
func (*Repository) Stamp(v1.Descriptor) (stamp string, isFile bool) { return "", false }

func (s *session) head(ctx context.Context, blob v1.Descriptor) error {
	_, err := s.call(ctx, request{method: http.MethodHead, url: s.url("blobs", blob.Digest.String()), want: []int{
		http.StatusOK, http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
	}})
	return err
}

func missing(d v1.Descriptor, err error) error {
	if hasStatus(err, http.StatusNotFound) {
		return fmt.Errorf("blob %s is missing: %w", oci.Short(d.Digest), err)
	}
	return err
}
