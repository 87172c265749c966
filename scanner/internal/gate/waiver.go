package gate

import (
	"cmp"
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
	// As the only selector, it also accepts a container whose image cannot be checked.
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
		return !w.namesWorkload(c.Workload())
	}
	return w.Workload == "" || len(image.UsedBy) > 0 && !slices.ContainsFunc(image.UsedBy, otherWorkload)
}

func (w Waiver) namesWorkload(key string) bool {
	return w.Workload == "" || matchGlob(strings.ToLower(w.Workload), strings.ToLower(key))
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
			findings[i].Waiver = w.record()
		}
	}
	return matched
}

// record returns the waiver as a report holds it.
func (w Waiver) record() *report.Waiver {
	if w.Expires.IsZero() {
		return &report.Waiver{Reason: w.Reason}
	}
	return &report.Waiver{Reason: w.Reason, Expires: w.Expires.Format(time.DateOnly)}
}

// apply marks the findings of r. It reports whether r holds anything
// that the waiver is meant for, and whether a finding matched.
func (w Waiver) apply(r *report.Report, uses []report.Use) (inScope, used bool) {
	for i := range r.Images {
		image := &r.Images[i]
		if image.Verdict == report.Failed || !w.coversImage(*image) {
			continue
		}
		inScope = true
		if w.mark(image.Findings) {
			used = true
			image.UpdateVerdict()
		}
		// The source of a repair still needs its waiver.
		used = used || image.Fix != nil && slices.ContainsFunc(image.Fix.Cured, w.matches)
	}
	for i, workload := range r.Workloads {
		if w.Image != "" || !w.namesWorkload(workload.Key()) {
			continue
		}
		inScope = true
		used = w.mark(workload.Findings) || used
		if w.Rule+w.Path == "" && uses[i].Unread && !workload.ImagesSkipped {
			r.Workloads[i].Waiver, used = cmp.Or(workload.Waiver, w.record()), true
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
	notices, uses := dropExpiredMarks(r, today), r.Uses()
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
		switch inScope, used := waiver.apply(r, uses); {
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
	expired := func(mark *report.Waiver) bool {
		if mark == nil || mark.Expires == "" || today <= mark.Expires {
			return false
		}
		message := fmt.Sprintf("the report's waiver %q expired on %s", mark.Reason, mark.Expires)
		notices = append(notices, report.Notice{Severity: report.Warning, Message: message})
		return true
	}
	drop := func(findings []report.Finding) (dropped bool) {
		for i, finding := range findings {
			if expired(finding.Waiver) {
				findings[i].Waiver, dropped = nil, true
			}
		}
		return dropped
	}
	for i := range r.Images {
		if drop(r.Images[i].Findings) {
			r.Images[i].UpdateVerdict()
		}
	}
	for i, workload := range r.Workloads {
		drop(workload.Findings)
		if expired(workload.Waiver) {
			r.Workloads[i].Waiver = nil
		}
	}
	return notices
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
