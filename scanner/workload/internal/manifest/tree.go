package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
)

// maxAliased bounds the nodes that aliases may add to a document, which also ends a cycle.
const maxAliased = 100_000

// expand resolves aliases and merge keys, and keeps the last of two equal keys, as kubectl does.
func expand(root *yaml.Node) (*yaml.Node, error) {
	e := expansion{}
	return e.node(root, false)
}

type expansion struct{ aliased int }

func (e *expansion) node(n *yaml.Node, aliased bool) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n, aliased = n.Alias, true
	}
	if aliased {
		if e.aliased++; e.aliased > maxAliased {
			return nil, &problem{n.Line, "broken YAML: its aliases are circular or expand too far"}
		}
		n = new(*n)
		n.Content = slices.Clone(n.Content)
	}
	for i, child := range n.Content {
		var err error
		if n.Content[i], err = e.node(child, aliased); err != nil {
			return nil, err
		}
	}
	if n.Kind == yaml.MappingNode {
		return n, flatten(n)
	}
	return n, nil
}

func flatten(mapping *yaml.Node) error {
	var merged, own []*yaml.Node
	for key, value := range pairs(mapping) {
		switch {
		case key.Kind != yaml.ScalarNode:
			// "{{ x }}" is valid YAML: a mapping whose key is a mapping.
			return &problem{key.Line, unrendered}
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			for _, source := range slices.Backward(value.Content) {
				if source.Kind == yaml.MappingNode {
					merged = append(merged, source.Content...)
				}
			}
		default:
			own = append(own, key, value)
		}
	}
	all := append(merged, own...)
	last := make(map[string]int, len(all)/2)
	for i := 0; i < len(all); i += 2 {
		last[all[i].Value] = i
	}
	mapping.Content = all[:0]
	for i := 0; i < len(all); i += 2 {
		if last[all[i].Value] == i {
			mapping.Content = append(mapping.Content, all[i], all[i+1])
		}
	}
	return nil
}

// pairs yields the keys and values of a mapping, and nothing for any other node.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

// entries returns the items of a list, and nothing for any other node.
func entries(n *yaml.Node) []*yaml.Node {
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

// find follows keys and list indexes. It returns nil where they lead nowhere, with the line of the last key reached.
func find(n *yaml.Node, path ...string) (found *yaml.Node, line int) {
	for _, step := range path {
		var next *yaml.Node
		for key, value := range pairs(n) {
			if key.Value == step {
				next, line = value, key.Line
			}
		}
		if n != nil && n.Kind == yaml.SequenceNode {
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Content) {
				next, line = n.Content[i], n.Content[i].Line
			}
		}
		n = next
	}
	return n, line
}

func child(n *yaml.Node, path ...string) *yaml.Node {
	found, _ := find(n, path...)
	return found
}

func text(n *yaml.Node, path ...string) string {
	if found := child(n, path...); found != nil && found.ShortTag() != "!!null" {
		return found.Value
	}
	return ""
}

// decode fills value as the API server would, and returns the paths of the fields that it would drop.
func decode[T any](n *yaml.Node, value *T) (unknown []string, err error) {
	dropped, err := kjson.UnmarshalStrict(asJSON(n), value, kjson.DisallowUnknownFields)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		locate := jsonWriter{until: int(mismatch.Offset)}
		locate.write(n)
		given, _, _ := strings.Cut(mismatch.Value, " ")
		return nil, &problem{locate.line, fmt.Sprintf("%s must be of type %s, not %s, or the API server refuses it", mismatch.Field, mismatch.Type, given)}
	} else if err != nil {
		return nil, &problem{n.Line, err.Error()}
	}
	for _, err := range dropped {
		if field, ok := errors.AsType[kjson.FieldError](err); ok {
			unknown = append(unknown, field.FieldPath())
		}
	}
	return unknown, nil
}

type jsonWriter struct {
	out []byte
	// line is that of the last node that begins before the offset until.
	until, line int
	// verbatim keeps the spelling of numbers, in a tree that was read from JSON.
	verbatim bool
}

func asJSON(n *yaml.Node) []byte {
	var encoded jsonWriter
	encoded.write(n)
	return encoded.out
}

func (w *jsonWriter) write(n *yaml.Node) {
	if len(w.out) < w.until {
		w.line = n.Line
	}
	switch n.Kind {
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		for key, value := range pairs(n) {
			w.quote(key.Value)
			w.out = append(w.out, ':')
			w.write(value)
			w.out = append(w.out, ',')
		}
		w.close('}')
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for _, item := range n.Content {
			w.write(item)
			w.out = append(w.out, ',')
		}
		w.close(']')
	default:
		w.scalar(n)
	}
}

func (w *jsonWriter) close(bracket byte) {
	if last := len(w.out) - 1; w.out[last] == ',' {
		w.out = w.out[:last]
	}
	w.out = append(w.out, bracket)
}

// oldBooleans are words to YAML 1.2, but kubectl and Helm read YAML 1.1.
var oldBooleans = map[string]string{
	"y": "true", "Y": "true", "yes": "true", "Yes": "true", "YES": "true", "on": "true", "On": "true", "ON": "true",
	"n": "false", "N": "false", "no": "false", "No": "false", "NO": "false", "off": "false", "Off": "false", "OFF": "false",
}

func (w *jsonWriter) scalar(n *yaml.Node) {
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		w.out = append(w.out, "null"...)
		return
	case w.verbatim && tag != "!!str":
		w.out = append(w.out, n.Value...)
		return
	case n.Style == 0 && oldBooleans[n.Value] != "":
		w.out = append(w.out, oldBooleans[n.Value]...)
		return
	case tag == "!!bool", tag == "!!int", tag == "!!float":
		var value any
		if n.Decode(&value) == nil {
			if encoded, err := json.Marshal(value); err == nil {
				w.out = append(w.out, encoded...)
				return
			}
		}
	}
	w.quote(n.Value)
}

func (w *jsonWriter) quote(s string) {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		encoded, _ := json.Marshal(s) // a string always encodes
		w.out = append(w.out, encoded...)
		return
	}
	w.out = append(append(append(w.out, '"'), s...), '"')
}
