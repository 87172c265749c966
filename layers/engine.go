package layers

import (
	"context"
	"io"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/engine"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
	"github.com/uidready/uidready/layers/internal/oci"
)

func (c *Client) openEngine(ctx context.Context, ref imageref.Reference, choice oci.Choice) (sources []*Source, err error) {
	save := savePodman
	if ref.Transport == imageref.Daemon {
		save = saveDocker
	}
	files, transport, err := save(ctx, ref.Image)
	if err != nil {
		return nil, err
	}
	defer func() { shareFiles(files, sources) }()

	entries, _, err := imagefile.List(ctx, files, transport)
	if err != nil {
		return nil, err
	}
	_, name := imageref.SplitStore(ref.Image)
	src, err := c.openEntry(ctx, entries[0], &origin{ref: ref, baseName: name}, choice)
	if err != nil {
		return nil, err
	}
	src.origin.Exported = true
	return []*Source{src}, nil
}

func saveDocker(ctx context.Context, name string) (imagefile.Files, imageref.Transport, error) {
	// For a name without a tag Docker would save every tag.
	if tagged, err := imageref.Tagged(name); err == nil && !isImageID(name) {
		name = tagged
	}
	return saveArchive(ctx, engine.Client{Name: engine.Docker}, name)
}

func isImageID(name string) bool {
	const shortID = 12
	name = strings.TrimPrefix(name, "sha256:")
	return len(name) >= shortID && strings.Trim(name, "0123456789abcdef") == ""
}

func saveArchive(ctx context.Context, client engine.Client, image string) (files imagefile.Files, _ imageref.Transport, err error) {
	err = client.Save(ctx, image, func(ctx context.Context, r io.Reader) (err error) {
		files, err = imagefile.SpoolArchive(ctx, r)
		return err
	})
	if err != nil && files != nil {
		files.Close()
	}
	return files, imageref.DockerArchive, err
}

func loadIntoEngine(ctx context.Context, out *outgoing, ref imageref.Reference) error {
	client, name := podmanFor(ref.Image)
	if ref.Transport == imageref.Daemon {
		client = engine.Client{Name: engine.Docker}
	}
	// podman keeps the family of the archive that it is given.
	asOCI := ref.Transport == imageref.Storage && out.root.MediaType == types.OCIManifestSchema1
	return client.Load(ctx, func(ctx context.Context, w io.Writer) error {
		return out.stream(ctx, w, name, imagefile.Style{OCI: asOCI, Docker: !asOCI})
	})
}
