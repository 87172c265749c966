package fixups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/report"
)

// Result is the outcome of one job.
type Result struct {
	Job Job
	// Digest names the repaired image, or its index. It is empty if the job failed.
	Digest string
	// LeftAlone is set if Options.Skip kept the image from being written. Digest is then the source's.
	LeftAlone bool
	// Images describe the repaired image, one for each platform and pod: their findings are those that remain.
	// In RepairAll, a job that failed has those with the verdict report.Failed.
	Images []report.Image
}

// Repair writes a repaired copy of an image. Findings that remain are no error; see the verdicts of the result.
// With nothing to change it copies the source, whose digest stays the same, unless Options.Skip is set.
func Repair(ctx context.Context, client *layers.Client, job Job, options Options) (Result, error) {
	copies, err := options.prepare()
	if err != nil {
		return Result{Job: job}, err
	}
	return repairer{client: client, options: options, copies: copies}.run(ctx, job)
}

// repairer holds what the jobs of one call share.
type repairer struct {
	client  *layers.Client
	options Options
	copies  []hostTree
	// resume looks at the destination first, and keeps a repair that is already there.
	resume bool
}

func (r repairer) run(ctx context.Context, job Job) (Result, error) {
	ctx, cancel := r.withTimeout(ctx)
	defer cancel()
	result, err := r.repair(ctx, job)
	result.Job = job
	return result, r.explainTimeout(err)
}

func (r repairer) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.options.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, r.options.Timeout)
}

func (r repairer) explainTimeout(err error) error {
	if errors.Is(err, context.DeadlineExceeded) && r.options.Timeout > 0 {
		return fmt.Errorf("not repaired within %s; raise --timeout", r.options.Timeout)
	}
	return err
}

func (r repairer) repair(ctx context.Context, job Job) (Result, error) {
	if len(job.Targets) == 0 || job.Destination == "" && !r.options.DryRun {
		return Result{}, errors.New("a repair needs an image and a destination")
	}
	source, err := openOne(ctx, r.client, job.Targets[0].Reference, job.Targets[0].Platform)
	if err != nil {
		return Result{}, err
	}
	defer source.Close()
	if job.Destination != "" {
		if err := source.CheckDestination(job.Destination); err != nil {
			return Result{}, err
		}
	}
	scratch, err := os.MkdirTemp("", "uidready-fix-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(scratch)

	var done *repaired
	present := ""
	earlier, err := r.openEarlier(ctx, job)
	if earlier != nil {
		defer earlier.Close()
		present = digestOf(earlier)
		r.options.Skip = min(r.options.Skip, SkipUnchanged) // an earlier repair is kept up to date
		done, err = r.extend(ctx, job, source, earlier, scratch)
	}
	if done == nil && err == nil {
		done, err = r.amend(ctx, job, source, scratch)
	}
	if err != nil {
		return Result{}, err
	}
	digest := digestOf(done.source)
	if r.options.Skip != SkipNone && digest == digestOf(source) {
		job.Destination = ""
		return done.result(job, source, digest, r.options.DryRun).leftAlone(), nil
	}
	if digest == present {
		return done.result(job, source, digest, r.options.DryRun).alreadyDone(), nil
	}
	if !r.options.DryRun {
		if digest, err = r.writer().Write(ctx, done.source, job.Destination); err != nil {
			return Result{}, err
		}
	}
	return done.result(job, source, digest, r.options.DryRun), nil
}

func (r repairer) writer() *layers.Client { return cmp.Or(r.options.Writer, r.client) }

func openOne(ctx context.Context, client *layers.Client, reference, platform string) (*layers.Source, error) {
	sources, err := client.Open(ctx, reference, cmp.Or(platform, "all"))
	if err != nil {
		return nil, err
	}
	return onlySource(reference, sources)
}

func onlySource(reference string, sources []*layers.Source) (*layers.Source, error) {
	if len(sources) == 1 {
		return sources[0], nil
	}
	var names []string
	for _, source := range sources {
		names = append(names, source.Reference)
		source.Close()
	}
	return nil, fmt.Errorf("%s holds %d images; say which to repair: %s", reference, len(names), strings.Join(names, ", "))
}

// digestOf names what writing a source would write.
func digestOf(source *layers.Source) string {
	if source.Digest == "" || len(source.OtherPlatforms) > 0 {
		return source.Images[0].Digest
	}
	return source.Digest
}

// repaired is a source with its repairs added, and the reports on it.
type repaired struct {
	source  *layers.Source
	images  []report.Image
	changed bool
}

// isWindowsBeside reports whether an image of an index has no UIDs, and so stays in it as it is.
func isWindowsBeside(image *layers.Image, source *layers.Source) bool {
	return strings.HasPrefix(image.Platform, "windows/") && len(source.Images) > 1
}

// amend repairs each platform of a source, and scans the result as it will be written.
func (r repairer) amend(ctx context.Context, job Job, source *layers.Source, scratch string) (*repaired, error) {
	var platforms []*platform
	for _, image := range source.Images {
		if isWindowsBeside(image, source) {
			continue
		}
		p, err := r.newPlatform(ctx, source, image, job.Targets, scratch)
		if err != nil {
			return nil, err
		}
		defer p.spool.Close()
		platforms = append(platforms, p)
	}
	if len(platforms) == 0 {
		return nil, fmt.Errorf("%s has no Linux platform", source.Reference)
	}
	if r.options.Skip == SkipReady && !slices.ContainsFunc(platforms, (*platform).wantsRepair) {
		return asItIs(ctx, source, platforms)
	}
	if r.options.Verify != nil {
		if err := verifyNative(ctx, platforms, *r.options.Verify); err != nil {
			return nil, err
		}
	}
	done := &repaired{}
	additions := map[*layers.Image]layers.Addition{}
	for _, p := range platforms {
		if p.reports == nil {
			if err := p.scanned(ctx); err != nil {
				return nil, err
			}
		}
		images, err := p.describe(ctx)
		if err != nil {
			return nil, err
		}
		additions[p.base.Image] = p.addition
		done.images, done.changed = append(done.images, images...), done.changed || p.changes()
	}
	var err error
	done.source, err = layers.Amend(source, additions)
	return done, err
}

// result names the source and the destination in the reports.
func (done *repaired) result(job Job, source *layers.Source, digest string, dryRun bool) Result {
	images := slices.Clone(done.images)
	for i := range images {
		image := &images[i]
		image.Reference, image.OtherPlatforms = cmp.Or(job.Destination, source.Reference), source.OtherPlatforms
		*image = job.Targets[i%len(job.Targets)].Label(*image)
		if len(source.Images) == 1 && digestOf(done.source) == image.Digest {
			image.Digest = digest // a destination may have needed another manifest
		}
		fix := image.Fix
		fix.Source, fix.SourceDigest = source.Reference, digestOf(source)
		fix.Destination, fix.Digest, fix.DryRun = job.Destination, digest, dryRun
		fix.NeedsSigning = digest != fix.SourceDigest
		if done.changed && len(source.OtherPlatforms) > 0 {
			fix.Notes = append(fix.Notes, "the result holds only "+image.Platform+"; without --platform, every platform is repaired")
		}
	}
	return Result{Digest: digest, Images: images}
}
