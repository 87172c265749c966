package render

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// tagColumn is where a verdict or a rule's name starts.
	tagColumn  = 64
	labelWidth = 11
	markWidth  = 2
	indent     = "    "
)

func (o *output) heading(t tone, title string) {
	o.gap()
	o.line(o.tones[t].Bold(true).Render("━━ " + title + " " + strings.Repeat("━", max(tagColumn-len(title)-6, 2))))
	o.gap()
}

func (o *output) title(s section) {
	heading := strings.TrimRight(o.bold.Render(s.Name)+"  "+s.Platform, " ")
	if s.Digest != "" {
		heading += "  " + o.faint.Render(s.Digest)
	}
	o.tagged(heading, strings.TrimSpace(o.tones[s.Tone].Bold(true).Render(s.Status)+" "+s.Under))
}

// sections writes images, or workloads with their images. One with no findings needs no closing line.
func (o *output) sections(sections []section, short *abridger) {
	for _, s := range sections {
		o.gap()
		o.body(s)
		for _, image := range s.Images {
			o.gap()
			o.indented(func() { o.body(short.image(image, s.Name)) })
		}
		if s.counts != (counts{}) || s.Next.Lead != "" {
			o.step(s.Tally(), s.Next)
		}
	}
}

func (o *output) body(s section) {
	o.title(s)
	if len(s.Checks) > 0 {
		var checks []string
		for _, c := range s.Checks {
			checks = append(checks, o.mark(c.Tone)+" "+c.Name)
		}
		o.flow(checks[0], checks[1:]...)
	}
	o.facts(s.Head())
	items := slices.Concat(s.Events, s.Findings)
	for i, it := range items {
		if i == 0 || i == len(s.Events) || len(items[i-1].Facts)+len(it.Facts) > 0 {
			o.gap()
		}
		o.item(it)
	}
	if foot := s.Foot(); len(foot) > 0 {
		o.gap()
		o.facts(foot)
	}
}

// step writes what to do next, after the tally. A command stays whole, on the same line if it is the only one and fits.
func (o *output) step(tally string, next step) {
	lead, lines := strings.TrimSpace(tally+"  "+next.Lead), slices.Clone(next.Commands)
	if lead == "" {
		return
	}
	o.gap()
	for i, command := range lines {
		lines[i] = o.bold.Render(command)
	}
	if len(lines) > 0 {
		lines[len(lines)-1] += " " + next.Note
	}
	if len(lines) == 1 && o.fits(lead+" "+lines[0]) {
		o.line(lead, " ", lines[0])
		return
	}
	for _, line := range o.wrapped(lead, 0) {
		o.line(line)
	}
	for _, line := range lines {
		o.line(indent, line)
	}
}

func (o *output) notices(notices []item) {
	o.gap()
	for _, notice := range notices {
		lead := o.mark(notice.Tone) + " "
		for _, line := range o.wrapped(notice.Title, markWidth) {
			o.line(lead, line)
			lead = "  "
		}
	}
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
