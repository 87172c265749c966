package render

import (
	"fmt"
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// mostCauses is as many as a reader acts on. JSON has them all.
const mostCauses = 8

// overview is a report's summary in printable words.
type overview struct {
	// Images and Workloads are headlines such as "12 images", or "" if there are none.
	Images, Workloads string
	// Shares and Admissions split the images and the workloads, and leave out what is empty.
	Shares, Admissions []share
	Causes             []cause
	BaseLayer          *item
	Gate               item
}

type share struct {
	Tone tone
	// Class picks the colour in the HTML report.
	Class, Label string
	Count        int
}

type cause struct {
	Tone         tone
	Rule, Detail string
	Images       int
}

func overviewOf(r *report.Report) overview {
	summary := r.Summary
	view := overview{Gate: gateItem(*r.Gate)}
	if summary.Images > 0 || len(r.Shards) > 0 {
		view.Images = count(summary.Images, "image")
	}
	if len(r.Shards) == 1 && r.Partial() {
		view.Gate.Title += ", for shard " + r.Shards[0].String() + " alone"
	}
	if summary.Workloads > 0 {
		view.Workloads = count(summary.Workloads, "workload")
	}
	isEmpty := func(s share) bool { return s.Count == 0 }
	view.Shares = slices.DeleteFunc([]share{
		{good, "ready", "ready", summary.Ready},
		{doubt, "risk", "at risk", summary.AtRisk},
		{bad, "fix", "curable by uidready fix", summary.CurableByFix},
		{bad, "pod", "in need of a pod setting", summary.NeedPodSetting},
		{bad, "person", "in need of a person", summary.NeedPerson},
		{doubt, "unsure", "inconclusive", summary.Inconclusive},
		{bad, "unread", "ended in an error", summary.Unfinished},
	}, isEmpty)
	view.Admissions = slices.DeleteFunc([]share{
		{good, "ready", "admitted", summary.Admitted},
		{bad, "person", "rejected", summary.Workloads - summary.Admitted},
	}, isEmpty)
	for _, c := range summary.Causes[:min(len(summary.Causes), mostCauses)] {
		detail := ""
		if c.SubjectImages > 1 {
			detail = Printable(fmt.Sprintf("%s in %d", c.Subject, c.SubjectImages))
		}
		view.Causes = append(view.Causes, cause{severityTone(c.Severity), Printable(c.Rule), detail, c.Images})
	}
	if layer := summary.BaseLayer; layer != nil {
		title := fmt.Sprintf("Repairing one shared layer would cure %s", count(layer.Cures, "image"))
		if layer.Affects > layer.Cures {
			title += fmt.Sprintf(" and help %d more", layer.Affects-layer.Cures)
		}
		if layer.Cures == 0 {
			title = fmt.Sprintf("One shared layer causes errors in %d images, though each has others too", layer.Affects)
		}
		facts := addFact(addFact(addFact(nil, "layer", layer.Digest), "made by", shortStep(layer.Step)), "found in", layer.Example)
		view.BaseLayer = &item{Tone: neutral, Title: title, Facts: facts}
	}
	return view
}

func gateItem(gate report.Gate) item {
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
