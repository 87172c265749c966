package scanner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/uidready/uidready/scanner/report"
)

// Waiver keeps the findings that match all its selectors from failing the gate.
// An empty selector matches every finding.
type Waiver struct {
	Rule string
	// Path is a glob, in which ** crosses slashes.
	Path string
	// Image is a pattern as MatchImage takes it.
	Image string
	// Workload is a glob for KIND/NAMESPACE/NAME. It also selects the images that only such workloads run.
	Workload string

	Reason string
	// Expires is the last day, in UTC, on which the waiver holds; zero means that it lasts.
	Expires time.Time
	// Location is where the waiver is written, for the notice when it is stale.
	Location *report.Location
}

// MatchImage reports whether the glob pattern, in which ** crosses slashes, names the image.
// A pattern without a tag matches every tag, and Docker Hub's names match in their short form too.
func MatchImage(pattern, reference string) bool {
	pattern = shortName(pattern)
	for _, name := range []string{shortName(reference), longName(reference)} {
		if matchGlob(pattern, name) || matchGlob(pattern, report.Repository(name)) {
			return true
		}
	}
	return pattern == "*"
}

// shortName drops the parts of a name that go without saying, unless a glob follows them.
func shortName(reference string) string {
	reference = strings.TrimPrefix(reference, "docker://")
	if strings.ContainsAny(report.Repository(reference), "*?[{") {
		return reference
	}
	for _, implied := range []string{"index.docker.io/", "docker.io/", "library/"} {
		reference = strings.TrimPrefix(reference, implied)
	}
	return reference
}

// longName spells out the registry of a name on Docker Hub.
func longName(reference string) string {
	name := shortName(reference)
	host, _, nested := strings.Cut(report.Repository(name), "/")
	switch {
	case strings.ContainsAny(host, ".:") || host == "localhost" || host == "":
		return name
	case nested:
		return "docker.io/" + name
	}
	return "docker.io/library/" + name
}

func matchGlob(pattern, name string) bool {
	return pattern == name || doublestar.MatchUnvalidated(pattern, name)
}

// namesOf returns every name under which the user may know the image.
func namesOf(image report.Image) []string {
	names := []string{image.Reference, image.Requested}
	if image.Fix != nil {
		names = append(names, image.Fix.Source)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (w Waiver) coversImage(image report.Image) bool {
	if w.Image != "" && !slices.ContainsFunc(namesOf(image), func(name string) bool { return MatchImage(w.Image, name) }) {
		return false
	}
	otherWorkload := func(c report.ContainerRef) bool {
		return !w.namesWorkload(report.Workload{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name})
	}
	return w.Workload == "" || len(image.UsedBy) > 0 && !slices.ContainsFunc(image.UsedBy, otherWorkload)
}

func (w Waiver) namesWorkload(workload report.Workload) bool {
	return w.Workload == "" || matchGlob(strings.ToLower(w.Workload), strings.ToLower(workload.Key()))
}

func (w Waiver) matches(finding report.Finding) bool {
	return (w.Rule == "" || w.Rule == finding.Rule) &&
		(w.Path == "" || finding.Path != "" && matchGlob(w.Path, finding.Path))
}

// mark waives the findings that match, and reports whether any does.
func (w Waiver) mark(findings []report.Finding) bool {
	matched := false
	for i := range findings {
		if !w.matches(findings[i]) {
			continue
		}
		matched = true
		if findings[i].Waiver == nil {
			findings[i].Waiver = &report.Waiver{Reason: w.Reason}
			if !w.Expires.IsZero() {
				findings[i].Waiver.Expires = w.Expires.Format(time.DateOnly)
			}
		}
	}
	return matched
}

// apply marks the findings of r. It reports whether r holds anything
// that the waiver is meant for, and whether a finding matched.
func (w Waiver) apply(r *report.Report) (inScope, used bool) {
	for i := range r.Images {
		image := &r.Images[i]
		if image.Verdict == report.Failed || !w.coversImage(*image) {
			continue
		}
		inScope = true
		if w.mark(image.Findings) {
			used = true
			if image.Verdict != report.Inconclusive {
				image.Verdict = report.VerdictOf(image.Findings)
			}
		}
		// The source of a repair still needs its waiver.
		used = used || image.Fix != nil && slices.ContainsFunc(image.Fix.Cured, w.matches)
	}
	for _, workload := range r.Workloads {
		if w.Image == "" && w.namesWorkload(workload) {
			inScope = true
			used = w.mark(workload.Findings) || used
		}
	}
	return inScope, used
}

func (w Waiver) notice(severity report.Severity, state string) report.Notice {
	var selectors []string
	for _, selector := range [][2]string{{"rule", w.Rule}, {"path", w.Path}, {"image", w.Image}, {"workload", w.Workload}} {
		if selector[1] != "" {
			selectors = append(selectors, selector[0]+" "+selector[1])
		}
	}
	message := fmt.Sprintf("the waiver for %s %s", strings.Join(selectors, ", "), state)
	return report.Notice{Severity: severity, Message: message, Location: w.Location}
}

// applyWaivers marks the waived findings and returns a notice for each stale waiver.
func applyWaivers(r *report.Report, waivers []Waiver, now time.Time) []report.Notice {
	// What one shard leaves unused, another may use.
	partial := len(r.Shards) > 0 && len(r.Shards) < r.Shards[0].Count
	var notices []report.Notice
	for _, waiver := range waivers {
		lastDay := waiver.Expires.Format(time.DateOnly)
		if !waiver.Expires.IsZero() && now.UTC().Format(time.DateOnly) > lastDay {
			notices = append(notices, waiver.notice(report.Warning, "expired on "+lastDay+"; renew it or remove it"))
			continue
		}
		switch inScope, used := waiver.apply(r); {
		case used || partial:
		case inScope:
			notices = append(notices, waiver.notice(report.Warning, "is unused: no finding matches it"))
		default:
			notices = append(notices, waiver.notice(report.Info, "is unused: it names nothing that this run judged"))
		}
	}
	return notices
}
