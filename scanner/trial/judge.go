package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/rules"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
)

// speaker returns the run that speaks for all. UIDs that the image does not know fail alike, so that is a failed one, if any.
func speaker(results []*compare.Result) *compare.Result {
	return results[max(0, slices.IndexFunc(results, func(r *compare.Result) bool { return !r.Worked() }))]
}

// judge returns the scan's result, amended by the runs. A run that failed always leaves an error.
func (t *trial) judge(ctx context.Context, results []*compare.Result) (report.Image, error) {
	run := speaker(results)
	inferred, err := t.infer(ctx, run.Container.Pod)
	if err != nil {
		return report.Image{}, err
	}
	inferred.Container.Hide(slices.Clone(t.secrets)...)
	if t.undecided(results) || run.Undecided() {
		return rules.Decide(ctx, inferred)
	}
	if run.Worked() && len(t.withheld) == 0 {
		t.revise(&inferred, run)
	}
	decideWith := func(observed []startup.Record) (report.Image, error) {
		for i, need := range observed {
			if need.Evidence.Source == run.Name { // a line of the log
				observed[i].Evidence.Text = t.masker.Mask(need.Evidence.Text)
			}
		}
		// First, so that the denied call leads the evidence of its finding.
		inferred.Records = append(observed, inferred.Records...)
		return rules.Decide(ctx, inferred)
	}
	result, err := decideWith(run.Needs())
	if err != nil || run.Worked() || result.Verdict == report.NotReady {
		return result, err
	}
	if result, err = decideWith(run.LastResort(t.lastWords(run))); err == nil && result.Verdict != report.NotReady {
		result.Findings, result.Verdict = slices.Insert(result.Findings, 0, t.unexplained(run)), report.NotReady
	}
	return result, err
}

// revise lowers what a run that worked did not bear out.
func (t *trial) revise(inferred *needs.Inference, run *compare.Result) {
	inferred.SeenWorking = run.ShowedWork()
	for i, need := range inferred.Records {
		if writesToReadOnlyFile(run, need) {
			continue
		}
		revised := run.Revise(need, len(inferred.Unknowns) > 0)
		if inferred.Records[i] = revised; need.Level >= startup.Likely && revised.Level < startup.Likely && need.OwnUserMay {
			t.note("the runs worked without %s, so that is no error", subjectOf(need))
		}
		if _, counts := revised.Severity(); counts && revised.Outcome == startup.Unreached && revised.Level > startup.Tolerated {
			t.unreached = append(t.unreached, subjectOf(need))
		}
	}
}

// writesToReadOnlyFile reports a need that a run cannot refute: a single mounted file is read-only by its mode, which does not stop root.
func writesToReadOnlyFile(run *compare.Result, need startup.Record) bool {
	mount := run.Container.MountAt(need.Path)
	return mount != nil && mount.ReadOnly && mount.Path == need.Path && need.Op >= startup.Write && run.Container.Identity.UID == 0
}

func subjectOf(need startup.Record) string {
	switch need.Op {
	case startup.Listen:
		return fmt.Sprintf("port %d", need.Port)
	case startup.Passwd:
		return "a passwd entry"
	case startup.Root, startup.Unread:
		return "the step at " + need.Evidence.Place()
	}
	return "access to " + need.Path
}

// lastWords says how a run failed, with the last line of its log.
func (t *trial) lastWords(run *compare.Result) string {
	return t.withLastLine(strings.Join(run.Faults, "; "), run.Tail)
}
