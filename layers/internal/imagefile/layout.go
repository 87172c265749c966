package imagefile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/internal/oci"
)

const (
	tagAnnotation = "org.opencontainers.image.ref.name"
	// Docker and containerd put the full name here, and only the tag in the other.
	nameAnnotation = "io.containerd.image.name"
)

func listLayout(files Files) ([]Entry, error) {
	raw, err := readFile(files, indexFile, maxListSize)
	if err != nil {
		return nil, err
	}
	descriptors, err := oci.Entries(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", indexFile, err)
	}
	var entries []Entry
	byDigest := map[v1.Hash]int{}
	for _, root := range layoutRoots(raw, descriptors) {
		i, known := byDigest[root.Digest]
		if !known {
			i, byDigest[root.Digest] = len(entries), len(entries)
			entries = append(entries, Entry{Open: func(context.Context) (Stored, error) {
				return Stored{Root: root, Store: blobs{files: files}}, nil
			}})
		}
		for _, key := range []string{nameAnnotation, tagAnnotation} {
			if name := root.Annotations[key]; name != "" && name != last(entries[i].names) {
				entries[i].names = append(entries[i].names, name)
			}
		}
	}
	return entries, nil
}

func last(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

// layoutRoots gives the images that index.json lists. Entries that share a name, or have none, are
// one image if they differ in platform: some tools use index.json itself as the image's index.
func layoutRoots(index []byte, descriptors []v1.Descriptor) []oci.Document {
	var names []string
	groups := map[string][]v1.Descriptor{}
	for _, d := range descriptors {
		name := cmp.Or(d.Annotations[nameAnnotation], d.Annotations[tagAnnotation])
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], d)
	}
	var roots []oci.Document
	for _, name := range names {
		group := groups[name]
		if !arePlatforms(group) {
			for _, d := range slices.DeleteFunc(group, oci.IsAttachment) {
				roots = append(roots, oci.Document{Descriptor: d})
			}
			continue
		}
		raw := index
		if len(groups) > 1 {
			raw = indexOf(group...)
		}
		root := oci.NewDocument(types.OCIImageIndex, raw)
		root.Annotations = group[0].Annotations
		roots = append(roots, root)
	}
	return roots
}

// arePlatforms tells whether the entries are several platforms of one image.
func arePlatforms(entries []v1.Descriptor) bool {
	seen := map[oci.Platform]bool{}
	for _, d := range entries {
		if oci.IsAttachment(d) {
			continue
		}
		platform, stated := oci.StatedPlatform(d)
		if !stated || seen[platform] {
			return false
		}
		seen[platform] = true
	}
	return len(seen) > 1
}

func indexOf(entries ...v1.Descriptor) []byte {
	return oci.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: append([]v1.Descriptor{}, entries...)})
}
