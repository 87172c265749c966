package scanner

import (
	"cmp"
	"slices"
	"time"

	"github.com/uidready/uidready/scanner/report"
)

// Gate decides whether a report passes. The zero value fails on errors.
type Gate struct {
	FailOn report.Threshold
	// FailOnUnknown also fails an image of which something could not be seen.
	FailOnUnknown bool
	Waivers       []Waiver
	// Baseline is an earlier report, whose findings do not fail the gate.
	Baseline *report.Report
	// Now is the time against which waivers expire; zero means the present.
	Now time.Time
}

// Apply marks the findings of r that are waived or in the baseline, adds notices
// about stale waivers, and sets r.Summary and r.Gate. Every finding stays in the report.
// The marks of a stored report hold on, each waiver until it expires.
func (g Gate) Apply(r *report.Report) report.Outcome {
	var notices []report.Notice
	if len(r.Images)+len(r.Workloads)+len(r.Notices) == 0 && !r.Partial() {
		notices = append(notices, report.Notice{Severity: report.Error, Message: "the report holds no image and no workload, so nothing was judged"})
	}
	notices = append(notices, applyWaivers(r, g.Waivers, cmp.Or(g.Now, time.Now()))...)
	if g.Baseline != nil {
		applyBaseline(r, g.Baseline)
	}
	for _, notice := range notices {
		// A stored report may hold the notice from its first pass through the gate.
		if !slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return n.Message == notice.Message }) {
			r.Notices = append(r.Notices, notice)
		}
	}
	r.Summary = summarize(r)
	r.Gate = &report.Gate{FailOn: cmp.Or(g.FailOn, report.FailOnError), FailOnUnknown: g.FailOnUnknown}
	r.Gate.Outcome = outcome(r, *r.Gate)
	return r.Gate.Outcome
}

func outcome(r *report.Report, gate report.Gate) report.Outcome {
	if slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return n.Severity == report.Error }) {
		return report.GateIncomplete
	}
	var stopped, undecided bool
	for _, image := range r.Images {
		switch {
		case image.Verdict == report.Failed:
			return report.GateIncomplete
		case image.Verdict == report.Inconclusive:
			undecided = true
		case slices.ContainsFunc(image.Findings, gate.Fails), gate.FailOnUnknown && len(image.Unknowns) > 0:
			stopped = true
		}
	}
	for _, workload := range r.Workloads {
		stopped = stopped || slices.ContainsFunc(workload.Findings, gate.Fails)
	}
	switch {
	case stopped:
		return report.GateFailed
	case undecided:
		return report.GateInconclusive
	}
	return report.GatePassed
}
