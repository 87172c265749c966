package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/report"
)

const (
	maxEvidence = 5
	// minSiblings is how many closed paths in one directory are told as one finding on it.
	minSiblings = 3
)

// consolidate leaves one finding per cause.
func (p *pass) consolidate(findings []report.Finding) []report.Finding {
	// The gravest comes first, so that it is the one that stays.
	slices.SortStableFunc(findings, byWeight)
	return dropCovered(mergeSame(p.rollUpSiblings(mergeSame(findings))))
}

// mergeSame joins the findings of one rule on one subject.
func mergeSame(findings []report.Finding) []report.Finding {
	type subject struct {
		rule, path, message string
		port                int
	}
	var merged []report.Finding
	position := map[subject]int{}
	for _, finding := range findings {
		key := subject{rule: finding.Rule, path: finding.Path, port: finding.Port}
		if finding.Path == "" && finding.Port == 0 {
			key.message = finding.Message
		}
		if at, seen := position[key]; seen {
			absorb(&merged[at], finding)
		} else {
			position[key], merged = len(merged), append(merged, finding)
		}
	}
	return merged
}

// absorb adds another finding's evidence and remedies. Those of a lesser one stay out: a guess must not widen a fix.
func absorb(into *report.Finding, other report.Finding) {
	if other.Severity.Rank() < into.Severity.Rank() {
		return
	}
	for _, evidence := range other.Evidence {
		same := func(e report.Evidence) bool {
			return e.Source == evidence.Source && e.Line == evidence.Line && e.Text == evidence.Text
		}
		if len(into.Evidence) < maxEvidence && !slices.ContainsFunc(into.Evidence, same) {
			into.Evidence = append(into.Evidence, evidence)
		}
	}
	for _, remedy := range other.Remedies {
		if !slices.Contains(into.Remedies, remedy) {
			into.Remedies = append(into.Remedies, remedy)
		}
	}
}

// rollUpSiblings tells the errors on several paths of one directory as one on that directory.
func (p *pass) rollUpSiblings(findings []report.Finding) []report.Finding {
	type family struct{ rule, dir string }
	members, hasHead := map[family][]string{}, map[family]bool{}
	lacking := map[string]string{unwritablePath.name: "writable", unreadablePath.name: "readable"}
	rolls := func(f report.Finding) bool {
		return f.Severity == report.Error && lacking[f.Rule] != "" && pathkind.ScopeOf(path.Dir(f.Path)) < pathkind.Frame
	}
	for _, f := range findings {
		hasHead[family{f.Rule, f.Path}] = hasHead[family{f.Rule, f.Path}] || f.Severity == report.Error
		if rolls(f) {
			key := family{f.Rule, path.Dir(f.Path)}
			members[key] = append(members[key], path.Base(f.Path))
		}
	}
	var heads, rest []report.Finding
	for _, f := range findings {
		key := family{f.Rule, path.Dir(f.Path)}
		names := members[key]
		if !rolls(f) || len(names) < minSiblings && !hasHead[key] {
			heads = append(heads, f)
			continue
		}
		rolled := p.about(key.dir, p.Tree.Lookup(key.dir))
		rolled.Rule, rolled.Severity, rolled.Basis, rolled.Evidence, rolled.Remedies = f.Rule, f.Severity, f.Basis, f.Evidence, f.Remedies
		rolled.Advice = f.Advice
		rolled.Message = fmt.Sprintf("%s in %s are not %s", listOf(names), key.dir, lacking[f.Rule])
		rest = append(rest, rolled)
	}
	joined := slices.Concat(heads, rest)
	slices.SortStableFunc(joined, byWeight)
	return joined
}

func listOf(names []string) string {
	const most = 4
	if len(names) > most {
		return shorten.List(names, most-1)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

// dropCovered removes a warning or info whose path a graver or equal finding already asks to open.
func dropCovered(findings []report.Finding) []report.Finding {
	opened := map[string]report.Finding{}
	for _, f := range slices.Backward(findings) {
		if f.Rule == unwritablePath.name {
			opened[f.Path] = f
		}
	}
	homeFails := slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Severity == report.Error && setsHome(f) })
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool {
		if homeFails && f.Severity != report.Error && setsHome(f) {
			return true
		}
		guideline := f.Rule == rootGroup.name || f.Rule == groupMode.name
		if same, ok := opened[f.Path]; ok && guideline && byWeight(same, f) <= 0 {
			return !slices.ContainsFunc(f.Remedies, func(r report.Remedy) bool { return r.Declared })
		}
		if f.Severity == report.Error || f.Rule != unwritablePath.name && !guideline {
			return false
		}
		for dir := path.Dir(f.Path); dir != "/" && dir != "."; dir = path.Dir(dir) {
			if above, ok := opened[dir]; ok && byWeight(above, f) <= 0 && opensTree(above, f.Path) {
				return true
			}
		}
		return false
	})
}

// dropRepeatedAdvice removes an advisory warning that asks for just what an error on its path does.
// Any other warning stays, since it decides the verdict once the error is waived.
func dropRepeatedAdvice(findings []report.Finding) []report.Finding {
	type action struct{ path, advice string }
	demanded := map[action]bool{}
	for _, f := range findings {
		if f.Severity == report.Error && f.Path != "" && f.Advice != "" {
			demanded[action{f.Path, f.Advice}] = true
		}
	}
	return slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Advisory && demanded[action{f.Path, f.Advice}] })
}

func opensTree(finding report.Finding, name string) bool {
	return slices.ContainsFunc(finding.Remedies, func(r report.Remedy) bool { return r.Recursive && rootfs.Within(name, r.Path) })
}

func setsHome(finding report.Finding) bool {
	return slices.ContainsFunc(finding.Remedies, func(r report.Remedy) bool { return r.Kind == report.SetHome })
}
