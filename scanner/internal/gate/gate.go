// Package gate holds a report to a threshold, waivers and a baseline, and sums it up.
package gate

import (
	"slices"
	"time"

	"github.com/uidready/uidready/scanner/report"
)

// Apply marks the findings of r that are waived or that an earlier report holds, and sets r.Summary and r.Gate.
func Apply(r *report.Report, settings report.Gate, waivers []Waiver, earlier *report.Report, now time.Time) report.Outcome {
	var notices []report.Notice
	if len(r.Images)+len(r.Workloads)+len(r.Notices) == 0 && !r.Partial() {
		notices = append(notices, report.Notice{Severity: report.Error, Message: "the report holds no image and no workload, so nothing was judged"})
	}
	notices = append(notices, applyWaivers(r, waivers, now)...)
	if earlier != nil {
		applyBaseline(r, earlier)
	}
	for _, notice := range notices {
		// A stored report may hold the notice from its first pass through the gate.
		if !slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return n.Message == notice.Message }) {
			r.Notices = append(r.Notices, notice)
		}
	}
	r.SetVerdicts()
	r.Summary = summarize(r)
	settings.Outcome = outcome(r, settings)
	r.Gate = &settings
	return settings.Outcome
}

func outcome(r *report.Report, gate report.Gate) report.Outcome {
	if slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return n.Severity == report.Error }) {
		return report.GateIncomplete
	}
	stopped := slices.ContainsFunc(r.Notices, gate.FailsNotice)
	undecided := false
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
	unread := false
	for i, use := range r.Uses() {
		workload := r.Workloads[i]
		if use.Incomplete && workload.Verdict == report.WorkloadUnchecked {
			return report.GateIncomplete
		}
		stopped = stopped || slices.ContainsFunc(workload.Findings, gate.Fails)
		unread = unread || use.Incomplete
	}
	switch {
	case stopped:
		return report.GateFailed
	case unread: // Its errors are accepted, and what was not read must not pass with them.
		return report.GateIncomplete
	case undecided:
		return report.GateInconclusive
	}
	return report.GatePassed
}
