// Package trial runs an image under podman or Docker as OpenShift would, and compares that with a run as
// its own user. It is the only part of uidready that executes anything from an image, and it does not trust
// the image: a container has no network, nothing of the host, no new privileges and bounded resources.
package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
	"github.com/uidready/uidready/scanner/trial/internal/runimage"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// trial is one call of Verify.
type trial struct {
	image   *layers.Snapshot
	scan    scanner.Options
	options Options

	// withheld names what the pod lacks because it came from a report.
	withheld []string
	// secrets may not even be part of a finding's path. masker hides more, and is for what the runs print.
	secrets []string
	masker  secrets.Masker

	// others are the images of companions and init containers, by name, and sources those that are open.
	others     map[string]*layers.Snapshot
	sources    []*layers.Source
	companions []*staged
	// loaded names the temporary images.
	loaded []string
	notes  []string
	// unreached names the denied needs that no run came to.
	unreached []string
	own       compare.Run
	baseline  *watch.Baseline
	// ownFault says why the own user's run failed, if it did.
	ownFault string
	// results are all the restricted runs that the report lists.
	results  []*compare.Result
	readOnly *report.ReadOnly
}

// Verify scans an image, runs it, and returns the scan's result as the runs amend it: what they showed
// the process to need is added, with remedies, and what they refuted is lowered. The image's Source
// must still be open. An error means that the image could not be read or that the engine failed.
// Whatever Verify put into the engine is gone when it returns, also after ctx has ended.
func Verify(ctx context.Context, image *layers.Snapshot, scan scanner.Options, options Options) (_ report.Image, err error) {
	if options, err = options.Prepare(ctx); err != nil {
		return report.Image{}, err
	}
	t := &trial{image: image, scan: scan, options: options, withheld: scan.Pod.Withheld(), baseline: watch.NewBaseline(), others: map[string]*layers.Snapshot{}}
	if options.FindVolumes {
		t.scan.Pod.ReadOnlyRoot = false // first see what it writes
	}
	defer func() { err = errors.Join(err, t.cleanUp(ctx)) }()

	decisive, err := t.runAll(ctx)
	if failed, ok := errors.AsType[*initFailed](err); ok {
		result, err := scanner.Judge(ctx, image, scan)
		result.Verdict, result.Error = report.Inconclusive, failed.Error()+"; the result for its image says why"
		return result, err
	} else if err != nil {
		return report.Image{}, err
	}
	if options.FindVolumes && !t.undecided(decisive) {
		if decisive, err = t.proveVolumes(ctx, decisive); err != nil {
			return report.Image{}, err
		}
	}
	result, err := t.judge(ctx, decisive)
	if err != nil {
		return report.Image{}, err
	}
	t.describe(&result, decisive)
	return result, nil
}

// runAll runs the image as its own user and under each UID.
func (t *trial) runAll(ctx context.Context) ([]*compare.Result, error) {
	pods, err := t.restrictedPods(ctx)
	if err != nil {
		return nil, err
	}
	// This also refuses an image that no node could unpack, before anything is run.
	inferred, err := t.infer(ctx, pods[0])
	if err != nil {
		return nil, err
	}
	if err := t.loadCompanions(ctx); err != nil {
		return nil, err
	}
	if err := t.learnValues(ctx, pods[0]); err != nil {
		return nil, err
	}
	var restricted []*staged
	for _, pod := range pods {
		s, err := t.stageRestricted(ctx, pod)
		if err != nil {
			return nil, err
		}
		restricted = append(restricted, s)
	}
	own, err := t.stageOwn(ctx, pods[0])
	if err != nil {
		return nil, err
	}
	own.plan.Tried = func(record *watch.Record) { t.setBaseline(compare.Run{Record: record, Container: own.container}) }
	runs, err := t.run(ctx, append([]*staged{own}, restricted...)...)
	if err != nil {
		return nil, err
	}
	t.own, t.ownFault = runs[0], compare.Fault(runs[0], t.probed())
	return t.compare(ctx, inferred.Records, runs[1:])
}

// compare holds restricted runs against the own user's, and traces one if that can tell more.
func (t *trial) compare(ctx context.Context, inferred []startup.Record, runs []compare.Run) ([]*compare.Result, error) {
	var results []*compare.Result
	for _, run := range runs {
		if t.ownFault == "" {
			results = append(results, compare.Against(ctx, t.own, run))
		} else {
			results = append(results, compare.Alone(ctx, run, t.probed()))
		}
	}
	t.results = append(t.results, results...)
	if t.undecided(results) || !speaker(results).WantsTrace(inferred) {
		return results, nil
	}
	s, err := t.stageTraced(ctx, speaker(results).Container)
	if err != nil {
		return nil, err
	}
	traced, err := t.run(ctx, s)
	if err != nil {
		return nil, err
	}
	if gap := traced[0].Trace.Gap; gap != "" {
		t.note("the denied calls are not all known, because %s; the verdict does not rest on them", gap)
	}
	worked := allWorked(results)
	for _, result := range results {
		if result.Worked() == worked {
			result.Explain(traced[0].Record, inferred)
		}
	}
	return results, nil
}

func (t *trial) probed() bool { return t.options.Probe != "" || t.options.ProbeHTTP != "" }

// infer returns the needs that a scan finds for a pod.
func (t *trial) infer(ctx context.Context, pod report.Pod) (needs.Inference, error) {
	scan := t.scan
	scan.Pod = pod
	return needs.Infer(ctx, t.image, needs.Options(scan))
}

// undecided reports whether the image fails as its own user too, or without all of its pod, so that the runs say nothing about UIDs.
func (t *trial) undecided(results []*compare.Result) bool {
	return !allWorked(results) && (t.ownFault != "" && !t.own.Escalates() || len(t.withheld) > 0)
}

func allWorked(results []*compare.Result) bool {
	return !slices.ContainsFunc(results, func(r *compare.Result) bool { return !r.Worked() })
}

func (t *trial) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}

func userOf(result *compare.Result) string { return runimage.User(result.Container) }
