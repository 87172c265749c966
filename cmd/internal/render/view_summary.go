package render

import (
	"fmt"
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// mostCauses is as many as a reader acts on, and as leave a fleet's overview on one screen. JSON has them all.
const mostCauses = 6

// overview is a report's summary in printable words.
type overview struct {
	Workloads, Images census
	// Next cures all the workloads that a command can cure.
	Next step
	// Remarks are about the images as a whole.
	Remarks []item
	Gate    item
}

// census sums up the images or the workloads.
type census struct {
	Noun  string
	Total int
	// Shares split the total, and leave out what is empty.
	Shares []share
	Causes []cause
}

// Headline is such as "12 images".
func (c census) Headline() string { return count(c.Total, c.Noun) }

type share struct {
	Tone tone
	// Class picks the colour in the HTML report.
	Class, Label string
	Count        int
}

type cause struct {
	Tone         tone
	Rule, Detail string
	Count        int
}

func (c *census) addCause(rule string, severity report.Severity, total int, subject string, withSubject int) {
	const longestName = 100
	if len(c.Causes) == mostCauses {
		return
	}
	added := cause{Tone: severityTone(severity), Rule: clipped(Printable(rule), longestName), Count: total}
	if withSubject > 1 {
		added.Detail = fmt.Sprintf("%s in %d", clipped(Printable(subject), longestName), withSubject)
	}
	c.Causes = append(c.Causes, added)
}

func overviewOf(r *report.Report, v view, options Options) overview {
	summary := r.Summary
	o := overview{Workloads: census{Noun: "workload", Total: summary.Workloads}, Images: imageCensus(summary), Gate: gateItem(r)}
	for _, g := range v.Groups {
		o.Workloads.Shares = append(o.Workloads.Shares, g.share)
	}
	for _, c := range summary.WorkloadCauses {
		o.Workloads.addCause(c.Rule, c.Severity, c.Workloads, c.Subject, c.SubjectWorkloads)
	}
	patched, fixed := summary.Needing(report.ActionPatch), summary.Needing(report.ActionFix)+summary.Needing(report.ActionFixAndPatch)
	if fixed > 0 {
		o.Next = workloadStep(report.ActionFixAndPatch, r.Images, options)
	} else if patched > 0 {
		o.Next = workloadStep(report.ActionPatch, nil, options)
	}
	if o.Next.Lead != "" {
		o.Next.Lead = "To cure " + count(patched+fixed, "workload") + ":"
	}
	if summary.BaseLayer != nil {
		o.Remarks = append(o.Remarks, baseLayerItem(*summary.BaseLayer))
	}
	o.Remarks = append(o.Remarks, signingItems(r.Images)...)
	return o
}

func imageCensus(summary *report.Summary) census {
	images := census{Noun: "image", Total: summary.Images, Shares: slices.DeleteFunc([]share{
		{good, "ready", "ready", summary.Ready},
		{doubt, "risk", "at risk", summary.AtRisk},
		{bad, "fix", "curable by uidready fix", summary.CurableByFix},
		{bad, "pod", "in need of a pod setting", summary.NeedPodSetting},
		{bad, "person", "in need of a person", summary.NeedPerson},
		{doubt, "unsure", "inconclusive", summary.Inconclusive},
		{bad, "unread", "ended in an error", summary.Unfinished},
	}, func(s share) bool { return s.Count == 0 })}
	for _, c := range summary.Causes {
		images.addCause(c.Rule, c.Severity, c.Images, c.Subject, c.SubjectImages)
	}
	return images
}

func baseLayerItem(layer report.BaseLayer) item {
	title := "Repairing one shared layer would cure " + count(layer.Cures, "image")
	if layer.Affects > layer.Cures {
		title += fmt.Sprintf(" and help %d more", layer.Affects-layer.Cures)
	}
	if layer.Cures == 0 {
		title = fmt.Sprintf("One shared layer causes errors in %d images, though each has others too", layer.Affects)
	}
	facts := addFact(addFact(addFact(nil, "layer", layer.Digest), "made by", shortStep(layer.Step)), "found in", layer.Example)
	return item{Tone: neutral, Title: title, Facts: facts}
}

// gateItem gives the gate's answer, and says what it leaves open.
func gateItem(r *report.Report) item {
	it := outcomeItem(*r.Gate)
	if len(r.Shards) == 1 && r.Partial() {
		it.Title += ", for shard " + r.Shards[0].String() + " alone"
	}
	if len(r.Images) == 0 && slices.ContainsFunc(r.Workloads, func(w report.Workload) bool { return w.ImagesSkipped }) {
		it.Title += ", for admission alone: no image was read"
	}
	if slices.ContainsFunc(r.Notices, func(n report.Notice) bool { return n.Kind == report.NotChecked }) {
		it.Title += "; the notices name input that was not checked"
	}
	return it
}

func outcomeItem(gate report.Gate) item {
	flags := "--fail-on " + string(gate.FailOn)
	if gate.FailOnUnknown {
		flags += " --fail-on-unknown"
	}
	switch gate.Outcome {
	case report.GatePassed:
		return item{Tone: good, Title: "Passed the gate (" + flags + ")"}
	case report.GateFailed:
		return item{Tone: bad, Title: "Failed the gate (" + flags + ")"}
	case report.GateInconclusive:
		return item{Tone: doubt, Title: "Could not tell: an image fails as its own user too"}
	}
	return item{Tone: bad, Title: "Could not finish: not everything could be read or written"}
}
