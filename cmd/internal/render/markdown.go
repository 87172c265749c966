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
	workloads, images := sections(r, options)
	all := slices.Concat(workloads, images)
	page := captured(func(o *output) { o.markdownHead(r, all) })
	// The worst come first, so that they are not the ones to be left out.
	slices.SortStableFunc(all, func(a, b section) int { return b.Tone.Rank() - a.Tone.Rank() })
	leftOut := 0
	for i, s := range all {
		if len(all) > 1 && s.Tone == good && len(s.Findings)+len(s.Events)+len(s.Remarks) == 0 {
			continue
		}
		if detail := captured(func(o *output) { o.markdownSection(s) }); i == 0 || leftOut == 0 && len(page)+len(detail) <= commentBytes {
			page += detail
		} else {
			leftOut++
		}
	}
	if leftOut > 0 {
		page += fmt.Sprintf("\nThe detail of %d more does not fit in a comment. The other formats have it.\n", leftOut)
	}
	_, err := o.WriteString(page)
	return err
}

// commentBytes stays below the 65,536 characters that GitHub allows in a comment.
const commentBytes = 60_000

func captured(write func(*output)) string {
	var text strings.Builder
	out := newOutput(&text)
	write(out)
	_ = out.Flush() // A Builder takes everything.
	return text.String()
}

func (o *output) markdownHead(r *report.Report, all []section) {
	view := overviewOf(r)
	o.line("## uidready")
	o.line()
	o.line(view.Gate.Tone.Mark(), " **", view.Gate.Title, "**")
	if len(all) > 1 {
		o.markdownOverview(view)
		o.tableHead("", "Name", "Platform", "Verdict", "Errors", "Warnings", "Needs")
		for _, s := range all {
			o.tableRow(s.Tone.Mark(), codeSpan(s.Name), codeSpan(s.Platform), s.Status, strconv.Itoa(s.Errors), strconv.Itoa(s.Warnings), s.Needs)
		}
	}
	if len(r.Notices) > 0 {
		o.line()
	}
	for _, notice := range noticeItems(r.Notices) {
		o.line("- ", notice.Tone.Mark(), " ", codeSpan(notice.Title))
	}
}

func (o *output) markdownOverview(view overview) {
	o.markdownShares(view.Workloads, view.Admissions)
	o.markdownShares(view.Images, view.Shares)
	if len(view.Causes) > 0 {
		o.tableHead("", "Commonest causes", "Images", "Most often")
		for _, c := range view.Causes {
			o.tableRow(c.Tone.Mark(), codeSpan(c.Rule), strconv.Itoa(c.Images), codeSpan(c.Detail))
		}
	}
	if layer := view.BaseLayer; layer != nil {
		o.line()
		o.line(layer.Title, ":")
		o.fenced("text", plainFacts(layer.Facts))
	}
}

func (o *output) markdownShares(headline string, shares []share) {
	if len(shares) == 0 {
		return
	}
	var parts []string
	for _, s := range shares {
		parts = append(parts, fmt.Sprintf("%d %s", s.Count, s.Label))
	}
	o.line()
	o.line("**", headline, ":** ", strings.Join(parts, "; "), ".")
}

func (o *output) markdownSection(s section) {
	o.line()
	o.line("### ", s.Tone.Mark(), " ", codeSpan(s.Name), " ", s.Status)
	if s.Under != "" {
		o.line()
		o.line(s.Tally, " Judged under ", codeSpan(s.Under), ". ", codeSpan(strings.TrimSpace(s.Platform+" "+s.Digest)))
	}
	o.fenced("text", plainFacts(s.About))
	for _, it := range slices.Concat(s.Events, s.Findings) {
		o.line()
		o.line(it.Tone.Mark(), " **", codeSpan(it.Title), "** ", codeSpan(it.Tag))
		o.fenced("text", plainFacts(it.Facts))
		o.fenced("yaml", it.Snippet)
	}
	o.fenced("text", plainFacts(s.Remarks))
	if s.Repair != "" {
		o.line()
		o.line(repairLead(s), " ", codeSpan(s.Repair), " ", s.RepairNote)
	}
}

func (o *output) tableHead(titles ...string) {
	o.line()
	o.tableRow(titles...)
	o.line(strings.Repeat("|---", len(titles)), "|")
}

func (o *output) tableRow(cells ...string) {
	for _, cell := range cells {
		// A bar ends a cell even inside a code span, and a backslash before it would undo its escape.
		fmt.Fprint(o, "| ", strings.NewReplacer(`\|`, `\x5c\|`, "|", `\|`).Replace(cell), " ")
	}
	o.line("|")
}

func (o *output) fenced(language, text string) {
	if text != "" {
		fence := backticksBeyond(text, 3)
		o.line()
		o.line(fence, language, "\n", text, "\n", fence)
	}
}

func codeSpan(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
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
