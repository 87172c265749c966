package layers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
	"github.com/uidready/uidready/layers/internal/oci"
)

// Write copies src to a destination, spelled as for Open, which ends up whole or untouched.
// It writes the index if src holds all of its platforms, or else the one that was chosen.
//
// It returns the digest of what it wrote. That is the one src has, except where src came from a
// Docker archive or an engine, which keep no manifest: then the manifest is made to suit the destination.
func (c *Client) Write(ctx context.Context, src *Source, destination string) (digest string, err error) {
	ref, err := src.destination(destination)
	if err != nil {
		return "", failed("writing", destination, err)
	}
	out := newOutgoing(src.store, src.root)
	defer out.close()
	switch ref.Transport {
	case imageref.Registry:
		err = c.push(ctx, src.origin, out, ref.Name)
	case imageref.Daemon, imageref.Storage:
		out.root = src.Images[0].stored.Node
		err = loadIntoEngine(ctx, out, ref)
	case imageref.DockerArchive:
		out.root = src.Images[0].stored.Node
		err = out.writeArchive(ctx, ref, imagefile.Style{OCI: true, Docker: true})
	default:
		err = out.writeOCI(ctx, ref, src.origin.Exported)
	}
	if err != nil {
		return "", failed("writing", ref.String(), err)
	}
	return out.root.Digest.String(), nil
}

// CheckDestination fails for a destination that is misspelled or cannot hold s. It writes nothing and asks no server.
func (s *Source) CheckDestination(destination string) error {
	_, err := s.destination(destination)
	return failed("writing", destination, err)
}

func (s *Source) destination(spelled string) (imageref.Reference, error) {
	ref, err := imageref.Parse(spelled)
	if err != nil {
		return ref, err
	}
	if ref.Transport == imageref.Archive {
		ref.Transport = imageref.DockerArchive
		if s.root.MediaType.IsIndex() || s.origin.ref.Transport == imageref.OCIArchive {
			ref.Transport = imageref.OCIArchive
		}
	}
	if ref.Transport != imageref.Layout && len(s.OtherPlatforms) > 0 && sameFile(ref.Path, s.origin.ref.Path) {
		return ref, errors.New("the archive would lose its other platforms; write to another file")
	}
	switch ref.Transport {
	case imageref.Registry:
		return ref, nil
	case imageref.Layout, imageref.OCIArchive:
		return ref, imagefile.CheckTag(ref.Image)
	}
	if len(s.Images) > 1 {
		return ref, fmt.Errorf("%s: holds one platform, and the image has %d; choose one platform, or write to a registry, oci:DIR or oci-archive:FILE", ref.Transport, len(s.Images))
	}
	if ref.Image != "" {
		store, name := imageref.SplitStore(ref.Image)
		name, err = imageref.Tagged(name)
		ref.Image = store + name
	}
	return ref, err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// outgoing is an image on its way to a destination, which may need it in another form.
type outgoing struct {
	store *oci.Overlay
	root  *oci.Node
	// scratch holds layers that were compressed anew.
	scratch string
}

func newOutgoing(store oci.Store, root *oci.Node) *outgoing {
	return &outgoing{store: oci.NewOverlay(store), root: root}
}

func (o *outgoing) close() {
	if o.scratch != "" {
		os.RemoveAll(o.scratch)
	}
}

func (o *outgoing) gzip(ctx context.Context, from ...types.MediaType) (err error) {
	if o.scratch, err = os.MkdirTemp("", "uidready-"); err != nil {
		return err
	}
	o.root, err = oci.Gzip(ctx, o.store, o.root, o.scratch, from...)
	return err
}

// stream writes an archive for an engine to load.
func (o *outgoing) stream(ctx context.Context, w io.Writer, name string, style imagefile.Style) error {
	if style.Docker { // Docker before 23 cannot load zstd
		if err := o.gzip(ctx, types.OCILayerZStd); err != nil {
			return err
		}
	}
	bundle, err := oci.Collect(ctx, o.store, o.root)
	if err != nil {
		return err
	}
	return imagefile.WriteArchive(ctx, w, name, bundle, style)
}

func (o *outgoing) writeArchive(ctx context.Context, ref imageref.Reference, style imagefile.Style) error {
	bundle, err := oci.Collect(ctx, o.store, o.root)
	if err != nil {
		return err
	}
	return imagefile.ReplaceArchive(ctx, ref.Path, func(w io.Writer) error { return imagefile.WriteArchive(ctx, w, ref.Image, bundle, style) })
}

func (o *outgoing) writeOCI(ctx context.Context, ref imageref.Reference, exported bool) (err error) {
	if exported { // older podman and skopeo find only OCI manifests in a layout
		if o.root, err = oci.AsOCI(o.root); err != nil {
			return err
		}
	}
	if ref.Transport == imageref.OCIArchive {
		return o.writeArchive(ctx, ref, imagefile.Style{OCI: true})
	}
	bundle, err := oci.Collect(ctx, o.store, o.root)
	if err != nil {
		return err
	}
	return imagefile.WriteLayout(ctx, ref.Path, ref.Image, bundle)
}
