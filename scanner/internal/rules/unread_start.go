package rules

import (
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

var unreadStart = rule{
	name: "unread-start", severity: report.Warning,
	summary: "A part of the start could not be read, or passed a limit.",
	check: func(p *pass) []report.Finding {
		return p.denied(startup.Unread, func(f *report.Finding, record startup.Record) {
			f.Message, f.Advice = "the start was not judged in full: "+record.Why, "run it with uidready verify"
		})
	},
}
