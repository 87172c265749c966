package scanner

import (
	"context"
	"fmt"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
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
	container, found, err := options.collect(ctx, image, options.Pod, false)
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
	if options.Pod.Incomplete {
		result.Notes = append(result.Notes, "the pod comes from a report that withholds values which the scan may need; work from the manifests instead")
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

// collect works out the needs of the image in a pod. opened is for a process that no mode stops.
func (o Options) collect(ctx context.Context, image *layers.Snapshot, pod report.Pod, opened bool) (*platform.Container, trace.Result, error) {
	container, err := platform.Setup(ctx, image, o.Profile, pod)
	if err != nil {
		return nil, trace.Result{}, err
	}
	container.Identity.OverridesModes = container.Identity.OverridesModes || opened
	found, err := needs.Collect(ctx, container, needs.Sources{Recipes: o.Recipes.orBuiltin(), Writable: o.Writable})
	return container, found, err
}

// Rules describes the image rules, sorted by name.
func Rules() []report.Rule { return rules.List() }
