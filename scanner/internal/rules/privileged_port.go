package rules

import (
	"fmt"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

var privilegedPort = rule{
	name: "privileged-port", severity: report.Error,
	summary: "The process listens on a port below 1024.",
	check: func(p *pass) []report.Finding {
		return p.denied(startup.Listen, func(f *report.Finding, need startup.Record) {
			f.Port = need.Port
			f.Message = fmt.Sprintf("port %d cannot be bound: it is below %d", need.Port, p.FirstOpenPort)
			if f.Severity == report.Info {
				f.Message = fmt.Sprintf("port %d could not be bound, but nothing seems to depend on it", need.Port)
			}
			f.Advice = fmt.Sprintf("listen on %d or above and map the port in the Service, or set the pod sysctl %s to 0", p.FirstOpenPort, report.PortSysctl)
			f.Remedies = []report.Remedy{{Kind: report.PodSysctl, Name: report.PortSysctl, Value: "0"}}
		})
	},
}
