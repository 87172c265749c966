package layers

import (
	"context"
	"fmt"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/engine"
	"github.com/uidready/uidready/layers/internal/imagefile"
	"github.com/uidready/uidready/layers/internal/oci"
)

const loadTries = 3

// Derived is a temporary image: the layers of an Image, one more, and a config of its own.
type Derived struct {
	// Name includes a tag.
	Name string
	// Layer is a plain tar.
	Layer  []byte
	Config v1.Config
}

// LoadDerived puts images that are derived from img into an engine. It calls copying if the engine lacks img's layers.
// After an error too, the caller must remove the images.
func (img *Image) LoadDerived(ctx context.Context, client engine.Client, images []Derived, copying func()) error {
	out := newOutgoing(img.store, img.stored.Node)
	defer out.close()

	// An engine does not read a layer that it has, so the first try leaves them out. podman wants a file for each,
	// and fails on its digest if it has to read it; Docker fails on the missing file.
	var standIns, sent []v1.Descriptor
	for i := range img.Layers {
		standIns = append(standIns, out.add(types.DockerUncompressedLayer, fmt.Append(nil, "omitted ", i)))
	}
	if client.Name == engine.Podman {
		sent = standIns
	}
	if err := img.loadOver(ctx, client, out, standIns, sent, images); err == nil || ctx.Err() != nil {
		return err
	}

	copying()
	if err := out.gzip(ctx, types.OCILayerZStd); err != nil { // Docker before 23 cannot load zstd
		return failed("exporting", img.Reference, err)
	}
	manifest, err := oci.Decode[v1.Manifest](out.root.Raw)
	if err != nil {
		return failed("exporting", img.Reference, err)
	}
	// podman fails if another process removes an image with the same layers in the middle of a load.
	for range loadTries {
		if err = img.loadOver(ctx, client, out, manifest.Layers, manifest.Layers, images); err == nil || ctx.Err() != nil {
			break
		}
	}
	return failed("exporting", img.Reference, err)
}

// loadOver loads images whose lower layers are base, of which only those in sent are in the archive.
func (img *Image) loadOver(ctx context.Context, client engine.Client, out *outgoing, base, sent []v1.Descriptor, images []Derived) error {
	manifests, blobs, platform := map[string]*v1.Manifest{}, slices.Clone(sent), img.stored.Platform()
	for _, image := range images {
		layer := out.add(types.DockerUncompressedLayer, image.Layer)
		config := out.add(types.DockerConfigJSON, oci.Marshal(v1.ConfigFile{
			OS: platform.OS, Architecture: platform.Architecture, Variant: platform.Variant, Config: image.Config,
			RootFS: v1.RootFS{Type: "layers", DiffIDs: append(slices.Clip(img.stored.Config.RootFS.DiffIDs), layer.Digest)},
		}))
		manifests[image.Name] = &v1.Manifest{Config: config, Layers: append(slices.Clip(base), layer)}
		blobs = append(blobs, layer, config)
	}
	return client.Load(ctx, func(ctx context.Context, w io.Writer) error {
		return imagefile.WriteDockerArchive(ctx, w, out.store, blobs, manifests)
	})
}

func (o *outgoing) add(mediaType types.MediaType, content []byte) v1.Descriptor {
	document := oci.NewDocument(mediaType, content)
	o.store.Add(document)
	return document.Descriptor
}
