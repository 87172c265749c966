// Package render writes a report in each of its formats.
//
// Text from an image or a manifest is hostile. Every format but JSON takes it from the
// view that view.go builds, where it is printable, and then applies its own escaping.
package render

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// Options hold what a rendering needs beyond the report.
type Options struct {
	// Rules give SARIF and HTML their help texts.
	Rules []report.Rule
	// Manifests are the paths that the run read its workloads from, if it was given any.
	Manifests []string
	// ImageFlags make fix and verify see an image as this run did. ManifestFlags do that for their --manifests, and PatchFlags for patch.
	ImageFlags, ManifestFlags, PatchFlags Flags
	// ReportFile holds this run's report as JSON, if any file does. It has an audit's pods, and what another format leaves out.
	ReportFile string
	// Warn, unless nil, is told when a format that only programs read had to be cut.
	Warn func(message string)
}

// whereIsTheRest ends a remark on what a format leaves out.
func (o Options) whereIsTheRest(quote func(string) string) string {
	if o.ReportFile == "" {
		return "Add " + quote("-o report.html") + " or " + quote("-o report.json") + " to get everything."
	}
	return quote(Printable(o.ReportFile)) + " has everything."
}

type format struct {
	name       string
	extensions []string
	write      func(*output, *report.Report, Options) error
	recognize  func(content []byte) bool
}

var formats = []format{
	{"text", []string{".txt", ".text", ".log"}, writeText, isText},
	{"json", []string{".json"}, writeJSON, isJSON},
	{"sarif", []string{".sarif", ".sarif.json"}, writeSARIF, isSARIF},
	{"junit", []string{".xml", ".junit"}, writeJUnit, isJUnit},
	{"markdown", []string{".md", ".markdown"}, writeMarkdown, isMarkdown},
	{"csv", []string{".csv"}, writeCSV, isCSV},
	{"html", []string{".html", ".htm"}, writeHTML, isHTML},
}

// Formats returns the names of the formats, the default first.
func Formats() []string {
	var names []string
	for _, format := range formats {
		names = append(names, format.name)
	}
	return names
}

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(file string) string {
	file = strings.ToLower(filepath.Base(file))
	for _, format := range slices.Backward(formats) { // .sarif.json before .json
		if slices.ContainsFunc(format.extensions, func(extension string) bool { return strings.HasSuffix(file, extension) }) {
			return format.name
		}
	}
	return ""
}

// Write renders a report that has been through a gate. Text is styled only if w is a terminal.
func Write(w io.Writer, name string, r *report.Report, options Options) error {
	i := slices.Index(Formats(), name)
	if i < 0 {
		return fmt.Errorf("unknown format %q", name)
	}
	out := newOutput(w)
	if err := formats[i].write(out, r, options); err != nil {
		return err
	}
	return out.Flush()
}

// output keeps the first write error until Flush, so that a renderer need not check each line.
type output struct {
	*bufio.Writer
	styles
	// width is that of the terminal, or 0 anywhere else.
	width int
	// margin starts each line. started is set after the first, and blank when the next is to follow an empty one.
	margin         string
	started, blank bool
}

func newOutput(w io.Writer) *output {
	return &output{Writer: bufio.NewWriter(w), styles: newStyles(w), width: terminalWidth(w)}
}

func (o *output) line(parts ...string) {
	if o.blank {
		_ = o.WriteByte('\n')
	}
	o.started, o.blank = true, false
	_, _ = o.WriteString(strings.TrimRight(o.margin+strings.Join(parts, ""), " ") + "\n")
}

// gap asks for one empty line between what was written and what may follow.
func (o *output) gap() { o.blank = o.started }

// Problems returns a line for each input that could not be read.
func Problems(r *report.Report) []string {
	var lines []string
	for _, image := range r.Images {
		if image.Verdict != report.Failed {
			continue
		}
		line := strings.ReplaceAll(image.Error, "\n", " ")
		if !strings.Contains(line, image.Reference) {
			line = image.Reference + ": " + line
		}
		lines = append(lines, Printable(line))
	}
	lines = append(lines, unreadWorkloads(r)...)
	for _, notice := range r.Notices {
		if notice.Severity == report.Error {
			lines = append(lines, noticeText(notice))
		}
	}
	return lines
}

// ErrorMessage returns err as it is shown on standard error.
func ErrorMessage(err error) string {
	return "uidready: " + strings.Join(printableLines(err.Error()), "\n  ")
}
