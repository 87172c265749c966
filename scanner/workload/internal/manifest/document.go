package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// A document is a piece of a file that is parsed by itself, so that a broken one spoils no other.
type document struct {
	file     string // empty for a cluster's answer
	template string
	line     int // of the first line of text; 0 if it was rendered, and so stands in no file
	// madeAt is, for a rendered one, the line of its file that makes the object, or 0 if that is not sure.
	madeAt int
	text   []byte
	json   bool
	// patchedAs is set for an object of an overlay: it is how a patch in that overlay names it.
	patchedAs *Key
	// objects counts those that parse found.
	objects int
}

// An addition records one object or notice. Parsing is parallel, and recording is not.
type addition func(*Inventory)

// problem is a fault at a line of a document.
type problem struct {
	line int
	text string
}

func (p *problem) Error() string { return p.text }

const unrendered = "this is an unrendered template: name its chart's directory, or render it first"

var (
	jsonStart  = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	yamlError  = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	helmAction = regexp.MustCompile(`(?m)^[^#\n]*\{\{[- ]*[.$/(a-zA-Z]`)
	helmSource = regexp.MustCompile(`(?m)\A(?:(?:---|#).*\n|\s*\n)*?# Source: (.*\S)`)
)

// split cuts a file at its "---" lines.
func split(file string, text []byte) []*document {
	// Each of several files that were joined may have brought a byte order mark.
	text = bytes.ReplaceAll(text, []byte("\n\uFEFF"), []byte("\n"))
	var documents []*document
	start, offset, first, line := 0, 0, 1, 1
	cut := func() {
		doc := &document{file: file, line: first, text: text[start:offset]}
		head := doc.text[:min(len(doc.text), 4096)]
		doc.json = jsonStart.Match(head)
		if match := helmSource.FindSubmatch(head); match != nil {
			doc.template = string(match[1])
		}
		documents = append(documents, doc)
		start, first = offset, line
	}
	for content := range bytes.Lines(text) {
		rest, marker := bytes.CutPrefix(content, []byte("---"))
		// A directive such as %YAML belongs to the marker that follows it.
		if marker && offset > start && text[start] != '%' && (len(rest) == 0 || rest[0] <= ' ') {
			cut()
		}
		offset += len(content)
		line++
	}
	cut()
	return documents
}

// at turns a line of the document into a place in its file.
func (d *document) at(line int) *report.Location {
	if d.file == "" {
		return nil
	}
	return &report.Location{File: d.file, Line: d.fileLine(line), Template: d.template}
}

func (d *document) fileLine(line int) int {
	if d.line == 0 {
		return d.madeAt
	}
	return d.line + max(line, 1) - 1
}

// inLine is a line of the document as a clause of a message.
func (d *document) inLine(line int) string {
	if d.line == 0 {
		return ""
	}
	return " in line " + strconv.Itoa(d.fileLine(line))
}

func (d *document) parse(namespace string, release scc.Release) []addition {
	p := parser{document: d, namespace: namespace, release: release}
	roots, err := d.trees()
	for i, root := range roots {
		p.root = i
		if err := p.tree(root); err != nil {
			p.fail(err, "")
		}
	}
	if err != nil {
		p.fail(err, "")
	}
	return p.additions
}

func (d *document) trees() ([]*yaml.Node, error) {
	if !d.json {
		return d.yamlTrees()
	}
	roots, _, err := jsonTrees(d.text)
	if err != nil && len(roots) == 0 {
		// YAML's flow style may begin like JSON.
		if flow, yamlErr := d.yamlTrees(); yamlErr == nil {
			return flow, nil
		}
	}
	return roots, err
}

func (d *document) yamlTrees() (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(d.text))
	for {
		var tree yaml.Node
		if err := decoder.Decode(&tree); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return roots, d.explain(err)
		}
		roots = append(roots, tree.Content...)
	}
}

func (d *document) explain(err error) error {
	if at := helmAction.FindIndex(d.text); at != nil {
		// A ConfigMap may rightly hold template text, so say what the parser saw as well.
		return &problem{lineAt(d.text, at[0]), unrendered + " (" + d.syntax(err).text + ")"}
	}
	return d.syntax(err)
}

func (d *document) syntax(err error) *problem {
	line, text := 0, err.Error()
	if match := yamlError.FindStringSubmatch(text); match != nil {
		line, _ = strconv.Atoi(cmp.Or(match[1], "0"))
		text = match[2]
	}
	return &problem{line, "broken YAML: " + withoutValues(text) + textfile.YAMLHint(string(d.text))}
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}
