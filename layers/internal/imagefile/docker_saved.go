package imagefile

import (
	"cmp"
	"context"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/internal/oci"
)

// saved is what the index.json of Docker 25 and later adds to manifest.json. It leads to the images' own manifests,
// and so to their digests. With the containerd store it alone has the platforms other than the daemon's.
type saved struct {
	files Files
	// manifests holds the descriptors of the images, by the members that they name.
	manifests map[string]v1.Descriptor
	// indexes are the images of several platforms, and indexed holds the members of those platforms.
	indexes []Entry
	indexed map[string]bool
}

func readSaved(ctx context.Context, files Files) (*saved, error) {
	s := &saved{files: files, manifests: map[string]v1.Descriptor{}, indexed: map[string]bool{}}
	if !has(files, indexFile) {
		return s, nil
	}
	entries, err := listLayout(files)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		stored, err := entry.Open(ctx)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if stored.Root.Raw == nil && !has(files, blobName(stored.Root.Digest)) {
			continue
		}
		root, err := (&oci.Loader{Store: stored.Store}).Tree(ctx, stored.Root)
		if err != nil {
			s.indexes = append(s.indexes, entry) // opening it gives the error
		} else {
			s.add(entry.names, root)
		}
	}
	return s, nil
}

func (s *saved) add(names []string, root *oci.Node) {
	var platforms []v1.Descriptor
	var members []string
	for _, node := range root.Images() {
		if named, whole := s.look(node.Descriptor); whole {
			platforms, members = append(platforms, node.Descriptor), append(members, named)
			s.manifests[named] = node.Descriptor
		}
	}
	if len(platforms) < 2 {
		return
	}
	for _, named := range members {
		s.indexed[named] = true
	}
	// Docker also lists platforms and attestations that it never pulled.
	index := root.Document
	if slices.ContainsFunc(root.Children, func(n *oci.Node) bool { _, whole := s.look(n.Descriptor); return !whole }) {
		index = oci.NewDocument(types.OCIImageIndex, indexOf(platforms...))
	}
	s.indexes = append(s.indexes, Entry{names: names, Open: func(context.Context) (Stored, error) {
		return Stored{Root: index, Store: blobs{files: s.files}}, nil
	}})
}

// look returns the members that a manifest names, and whether Docker saved it with all of them.
// One that is there and broken counts as saved, so that reading it fails.
func (s *saved) look(d v1.Descriptor) (members string, whole bool) {
	raw, err := readFile(s.files, blobName(d.Digest), oci.MaxManifestSize)
	if err != nil {
		return "", has(s.files, blobName(d.Digest))
	}
	manifest, err := oci.Decode[v1.Manifest](raw)
	if err != nil {
		return "", true
	}
	image := dockerImageOf(manifest)
	return image.members(), !slices.ContainsFunc(append(image.Layers, image.Config), func(name string) bool { return !has(s.files, name) })
}

// covers reports whether an image of several platforms has that name.
func (s *saved) covers(name string) bool {
	return slices.ContainsFunc(s.indexes, func(e Entry) bool {
		return slices.ContainsFunc(e.names, func(other string) bool { return sameName(name, other) })
	})
}
