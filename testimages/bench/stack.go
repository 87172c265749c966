package main

import (
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/uidready/uidready/testimages"
)

const bigLayerBytes = 10e6

// stackFromLayout returns the image with the tag, or with no tag an image of all the layout's big layers.
func stackFromLayout(dir, tag string) (v1.Image, error) {
	index, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, err
	}
	listing, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	stack := stacker{seen: map[v1.Hash]bool{}}
	for _, member := range listing.Manifests {
		switch {
		case tag != "" && member.Annotations["org.opencontainers.image.ref.name"] == tag:
			return index.Image(member.Digest)
		case tag == "" && member.MediaType.IsImage():
			if err := stack.add(index, member.Digest); err != nil {
				return nil, err
			}
		}
	}
	if len(stack.layers) == 0 {
		return nil, errors.New("the layout has no such tag, or no layer over 10 MB")
	}
	return imageOf(stack.layers...)
}

type stacker struct {
	layers []v1.Layer
	seen   map[v1.Hash]bool
}

func (s *stacker) add(index v1.ImageIndex, digest v1.Hash) error {
	img, err := index.Image(digest)
	if err != nil {
		return err
	}
	manifest, err := img.Manifest()
	if err != nil {
		return err
	}
	for _, descriptor := range manifest.Layers {
		if descriptor.Size > bigLayerBytes && !s.seen[descriptor.Digest] {
			layer, err := img.LayerByDigest(descriptor.Digest)
			if err != nil {
				return err
			}
			s.layers, s.seen[descriptor.Digest] = append(s.layers, layer), true
		}
	}
	return nil
}

func imageOf(layers ...v1.Layer) (v1.Image, error) {
	base, err := testimages.Image{Cmd: []string{"/bin/true"}}.Build()
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layers...)
}
