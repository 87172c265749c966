package scanner

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/internal/withhold"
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
	// Listed marks a name that a registry listed. It has no result if it proves to be a chart or another artifact.
	Listed bool
	// UsedBy lists the containers that run the image. With any, the result records the pod too.
	UsedBy []report.ContainerRef
	// SCC is the one that gave the pod its rights.
	SCC string
}

// GivenName is what a list or a manifest calls the image, wherever it is read from.
func (t Target) GivenName() string { return cmp.Or(t.Requested, t.Reference) }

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
	t.Reference, t.Requested = imageref.HidePassword(t.Reference, secrets.Hidden), imageref.HidePassword(t.Requested, secrets.Hidden)
	return t.Label(report.Image{
		Reference: t.Reference,
		Profile:   cmp.Or(t.Options.Profile, report.RestrictedV2),
		Verdict:   report.Failed,
		Error:     secrets.Mask(err.Error()),
	})
}

// Label adds to a result what only the target knows: the name as given, and its containers.
// A result that RecordPod has not seen gets the pod with nearly all its values withheld.
func (t Target) Label(result report.Image) report.Image {
	if requested := t.GivenName(); requested != result.Reference {
		result.Requested = requested
	}
	if len(t.UsedBy) > 0 {
		result.UsedBy, result.SCC = t.UsedBy, t.SCC
		if result.Pod == nil {
			withhold.RecordPodUnseen(&result, t.Options.Pod)
		}
	}
	return result
}

// RecordPod adds the target's pod to a result, if containers use it. Of its arguments, variables and files, the pod
// and the quotes in the result keep only what the analysis of the image uses.
func (t Target) RecordPod(ctx context.Context, image *layers.Snapshot, result *report.Image) error {
	if len(t.UsedBy) == 0 {
		return nil
	}
	return withhold.RecordPod(ctx, image, needs.Options(t.Options), result)
}
