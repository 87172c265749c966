package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

func writeText(o *output, r *report.Report, options Options) error {
	v := viewOf(r, options)
	short := newAbridger(v)
	if v.isFleet() {
		o.fleet(v, short)
	} else {
		o.sections(v.Workloads, short)
	}
	o.sections(v.Loose, short)
	if remark := short.remark(options.whereIsTheRest(strings.TrimSpace)); remark != "" {
		v.Notices = append(v.Notices, item{Tone: neutral, Title: remark})
	}
	if len(v.Workloads) == 0 && len(v.Loose) == 1 {
		o.endOfImage(r, v)
	} else {
		o.endOfMany(r, v)
	}
	return nil
}

// fleet writes one screen for whoever leads a migration, and then the workloads by their action.
func (o *output) fleet(v view, short *abridger) {
	o.census(v.Overview.Workloads)
	o.step("", v.Overview.Next)
	o.gap()
	o.item(v.Overview.Gate)
	for _, g := range v.Groups {
		o.heading(g.Tone, count(g.Count, "workload")+" "+g.Label)
		var told []section
		for _, s := range g.Workloads {
			if s.isQuiet() {
				o.title(s)
			} else {
				told = append(told, s)
			}
		}
		o.sections(told, short)
	}
	if len(v.Loose) > 0 {
		o.heading(neutral, count(len(v.Loose), "image")+" of no workload")
	}
}

func (o *output) endOfImage(r *report.Report, v view) {
	image, gate := v.Loose[0], v.Overview.Gate
	if image.counts == (counts{}) && !image.Unread {
		o.step(image.Tally(), step{})
	}
	o.notices(v.Notices)
	// The verdict alone would leave the exit code a riddle.
	if r.Partial() || gate.Tone != image.Tone && r.Gate.Outcome == report.GateFailed || image.Tone == bad && r.Gate.Outcome == report.GatePassed {
		o.blank = false
		o.item(gate)
	}
}

// endOfMany sums up, since the end of a long report is what a terminal or a job's log shows.
func (o *output) endOfMany(r *report.Report, v view) {
	summary := v.Overview
	o.notices(v.Notices)
	switch {
	case v.isFleet():
		summary.Workloads.Causes = nil
		o.census(summary.Workloads)
	case len(v.Loose) > 1 || len(r.Shards) > 0:
		o.troubleList(v.Loose)
		o.census(summary.Images)
	default:
		summary.Remarks = nil
	}
	for _, it := range append(summary.Remarks, summary.Gate) {
		o.gap()
		o.item(it)
	}
}

// troubleList names again what is in trouble.
func (o *output) troubleList(all []section) {
	const fewestSections, mostNamed, widestName = 5, 25, 60
	troubled := slices.DeleteFunc(slices.Clone(all), func(s section) bool { return s.Tone != bad })
	if len(all) < fewestSections || len(troubled) == 0 {
		return
	}
	shown, width := troubled[:min(len(troubled), mostNamed)], 0
	for _, s := range shown {
		width = min(max(width, len(s.Name)), widestName)
	}
	o.gap()
	o.line(o.bold.Render("What needs work"))
	for _, s := range shown {
		state := strings.ToLower(s.Status)
		if s.Needs != "" {
			state = "needs " + s.Needs
		}
		o.line(o.mark(s.Tone), " ", padded(s.Name, width+2), state)
	}
	if more := len(troubled) - len(shown); more > 0 {
		o.line(fmt.Sprintf("  and %d more; -o FILE.html or FILE.csv gives a table", more))
	}
}

func (o *output) census(c census) {
	o.gap()
	o.line(o.bold.Render(c.Headline()))
	for _, s := range c.Shares {
		o.line(fmt.Sprintf("%6d ", s.Count), o.mark(s.Tone), " ", s.Label)
	}
	if len(c.Causes) > 0 {
		o.gap()
		o.line(o.bold.Render("Commonest causes, by " + c.Noun + "s"))
	}
	for _, cause := range c.Causes {
		o.line(fmt.Sprintf("%6d ", cause.Count), o.mark(cause.Tone), " ", padded(cause.Rule, 20), cause.Detail)
	}
}
