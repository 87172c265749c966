package scanner

import (
	"cmp"
	"time"

	"github.com/uidready/uidready/scanner/internal/gate"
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
	settings := report.Gate{FailOn: cmp.Or(g.FailOn, report.FailOnError), FailOnUnknown: g.FailOnUnknown}
	return gate.Apply(r, settings, g.Waivers, g.Baseline, cmp.Or(g.Now, time.Now()))
}

// Waiver keeps the findings that match all its selectors from failing the gate.
// The selectors are Rule, and the globs Path, Image and Workload. Reason is required, and Expires is its last day.
type Waiver = gate.Waiver
