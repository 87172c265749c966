// Package rules turns denied needs, and what the image says of itself, into findings.
// A rule is one file here, which registers it, and its page in docs/.
package rules

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/trace"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

//go:embed docs/*.md
var docs embed.FS

type rule struct {
	name     string
	severity report.Severity
	summary  string
	// check returns findings without their Rule, Cure and masking.
	check func(*pass) []report.Finding
}

var all []*rule

func register(r rule) *rule {
	all = append(all, &r)
	return &r
}

// pass is what a rule looks at.
type pass struct {
	*platform.Container
	trace.Result
}

// List describes the rules, sorted by name.
func List() []report.Rule {
	var list []report.Rule
	for _, r := range all {
		doc, _ := docs.ReadFile("docs/" + r.name + ".md") // a test holds every rule to having one
		list = append(list, report.Rule{Name: r.name, Severity: r.severity, Summary: r.summary, Doc: string(doc)})
	}
	slices.SortFunc(list, func(a, b report.Rule) int { return strings.Compare(a.Name, b.Name) })
	return list
}

// Check applies every rule. It returns one finding per cause, errors first.
func Check(container *platform.Container, needs trace.Result) []report.Finding {
	p := &pass{container, needs}
	var findings []report.Finding
	for _, r := range all {
		for _, finding := range r.check(p) {
			finding.Rule = r.name
			findings = append(findings, finding)
		}
	}
	findings = p.consolidate(findings)
	for i := range findings {
		p.finish(&findings[i])
	}
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(rank(b.Severity), rank(a.Severity)), strings.Compare(a.Path, b.Path), strings.Compare(a.Rule, b.Rule))
	})
	return findings
}

func rank(severity report.Severity) int {
	return slices.Index([]report.Severity{report.Info, report.Warning, report.Error}, severity)
}

// severityOf weighs a denied need. A guess counts only where the image's own user is granted it.
func severityOf(record trace.Record) (severity report.Severity, counts bool) {
	switch {
	case !record.Denied:
		return "", false
	case record.Level == trace.Certain:
		return report.Error, true
	case record.Level == trace.Likely:
		return report.Error, record.OwnUserMay
	case record.Level == trace.Possible:
		return report.Warning, record.OwnUserMay
	}
	return report.Info, record.OwnUserMay
}

// denied returns a finding, to be completed, for each denied need of one kind.
func (p *pass) denied(op trace.Op, complete func(*report.Finding, trace.Record)) []report.Finding {
	var findings []report.Finding
	for _, record := range p.Records {
		if severity, counts := severityOf(record); counts && record.Op == op {
			finding := report.Finding{Severity: severity, Evidence: []report.Evidence{record.Evidence}}
			complete(&finding, record)
			findings = append(findings, p.withSuggestions(finding, record))
		}
	}
	return findings
}

// obstructed returns a finding, to be completed, for each obstacle of the given kinds.
func (p *pass) obstructed(complete func(*report.Finding, trace.Record, trace.Obstacle), kinds ...trace.ObstacleKind) []report.Finding {
	var findings []report.Finding
	for _, record := range p.Records {
		severity, counts := severityOf(record)
		for _, obstacle := range record.Obstacles {
			if !counts || !slices.Contains(kinds, obstacle.Kind) {
				continue
			}
			finding := p.about(obstacle.Path, obstacle.Node)
			finding.Severity, finding.Evidence = severity, []report.Evidence{record.Evidence}
			complete(&finding, record, obstacle)
			p.heedGuards(&finding)
			if record.Why != "" && record.Op != trace.Own {
				finding.Purpose = "the process " + record.Why
			}
			findings = append(findings, p.withSuggestions(finding, record))
		}
	}
	return findings
}

// withSuggestions adds the edit that the source of the need knows. Where a layer cures the finding too, that comes first.
func (p *pass) withSuggestions(finding report.Finding, record trace.Record) report.Finding {
	switch {
	case record.Advice == "":
	case p.isRepairable(&finding):
		finding.Advice += "\nor " + record.Advice
	default:
		finding.Advice = record.Advice
	}
	finding.Remedies = append(finding.Remedies, record.Suggest...)
	return finding
}
