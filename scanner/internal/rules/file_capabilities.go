package rules

import (
	"fmt"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

var fileCapabilities = rule{
	name: "file-capabilities", severity: report.Error,
	summary: "A file capability on a program that is started makes execve fail.",
	check: func(p *pass) []report.Finding {
		return p.obstructed(func(f *report.Finding, _ startup.Record, obstacle startup.Obstacle) {
			file := obstacle.Node.Entry
			f.Message = fmt.Sprintf("%s cannot be started: its file capability asks for %s, which the pod drops",
				f.Path, strings.Join(p.Blocking(file), ", "))
			f.State += " " + platform.CapabilitiesOf(file).String()
			f.Remedies = []report.Remedy{{Kind: report.DropCapability, Path: f.Path}}
		}, startup.FileCapability)
	},
}
