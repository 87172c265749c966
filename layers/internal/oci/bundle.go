package oci

import (
	"context"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Bundle is everything that a destination must receive for an image to be whole.
type Bundle struct {
	Store Store
	// Blobs are the configs and layers, each once.
	Blobs []v1.Descriptor
	// Manifests has every entry before the index that names it. The last is the root.
	Manifests []Document
}

// Root is the manifest or index that the destination's name will stand for.
func (b *Bundle) Root() Document { return b.Manifests[len(b.Manifests)-1] }

// Collect gathers the tree at root.
func Collect(ctx context.Context, store Store, root *Node) (*Bundle, error) {
	c := collector{Loader{Store: store}, &Bundle{Store: store}, map[v1.Hash]bool{}}
	if err := c.add(ctx, *root); err != nil {
		return nil, err
	}
	return c.bundle, nil
}

type collector struct {
	loader Loader
	bundle *Bundle
	seen   map[v1.Hash]bool
}

// add takes a copy of the node, since loading fills it in and the tree may be shared.
func (c *collector) add(ctx context.Context, node Node) error {
	if !IsManifest(node.MediaType) {
		c.addBlob(ctx, node.Descriptor)
		return nil
	}
	if slices.ContainsFunc(c.bundle.Manifests, func(d Document) bool { return d.Digest == node.Digest }) {
		return nil
	}
	if node.MediaType.IsIndex() {
		for _, child := range node.Children {
			if err := c.add(ctx, *child); err != nil {
				return err
			}
		}
	} else {
		if err := c.loader.load(ctx, &node); err != nil {
			return err
		}
		manifest, err := parseManifest(node.Document)
		if err != nil {
			return err
		}
		for _, blob := range append(manifest.Layers, manifest.Config) {
			c.addBlob(ctx, blob)
		}
	}
	c.bundle.Manifests = append(c.bundle.Manifests, node.Document)
	return nil
}

func (c *collector) addBlob(ctx context.Context, d v1.Descriptor) {
	// A Windows base layer may live only at its URLs.
	if c.seen[d.Digest] || len(d.URLs) > 0 && c.bundle.Store.Confirm(ctx, d) != nil {
		return
	}
	c.seen[d.Digest] = true
	c.bundle.Blobs = append(c.bundle.Blobs, d)
}
