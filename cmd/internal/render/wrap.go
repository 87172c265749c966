package render

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"golang.org/x/term"
)

// narrowest is the least width at which wrapping helps.
const narrowest = 60

func terminalWidth(w io.Writer) int {
	if file, ok := w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width >= narrowest {
			return width
		}
	}
	return 0
}

func (o *output) fits(line string) bool {
	return o.width == 0 || lipgloss.Width(strings.TrimRight(line, " ")) <= o.width
}

// indented sets off what write writes.
func (o *output) indented(write func()) {
	width := o.width
	o.margin, o.width = indent, max(width-len(indent), 0)
	write()
	o.margin, o.width = "", width
}

// flow writes the parts side by side, on as few lines as they fit.
func (o *output) flow(first string, rest ...string) {
	line := first
	for _, part := range rest {
		if o.fits(line + "  " + part) {
			line += "  " + part
		} else {
			o.line(line)
			line = part
		}
	}
	o.line(line)
}

// wrapped breaks printable text at spaces, to fit a terminal beside a margin. A path is never split.
func (o *output) wrapped(text string, margin int) []string {
	if o.width == 0 {
		return []string{text}
	}
	lines := []string{""}
	for word := range strings.SplitAfterSeq(text, " ") {
		last := &lines[len(lines)-1]
		if word != " " && strings.TrimSpace(*last) != "" && margin+lipgloss.Width(*last+strings.TrimSpace(word)) > o.width {
			lines = append(lines, Printable(word)) // It starts a line now, which has dangers of its own.
		} else {
			*last += word
		}
	}
	return lines
}

// isForPasting reports whether a line holds a command or a setting, which a line break would spoil.
func isForPasting(label, line string) bool {
	return slices.Contains([]string{"or use", "to check", "to build", "to sign", "pod needs"}, label) ||
		label == "fix" && (strings.HasPrefix(line, "RUN ") || strings.Contains(line, "oc adm "))
}

// tagged writes a line with a tag at its right, or below it where a terminal has no room.
func (o *output) tagged(line, tag string) {
	column := tagColumn - len(o.margin)
	if o.width > 0 {
		column = max(min(column, o.width-lipgloss.Width(tag)), 0)
		if !o.fits(padded(line, column) + tag) {
			o.line(line)
			line = ""
		}
	}
	o.line(padded(line, column), tag)
}
