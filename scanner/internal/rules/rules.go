// Package rules turns denied needs, and what the image says of itself, into findings.
// A rule is one file here, its page in docs/, and a line in the list below.
package rules

import (
	"cmp"
	"context"
	"embed"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/plan"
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

// all lists the rules by name.
var all = []rule{
	fileCapabilities,
	groupMode,
	needsRoot,
	notExecutable,
	numericUser,
	ownerRequired,
	passwdEntry,
	privilegedPort,
	rootGroup,
	unreadStart,
	unreadablePath,
	unwritablePath,
	writablePasswd,
}

// pass is what a rule looks at.
type pass struct {
	*platform.Container
	startup.Result
	// understood is set when nothing that the process does is left to guess.
	understood bool
	// plan changes nothing. Each finding's advice comes from a copy of it.
	plan *plan.Plan
}

// List describes the rules, sorted by name.
func List() []report.Rule {
	var list []report.Rule
	for _, r := range all {
		doc, _ := docs.ReadFile("docs/" + r.name + ".md") // a test holds every rule to having one
		list = append(list, report.Rule{Name: r.name, Severity: r.severity, Summary: r.summary, Doc: string(doc)})
	}
	return list
}

// Decide gives the verdict on what was inferred.
func Decide(ctx context.Context, inferred needs.Inference) (report.Image, error) {
	c, image := inferred.Container, inferred.Container.Image.Image
	p := &pass{c, inferred.Result, len(inferred.Unknowns) == 0 || inferred.SeenWorking, plan.New(c.Image, []report.Pod{c.Pod}, inferred.Recipes, plan.NewHistory())}
	if err := p.plan.Guard(ctx); err != nil {
		return report.Image{}, err
	}
	result := report.Image{
		Reference: image.Reference, Digest: image.Digest, Platform: image.Platform, Profile: c.Profile,
		Notes: slices.Clone(inferred.Notes), Unknowns: []string{}, Findings: p.check(),
	}
	for _, unknown := range inferred.Unknowns {
		result.Unknowns = append(result.Unknowns, c.Masker.Mask(unknown))
	}
	result.Verdict = report.VerdictOf(result.Findings)
	return result, nil
}

// check applies every rule. It returns one finding per cause, errors first.
func (p *pass) check() []report.Finding {
	var findings []report.Finding
	for _, r := range all {
		for _, finding := range r.check(p) {
			finding.Rule = r.name
			finding.Advisory = finding.Advisory && finding.Severity == report.Warning
			findings = append(findings, finding)
		}
	}
	findings = p.consolidate(findings)
	for i := range findings {
		p.finish(&findings[i])
	}
	findings = dropRepeatedAdvice(findings)
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Or(byWeight(a, b), strings.Compare(a.Path, b.Path), strings.Compare(a.Rule, b.Rule))
	})
	return append([]report.Finding{}, findings...)
}

// byWeight puts the findings first that are likeliest to stop the image.
func byWeight(a, b report.Finding) int {
	doubts := func(f report.Finding) int {
		return slices.Index([]bool{f.Advisory, f.Rule == rootGroup.name || f.Rule == groupMode.name, f.Basis == report.Convention, true}, true)
	}
	return cmp.Or(cmp.Compare(b.Severity.Rank(), a.Severity.Rank()), cmp.Compare(doubts(b), doubts(a)))
}

// isHarmless reports whether a need that is no error cannot stop the image.
// A convention says only what a program that we could not read may do.
func (p *pass) isHarmless(record startup.Record) bool {
	return record.Outcome == startup.Survived || record.Outcome == startup.NotRun && record.Basis.IsConvention() && p.understood
}

// denied returns a finding, to be completed, for each denied need of one kind.
func (p *pass) denied(op startup.Op, complete func(*report.Finding, startup.Record)) []report.Finding {
	var findings []report.Finding
	for _, record := range p.Records {
		if severity, counts := record.Severity(); counts && record.Op == op {
			finding := report.Finding{Severity: severity, Basis: record.Basis.Name(), Advisory: p.isHarmless(record), Evidence: []report.Evidence{record.Evidence}}
			complete(&finding, record)
			findings = append(findings, withSuggestions(finding, record))
		}
	}
	return findings
}

// obstructed returns a finding, to be completed, for each obstacle of the given kinds.
func (p *pass) obstructed(complete func(*report.Finding, startup.Record, startup.Obstacle), kinds ...startup.ObstacleKind) []report.Finding {
	var findings []report.Finding
	for _, record := range p.Records {
		severity, counts := record.Severity()
		for _, obstacle := range record.Obstacles {
			if !counts || !slices.Contains(kinds, obstacle.Kind) {
				continue
			}
			finding := p.about(obstacle.Path, obstacle.Node)
			finding.Severity, finding.Basis, finding.Evidence = severity, record.Basis.Name(), []report.Evidence{record.Evidence}
			finding.Advisory = p.isHarmless(record)
			complete(&finding, record, obstacle)
			if record.Why != "" && record.Op != startup.Own {
				finding.Purpose = "the process " + record.Why
			}
			if obstacle.Kind == startup.ReadOnlyFilesystem && len(finding.Remedies) > 0 {
				record.Advice = "" // it moves the path to another that is as read-only
			}
			findings = append(findings, withSuggestions(finding, record))
		}
	}
	return findings
}

// withSuggestions adds the edit that the source of the need knows.
func withSuggestions(finding report.Finding, record startup.Record) report.Finding {
	finding.Advice = cmp.Or(record.Advice, finding.Advice)
	finding.Remedies = append(finding.Remedies, record.Suggest...)
	return finding
}
