package rules

import (
	"cmp"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

var ownerRequired = rule{
	name: "owner-required", severity: report.Error,
	summary: "The process must own a path of the image, which no mode can grant.",
	check: func(p *pass) []report.Finding {
		return p.obstructed(func(f *report.Finding, need startup.Record, _ startup.Obstacle) {
			f.Message = f.Path + " does not belong to the process, which " + cmp.Or(need.Why, "does what only the owner may")
			f.Advice = "skip the step unless the process owns the path, or let the process make the path itself"
		}, startup.NotOwner)
	},
}
