package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers/internal/oci"
	"github.com/uidready/uidready/layers/tarlayer"
)

// Addition is what Amend adds to one image.
type Addition struct {
	// Layer must stay on the host until the image is written. It is zero where only the config changes.
	Layer tarlayer.Blob
	// DiffID is the digest of Layer's plain tar.
	DiffID v1.Hash
	// Step goes into the image's history.
	Step string
	// User replaces USER unless it is nil.
	User *string
	// Env holds NAME=VALUE pairs to set.
	Env []string
}

// IsEmpty reports whether the addition leaves an image as it is.
func (a Addition) IsEmpty() bool { return a.Layer.Path == "" && a.User == nil && len(a.Env) == 0 }

// Amend returns src with additions made to some of its Images, which keep their order.
// The base's name and digest are recorded, the attestations of changed images are dropped, and all else survives.
// The same input gives the same digest, and without additions the digest is that of src.
//
// The result reads from src, which must stay open; closing the result does nothing.
func Amend(src *Source, additions map[*Image]Addition) (*Source, error) {
	amended, err := amend(src, additions)
	return amended, failed("amending", src.Reference, err)
}

func amend(src *Source, additions map[*Image]Addition) (*Source, error) {
	for img := range additions {
		if !slices.Contains(src.Images, img) {
			return nil, errors.New("an addition is for an image of another source")
		}
	}
	store := oci.NewOverlay(src.store)
	result := &Source{Reference: src.Reference, OtherPlatforms: src.OtherPlatforms, origin: src.origin, store: store}
	replacements := map[*oci.Node]*oci.Node{}
	for _, img := range src.Images {
		stored := img.stored
		if addition := additions[img]; !addition.IsEmpty() {
			var err error
			if stored, err = addition.apply(stored, store, src.origin.baseName); err != nil {
				return nil, fmt.Errorf("%s: %w", img.Platform, err)
			}
			replacements[img.stored.Node] = stored.Node
		}
		result.Images = append(result.Images, result.newImage(stored))
	}
	var err error
	if result.root, err = oci.Replace(src.root, replacements, src.origin.baseName); err != nil {
		return nil, err
	}
	if result.root.MediaType.IsIndex() {
		result.Digest = result.root.Digest.String()
	}
	return result, nil
}

// apply makes the changed image, and puts its new blobs into store.
func (a Addition) apply(base *oci.Image, store *oci.Overlay, baseName string) (*oci.Image, error) {
	change := oci.Change{Step: a.Step, User: a.User, Env: a.Env, BaseName: baseName}
	if a.Layer.Path != "" {
		change.Layer, change.DiffID = &v1.Descriptor{Digest: a.Layer.Digest, Size: a.Layer.Size}, a.DiffID
		store.AddFile(a.Layer.Digest, a.Layer.Path)
	}
	manifest, config, err := oci.Amend(base, change)
	if err != nil {
		return nil, err
	}
	store.Add(config)
	loader := oci.Loader{Store: store}
	return loader.Image(context.Background(), manifest) // reads memory only
}
