package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// writeMarkdown writes for a pull request: the answer first, then the detail of whatever has any.
// All text from outside stands in code spans and fenced blocks, where no link, mention or tag is live.
func writeMarkdown(o *output, r *report.Report, options Options) error {
	v := viewOf(r, options)
	c := comment{head: markdownHead(v)}
	var all []section
	for _, g := range v.Groups {
		all = append(all, g.Workloads...)
	}
	all = append(all, slices.SortedStableFunc(slices.Values(v.Loose), func(a, b section) int { return b.Tone.Rank() - a.Tone.Rank() })...)

	if len(all) > 1 {
		c.addRows(all[:len(v.Workloads)], "Workload", "SCC", "Action", func(s section) string { return s.SCC })
		c.addRows(all[len(v.Workloads):], "Image", "Platform", "Needs", func(s section) string { return s.Platform })
	}
	list := c.notices.add(nil, "\n")
	for _, notice := range v.Notices {
		c.notices.add(list, "- "+notice.Tone.Mark()+" "+codeSpan(notice.Title)+"\n").counts("notice", weightOf(notice.Tone, notice.Stops))
	}
	short := newAbridger(v)
	for _, g := range v.Groups {
		var heading *piece
		if v.isFleet() {
			heading = c.details.add(nil, "\n## "+count(g.Count, "workload")+" "+g.Label+"\n")
		}
		for _, s := range g.Workloads {
			if len(all) == 1 || !s.isQuiet() {
				c.addSection(heading, "###", s, short)
			}
		}
	}
	var heading *piece
	if v.isFleet() {
		heading = c.details.add(nil, "\n## "+count(len(v.Loose), "image")+" of no workload\n")
	}
	for _, s := range all[len(v.Workloads):] {
		if len(all) == 1 || !s.isQuiet() || s.Tone != good {
			c.addSection(heading, "###", s, short)
		}
	}
	rest := options.whereIsTheRest(codeSpan)
	if remark := short.remark(rest); remark != "" {
		c.head += "\n" + remark + "\n"
	}
	_, err := o.WriteString(c.fitted(rest))
	return err
}

func markdownHead(v view) string {
	summary := v.Overview
	head := "## uidready\n\n" + summary.Gate.Tone.Mark() + " **" + summary.Gate.Title + "**\n"
	if v.isFleet() {
		head += markdownCensus(summary.Workloads) + markdownStep(summary.Next)
	}
	if len(v.Loose) > 1 {
		head += markdownCensus(summary.Images)
	}
	if v.isFleet() || len(v.Loose) > 1 {
		for _, remark := range summary.Remarks {
			head += "\n" + remark.Title + ".\n" + fencedFacts(remark.Facts)
		}
	}
	return head
}

func markdownCensus(c census) string {
	var parts []string
	for _, s := range c.Shares {
		parts = append(parts, fmt.Sprintf("%d %s", s.Count, s.Label))
	}
	text := "\n**" + c.Headline() + ":** " + strings.Join(parts, "; ") + ".\n"
	if len(c.Causes) > 0 {
		text += tableHead("", "Commonest causes", "By "+c.Noun+"s", "Most often")
	}
	for _, cause := range c.Causes {
		text += tableRow(cause.Tone.Mark(), codeSpan(cause.Rule), strconv.Itoa(cause.Count), codeSpan(cause.Detail))
	}
	return text
}

func markdownStep(next step) string {
	if next.Lead == "" {
		return ""
	}
	text := "\n" + next.Lead + "\n" + fenced("sh", strings.Join(next.Commands, "\n"))
	if next.Note != "" {
		text += "\n" + next.Note + "\n"
	}
	return text
}

// addRows adds a table, whose third column is what detail returns.
func (c *comment) addRows(sections []section, kind, detailTitle, needsTitle string, detail func(section) string) {
	table := c.rows.add(nil, tableHead("", kind, detailTitle, "Verdict", "Errors", "Warnings", needsTitle))
	for _, s := range sections {
		row := tableRow(s.Tone.Mark(), codeSpan(s.Name), codeSpan(detail(s)), s.Status, strconv.Itoa(s.Errors), strconv.Itoa(s.Warnings), s.Needs)
		c.rows.add(table, row).counts("table row", weightOf(s.Tone, s.Stops))
	}
}

// addSection adds an image, or a workload with its images. Its heading and its end are shown with any part of it.
func (c *comment) addSection(parent *piece, level string, s section, short *abridger) {
	text := "\n" + level + " " + s.Tone.Mark() + " " + codeSpan(s.Name) + " " + strings.TrimSpace(s.Status+" "+codeSpan(s.Under)) + "\n"
	if !s.Unread {
		text += "\n" + strings.TrimSpace(s.Tally()+" "+codeSpan(strings.TrimSpace(s.Platform+" "+s.Digest))) + "\n"
	}
	heading := c.details.add(parent, text+fencedFacts(s.Head()))
	if len(s.Findings)+len(s.Images) == 0 || s.Stops && s.Errors == 0 {
		heading.counts("section", weightOf(s.Tone, s.Stops))
	}
	for i, it := range slices.Concat(s.Events, s.Findings) {
		text := "\n" + strings.TrimSpace(it.Tone.Mark()+" **"+codeSpan(it.Title)+"** "+codeSpan(it.Tag)) + "\n" + fencedFacts(it.Facts) + fenced("yaml", it.Snippet)
		if added := c.details.add(heading, text); i < len(s.Events) {
			added.counts("repair or run note", weightOf(neutral, false))
		} else {
			added.counts(map[tone]string{bad: "error", doubt: "warning", neutral: "lesser finding"}[it.Tone], weightOf(it.Tone, it.Stops))
		}
	}
	for _, image := range s.Images {
		c.addSection(heading, level+"#", short.image(image, s.Name), short)
	}
	c.details.end(heading, fencedFacts(s.Foot())+markdownStep(s.Next))
}

func tableHead(titles ...string) string {
	return "\n" + tableRow(titles...) + strings.Repeat("|---", len(titles)) + "|\n"
}

// cellEscapes are needed as a bar ends a cell even inside a code span, and a backslash before it would undo its escape.
var cellEscapes = strings.NewReplacer(`\|`, `\x5c\|`, "|", `\|`)

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = cellEscapes.Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func fencedFacts(facts []fact) string { return fenced("text", plainFacts(shortened(facts))) }

func fenced(language, text string) string {
	if text == "" {
		return ""
	}
	text = excerpt(text, longestBlock)
	fence := backticksBeyond(text, 3)
	return "\n" + fence + language + "\n" + text + "\n" + fence + "\n"
}

func codeSpan(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	text = excerpt(text, longestLine)
	ticks := backticksBeyond(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// backticksBeyond returns a run of backticks that text does not hold.
func backticksBeyond(text string, least int) string {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", max(longest+1, least))
}
