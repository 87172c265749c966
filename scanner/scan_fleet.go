package scanner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

// task is a target and the place for its results.
type task struct {
	Target
	results []report.Image
}

// groupByReference fills tasks, and returns those together that one fetch serves.
func groupByReference(targets []Target, tasks []task) [][]*task {
	var groups [][]*task
	places := map[[2]string]int{}
	for i, target := range targets {
		tasks[i].Target = target
		key := [2]string{target.Reference, target.Platform}
		if _, seen := places[key]; !seen {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], &tasks[i])
	}
	return groups
}

// fleetScan is the state of one call to Scan.
type fleetScan struct {
	client *layers.Client
	batch  Batch

	mu      sync.Mutex
	digests map[string]*judgedDigest
}

// judgedDigest holds what is known of one manifest. Its lock makes a second
// reference to the manifest wait for the first, rather than repeat its work.
type judgedDigest struct {
	sync.Mutex
	// repositories are those in which its layers were found.
	repositories []string
	results      map[optionsKey]report.Image
}

// optionsKey is Options in a form that a map takes.
type optionsKey struct {
	settings string
	recipes  *Recipes
}

func (f *fleetScan) scanReference(ctx context.Context, tasks []*task) {
	if timeout := f.batch.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("not done within the timeout of %s", timeout))
		defer cancel()
	}
	sources, err := f.client.Open(ctx, tasks[0].Reference, tasks[0].Platform)
	if err != nil {
		for _, task := range tasks {
			if !task.Listed || !errors.Is(err, layers.ErrNotImage) {
				task.results = append(task.results, task.Unreadable(timeoutCause(ctx, err)))
			}
		}
		return
	}
	for _, source := range sources {
		for _, task := range tasks {
			if source.Err != nil {
				result := task.Unreadable(source.Err)
				result.Reference, result.Requested = source.Reference, ""
				task.results = append(task.results, task.Label(result))
			}
		}
		for _, image := range source.Images {
			f.scanImage(ctx, source, image, tasks)
		}
	}
	for _, source := range sources {
		_ = source.Close() // It was only read.
	}
}

func (f *fleetScan) scanImage(ctx context.Context, source *layers.Source, image *layers.Image, tasks []*task) {
	judged := f.digest(image.Digest)
	judged.Lock()
	defer judged.Unlock()

	load := sync.OnceValues(func() (*layers.Snapshot, error) { return Load(ctx, image) })
	for _, task := range tasks {
		result, err := f.judgeOnce(ctx, judged, imageref.Split(image.Reference).Repository(), load, task.Options)
		if err == nil && len(task.UsedBy) > 0 {
			err = recordPod(ctx, task.Target, load, &result)
		}
		if err != nil {
			result = task.Unreadable(timeoutCause(ctx, err))
		}
		result.Reference, result.Requested = image.Reference, ""
		result.Digest, result.Platform, result.OtherPlatforms = image.Digest, image.Platform, source.OtherPlatforms
		names := []string{image.Reference}
		if len(task.UsedBy) == 0 { // a container runs its image once
			names = append(names, source.Aliases...)
		}
		for _, result.Reference = range names {
			// A waiver marks the findings of one name, not those of the digest's other names.
			result.Findings = slices.Clone(result.Findings)
			task.results = append(task.results, task.Label(result))
		}
	}
}

func (f *fleetScan) judgeOnce(ctx context.Context, judged *judgedDigest, repository string, load func() (*layers.Snapshot, error), options Options) (result report.Image, err error) {
	defer recoverAsError(&err)
	// Another repository may have the manifest and lack a layer. Loading finds out, and downloads nothing again.
	if !slices.Contains(judged.repositories, repository) {
		if _, err := load(); err != nil {
			return report.Image{}, err
		}
		judged.repositories = append(judged.repositories, repository)
	}
	key := optionsKey{fmt.Sprintf("%s %q %s", options.Profile, options.Writable, options.Pod.Key()), options.Recipes}
	if known, ok := judged.results[key]; ok {
		return known, nil
	}
	snapshot, err := load()
	if err != nil {
		return report.Image{}, err
	}
	result, err = f.batch.Judge(ctx, snapshot, options)
	if err == nil {
		judged.results[key] = result
	}
	return result, err
}

func recordPod(ctx context.Context, target Target, load func() (*layers.Snapshot, error), result *report.Image) (err error) {
	defer recoverAsError(&err)
	snapshot, err := load()
	if err != nil {
		return err
	}
	return target.RecordPod(ctx, snapshot, result)
}

// recoverAsError turns a panic into an error: an image that trips a bug must not cost the results of the others.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in uidready stopped the work on this image; please report it: %v", cause)
	}
}

func (f *fleetScan) digest(digest string) *judgedDigest {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.digests[digest] == nil {
		f.digests[digest] = &judgedDigest{results: map[optionsKey]report.Image{}}
	}
	return f.digests[digest]
}

// timeoutCause replaces what a read says when it is cut off with why it was.
func timeoutCause(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return context.Cause(ctx)
	}
	return err
}
