package render

import (
	"io"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// RuleSet is the rules for one kind of input.
type RuleSet struct {
	Title string
	Rules []report.Rule
}

// RuleList writes a line for each rule.
func RuleList(w io.Writer, sets []RuleSet) error {
	o := newOutput(w)
	for _, set := range sets {
		width := 0
		for _, rule := range set.Rules {
			width = max(width, len(rule.Name)+2)
		}
		o.line(o.bold.Render(set.Title))
		for _, rule := range set.Rules {
			o.line("  ", padded(rule.Name, width), padded(o.severity(rule.Severity), len(report.Warning)+2), rule.Summary)
		}
		o.line()
	}
	o.line("Run 'uidready explain RULE' for what a rule means and how to fix it.")
	o.line("For what a verdict promises, name that: 'uidready explain at-risk'.")
	return o.Flush()
}

// RulePage writes a rule's documentation for a terminal.
func RulePage(w io.Writer, rule report.Rule) error {
	o := newOutput(w)
	o.line(o.bold.Render(rule.Name), " (up to ", o.severity(rule.Severity), ")")
	o.line(rule.Summary)
	o.line()
	inCode := false
	for line := range strings.SplitSeq(strings.TrimSpace(rule.Doc), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			inCode = !inCode
		case inCode:
			o.line(indent, line)
		case strings.HasPrefix(line, "#"):
			o.line(o.bold.Render(strings.TrimLeft(line, "# ")))
		default:
			for i, part := range strings.Split(line, "**") {
				if i%2 == 1 {
					part = o.bold.Render(part)
				}
				_, _ = o.WriteString(part)
			}
			o.line()
		}
	}
	return o.Flush()
}

func (s styles) severity(severity report.Severity) string {
	return s.tones[severityTone(severity)].Render(string(severity))
}
