package render

import (
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

func workloadName(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

func workloadSection(workload report.Workload) section {
	s := section{Name: Printable(workloadName(workload.Kind, workload.Namespace, workload.Name)), Status: "REJECTED", Tone: bad}
	s.addFindings(workload.Findings, "because", workload.Location)
	if workload.Admitted {
		s.Status, s.Under, s.Tone = "ADMITTED", Printable(workload.SCC), good
		if s.Errors+s.Warnings > 0 {
			s.Tone = doubt
		}
	}
	s.About = addFact(s.About, "at", locationText(workload.Location))
	s.About = addFact(s.About, "account", workload.ServiceAccount)
	if workload.LeastSCC != workload.SCC {
		s.LeastSCC = Printable(workload.LeastSCC)
		s.About = addFact(s.About, "least SCC", workload.LeastSCC)
	}
	return s
}

// unreadText says what is missing of a workload, and the ways on.
func unreadText(use report.Use) string {
	what := "its images were not checked"
	if len(use.Missing) > 0 {
		what = "no image was checked for container " + strings.Join(use.Missing, ", ")
	}
	return what + "; name a Linux image in the manifest, waive the workload, or pass --skip-images"
}
