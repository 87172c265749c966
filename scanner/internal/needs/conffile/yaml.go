package conffile

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML reads "a.b: x" as "a: {b: x}", as Elasticsearch and Spring do, and a list as its key repeated.
func parseYAML(text string) ([]*Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, fmt.Errorf("parse YAML: %w", err)
	}
	var out outline
	for _, top := range document.Content {
		addYAMLMapping(&out, top, 0)
	}
	return out.top, out.err
}

func addYAMLMapping(out *outline, mapping *yaml.Node, depth int) {
	if mapping.Kind != yaml.MappingNode {
		return
	}
	for i := 0; i+1 < len(mapping.Content) && out.err == nil; i += 2 {
		key := mapping.Content[i]
		names := strings.Split(key.Value, ".")
		parents, name := names[:len(names)-1], names[len(names)-1]
		for _, parent := range parents {
			out.enter(&Node{Key: parent, Line: key.Line})
		}
		addYAMLValue(out, name, key.Line, mapping.Content[i+1], depth)
		for range parents {
			out.leave()
		}
	}
}

func addYAMLValue(out *outline, key string, line int, value *yaml.Node, depth int) {
	// Aliases can loop or multiply without ever adding a node.
	if out.count++; depth > maxDepth || out.count > maxNodes {
		out.err = errTooComplex
		return
	}
	switch {
	case value.Kind == yaml.AliasNode:
		addYAMLValue(out, key, line, value.Alias, depth+1)
	case value.Kind == yaml.SequenceNode:
		for _, item := range value.Content {
			if out.err == nil {
				addYAMLValue(out, key, item.Line, item, depth+1)
			}
		}
	case value.Kind == yaml.MappingNode && key == "<<":
		addYAMLMapping(out, value, depth+1)
	case value.Kind == yaml.MappingNode:
		out.enter(&Node{Key: key, Line: line})
		addYAMLMapping(out, value, depth+1)
		out.leave()
	case value.ShortTag() == "!!null":
		out.add(&Node{Key: key, Line: line})
	default:
		out.add(&Node{Key: key, Words: []string{value.Value}, Line: line})
	}
}
