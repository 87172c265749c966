package rules

import (
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

var notExecutable = rule{
	name: "not-executable", severity: report.Error,
	summary: "The command, its interpreter or its loader lacks the execute bit for the process.",
	check: func(p *pass) []report.Finding {
		return p.obstructed(func(f *report.Finding, _ startup.Record, _ startup.Obstacle) {
			f.Message = f.Path + " is not executable"
			p.grant(f, "rx", false)
		}, startup.Unexecutable)
	},
}
