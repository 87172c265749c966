package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

const (
	// tagColumn is where a verdict or a rule's name starts.
	tagColumn  = 64
	labelWidth = 11
	markWidth  = 2
	indent     = "    "
)

func writeText(o *output, r *report.Report, options Options) error {
	workloads, images := sections(r, options)
	all := slices.Concat(workloads, images)
	for i, s := range all {
		if i > 0 {
			o.line()
		}
		o.section(s, len(all) == 1)
	}
	if len(all) > 0 && len(r.Notices) > 0 {
		o.line()
	}
	for _, notice := range noticeItems(r.Notices) {
		lead := o.mark(notice.Tone) + " "
		for _, line := range o.wrapped(notice.Title, markWidth) {
			o.line(lead, line)
			lead = "  "
		}
	}
	switch view := overviewOf(r); {
	case len(all) != 1:
		if len(all)+len(r.Notices) > 0 {
			o.line()
		}
		o.troubleList(all)
		o.overview(view)
	case r.Partial(),
		view.Gate.Tone != all[0].Tone && r.Gate.Outcome == report.GateFailed,
		all[0].Tone == bad && r.Gate.Outcome == report.GatePassed:
		// The verdict alone would leave the exit code a riddle.
		o.item(view.Gate)
	}
	return nil
}

// section writes an image or a workload. Among many, one with no findings needs no closing line.
func (o *output) section(s section, alone bool) {
	heading := strings.TrimRight(o.bold.Render(s.Name)+"  "+s.Platform, " ")
	if s.Digest != "" {
		heading += "  " + o.faint.Render(s.Digest)
	}
	status := o.tones[s.Tone].Bold(true).Render(s.Status)
	if s.Under != "" {
		status += " under " + s.Under
	}
	o.tagged(heading, status)
	if len(s.Checks) > 0 {
		var checks []string
		for _, c := range s.Checks {
			checks = append(checks, o.mark(c.Tone)+" "+c.Name)
		}
		o.flow(checks[0], checks[1:]...)
	}
	o.facts(s.About)
	for i, event := range s.Events {
		if i == 0 || len(s.Events[i-1].Facts)+len(event.Facts) > 0 {
			o.line()
		}
		o.item(event)
	}
	for _, finding := range s.Findings {
		o.line()
		o.item(finding)
	}
	if len(s.Remarks) > 0 {
		o.line()
		o.facts(s.Remarks)
	}
	switch {
	case s.Repair != "":
		o.line()
		lead, command := s.Tally+"  "+repairLead(s), o.bold.Render(s.Repair)+" "+s.RepairNote
		if o.fits(lead + " " + command) {
			o.line(lead, " ", command)
		} else {
			o.line(lead, "\n", indent, command)
		}
	case len(s.Findings) > 0 || alone && s.Tally != "":
		o.line()
		o.line(s.Tally)
	}
}

// repairLead promises no more than fix can do.
func repairLead(s section) string {
	if s.Needs == "" || s.Needs == cureWords[report.CureFix] {
		return "To repair it:"
	}
	return "To repair part of it:"
}

func (o *output) item(it item) {
	lead, lines := o.mark(it.Tone)+" ", o.wrapped(it.Title, markWidth)
	for _, line := range lines[:len(lines)-1] {
		o.line(lead, o.bold.Render(line))
		lead = "  "
	}
	if last := lead + o.bold.Render(lines[len(lines)-1]); it.Tag == "" {
		o.line(last)
	} else {
		o.tagged(last, o.faint.Render(it.Tag))
	}
	o.facts(it.Facts)
	if it.Snippet != "" {
		o.line("\n", it.Snippet)
	}
}

func (o *output) facts(facts []fact) {
	for _, f := range facts {
		label := o.faint.Render(f.Label) + strings.Repeat(" ", max(labelWidth-len(f.Label), 1))
		for _, line := range f.Lines {
			parts := []string{line}
			if !isForPasting(f.Label, line) {
				parts = o.wrapped(line, len(indent)+labelWidth+markWidth)
			}
			for i, part := range parts {
				o.line(indent, label, strings.Repeat(" ", min(i, 1)*markWidth), part)
				label = strings.Repeat(" ", labelWidth)
			}
		}
	}
}

// troubleList names again what is in trouble, since the end of a long report is what a terminal or a job's log shows.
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
	o.line()
}

func (o *output) overview(view overview) {
	o.shares(view.Workloads, view.Admissions)
	o.shares(view.Images, view.Shares)
	if len(view.Causes) > 0 {
		o.line(o.bold.Render("Commonest causes, by images"))
		for _, c := range view.Causes {
			o.line(fmt.Sprintf("%6d ", c.Images), o.mark(c.Tone), " ", padded(c.Rule, 20), c.Detail)
		}
		o.line()
	}
	if view.BaseLayer != nil {
		o.item(*view.BaseLayer)
		o.line()
	}
	o.item(view.Gate)
}

func (o *output) shares(headline string, shares []share) {
	if headline == "" {
		return
	}
	o.line(o.bold.Render(headline))
	for _, s := range shares {
		o.line(fmt.Sprintf("%6d ", s.Count), o.mark(s.Tone), " ", s.Label)
	}
	o.line()
}

// plainFacts returns facts as the text format shows them, for formats that embed such a block.
func plainFacts(facts []fact) string {
	var lines []string
	for _, f := range facts {
		label := f.Label
		for _, line := range f.Lines {
			lines = append(lines, fmt.Sprintf("%-*s %s", labelWidth-1, label, line))
			label = ""
		}
	}
	return strings.Join(lines, "\n")
}
