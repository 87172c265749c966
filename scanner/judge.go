package scanner

import (
	"context"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/rules"
	"github.com/uidready/uidready/scanner/report"
)

// Load reads and verifies an image's layers, keeping the contents that Judge is likely to need.
func Load(ctx context.Context, image *layers.Image) (*layers.Snapshot, error) {
	return image.Snapshot(ctx, needs.Keeper{})
}

// Judge tells whether a loaded image will run as the options describe. It may read a layer again,
// so the image's Source must still be open. An image that the node could not unpack is an error.
func Judge(ctx context.Context, image *layers.Snapshot, options Options) (report.Image, error) {
	inferred, err := needs.Infer(ctx, image, needs.Options(options))
	if err != nil {
		return report.Image{}, err
	}
	return rules.Decide(ctx, inferred)
}

// Rules describes the image rules, sorted by name.
func Rules() []report.Rule { return rules.List() }
