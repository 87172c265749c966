// Package needs works out, with evidence, what a container's process will do: from the image's config, its start
// scripts (shell), what is known of its programs (recipes), and what most programs have in common (heuristics).
package needs

import (
	"context"
	"fmt"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs/recipes"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

// Options has the fields of scanner.Options, which converts to it.
type Options struct {
	Profile  report.Profile
	Pod      report.Pod
	Writable []string
	Recipes  *recipes.Set
}

// Inference is what a scan knows of an image in one pod before any rule is applied.
type Inference struct {
	startup.Result
	Container *platform.Container
	Recipes   *recipes.Set
	// SeenWorking is set once runs have shown the image at work.
	SeenWorking bool
	// Notes are for the report.
	Notes []string
}

// Infer sets the container up as the platform would, and imagines its start. An image that no node could unpack is an error.
func Infer(ctx context.Context, image *layers.Snapshot, options Options) (Inference, error) {
	container, err := platform.Setup(ctx, image, options.Profile, options.Pod)
	if err != nil {
		return Inference{}, err
	}
	inferred := Inference{Container: container, Recipes: options.Recipes}
	for _, problem := range container.Image.Problems {
		text := fmt.Sprintf("in layer %d, %q %s", problem.Layer+1, problem.Path, problem.Message)
		if problem.Fatal {
			return Inference{}, fmt.Errorf("a node cannot unpack the image: %s; rebuild that layer", text)
		}
		inferred.Notes = append(inferred.Notes, text)
	}
	if options.Pod.Incomplete {
		inferred.Notes = append(inferred.Notes, "the pod comes from a report that withholds values which the scan may need; work from the manifests instead")
	}
	inferred.Result, err = Collect(ctx, container, options)
	container.Hide(Secrets(inferred.Seen)...)
	return inferred, err
}

// SwitchesTo returns the UIDs that an image switches to when it starts as its own user, by itself or with the command of a pod.
// A start that cannot be read adds none; the scan of the same image reports why.
func SwitchesTo(ctx context.Context, image *layers.Snapshot, pods []report.Pod, known *recipes.Set) (uids []uint32) {
	for _, pod := range append([]report.Pod{{}}, pods...) {
		pod = platform.AsOwnUser(pod)
		pod.Capabilities = []string{"ALL"}
		inferred, _ := Infer(ctx, image, Options{Pod: pod, Recipes: known})
		uids = append(uids, inferred.SwitchesTo...)
	}
	return uids
}
