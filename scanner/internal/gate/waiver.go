package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

// Waiver keeps the findings that match all its selectors from failing the gate.
// An empty selector matches every finding. A waiver that fails Check waives nothing, and makes the gate incomplete.
type Waiver struct {
	Rule string
	// Path is a glob, in which ** crosses slashes.
	Path string
	// Image is a pattern as imageref.Match takes it.
	Image string
	// Workload is a glob for KIND/NAMESPACE/NAME. It also selects the images that only such workloads run.
	Workload string

	Reason string
	// Expires is the last day, in UTC, on which the waiver holds; zero means that it lasts.
	Expires time.Time
	// Location is where the waiver is written, for the notice when it is stale.
	Location *report.Location
}

// Check fails for a waiver that would switch the gate off, or that gives no reason.
func (w Waiver) Check() error {
	switch {
	case strings.Trim(w.Rule+w.Path+w.Image+w.Workload, "*/") == "" && w.Path != "/":
		return errors.New("this waiver would cover every finding; name a rule, a path, an image or a workload")
	case strings.TrimSpace(w.Reason) == "":
		return errors.New(`this waiver gives no reason; add "reason: ..."`)
	}
	return nil
}

func (w Waiver) coversImage(image report.Image) bool {
	if w.Image != "" && !slices.ContainsFunc(namesOf(image), func(name string) bool { return imageref.Match(w.Image, name) }) {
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
			updateVerdict(image)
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

// selectors tells the waiver from others in a notice.
func (w Waiver) selectors() string {
	var selectors []string
	for _, selector := range [][2]string{{"rule", w.Rule}, {"path", w.Path}, {"image", w.Image}, {"workload", w.Workload}} {
		if selector[1] != "" {
			selectors = append(selectors, selector[0]+" "+selector[1])
		}
	}
	return strings.Join(selectors, ", ")
}

func (w Waiver) notice(severity report.Severity, state string) report.Notice {
	return report.Notice{Severity: severity, Message: "the waiver for " + w.selectors() + " " + state, Location: w.Location}
}

func (w Waiver) unused(severity report.Severity, why string) report.Notice {
	notice := w.notice(severity, "is unused: "+why)
	notice.Kind, notice.Waiver = report.UnusedWaiver, w.selectors()
	return notice
}

// applyWaivers marks the waived findings and returns a notice for each stale waiver.
func applyWaivers(r *report.Report, waivers []Waiver, now time.Time) []report.Notice {
	today := now.UTC().Format(time.DateOnly)
	notices := dropExpiredMarks(r, today)
	for _, waiver := range waivers {
		if err := waiver.Check(); err != nil {
			notices = append(notices, report.Notice{Severity: report.Error, Message: err.Error(), Location: waiver.Location})
			continue
		}
		// One of several merged reports may have had no use for it.
		r.Notices = slices.DeleteFunc(r.Notices, func(n report.Notice) bool { return n.Kind == report.UnusedWaiver && n.Waiver == waiver.selectors() })
		if lastDay := waiver.Expires.Format(time.DateOnly); !waiver.Expires.IsZero() && today > lastDay {
			notices = append(notices, waiver.notice(report.Warning, "expired on "+lastDay+"; renew it or remove it"))
			continue
		}
		switch inScope, used := waiver.apply(r); {
		case used || r.Partial(): // What one shard leaves unused, another may use.
		case inScope:
			notices = append(notices, waiver.unused(report.Warning, "no finding matches it"))
		default:
			notices = append(notices, waiver.unused(report.Info, "it names nothing that this run judged"))
		}
	}
	return notices
}

// dropExpiredMarks makes the findings of a stored report count again when their waivers have run out.
func dropExpiredMarks(r *report.Report, today string) (notices []report.Notice) {
	drop := func(findings []report.Finding) (dropped bool) {
		for i, finding := range findings {
			if mark := finding.Waiver; mark != nil && mark.Expires != "" && today > mark.Expires {
				findings[i].Waiver, dropped = nil, true
				message := fmt.Sprintf("the report's waiver %q expired on %s", mark.Reason, mark.Expires)
				notices = append(notices, report.Notice{Severity: report.Warning, Message: message})
			}
		}
		return dropped
	}
	for i := range r.Images {
		if drop(r.Images[i].Findings) {
			updateVerdict(&r.Images[i])
		}
	}
	for _, workload := range r.Workloads {
		drop(workload.Findings)
	}
	return notices
}

// updateVerdict follows a change of waivers, where the verdict rests on the findings.
func updateVerdict(image *report.Image) {
	if image.Verdict != report.Inconclusive && image.Verdict != report.Failed {
		image.Verdict = report.VerdictOf(image.Findings)
	}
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
