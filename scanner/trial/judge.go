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

// judge returns the scan's result, amended by the runs. A run that failed always leaves an error.
func (t *trial) judge(ctx context.Context, results []*compare.Result) (report.Image, error) {
	// UIDs that the image does not know fail alike, so one run speaks for all: a failed one, if any.
	witness := results[max(0, slices.IndexFunc(results, func(r *compare.Result) bool { return !r.Worked() }))]
	if t.undecided(results) || witness.Undecided {
		return t.judgeWith(ctx, witness, nil, nil)
	}
	if witness.Worked() {
		return t.judgeWith(ctx, witness, results, witness.Needs(false))
	}
	result, err := t.judgeWith(ctx, witness, nil, witness.Needs(false))
	if err != nil {
		return result, err
	}
	confirmed, claims, err := t.confirm(ctx, witness, result.Findings)
	if err != nil {
		return result, err
	}
	lastResort := !hasError(result.Findings) && len(confirmed) == 0 && !slices.ContainsFunc(claims, func(c compare.Claim) bool { return c.Last })
	if lastResort || len(confirmed) > 0 {
		if result, err = t.judgeWith(ctx, witness, nil, append(witness.Needs(lastResort), confirmed...)); err != nil {
			return result, err
		}
	}
	result.Findings = append(result.Findings, t.claimed(ctx, witness, claims, result.Findings)...)
	if !hasError(result.Findings) {
		result.Findings = append(result.Findings, t.unexplained(witness))
	}
	slices.SortStableFunc(result.Findings, func(a, b report.Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	result.Verdict = report.VerdictOf(result.Findings)
	return result, nil
}

// judgeWith scans for the witness's pod, lowers what all the refuting runs refute, and adds what was observed.
func (t *trial) judgeWith(ctx context.Context, witness *compare.Result, refuting []*compare.Result, observed []startup.Record) (report.Image, error) {
	found, err := t.infer(ctx, witness.Container.Pod)
	if err != nil {
		return report.Image{}, err
	}
	inferred := found.Records
	for i, need := range inferred {
		if !need.Denied || len(refuting) == 0 || len(t.withheld) > 0 || writesToReadOnlyMount(witness, need) {
			continue
		}
		highest := startup.Tolerated
		for _, run := range refuting {
			highest = max(highest, run.Cap(need))
		}
		if inferred[i].Level = min(need.Level, highest); need.Level >= startup.Likely && highest < startup.Likely && need.OwnUserMay {
			t.note("the runs worked without %s, so that is no error", subjectOf(need))
		}
	}
	for _, need := range observed {
		inferred = append(inferred, t.quoted(need))
	}
	found.Records = inferred
	return rules.Decide(ctx, found)
}

// writesToReadOnlyMount reports a need that no run can refute: a run has its mounts as a layer, which is writable.
func writesToReadOnlyMount(witness *compare.Result, need startup.Record) bool {
	mount := witness.Container.MountAt(need.Path)
	return mount != nil && mount.ReadOnly && slices.Contains([]startup.Op{startup.Write, startup.Create, startup.Replace}, need.Op)
}

func subjectOf(need startup.Record) string {
	switch need.Op {
	case startup.Listen:
		return fmt.Sprintf("port %d", need.Port)
	case startup.Passwd:
		return "a passwd entry"
	case startup.Root:
		return "being root at " + startup.Place(need.Evidence)
	}
	return "access to " + need.Path
}

func hasError(findings []report.Finding) bool { return report.VerdictOf(findings) == report.NotReady }

// claimed turns claims into findings that fix will not act on. One is an error if it was the run's last word,
// or if nothing else explains the failure.
func (t *trial) claimed(ctx context.Context, witness *compare.Result, claims []compare.Claim, known []report.Finding) []report.Finding {
	var findings []report.Finding
	for _, claim := range claims {
		claim.Record = t.quoted(claim.Record)
		finding, ok := findingOf(ctx, witness, claim)
		if !ok || covers(known, finding) {
			continue
		}
		if !claim.Last && (hasError(known) || hasError(findings)) {
			finding.Severity = report.Warning
		}
		if finding.Cure == report.CureFix {
			finding.Message += "; only the log says that it is needed, so fix leaves it alone"
			finding.Remedies, finding.Cure = nil, report.CurePerson
		}
		finding.Remedies = slices.DeleteFunc(finding.Remedies, func(r report.Remedy) bool { return r.Kind != report.PodVolume })
		findings = append(findings, finding)
	}
	return findings
}

// findingOf returns the error that a claim would be, were it true.
func findingOf(ctx context.Context, witness *compare.Result, claim compare.Claim) (report.Finding, bool) {
	decided, _ := rules.Decide(ctx, needs.Inference{Container: witness.Container, Result: startup.Result{Records: []startup.Record{claim.Record}}})
	findings := decided.Findings
	i := slices.IndexFunc(findings, func(f report.Finding) bool {
		return f.Severity == report.Error && len(f.Evidence) > 0 && f.Evidence[0].Source == witness.Name
	})
	if i < 0 {
		return report.Finding{}, false
	}
	return findings[i], true
}

// covers reports whether there already is an error for the same cause.
func covers(known []report.Finding, finding report.Finding) bool {
	return slices.ContainsFunc(known, func(other report.Finding) bool {
		sameRemedy := slices.ContainsFunc(other.Remedies, func(r report.Remedy) bool {
			return r.Path != "" && (r.Path == finding.Path || r.Recursive && strings.HasPrefix(finding.Path, r.Path+"/"))
		})
		return other.Severity == report.Error && other.Rule == finding.Rule && (other.Path == finding.Path || sameRemedy)
	})
}
