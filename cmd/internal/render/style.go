package render

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// styles colour text for a terminal, in its own palette. Anywhere else, and under NO_COLOR, they change nothing.
type styles struct {
	tones       map[tone]lipgloss.Style
	bold, faint lipgloss.Style
}

func newStyles(w io.Writer) styles {
	renderer := lipgloss.NewRenderer(w)
	if _, isFile := w.(*os.File); !isFile {
		renderer.SetColorProfile(termenv.Ascii) // A report on its way to a file ignores CLICOLOR_FORCE.
	}
	colour := func(ansi string) lipgloss.Style { return renderer.NewStyle().Foreground(lipgloss.Color(ansi)) }
	return styles{
		tones: map[tone]lipgloss.Style{good: colour("2"), neutral: colour("6"), doubt: colour("3"), bad: colour("1")},
		bold:  renderer.NewStyle().Bold(true),
		faint: renderer.NewStyle().Faint(true),
	}
}

func (s styles) mark(t tone) string { return s.tones[t].Render(t.Mark()) }

// padded fills text up to a width, with two spaces at least.
func padded(text string, width int) string {
	return text + strings.Repeat(" ", max(width-lipgloss.Width(text), 2))
}
