package fixups

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/report"
)

const defaultJobs = 4

// RepairAll repairs many images, and returns their results in the order of the jobs. A job that fails stops
// no other. A destination that already holds the repair of its source is left as it is, so that a second call
// redoes only what is missing. The error is for options that no job could run with.
func RepairAll(ctx context.Context, client *layers.Client, jobs []Job, options Options) ([]Result, error) {
	copies, err := options.prepare()
	if err != nil {
		return nil, err
	}
	r := repairer{client: client, options: options, copies: copies, resume: true}
	results := make([]Result, len(jobs))
	var mu sync.Mutex
	done := -1
	advance := func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; options.Progress != nil {
			options.Progress(done, len(jobs))
		}
	}
	advance()
	var group errgroup.Group
	limit := defaultJobs
	if options.Verify != nil {
		limit = 1 // runs compete for processor and memory
	}
	group.SetLimit(cmp.Or(max(0, options.Jobs), limit))
	for i, job := range jobs {
		group.Go(func() error {
			var err error
			if results[i], err = r.run(ctx, job); err != nil {
				for _, target := range job.Targets {
					results[i].Images = append(results[i].Images, target.Unreadable(err))
				}
			}
			advance()
			return nil
		})
	}
	return results, group.Wait()
}

// findDone returns the digest at a job's destination, and the reports on it if it is a finished repair: one that was
// made of the same source with the same flags, and in which another repair would change nothing.
// A destination that cannot be read counts as missing; writing to it will say what is wrong.
func (r repairer) findDone(ctx context.Context, job Job, source *layers.Source, scratch string) (done *repaired, digest string) {
	if job.Destination == "" {
		return nil, ""
	}
	present, err := openOne(ctx, r.writer(), job.Destination, "")
	if err != nil {
		return nil, ""
	}
	defer present.Close()
	digest = digestOf(present)
	isRepairOf := func(base, image *layers.Image) bool {
		return image.Digest == base.Digest || len(image.Layers) == len(base.Layers)+1 &&
			image.Layers[len(base.Layers)].Step == r.options.step(base, job.Targets)
	}
	if !slices.EqualFunc(source.Images, present.Images, isRepairOf) {
		return nil, digest
	}
	if done, err = r.amend(ctx, job, present, scratch); err != nil || done.changed {
		return nil, digest
	}
	return done, digest
}

func (r Result) alreadyDone() Result {
	for _, image := range r.Images {
		fix := image.Fix
		fix.AlreadyDone, fix.Changes, fix.Cured, fix.Containerfile, fix.LayerBytes = true, []report.Change{}, nil, nil, 0
	}
	return r
}
