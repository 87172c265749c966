package oci

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers/internal/compression"
	"github.com/uidready/uidready/layers/tarlayer"
)

var ociTypes = map[types.MediaType]types.MediaType{
	types.DockerConfigJSON:        types.OCIConfigJSON,
	types.DockerLayer:             types.OCILayer,
	types.DockerUncompressedLayer: types.OCIUncompressedLayer,
}

// AsOCI relabels a Docker manifest. No blob changes.
func AsOCI(node *Node) (*Node, error) {
	if node.MediaType != types.DockerManifestSchema2 {
		return node, nil
	}
	o, err := parseObject(node.Raw)
	if err != nil {
		return nil, err
	}
	relabel := func(d object) (object, error) {
		return d, edit(d, "mediaType", func(t types.MediaType) (types.MediaType, error) { return cmp.Or(ociTypes[t], t), nil })
	}
	set(o, "mediaType", types.OCIManifestSchema1)
	err = cmp.Or(edit(o, "config", relabel), edit(o, "layers", func(layers []object) ([]object, error) {
		for _, layer := range layers {
			if _, err := relabel(layer); err != nil {
				return nil, err
			}
		}
		return layers, nil
	}))
	return node.replaced(types.OCIManifestSchema1, o), err
}

// Gzip returns the tree at node with the layers of the given types gzipped.
// It keeps them in dir, and adds them to store.
func Gzip(ctx context.Context, store *Overlay, node *Node, dir string, from ...types.MediaType) (*Node, error) {
	if node.MediaType.IsIndex() {
		replacements := map[*Node]*Node{}
		for _, image := range node.Images() {
			loaded := *image // the tree may be shared
			if err := (&Loader{Store: store}).load(ctx, &loaded); err != nil {
				return nil, err
			}
			recoded, err := Gzip(ctx, store, &loaded, dir, from...)
			if err != nil {
				return nil, err
			}
			if recoded != &loaded {
				replacements[image] = recoded
			}
		}
		return Replace(node, replacements, "")
	}
	manifest, err := parseManifest(node.Document)
	if err != nil {
		return nil, err
	}
	recoded := make([]tarlayer.Blob, len(manifest.Layers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	changed := false
	for i, layer := range manifest.Layers {
		if slices.Contains(from, layer.MediaType) {
			changed = true
			group.Go(func() (err error) {
				recoded[i], err = gzipLayer(ctx, store, layer, dir)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil || !changed {
		return node, err
	}
	o, err := parseObject(node.Raw)
	if err != nil {
		return nil, err
	}
	layerType := types.OCILayer
	if node.MediaType == types.DockerManifestSchema2 {
		layerType = types.DockerLayer
	}
	err = edit(o, "layers", func(layers []object) ([]object, error) {
		if len(layers) != len(recoded) {
			return nil, errAmbiguous
		}
		for i, g := range recoded {
			if g.Path != "" {
				store.AddFile(g.Digest, g.Path)
				layers[i] = object{}.pointedAt(v1.Descriptor{MediaType: layerType, Digest: g.Digest, Size: g.Size})
			}
		}
		return layers, nil
	})
	return node.replaced(node.MediaType, o), err
}

func gzipLayer(ctx context.Context, store Store, layer v1.Descriptor, dir string) (tarlayer.Blob, error) {
	blob, err := store.Open(ctx, layer)
	if err != nil {
		return tarlayer.Blob{}, err
	}
	defer blob.Close()
	plain, err := compression.NewReader(Verified(ctx, blob, layer))
	if err != nil {
		return tarlayer.Blob{}, err
	}
	defer plain.Close()
	return tarlayer.Gzip(dir, func(w io.Writer) error {
		_, err := io.Copy(w, plain)
		return err
	})
}
