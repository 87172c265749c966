package scanner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// Target is an image and the pod to judge it for.
type Target struct {
	// Reference says where to read the image, spelled as podman spells it.
	Reference string
	// Requested is the name that the user or manifest gave, if Reference was rewritten from it.
	Requested string
	// Platform is OS/ARCH, "all", or "" for linux/amd64 where there is a choice.
	Platform string
	Options  Options
	// UsedBy lists the containers that run the image. With any, the result records the pod too.
	UsedBy []report.ContainerRef
}

// Batch says how Scan works through its targets. The zero value is ready to use.
type Batch struct {
	// Jobs is the number of images in work at once; 0 picks it from the number of CPUs.
	Jobs int
	// Timeout bounds the work on one reference; 0 means no bound.
	Timeout time.Duration
	// Judge, if set, is called in place of the package's Judge.
	Judge func(context.Context, *layers.Snapshot, Options) (report.Image, error)
	// Progress, if set, is called at the start and after each reference, one call at a time.
	Progress func(done, total int)
}

// Scan judges the targets and returns their results in the same order: one for each platform
// and image that a target names. An image that cannot be read gets the verdict report.Failed
// and stops no other. Each reference is fetched once, and each digest is judged once per pod.
func Scan(ctx context.Context, client *layers.Client, targets []Target, batch Batch) []report.Image {
	if batch.Judge == nil {
		batch.Judge = Judge
	}
	if batch.Progress == nil {
		batch.Progress = func(int, int) {}
	}
	run := &fleetScan{client: client, batch: batch, digests: map[string]*judgedDigest{}}
	tasks := make([]task, len(targets))
	groups := groupByReference(targets, tasks)

	var workers errgroup.Group
	workers.SetLimit(cmp.Or(batch.Jobs, min(max(runtime.GOMAXPROCS(0), 4), 8)))
	done := 0
	batch.Progress(done, len(groups))
	for _, group := range groups {
		workers.Go(func() error {
			run.scanReference(ctx, group)
			run.mu.Lock()
			defer run.mu.Unlock()
			done++
			batch.Progress(done, len(groups))
			return nil
		})
	}
	_ = workers.Wait() // Failures are results, not errors.

	var results []report.Image
	for _, task := range tasks {
		results = append(results, task.results...)
	}
	return results
}

// Unreadable returns the result for a target that err kept from being judged.
func (t Target) Unreadable(err error) report.Image {
	return t.label(report.Image{
		Reference: t.Reference,
		Profile:   cmp.Or(t.Options.Profile, report.RestrictedV2),
		Verdict:   report.Failed,
		Error:     secrets.Mask(err.Error()),
	})
}

// label adds to a result what only the target knows.
func (t Target) label(result report.Image) report.Image {
	if requested := cmp.Or(t.Requested, t.Reference); requested != result.Reference {
		result.Requested = secrets.Mask(requested)
	}
	result.Reference = secrets.Mask(result.Reference)
	if len(t.UsedBy) > 0 {
		result.UsedBy = t.UsedBy
		result.Pod = maskedPod(t.Options.Pod)
	}
	return result
}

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
	options []Options
	results []report.Image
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
			task.results = append(task.results, task.Unreadable(explained(ctx, err)))
		}
		return
	}
	for _, source := range sources {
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
		result, err := f.judgeOnce(ctx, judged, load, task.Options)
		if err != nil {
			result = task.Unreadable(explained(ctx, err))
		}
		result.Reference, result.Requested = image.Reference, ""
		result.Digest, result.Platform, result.OtherPlatforms = image.Digest, image.Platform, source.OtherPlatforms
		// A waiver marks the findings of one name, not those of the digest's other names.
		result.Findings = slices.Clone(result.Findings)
		task.results = append(task.results, task.label(result))
	}
}

func (f *fleetScan) judgeOnce(ctx context.Context, judged *judgedDigest, load func() (*layers.Snapshot, error), options Options) (report.Image, error) {
	if i := slices.IndexFunc(judged.options, func(known Options) bool { return reflect.DeepEqual(known, options) }); i >= 0 {
		return judged.results[i], nil
	}
	snapshot, err := load()
	if err != nil {
		return report.Image{}, err
	}
	result, err := f.batch.Judge(ctx, snapshot, options)
	if err == nil {
		judged.options, judged.results = append(judged.options, options), append(judged.results, result)
	}
	return result, err
}

func (f *fleetScan) digest(digest string) *judgedDigest {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.digests[digest] == nil {
		f.digests[digest] = &judgedDigest{}
	}
	return f.digests[digest]
}

// explained replaces what a read says when it is cut off with why it was.
func explained(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return context.Cause(ctx)
	}
	return err
}
