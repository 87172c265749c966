package rules

import (
	"cmp"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

var needsRoot = rule{
	name: "needs-root", severity: report.Error,
	summary: "The process switches user, gives a file away, or does what else only root may.",
	check: func(p *pass) []report.Finding {
		return p.denied(startup.Root, func(f *report.Finding, need startup.Record) {
			f.Message = "the process " + cmp.Or(need.Why, "does something")
			if need.Basis != startup.Observed || need.Capability != "" {
				f.Message += ", which takes root"
			}
			if p.Identity.UID == 0 {
				f.Message += " with the capability " + need.Capability
			}
			f.Advice = `drop the step, or do it only as root: if [ "$(id -u)" = 0 ]; then …; fi`
		})
	},
}
