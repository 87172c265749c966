package fixups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

const defaultJobs = 4

// RepairAll repairs many images, and returns their results in the order of the jobs. A job that fails stops
// no other. A destination that already holds the repair of its source keeps it, so that a second call
// adds only what is missing. The error is for options that no job could run with.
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
					if !target.Listed || !errors.Is(err, layers.ErrNotImage) {
						results[i].Images = append(results[i].Images, target.Unreadable(err))
					}
				}
			}
			advance()
			return nil
		})
	}
	return results, group.Wait()
}

// openEarlier returns what a job's destination holds, or nil. One that cannot be read counts as missing unless
// its tag is listed; writing to it will say what is wrong.
func (r repairer) openEarlier(ctx context.Context, job Job) (*layers.Source, error) {
	if !r.resume || job.Destination == "" {
		return nil, nil
	}
	earlier, err := openOne(ctx, r.writer(), job.Destination, "")
	if to, _ := imageref.Parse(job.Destination); err != nil && to.Transport == imageref.Registry {
		if tags, _ := r.writer().Tags(ctx, to.Repository()); slices.Contains(tags, to.Tag()) {
			return nil, fmt.Errorf("an earlier repair could not be read, and was not replaced: %w", err)
		}
	}
	return earlier, nil
}

// wantsRepair reports whether anything was asked for the platform, or a scan finds it less than ready in some pod.
func (p *platform) wantsRepair() bool {
	return p.options.Verify != nil || len(stepFlags(p.options.step(p.base.Image, p.targets))) > 0 ||
		slices.ContainsFunc(p.before, func(image report.Image) bool { return image.Verdict != report.Ready })
}

// asItIs returns the source, unchanged, with the reports on its platforms.
func asItIs(ctx context.Context, source *layers.Source, platforms []*platform) (*repaired, error) {
	done := &repaired{source: source}
	for _, p := range platforms {
		for i, image := range p.before {
			image.Fix = &report.Fix{Changes: []report.Change{}}
			if err := p.targets[i].RecordPod(ctx, p.base, &image); err != nil {
				return nil, err
			}
			done.images = append(done.images, image)
		}
	}
	return done, nil
}

// extend adds what is missing to an earlier repair of the same source, whose flags, pods and runs this call may not know.
// It returns nil if the repair has to start from the source, and fails if that would drop what was asked for then.
func (r repairer) extend(ctx context.Context, job Job, source, earlier *layers.Source, scratch string) (*repaired, error) {
	if slices.EqualFunc(source.Images, earlier.Images, isRepairOf) {
		return r.amend(ctx, job, earlier, scratch)
	}
	var dropped []string
	asked := stepFlags(r.options.step(source.Images[0], job.Targets))
	for _, image := range source.Images {
		asked = append(asked, repairFlags(image)...)
	}
	for _, image := range earlier.Images {
		dropped = append(dropped, slices.DeleteFunc(repairFlags(image), func(flag string) bool { return slices.Contains(asked, flag) })...)
		if slices.Contains(source.OtherPlatforms, image.Platform) {
			dropped = append(dropped, "the platform "+image.Platform)
		}
	}
	if len(dropped) == 0 {
		return nil, nil
	}
	return nil, fmt.Errorf("%s holds a repair with %s, which this one would drop; ask for that again, or delete the earlier repair",
		job.Destination, strings.Join(slices.Compact(slices.Sorted(slices.Values(dropped))), ", "))
}

const stepPrefix = "uidready fix "

// isRepairOf reports whether image is base, with or without repairs on top.
func isRepairOf(base, image *layers.Image) bool {
	first := slices.IndexFunc(image.History, func(step string) bool { return strings.HasPrefix(step, stepPrefix+base.Digest) })
	return image.Digest == base.Digest || first >= 0 && !slices.ContainsFunc(image.History[first:], isOtherStep)
}

func isOtherStep(step string) bool { return !strings.HasPrefix(step, stepPrefix) }

// repairFlags returns what the repairs in an image were asked for.
func repairFlags(image *layers.Image) (flags []string) {
	for _, step := range image.History {
		if !isOtherStep(step) {
			flags = append(flags, stepFlags(step)...)
		}
	}
	return flags
}

// stepFlags returns the flags in a line of Options.step, each with its value.
func stepFlags(step string) (flags []string) {
	for _, flag := range strings.Split(step, " --")[1:] {
		flags = append(flags, "--"+flag)
	}
	return flags
}

func (r Result) alreadyDone() Result {
	for _, image := range r.Images {
		fix := image.Fix
		fix.AlreadyDone, fix.Changes, fix.Cured, fix.Containerfile, fix.LayerBytes = true, []report.Change{}, nil, nil, 0
	}
	return r
}

func (r Result) leftAlone() Result {
	r.LeftAlone = true
	for _, image := range r.Images {
		image.Fix.Digest = ""
	}
	return r
}
