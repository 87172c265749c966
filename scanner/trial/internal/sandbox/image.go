package sandbox

import (
	"context"
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers"
)

// label marks every image and container that is made here.
const label = "io.uidready.trial"

// NewImage names and labels a temporary image. Nothing of the base's config comes along, so its labels cannot
// instruct the engine, and the engine mounts nothing on its VOLUMEs and runs no health check.
func NewImage(layer []byte, config v1.Config) layers.Derived {
	name := "localhost/" + newName() + ":latest"
	// The name makes the image's ID unique, so that two trials never remove each other's image.
	config.Labels = map[string]string{label: name}
	return layers.Derived{Name: name, Layer: layer, Config: config}
}

// RemoveImages removes images, whether or not their loading got as far as that.
func (e *Engine) RemoveImages(ctx context.Context, names []string) error {
	remove := func(names ...string) error {
		_, err := e.output(context.WithoutCancel(ctx), append([]string{"rmi", "--force", "--no-prune"}, names...)...)
		return err
	}
	if remove(names...) == nil {
		return nil
	}
	// One may never have been loaded, or podman may have tripped over an image that another process was removing.
	var failures []error
	for _, name := range names {
		if err := remove(name); !isGone(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
