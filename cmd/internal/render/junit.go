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
	Properties *junitProperties `xml:"properties"`
	Cases      []junitCase      `xml:"testcase"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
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
	v, uses := viewOf(r, options), r.Uses()
	for i, workload := range r.Workloads {
		s := v.Workloads[i]
		cases := append([]junitCase{verdictCase(s, workload, uses[i])}, findingCases(s, workload.Findings, *r.Gate)...)
		all.add(s.Name, cases, junitProperty{"verdict", string(workload.Verdict)}, junitProperty{"action", string(workload.Action)})
	}
	for i, image := range r.Images {
		s := v.Images[i]
		all.add(strings.TrimSpace(s.Name+" "+s.Platform), imageCases(s, image, *r.Gate), junitProperty{"verdict", string(image.Verdict)})
	}
	var cases []junitCase
	for _, notice := range r.Notices {
		c := junitCase{Name: noticeText(notice)}
		switch {
		case notice.Severity == report.Error:
			c.Error = &junitProblem{Message: c.Name}
		case r.Gate.FailsNotice(notice):
			c.Failure = &junitProblem{Message: c.Name, Type: string(notice.Kind)}
		default:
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

// verdictCase stands for a workload as a whole, so that its suite is not green beside an image that fails.
func verdictCase(s section, workload report.Workload, use report.Use) junitCase {
	facts := addFact(nil, "verdict", strings.TrimSpace(s.Status+" "+s.Under))
	for _, image := range s.Images {
		facts = addFact(facts, "image", strings.TrimSpace(image.Name+"  "+image.Status+" "+image.Under))
	}
	facts = addFact(addFact(slices.Concat(facts, s.Head(), s.Foot()), "action", s.Needs), "next", s.Next.Commands...)
	c := junitCase{Name: "will run", Output: plainFacts(facts)}
	problem := &junitProblem{Message: string(workload.Verdict), Type: string(workload.Verdict), Text: c.Output}
	switch {
	case use.Incomplete || slices.ContainsFunc(s.Images, func(image section) bool { return image.Unread }):
		c.Error, c.Output = problem, ""
	case s.Stops:
		c.Failure, c.Output = problem, ""
	case workload.Verdict != report.WorkloadReady && workload.Verdict != report.WorkloadAtRisk:
		c.Skipped = &junitProblem{Message: problem.Message}
	}
	return c
}

func imageCases(s section, image report.Image, gate report.Gate) []junitCase {
	problem := &junitProblem{Message: Printable(image.Error), Type: string(image.Verdict), Text: plainFacts(s.Head())}
	switch image.Verdict {
	case report.Failed:
		return []junitCase{{Name: "can be read", Error: problem}}
	case report.Inconclusive:
		gate.FailOn = report.FailOnNever
		return append(findingCases(s, image.Findings, gate), junitCase{Name: "runs as its own user", Error: problem})
	}
	cases := findingCases(s, image.Findings, gate)
	if len(cases) == 0 {
		cases = []junitCase{{Name: "no findings", Output: plainFacts(slices.Concat(s.Head(), s.Foot()))}}
	}
	if gate.FailOnUnknown && len(image.Unknowns) > 0 {
		failure := &junitProblem{Message: Printable(image.Unknowns[0]), Type: "unknown", Text: plainFacts(s.Foot())}
		cases = append(cases, junitCase{Name: "nothing is unknown", Failure: failure})
	}
	return cases
}

func findingCases(s section, findings []report.Finding, gate report.Gate) []junitCase {
	var cases []junitCase
	for i, finding := range findings {
		it := s.Findings[i]
		c := junitCase{Name: it.Tag + ": " + it.Title, Output: plainFacts(it.Facts)}
		if at := finding.Location; at != nil && at.Template == "" {
			c.File, c.Line = Printable(at.File), at.Line
		}
		switch {
		case gate.Fails(finding):
			c.Failure, c.Output = &junitProblem{Message: it.Title, Type: it.Tag, Text: c.Output}, ""
		case finding.Waiver != nil:
			c.Skipped = &junitProblem{Message: Printable("waived: " + waiverText(finding.Waiver))}
		case finding.InBaseline:
			c.Skipped = &junitProblem{Message: "in the baseline"}
		}
		cases = append(cases, c)
	}
	return cases
}

func (all *junitSuites) add(name string, cases []junitCase, properties ...junitProperty) {
	suite := junitSuite{Name: name, Cases: cases}
	if len(properties) > 0 {
		suite.Properties = &junitProperties{properties}
	}
	for i, c := range cases {
		cases[i].Class = name
		// Jenkins and GitLab attach the file that this marker names in a case's output.
		cases[i].Output = strings.ReplaceAll(c.Output, "[[ATTACHMENT|", `[\x5bATTACHMENT|`)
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
