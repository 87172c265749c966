package layers

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/layers/internal/imagefile"
	"github.com/uidready/uidready/layers/internal/oci"
)

// Source is an opened image, with the platforms that were asked for.
type Source struct {
	// Reference is the resolved name, in a form that Open accepts.
	Reference string
	// Aliases are the other names of the same image, in a layout or archive of which none was named.
	Aliases []string
	// Digest names the index. It is empty for an image that has none.
	Digest string
	Images []*Image
	// OtherPlatforms are those of the index that were left out.
	OtherPlatforms []string
	// Err says why one of several images of a layout or archive could not be opened. It then has no Images.
	Err error

	origin *origin
	store  oci.Store
	// root is what Write writes: the index if all of it was asked for, or else the one manifest.
	root    *oci.Node
	release func() error
}

// origin is what a Source and those amended from it have in common.
type origin struct {
	imagefile.Stored
	ref     imageref.Reference
	indexer *indexer
	// baseName is recorded in amended images. It leaves out what differs between machines.
	baseName string
	// repository is where a registry served the image from, which may be a mirror.
	repository imageref.Name
	// loaded is the size of the manifests and configs that were read.
	loaded int64
}

// Close releases the source's files. Its Images, and sources amended from it, cannot be read afterwards.
func (s *Source) Close() error {
	if s.release == nil {
		return nil
	}
	return s.release()
}

func newSource(ctx context.Context, from *origin, choice oci.Choice) (*Source, error) {
	loader := oci.Loader{Store: from.Store}
	defer func() { from.loaded = loader.Loaded() }()
	root, err := loader.Tree(ctx, from.Root)
	if err != nil {
		return nil, err
	}
	images, others, err := loader.Choose(ctx, root, choice)
	if err != nil {
		return nil, err
	}
	src := &Source{Reference: from.ref.String(), OtherPlatforms: others, origin: from, store: from.Store, root: root}
	if root.MediaType.IsIndex() {
		src.Digest = root.Digest.String()
	}
	if len(others) > 0 && !choice.All {
		src.root = images[0].Node
	}
	for _, stored := range images {
		src.Images = append(src.Images, src.newImage(stored))
	}
	return src, nil
}

func (s *Source) newImage(stored *oci.Image) *Image {
	settings := stored.Config.Config
	blobs := layerStore{s.store, map[string]v1.Descriptor{}}
	img := &Image{
		Reference: s.Reference,
		Digest:    stored.Node.Digest.String(),
		Platform:  stored.Platform().String(),
		Config: Config{
			User:         settings.User,
			Env:          settings.Env,
			Entrypoint:   settings.Entrypoint,
			Cmd:          settings.Cmd,
			WorkingDir:   settings.WorkingDir,
			Volumes:      volumes(settings.Volumes),
			ExposedPorts: ports(settings.ExposedPorts),
			Healthcheck:  settings.Healthcheck.Test,
			StopSignal:   settings.StopSignal,
			Labels:       settings.Labels,
		},
		blobs:   blobs,
		indexer: s.origin.indexer,
		stored:  stored,
		store:   s.store,
	}
	for _, entry := range stored.Config.History {
		img.History = append(img.History, entry.CreatedBy)
	}
	for i, step := range stored.Steps() {
		d := stored.Manifest.Layers[i]
		layer := Layer{DiffID: stored.Config.RootFS.DiffIDs[i].String(), Size: d.Size, Step: step}
		if !s.origin.Unvouched[d.Digest] {
			layer.Digest = d.Digest.String()
		}
		blobs.descriptors[layerKey(layer)] = d
		img.Layers = append(img.Layers, layer)
	}
	return img
}

// ports spells out the protocol, which a config may leave to be understood as TCP.
func ports(exposed map[string]struct{}) []string {
	var ports []string
	for port := range exposed {
		if !strings.Contains(port, "/") {
			port += "/tcp"
		}
		ports = append(ports, port)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// layerStore is the blobStore of every transport.
type layerStore struct {
	store       oci.Store
	descriptors map[string]v1.Descriptor
}

func layerKey(layer Layer) string { return fmt.Sprint(layer.Digest, layer.DiffID, layer.Size) }

func (s layerStore) open(ctx context.Context, layer Layer) (io.ReadCloser, error) {
	blob, err := s.store.Open(ctx, s.descriptors[layerKey(layer)])
	return blob, oneLine(err)
}

func (s layerStore) confirm(ctx context.Context, layer Layer) error {
	return oneLine(s.store.Confirm(ctx, s.descriptors[layerKey(layer)]))
}

func (s layerStore) stamp(layer Layer) (stamp string, isFile bool) {
	return s.store.Stamp(s.descriptors[layerKey(layer)])
}

// volumes spells each VOLUME as the runtime reads it: a relative one starts from the root, not from WORKDIR.
func volumes(declared map[string]struct{}) []string {
	var paths []string
	for volume := range declared {
		paths = append(paths, path.Join("/", volume))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
