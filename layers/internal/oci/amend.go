package oci

import (
	"cmp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Change is what to add to an image.
type Change struct {
	// Layer is a gzipped tar, or nil. Its media type is chosen to match the manifest.
	Layer  *v1.Descriptor
	DiffID v1.Hash
	Step   string
	User   *string
	// Env holds NAME=VALUE pairs to set.
	Env      []string
	BaseName string
}

// Amend returns the manifest and config of img with change applied. They depend on nothing else, not even the time.
func Amend(img *Image, change Change) (manifest *Node, config Document, err error) {
	rawConfig, err := amendConfig(img, change)
	if err != nil {
		return nil, Document{}, err
	}
	layerType, configType := types.OCILayer, types.OCIConfigJSON
	if img.Node.MediaType == types.DockerManifestSchema2 {
		layerType, configType = types.DockerLayer, types.DockerConfigJSON
	}
	config = NewDocument(cmp.Or(img.Manifest.Config.MediaType, configType), rawConfig)

	o, err := parseObject(img.Node.Raw)
	if err != nil {
		return nil, Document{}, err
	}
	err = cmp.Or(
		edit(o, "config", func(old object) (object, error) { return old.pointedAt(config.Descriptor), nil }),
		edit(o, "layers", func(layers []object) ([]object, error) {
			if change.Layer == nil {
				return layers, nil
			}
			added := v1.Descriptor{MediaType: layerType, Digest: change.Layer.Digest, Size: change.Layer.Size}
			return append(layers, object{}.pointedAt(added)), nil
		}),
		recordBase(o, img.Node.MediaType, change.BaseName, img.Node.Digest),
	)
	return img.Node.replaced(img.Node.MediaType, o), config, err
}

func amendConfig(img *Image, change Change) ([]byte, error) {
	o, err := parseObject(img.RawConfig)
	if err != nil {
		return nil, err
	}
	created, err := get[string](o, "created")
	err = cmp.Or(err,
		edit(o, "config", func(settings object) (object, error) {
			settings = settings.orEmpty()
			if change.User != nil {
				set(settings, "User", *change.User)
			}
			if len(change.Env) > 0 {
				set(settings, "Env", withEnv(img.Config.Config.Env, change.Env))
			}
			return settings, nil
		}),
		edit(o, "rootfs", func(rootfs object) (object, error) {
			rootfs = rootfs.orEmpty()
			if change.Layer != nil {
				set(rootfs, "type", "layers")
				set(rootfs, "diff_ids", append(slices.Clone(img.Config.RootFS.DiffIDs), change.DiffID))
			}
			return rootfs, nil
		}),
		edit(o, "history", func(history []object) ([]object, error) {
			return withHistory(history, img, change, cmp.Or(created, "1970-01-01T00:00:00Z")), nil
		}),
	)
	return encode(o), err
}

func withEnv(env, settings []string) []string {
	env = slices.Clone(env)
	for _, setting := range settings {
		name, _, _ := strings.Cut(setting, "=")
		found := false
		for i, old := range env {
			if oldName, _, _ := strings.Cut(old, "="); oldName == name {
				env[i], found = setting, true
			}
		}
		if !found {
			env = append(env, setting)
		}
	}
	return env
}

func withHistory(history []object, img *Image, change Change, created string) []object {
	// Tools pair steps with layers by counting, so layers without a step get a blank one.
	unexplained := len(img.Manifest.Layers)
	for _, entry := range img.Config.History {
		if !entry.EmptyLayer {
			unexplained--
		}
	}
	for range unexplained {
		history = append(history, object{"created": encode(created)})
	}
	// The comment keeps the base on record in engines, which drop a manifest's annotations.
	step := object{
		"created":    encode(created),
		"created_by": encode(change.Step),
		"comment":    encode("base: " + change.BaseName + " " + img.Node.Digest.String()),
	}
	if change.Layer == nil {
		set(step, "empty_layer", true)
	}
	return append(history, step)
}

func recordBase(o object, t types.MediaType, name string, digest v1.Hash) error {
	if name == "" || t == types.DockerManifestSchema2 || t == types.DockerManifestList {
		return nil // Docker's schema has no annotations, and gcr.io refuses them
	}
	return edit(o, "annotations", func(annotations object) (object, error) {
		annotations = annotations.orEmpty()
		set(annotations, "org.opencontainers.image.base.name", name)
		set(annotations, "org.opencontainers.image.base.digest", digest)
		return annotations, nil
	})
}

// Replace returns the tree at n with some manifests exchanged, and without the attestations of those.
// Where nothing below a node changes, the node itself is returned. An empty baseName records no base.
func Replace(n *Node, replacements map[*Node]*Node, baseName string) (*Node, error) {
	if !n.MediaType.IsIndex() {
		return cmp.Or(replacements[n], n), nil
	}
	children := make([]*Node, len(n.Children))
	for i, child := range n.Children {
		var err error
		if children[i], err = Replace(child, replacements, baseName); err != nil {
			return nil, err
		}
	}
	if slices.Equal(children, n.Children) {
		return n, nil
	}
	o, err := parseObject(n.Raw)
	if err != nil {
		return nil, err
	}
	var kept []*Node
	err = cmp.Or(recordBase(o, n.MediaType, baseName, n.Digest), edit(o, "manifests", func(entries []object) ([]object, error) {
		if len(entries) != len(children) {
			return nil, errAmbiguous
		}
		var edited []object
		for i, child := range children {
			if child != n.Children[i] {
				entries[i] = entries[i].pointedAt(child.Descriptor)
			} else if isStale(child, children) {
				continue
			}
			kept, edited = append(kept, child), append(edited, entries[i])
		}
		return edited, nil
	}))
	index := n.replaced(n.MediaType, o)
	index.Children = kept
	return index, err
}

// isStale tells whether entry is an attachment that cannot be shown to speak of one of its siblings.
func isStale(entry *Node, siblings []*Node) bool {
	subject := entry.Annotations[attestedDigest]
	return IsAttachment(entry.Descriptor) && !slices.ContainsFunc(siblings, func(n *Node) bool { return n.Digest.String() == subject })
}

// replaced returns a node for n's edited content, at the same place in its index.
func (n *Node) replaced(mediaType types.MediaType, content object) *Node {
	doc := NewDocument(mediaType, encode(content))
	doc.Platform, doc.Annotations = n.Platform, n.Annotations
	return &Node{Document: doc}
}
