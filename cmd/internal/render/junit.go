package render

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each image and workload. A case fails exactly when it fails the gate.
func writeJUnit(o *output, r *report.Report, options Options) error {
	all := junitSuites{Name: "uidready"}
	workloads, images := sections(r, options)
	for i, workload := range r.Workloads {
		all.add(workloads[i].Name, findingCases(workloads[i], workload.Findings, *r.Gate))
	}
	for i, image := range r.Images {
		all.add(strings.TrimSpace(images[i].Name+" "+images[i].Platform), imageCases(images[i], image, *r.Gate))
	}
	var cases []junitCase
	for _, notice := range r.Notices {
		c := junitCase{Name: noticeText(notice)}
		if notice.Severity == report.Error {
			c.Error = &junitProblem{Message: c.Name}
		} else {
			c.Skipped = &junitProblem{Message: c.Name}
		}
		cases = append(cases, c)
	}
	if len(cases) > 0 {
		all.add("notices", cases)
	}

	encoded, err := xml.MarshalIndent(all, "", "  ")
	o.line(xml.Header, string(encoded))
	return err
}

func imageCases(s section, image report.Image, gate report.Gate) []junitCase {
	problem := &junitProblem{Message: Printable(image.Error), Type: string(image.Verdict), Text: plainFacts(s.About)}
	switch image.Verdict {
	case report.Failed:
		return []junitCase{{Name: "can be read", Error: problem}}
	case report.Inconclusive:
		gate.FailOn = report.FailOnNever
		return append(findingCases(s, image.Findings, gate), junitCase{Name: "runs as its own user", Error: problem})
	}
	cases := findingCases(s, image.Findings, gate)
	if gate.FailOnUnknown && len(image.Unknowns) > 0 {
		failure := &junitProblem{Message: Printable(image.Unknowns[0]), Type: "unknown", Text: plainFacts(s.Remarks)}
		cases = append(cases, junitCase{Name: "nothing is unknown", Failure: failure})
	}
	return cases
}

func findingCases(s section, findings []report.Finding, gate report.Gate) []junitCase {
	if len(findings) == 0 {
		return []junitCase{{Name: "no findings", Output: plainFacts(slices.Concat(s.About, s.Remarks))}}
	}
	var cases []junitCase
	for i, finding := range findings {
		it := s.Findings[i]
		c := junitCase{Name: it.Tag + ": " + it.Title, Output: plainFacts(it.Facts)}
		switch {
		case gate.Fails(finding):
			c.Failure, c.Output = &junitProblem{Message: it.Title, Type: it.Tag, Text: c.Output}, ""
		case finding.Waiver != nil:
			c.Skipped = &junitProblem{Message: Printable("waived: " + waiverText(finding.Waiver))}
		case finding.InBaseline:
			c.Skipped = &junitProblem{Message: "in the baseline"}
		}
		// Jenkins and GitLab attach the file that this marker names in a case's output.
		c.Output = strings.ReplaceAll(c.Output, "[[ATTACHMENT|", `[\x5bATTACHMENT|`)
		cases = append(cases, c)
	}
	return cases
}

func (all *junitSuites) add(name string, cases []junitCase) {
	suite := junitSuite{Name: name, Cases: cases}
	for i, c := range cases {
		cases[i].Class = name
		suite.count(c)
		all.count(c)
	}
	all.Suites = append(all.Suites, suite)
}

func (n *junitCounts) count(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	case c.Skipped != nil:
		n.Skipped++
	}
}
