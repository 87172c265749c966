package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

const maxJSONDepth = 1000

// jsonTrees reads a stream of JSON values into the trees that YAML gives, lines included, and cuts the text into a piece for each.
// The YAML parser would refuse some valid JSON, such as an escaped emoji.
func jsonTrees(text []byte) (roots []*yaml.Node, pieces [][]byte, err error) {
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	r.UseNumber()
	for len(bytes.TrimSpace(text[r.InputOffset():])) > 0 {
		start := r.InputOffset()
		root, err := r.value(0)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return roots, pieces, &problem{lineAt(text, int(r.InputOffset())), "broken JSON: " + err.Error()}
		}
		end := r.InputOffset()
		if len(bytes.TrimSpace(text[end:])) == 0 {
			end = int64(len(text))
		}
		roots, pieces = append(roots, root), append(pieces, text[start:end])
	}
	return roots, pieces, nil
}

type jsonReader struct {
	*json.Decoder
	text    []byte
	line    int
	counted int64
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	if depth > maxJSONDepth {
		return nil, errors.New("it is nested too deeply")
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	r.line += bytes.Count(r.text[r.counted:r.InputOffset()], []byte("\n"))
	r.counted = r.InputOffset()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for r.More() {
			child, err := r.value(depth + 1)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = r.Token()
	case string:
		node.Style, node.Tag, node.Value = yaml.DoubleQuotedStyle, "!!str", token
	case nil:
		node.Value = "null"
	default:
		node.Value = fmt.Sprint(token)
	}
	return node, err
}
