package recipes

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/scanner/suggest"
)

// decoder reads the YAML of one recipe strictly, and remembers the first mistake.
type decoder struct {
	file   string
	recipe *recipe
	// defining is the variable whose value is being read, and uses lists the references to variables.
	defining string
	uses     []use
	err      error
}

type use struct {
	name, by string
	node     *yaml.Node
}

// fields maps the keys that a mapping may have to what reads each.
type fields map[string]func(*yaml.Node)

// into makes the reader of a field from the place of its value and the way to decode it.
func into[T any](target *T, decode func(*yaml.Node) T) func(*yaml.Node) {
	return func(node *yaml.Node) { *target = decode(node) }
}

// listOf decodes a list, or a lone item as a list of one.
func listOf[T any](decode func(*yaml.Node) T) func(*yaml.Node) []T {
	return func(node *yaml.Node) []T {
		if node.Kind != yaml.SequenceNode {
			return []T{decode(node)}
		}
		var list []T
		for _, item := range node.Content {
			list = append(list, decode(item))
		}
		return list
	}
}

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%s:%d: %s", d.file, node.Line, fmt.Sprintf(format, args...))
	}
}

func (d *decoder) failUnknown(node *yaml.Node, kind, name string, known []string) {
	slices.Sort(known)
	d.fail(node, "unknown %s %q: %s", kind, name, suggest.Hint(name, known))
}

func (d *decoder) expect(node *yaml.Node, kind yaml.Kind, wanted string) bool {
	switch {
	case node.Kind == yaml.AliasNode:
		d.fail(node, `YAML aliases are not supported: quote a text that starts with "*", or share a value under "vars"`)
	case node.Kind != kind || node.ShortTag() == "!!null":
		d.fail(node, "expected %s", wanted)
	}
	return d.err == nil
}

// pairs visits the keys and values of a mapping.
func (d *decoder) pairs(node *yaml.Node, visit func(key, value *yaml.Node)) {
	if !d.expect(node, yaml.MappingNode, `lines of "key: value"`) {
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		if name := d.text(pair[0]); seen[name] {
			d.fail(pair[0], "the key %q is given twice: keep one", name)
		}
		seen[pair[0].Value] = true
		visit(pair[0], pair[1])
	}
}

func (d *decoder) mapping(node *yaml.Node, sets ...fields) {
	known := fields{}
	for _, set := range sets {
		maps.Copy(known, set)
	}
	d.pairs(node, func(key, value *yaml.Node) {
		if read, ok := known[key.Value]; ok {
			read(value)
		} else {
			d.failUnknown(key, "key", key.Value, slices.Collect(maps.Keys(known)))
		}
	})
}

func (d *decoder) text(node *yaml.Node) string {
	d.expect(node, yaml.ScalarNode, "a text")
	return node.Value
}

func (d *decoder) boolean(node *yaml.Node) bool {
	var result bool
	if d.expect(node, yaml.ScalarNode, "true or false") && node.Decode(&result) != nil {
		d.fail(node, "expected true or false, not %q", node.Value)
	}
	return result
}

// oneOf returns the position of a word among the known ones.
func (d *decoder) oneOf(node *yaml.Node, kind string, known []string) int {
	at := slices.Index(known, d.text(node))
	if at < 0 {
		d.failUnknown(node, kind, node.Value, slices.Clone(known))
	}
	return max(at, 0)
}

func (d *decoder) pattern(node *yaml.Node) *regexp.Regexp {
	return d.compile(node, d.text(node))
}

// wholePattern must match all of a text, in any letter case.
func (d *decoder) wholePattern(node *yaml.Node) *regexp.Regexp {
	return d.compileWhole(node, d.text(node))
}

func (d *decoder) compileWhole(node *yaml.Node, expression string) *regexp.Regexp {
	d.compile(node, expression) // so that a mistake is quoted as it was written
	return d.compile(node, `(?i)^(?:`+expression+`)$`)
}

func (d *decoder) compile(node *yaml.Node, expression string) *regexp.Regexp {
	compiled, err := regexp.Compile(expression)
	if err != nil {
		d.fail(node, "%v", err)
	}
	return compiled
}
