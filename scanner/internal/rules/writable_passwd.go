package rules

import (
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

var writablePasswd = rule{
	name: "writable-passwd", severity: report.Warning,
	summary: "/etc/passwd or /etc/group is group- or world-writable.",
	check: func(p *pass) []report.Finding {
		var findings []report.Finding
		for _, name := range []string{platform.PasswdFile, platform.GroupFile} {
			file := p.Image.Tree.Resolve(name)
			if file.Node == nil || file.Node.Type != rootfs.File || file.Node.Mode&0o022 == 0 {
				continue
			}
			f := p.about(file.Path, file.Node)
			f.Severity, f.Advisory, f.Message = report.Warning, true, file.Path+" is writable by others than its owner, which is a way to root wherever su works"
			f.Remedies = []report.Remedy{{Kind: report.CloseAccounts, Path: file.Path}}
			if p.TestsAccount {
				f.Advice = "make the start work with a closed " + file.Path + ", then take group write from it"
				f.Remedies[0].Access = "rw"
			}
			findings = append(findings, f)
		}
		return findings
	},
}
