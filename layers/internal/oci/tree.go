package oci

import (
	"context"
	"errors"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	maxIndexDepth   = 4
	maxIndexEntries = 1000
	// maxLoaded bounds the manifests, indexes and configs of one image together.
	maxLoaded = 64 << 20
)

// Node is an index with its entries, or an entry. Raw is nil for an entry that nobody has needed yet.
type Node struct {
	Document
	Children []*Node
}

// Loader reads the documents of one image, within limits on their number and total size.
type Loader struct {
	Store   Store
	entries int
	bytes   int64
}

// Tree reads root and every index below it.
func (l *Loader) Tree(ctx context.Context, root Document) (*Node, error) {
	node := &Node{Document: root}
	return node, l.expand(ctx, node, 1)
}

func (l *Loader) expand(ctx context.Context, node *Node, depth int) error {
	if err := l.load(ctx, node); err != nil || !node.MediaType.IsIndex() {
		return err
	}
	if depth > maxIndexDepth {
		return fmt.Errorf("indexes are nested deeper than the limit of %d", maxIndexDepth)
	}
	entries, err := Entries(node.Raw)
	if err != nil {
		return fmt.Errorf("index %s: %w", Short(node.Digest), err)
	}
	if l.entries += len(entries); l.entries > maxIndexEntries {
		return fmt.Errorf("the index has more entries than the limit of %d", maxIndexEntries)
	}
	for _, entry := range entries {
		child := &Node{Document: Document{Descriptor: entry}}
		node.Children = append(node.Children, child)
		if entry.MediaType.IsIndex() {
			if err := l.expand(ctx, child, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// load fills in a node's bytes, and takes its type from them, since servers and layouts mislabel it.
func (l *Loader) load(ctx context.Context, node *Node) (err error) {
	if node.Raw == nil {
		doc, err := l.fetch(ctx, node.Descriptor)
		if err != nil {
			return err
		}
		node.Document = doc
	}
	if node.MediaType, err = manifestType(node.Document); err != nil {
		return fmt.Errorf("manifest %s: %w", Short(node.Digest), err)
	}
	return nil
}

func (l *Loader) fetch(ctx context.Context, d v1.Descriptor) (Document, error) {
	if l.bytes += min(max(d.Size, 0), MaxConfigSize); l.bytes > maxLoaded {
		return Document{}, fmt.Errorf("the image's manifests and configs together are %w", tooLarge(maxLoaded))
	}
	return fetchDocument(ctx, l.Store, d)
}

// Loaded is the number of bytes read so far.
func (l *Loader) Loaded() int64 { return l.bytes }

// Entries lists what an index names.
func Entries(raw []byte) ([]v1.Descriptor, error) {
	index, err := Decode[v1.IndexManifest](raw)
	if err != nil {
		return nil, err
	}
	for i, entry := range index.Manifests {
		if err := checkDescriptor(entry); err != nil {
			return nil, err
		}
		if entry.MediaType == "" {
			index.Manifests[i].MediaType = types.OCIManifestSchema1
		}
	}
	return index.Manifests, nil
}

func manifestType(doc Document) (types.MediaType, error) {
	shape, err := Decode[struct {
		SchemaVersion int
		MediaType     types.MediaType
		Config        *struct{}
		Manifests     []struct{}
	}](doc.Raw)
	if err != nil {
		return "", err
	}
	isIndex, isImage := shape.Manifests != nil, shape.Config != nil
	switch {
	case shape.SchemaVersion == 1:
		return "", errors.New("the obsolete Docker schema 1 is not supported; convert the image with skopeo copy --format v2s2")
	case isIndex && isImage:
		return "", errors.New("it is both an index and an image manifest")
	case !isIndex && !isImage:
		return "", errors.New("it is neither an index nor an image manifest")
	}
	for _, t := range []types.MediaType{shape.MediaType, doc.MediaType} {
		if isIndex && t.IsIndex() || isImage && t.IsImage() {
			return t, nil
		}
	}
	if isIndex {
		return types.OCIImageIndex, nil
	}
	return types.OCIManifestSchema1, nil
}

// Images lists the entries at or below n that may be runnable images.
func (n *Node) Images() []*Node {
	if !n.MediaType.IsIndex() {
		return []*Node{n}
	}
	var images []*Node
	for _, child := range n.Children {
		if !IsAttachment(child.Descriptor) {
			images = append(images, child.Images()...)
		}
	}
	return images
}

// attestedDigest is BuildKit's annotation for the image that an attestation speaks of.
const attestedDigest = "vnd.docker.reference.digest"

// IsAttachment tells an attestation, signature or other artifact from an image.
func IsAttachment(d v1.Descriptor) bool {
	return !IsManifest(d.MediaType) ||
		d.Annotations["vnd.docker.reference.type"] == "attestation-manifest" ||
		d.Platform != nil && d.Platform.OS == "unknown" ||
		d.ArtifactType != "" && !types.MediaType(d.ArtifactType).IsConfig()
}
