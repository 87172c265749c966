package scanner

import (
	"context"
	"fmt"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/platform"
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
	container, err := platform.Setup(ctx, image, options.Profile, options.Pod)
	if err != nil {
		return report.Image{}, err
	}
	result := report.Image{
		Reference: image.Image.Reference, Digest: image.Image.Digest, Platform: image.Image.Platform,
		Profile: container.Profile, Unknowns: []string{},
	}
	for _, problem := range container.Image.Problems {
		text := fmt.Sprintf("in layer %d, %q %s", problem.Layer+1, problem.Path, problem.Message)
		if problem.Fatal {
			return report.Image{}, fmt.Errorf("a node cannot unpack the image: %s; rebuild that layer", text)
		}
		result.Notes = append(result.Notes, text)
	}
	found, err := needs.Collect(ctx, container, needs.Sources{
		Recipes: options.Recipes.orBuiltin(), Writable: options.Writable,
	})
	if err != nil {
		return report.Image{}, err
	}
	container.Hide(needs.Secrets(found.Seen)...)
	if options.Observed != nil {
		found.Records = options.Observed(found.Records)
	}
	for _, unknown := range found.Unknowns {
		result.Unknowns = append(result.Unknowns, container.Masker.Mask(unknown))
	}
	result.Findings = append([]report.Finding{}, rules.Check(container, found)...)
	result.Verdict = report.VerdictOf(result.Findings)
	return result, nil
}

// Rules describes the image rules, sorted by name.
func Rules() []report.Rule { return rules.List() }
