package rules

import (
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

var rootGroup = rule{
	name: "root-group", severity: report.Warning,
	summary: "A tree made for the application is not in group 0, and access is lost.",
	check: func(p *pass) []report.Finding {
		return p.applicationTrees("is not in group 0", func(e *rootfs.Entry) bool { return e.GID != 0 })
	},
}
