package layers

import (
	"context"
	"io"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/internal/engine"
	"github.com/uidready/uidready/layers/internal/local"
	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/layers/internal/reference"
)

func (c *Client) openEngine(ctx context.Context, ref reference.Reference, choice oci.Choice) (sources []*Source, err error) {
	var files local.Files
	transport := reference.DockerArchive
	if ref.Transport == reference.Daemon {
		files, err = engine.SaveDocker(ctx, ref.Image)
	} else {
		files, transport, err = engine.SavePodman(ctx, ref.Image)
	}
	if err != nil {
		return nil, err
	}
	defer func() { shareFiles(files, sources) }()

	entries, _, err := local.List(files, transport)
	if err != nil {
		return nil, err
	}
	_, name := reference.SplitStore(ref.Image)
	src, err := c.openEntry(ctx, entries[0], &origin{ref: ref, baseName: name}, choice)
	if err != nil {
		return nil, err
	}
	src.origin.Exported = true
	return []*Source{src}, nil
}

func loadIntoEngine(ctx context.Context, out *outgoing, ref reference.Reference) error {
	_, name := reference.SplitStore(ref.Image)
	// podman keeps the family of the archive that it is given.
	asOCI := ref.Transport == reference.Storage && out.root.MediaType == types.OCIManifestSchema1
	write := func(ctx context.Context, w io.Writer) error {
		return out.stream(ctx, w, name, local.Style{OCI: asOCI, Docker: !asOCI})
	}
	if ref.Transport == reference.Daemon {
		return engine.LoadDocker(ctx, write)
	}
	return engine.LoadPodman(ctx, ref.Image, write)
}
