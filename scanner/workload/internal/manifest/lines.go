package manifest

import (
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner/workload/internal/chart"
)

// A template is no YAML, so only what it spells out in the usual layout can be read.
var (
	literalKind = regexp.MustCompile(`(?m)^kind: *["']?(\w+)["']?\s*?$`)
	literalName = regexp.MustCompile(`(?m)^metadata:\s*\n(?:  .*\n)*?  name: *["']?([\w.-]+)["']?\s*?$`)
	anyObject   = regexp.MustCompile(`(?m)^\s*["']?kind["']?:|\{\{.*\b(?:include|template|tpl|toYaml|toJson)\b|\A[-\s]*\{[^{]`)
)

// outline is what a document shows of its object. kind is empty if it may be any, and name likewise.
type outline struct {
	kind, name string
	line       int
}

func outlineOf(d *document) (o outline) {
	if kinds := literalKind.FindAllSubmatchIndex(d.text, 2); len(kinds) == 1 && !strings.HasSuffix(string(d.text[kinds[0][2]:kinds[0][3]]), "List") {
		o.kind, o.line = string(d.text[kinds[0][2]:kinds[0][3]]), d.fileLine(lineAt(d.text, kinds[0][0]))
		if name := literalName.FindSubmatch(d.text); name != nil {
			o.name = string(name[1])
		}
	}
	return o
}

// traceLines gives each rendered document the line of its kind in its file, where only one document there can have made it.
func traceLines(documents []*document) {
	files := map[string][]outline{}
	for _, d := range documents {
		if d.line != 0 || chart.IsArchive(d.file) {
			continue
		}
		if _, read := files[d.file]; !read {
			files[d.file] = outlines(d.file)
		}
		made, makers := outlineOf(d), 0
		for _, o := range files[d.file] {
			// An overlay may add a prefix and a suffix to the name.
			if (o.kind == "" || o.kind == made.kind) && (made.name == "" || strings.Contains(made.name, o.name)) {
				d.madeAt, makers = o.line, makers+1
			}
		}
		if makers != 1 {
			d.madeAt = 0
		}
	}
}

func outlines(file string) (all []outline) {
	text, _ := textfile.Read(file) // it was rendered a moment ago, and without it there is only no line
	for _, d := range split(file, text) {
		if anyObject.Match(d.text) {
			all = append(all, outlineOf(d))
		}
	}
	return all
}
