package render

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

func workloadName(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

func workloadSection(workload report.Workload) section {
	s := section{Name: Printable(workloadName(workload.Kind, workload.Namespace, workload.Name)), Status: "REJECTED", Tone: bad}
	s.addFindings(workload.Findings, "because")
	if workload.Admitted {
		s.Status, s.Under, s.Tone = "ADMITTED", Printable(workload.SCC), good
		if s.Errors+s.Warnings > 0 {
			s.Tone = doubt
		}
	}
	s.About = addFact(s.About, "at", locationText(workload.Location))
	s.About = addFact(s.About, "account", workload.ServiceAccount)
	if workload.LeastSCC != workload.SCC {
		s.About = addFact(s.About, "least SCC", workload.LeastSCC)
	}
	if !workload.Admitted {
		s.Remarks = addFact(s.Remarks, "refused by", refusals(workload)...)
	}
	return s
}

// refusals returns the cluster's own words for each SCC that the account may use, unless a finding quotes them.
func refusals(workload report.Workload) []string {
	var said []string
	for _, finding := range workload.Findings {
		said = append(append(said, finding.Message), evidenceLines(finding)...)
	}
	var lines []string
	for _, attempt := range workload.Attempts {
		for _, refusal := range attempt.Errors {
			if attempt.Usable && !slices.ContainsFunc(said, func(line string) bool { return strings.Contains(line, refusal) }) {
				lines = append(lines, attempt.SCC+": "+refusal)
			}
		}
	}
	return lines
}
