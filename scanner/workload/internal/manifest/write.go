package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
)

// Change puts another pod template in the place of a workload's own.
type Change struct {
	Workload *Workload
	Template *corev1.PodTemplateSpec
}

// origin is where a workload's pod was read: in which tree of which document, and at which keys and indexes.
type origin struct {
	document *document
	root     int
	path     []string
}

// Write returns the input as one stream, with the changes made. A document without a change stays as it was.
func (inv *Inventory) Write(changes []Change) ([]byte, error) {
	byDocument := map[*document][]Change{}
	for _, change := range changes {
		d := change.Workload.origin.document
		byDocument[d] = append(byDocument[d], change)
	}
	// A chart's values or a package.json beside the manifests would make kubectl fail.
	files := slices.DeleteFunc(slices.Clone(inv.sources), func(f *source) bool {
		return !f.named && !slices.ContainsFunc(f.documents, func(d *document) bool { return d.objects > 0 })
	})
	var out []byte
	for _, f := range files {
		for i, d := range f.documents {
			pieces, err := d.changed(byDocument[d])
			if err != nil {
				return nil, fmt.Errorf("cannot patch %s%s: %w", d.file, d.inLine(1), err)
			}
			for _, piece := range pieces {
				// kubectl takes a stream that begins with JSON for JSON throughout.
				if len(files) > 1 && (d.json || i == 0 && len(out) > 0) {
					out = separate(out, piece)
				}
				out = append(out, piece...)
			}
		}
	}
	return out, nil
}

// separate ends a stream so that next begins a document of its own.
func separate(stream, next []byte) []byte {
	if len(stream) > 0 && !bytes.HasSuffix(stream, []byte("\n")) {
		stream = append(stream, '\n')
	}
	switch {
	case bytes.HasPrefix(next, []byte("---")):
		return stream
	case bytes.HasPrefix(next, []byte("%")):
		return append(stream, sameLineEnds([]byte("...\n"), next)...)
	}
	return append(stream, sameLineEnds([]byte("---\n"), next)...)
}

// sameLineEnds goes by most lines, since Helm puts lines of its own before those of a template.
func sameLineEnds(text, model []byte) []byte {
	if 2*bytes.Count(model, []byte("\r\n")) > bytes.Count(model, []byte("\n")) {
		return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text
}

// changed returns the text of a document with the changes made. A stream of JSON values comes in one piece for each.
func (d *document) changed(changes []Change) ([][]byte, error) {
	if d.json {
		if roots, pieces, err := jsonTrees(d.text); err == nil {
			for i, root := range roots {
				if edited, err := edit(root, i, changes); err != nil {
					return nil, err
				} else if edited {
					pieces[i] = jsonLike(root, pieces[i])
				}
			}
			return pieces, nil
		}
	}
	if len(changes) == 0 {
		return [][]byte{d.text}, nil
	}
	roots, err := d.yamlTrees()
	for i := 0; i < len(roots) && err == nil; i++ {
		_, err = edit(roots[i], i, changes)
	}
	if err != nil {
		return nil, err
	}
	text, err := d.yamlLike(roots)
	return [][]byte{text}, err
}

// edit makes those of the changes that concern a document's tree of that index.
func edit(root *yaml.Node, index int, changes []Change) (edited bool, err error) {
	for _, change := range changes {
		w := change.Workload
		if w.origin.root != index {
			continue
		}
		before, err := treeOf(&w.Template)
		if err != nil {
			return false, err
		}
		after, err := treeOf(change.Template)
		if err != nil {
			return false, err
		}
		if w.SpecOnly {
			before, after = child(before, "spec"), child(after, "spec")
		}
		e := editor{root}
		pod := e.reach(w.origin.path)
		if pod == nil {
			return false, fmt.Errorf("a parameter holds the pod of %s; patch the output of oc process", w)
		}
		e.change(pod, before, after)
		edited = true
	}
	return edited, nil
}

func treeOf(template *corev1.PodTemplateSpec) (*yaml.Node, error) {
	encoded, err := json.Marshal(template)
	if err != nil {
		return nil, err
	}
	roots, _, err := jsonTrees(encoded)
	if err != nil {
		return nil, err
	}
	return roots[0], nil
}

var jsonIndent = regexp.MustCompile(`\n([ \t]*)\S`)

// jsonLike writes a tree with the indentation and the surrounding space of the text that it was read from.
func jsonLike(root *yaml.Node, model []byte) []byte {
	encoded := jsonWriter{verbatim: true}
	encoded.write(root)
	value := bytes.TrimSpace(model)
	if match := jsonIndent.FindSubmatch(value); match != nil {
		var indented bytes.Buffer
		_ = json.Indent(&indented, encoded.out, "", string(match[1])) // it was written a moment ago
		encoded.out = sameLineEnds(indented.Bytes(), value)
	}
	return bytes.Replace(model, value, encoded.out, 1)
}
