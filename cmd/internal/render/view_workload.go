package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// actionWords holds the actions in the order of a report: the cheapest work first, and last what needs none.
var actionWords = []struct {
	action report.Action
	tone   tone
	// class picks the colour in the HTML report. name stands in a table, and label after a count.
	class, name, label string
}{
	{report.ActionPatch, bad, "pod", "patch", "curable by uidready patch"},
	{report.ActionFix, bad, "fix", "fix", "curable by uidready fix"},
	{report.ActionFixAndPatch, bad, "both", "fix and patch", "curable by fix and patch"},
	{report.ActionDecide, bad, "person", "decide", "in need of a decision"},
	{report.ActionAdmin, bad, "admin", "ask an administrator", "in need of an administrator"},
	{report.ActionCheck, doubt, "unread", "check the images", "admitted but unchecked"},
	{report.ActionVerify, doubt, "risk", "verify", "at risk, until verified"},
	{report.ActionWaived, neutral, "unsure", "waived", "rejected, but waived"},
	{report.ActionNone, good, "ready", "none", "ready to run unchanged"},
}

var workloadTones = map[report.WorkloadVerdict]tone{
	report.WorkloadReady:     good,
	report.WorkloadAtRisk:    doubt,
	report.WorkloadUnchecked: doubt,
	report.WorkloadNotReady:  bad,
	report.WorkloadRejected:  bad,
}

// group holds the workloads that need one action.
type group struct {
	share
	Workloads []section
}

// groupByAction sorts the sections of workloads into groups, of which none is empty.
func groupByAction(workloads []report.Workload, sections []section) (groups []group) {
	for _, words := range actionWords {
		g := group{share: share{Tone: words.tone, Class: words.class, Label: words.label}}
		for i, workload := range workloads {
			if workload.Action == words.action {
				if sections[i].Needs = words.name; len(workload.Changes) > 0 {
					g.Label = strings.Replace(g.Label, "unchanged", "as written out", 1)
				}
				g.Workloads = append(g.Workloads, sections[i])
			}
		}
		if g.Count = len(g.Workloads); g.Count > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

func workloadName(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

// workloadSection describes a workload with its images. images has a section for each of r.Images.
func workloadSection(r *report.Report, workload report.Workload, use report.Use, images []section, options Options) section {
	s := section{
		Name:      Printable(workloadName(workload.Kind, workload.Namespace, workload.Name)),
		Namespace: Printable(workload.Namespace),
		SCC:       Printable(workload.SCC),
		Status:    statusOf(string(workload.Verdict)),
		Tone:      workloadTones[workload.Verdict],
	}
	switch {
	case workload.Verdict == report.WorkloadUnchecked:
		s.Under = "but ADMITTED " + under(workload.SCC)
	case workload.Admitted:
		s.Under = under(workload.SCC)
	}
	s.addFindings(workload.Findings, "because", workload.Location, *r.Gate)
	s.About = addFact(s.About, "at", locationText(workload.Location))
	if workload.LeastSCC != workload.SCC {
		s.About = addFact(addFact(s.About, "account", workload.ServiceAccount), "least SCC", workload.LeastSCC)
	}
	s.Remarks = addFact(s.Remarks, "changed", workload.Changes...)
	if use.Unread && !workload.ImagesSkipped {
		s.Remarks = addFact(addFact(s.Remarks, "unchecked", unreadText(use)), "waived", waiverText(workload.Waiver))
	}
	s.Stops = s.Stops || use.Incomplete
	var used []report.Image
	for i, at := range use.Images {
		image := images[at].within(r.Images[at], workload)
		if len(use.Images)+len(use.Missing) > 1 {
			image.UsedBy = addFact(nil, "container", strings.Join(use.RunBy[i], ", "))
		}
		s.Images, used = append(s.Images, image), append(used, r.Images[at])
		s.addCounts(image.counts)
		s.Stops = s.Stops || image.Stops
	}
	s.Next = workloadStep(workload.Action, used, options)
	return s
}

// within returns the section of an image as it stands below one of its workloads.
func (s section) within(image report.Image, workload report.Workload) section {
	s.Checks, s.UsedBy, s.Next, s.Check = nil, nil, step{}, nil
	if s.Under != "" {
		s.Under = imageUnder(image, workload)
	}
	return s
}

func under(scc string) string {
	if scc == "" {
		return "with no SCC"
	}
	return "under " + Printable(scc)
}

// imageUnder says with which rights an image was judged for a workload. The reports of earlier releases lack Image.SCC.
func imageUnder(image report.Image, workload report.Workload) string {
	hasPatch := slices.ContainsFunc(workload.Findings, func(f report.Finding) bool { return f.Severity == report.Error && f.Cure == report.CurePod })
	scc, when := cmp.Or(workload.SCC, workload.LeastSCC), ", once admitted"
	switch {
	case workload.Admitted:
		scc, when = workload.SCC, ""
	case hasPatch || image.SCC != "" && image.SCC != scc:
		scc, when = cmp.Or(image.SCC, string(report.RestrictedV2)), ", once patched"
	}
	if image.Profile != report.RestrictedV2 && string(image.Profile) != scc {
		when += ", with the profile " + Printable(string(image.Profile))
	}
	return under(scc) + when
}

// unreadWorkloads returns a line for each workload that keeps a report from passing, as it lacks an image.
func unreadWorkloads(r *report.Report) (lines []string) {
	for i, use := range r.Uses() {
		if w := r.Workloads[i]; use.Incomplete {
			lines = append(lines, Printable(workloadName(w.Kind, w.Namespace, w.Name)+": "+unreadText(use)))
		}
	}
	return lines
}

// unreadText says what is missing of a workload, and the ways on.
func unreadText(use report.Use) string {
	what := "its images were not checked"
	if len(use.Missing) > 0 {
		what = "no image was checked for container " + strings.Join(use.Missing, ", ")
	}
	return what + "; name a Linux image in the manifest, waive the workload, or pass --skip-images"
}
