package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/plan/containerfile"
	"github.com/uidready/uidready/scanner/report"
)

// maxAdvisedChanges is the most that advice spells out.
const maxAdvisedChanges = 12

// advise says who can cure a finding and how. It asks the planner, so that a scan advises what fix does.
// The advice that the finding came with is an edit that no layer makes.
func (p *pass) advise(f *report.Finding) {
	asked := *f
	if f.Severity == report.Info {
		asked.Severity = report.Warning
	}
	alone, refusal := p.plan.For(asked)
	edits, settings := alone.Edits(), alone.Settings()
	changes := len(edits) + len(settings)
	// For a warning, fix does what is safe of it. An error is cured only as a whole.
	if changes == 0 || refusal != "" && (f.Severity == report.Error || f.Advice != "") {
		f.Cure, f.Advice = report.CurePerson, cmp.Or(f.Advice, refusal)
	} else {
		advice := strings.Join(containerfile.Lines(alone, edits, settings, p.Image.Config.User), "\n")
		if changes > maxAdvisedChanges {
			advice = fmt.Sprintf("change %d paths, which uidready fix --dry-run lists", changes)
		}
		if f.Advice != "" {
			advice += "\nor " + f.Advice
		}
		f.Cure, f.Advice = report.CureFix, advice
	}
	if slices.ContainsFunc(f.Remedies, isPodSetting) {
		f.Cure = report.CurePod
	}
}
