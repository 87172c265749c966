package rules

import (
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

var groupMode = rule{
	name: "group-mode", severity: report.Warning,
	summary: "In a tree made for the application, group 0 has less than the owner, and access is lost.",
	check: func(p *pass) []report.Finding {
		return p.applicationTrees("gives its group less than its owner", func(e *rootfs.Entry) bool { return e.GID == 0 })
	},
}
