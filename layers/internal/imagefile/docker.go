package imagefile

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/uidready/uidready/layers/internal/compression"
	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/internal/oci"
)

// dockerImage is an element of a Docker archive's manifest.json.
type dockerImage struct {
	Config   string
	RepoTags []string
	Layers   []string
}

type dockerArchive struct{ files Files }

func listDocker(ctx context.Context, files Files) ([]Entry, error) {
	raw, err := readFile(files, manifestFile, oci.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	images, err := oci.Decode[[]dockerImage](raw)
	if err != nil {
		return nil, fmt.Errorf("not an image: %s: %w", manifestFile, err)
	}
	saved, err := readSaved(ctx, files)
	if err != nil {
		return nil, err
	}
	a, entries := &dockerArchive{files}, slices.Clip(saved.indexes)
	for _, image := range *images {
		names := slices.DeleteFunc(image.RepoTags, saved.covers)
		if len(names) == 0 && saved.indexed[image.members()] {
			continue
		}
		entries = append(entries, Entry{names: names, Open: func(ctx context.Context) (Stored, error) {
			if own, ok := saved.manifests[image.members()]; ok {
				return Stored{Root: oci.Document{Descriptor: own}, Store: blobs{files: files}}, nil
			}
			return a.export(ctx, image)
		}})
	}
	return entries, nil
}

func (image dockerImage) members() string {
	return strings.Join(append([]string{image.Config}, image.Layers...), "\x00")
}

func dockerImageOf(manifest *v1.Manifest) dockerImage {
	image := dockerImage{Config: blobName(manifest.Config.Digest), Layers: []string{}}
	for _, layer := range manifest.Layers {
		image.Layers = append(image.Layers, blobName(layer.Digest))
	}
	return image
}

// export makes a manifest for an image that has none.
func (a *dockerArchive) export(ctx context.Context, image dockerImage) (Stored, error) {
	config, diffIDs, err := a.config(image)
	if err != nil {
		return Stored{}, err
	}
	store := blobs{a.files, map[v1.Hash]string{config.Digest: image.Config}}
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.DockerManifestSchema2, Config: config, Layers: []v1.Descriptor{}}
	unvouched := map[v1.Hash]bool{}
	for i, name := range image.Layers {
		layer, vouched, err := a.layer(name, diffIDs[i])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Stored{}, err
		}
		store.names[layer.Digest] = name
		unvouched[layer.Digest] = !vouched
		manifest.Layers = append(manifest.Layers, layer)
	}
	node := &oci.Node{Document: oci.NewDocument(manifest.MediaType, oci.Marshal(manifest))}
	if slices.ContainsFunc(manifest.Layers, func(d v1.Descriptor) bool { return d.MediaType == types.OCILayerZStd }) {
		// Docker's family has no type for zstd.
		if node, err = oci.AsOCI(node); err != nil {
			return Stored{}, err
		}
	}
	return Stored{Root: node.Document, Store: store, Exported: true, Unvouched: unvouched}, nil
}

func (a *dockerArchive) config(image dockerImage) (v1.Descriptor, []v1.Hash, error) {
	if len(image.Layers) > limits.Layers {
		return v1.Descriptor{}, nil, fmt.Errorf("the image has %d layers, more than the limit of %d", len(image.Layers), limits.Layers)
	}
	raw, err := readFile(a.files, image.Config, oci.MaxConfigSize)
	if err != nil {
		return v1.Descriptor{}, nil, fmt.Errorf("config: %w", err)
	}
	d := oci.NewDocument(types.DockerConfigJSON, raw).Descriptor
	if named, ok := digestInName(image.Config); ok {
		d.Digest = named // verified when the config is fetched
	}
	config, err := oci.Decode[oci.Config](raw)
	if err != nil {
		return v1.Descriptor{}, nil, fmt.Errorf("config %s: %w", image.Config, err)
	}
	if got, want := len(config.RootFS.DiffIDs), len(image.Layers); got != want {
		return v1.Descriptor{}, nil, fmt.Errorf("%s lists %d layers, but the config lists %d", manifestFile, want, got)
	}
	return d, config.RootFS.DiffIDs, nil
}

var layerTypes = map[compression.Kind]types.MediaType{
	compression.None: types.DockerUncompressedLayer,
	compression.Gzip: types.DockerLayer,
	compression.Zstd: types.OCILayerZStd,
}

// layer describes a member, and tells whether the archive itself gave its digest.
func (a *dockerArchive) layer(name string, diffID v1.Hash) (d v1.Descriptor, vouched bool, err error) {
	content, size, err := a.files.open(name)
	if err != nil {
		return d, false, fmt.Errorf("layer: %w", err)
	}
	defer content.Close()
	buffered := bufio.NewReader(content)
	head, _ := buffered.Peek(compression.HeadSize)
	kind := compression.Of(head)
	d = v1.Descriptor{MediaType: layerTypes[kind], Size: size}
	named, isNamed := digestInName(name)
	switch {
	case isNamed && strings.HasPrefix(name, "blobs/"):
		d.Digest = named
	case kind == compression.None:
		d.Digest = diffID
	default:
		// Some tools name a compressed layer by its digest, and some by its diff ID.
		d.Digest, _, err = v1.SHA256(buffered)
		return d, d.Digest == named, err
	}
	return d, true, nil
}

var digestName = regexp.MustCompile(`(?:^|[/:])([0-9a-f]{64})(?:\.[a-z.]+)?$`)

func digestInName(name string) (v1.Hash, bool) {
	match := digestName.FindStringSubmatch(name)
	if match == nil {
		return v1.Hash{}, false
	}
	return v1.Hash{Algorithm: "sha256", Hex: match[1]}, true
}
