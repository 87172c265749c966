package manifest

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// preamble matches the markers and comments that stand before a document's content, such as Helm's "# Source:".
var preamble = regexp.MustCompile(`\A(?:(?:%.*|(?:---)?[ \t]*(?:#.*)?)\r?\n)*`)

// yamlLike writes trees in the layout of the text that they were read from.
func yamlLike(roots []*yaml.Node, model []byte) ([]byte, error) {
	want := make([]*yaml.Node, len(roots))
	for i, root := range roots {
		want[i] = resolved(root)
	}
	text, err := encodeYAML(roots, model)
	if err == nil && readsAs(text, want) {
		return text, nil
	}
	// The library garbles some folded and indented text, and never text in double quotes.
	for _, root := range want {
		visit(root, func(n *yaml.Node) {
			if strings.Contains(n.Value, "\n") {
				n.Style = yaml.DoubleQuotedStyle
			}
		})
	}
	if text, err = encodeYAML(want, model); err == nil && !readsAs(text, want) {
		err = errors.New("this document cannot be written back without a change of meaning; make the cure by hand")
	}
	return text, err
}

func readsAs(text []byte, want []*yaml.Node) bool {
	got, err := (&document{text: text}).yamlTrees()
	return err == nil && slices.EqualFunc(got, want, func(a, b *yaml.Node) bool { return equal(resolved(a), b) })
}

func encodeYAML(roots []*yaml.Node, model []byte) ([]byte, error) {
	head := preamble.Find(model)
	var out bytes.Buffer
	if bytes.HasPrefix(model[len(head):], []byte("---")) {
		out.WriteString("---\n")
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for i, root := range roots {
		if i == 0 {
			root.HeadComment = ""
			if len(root.Content) > 0 {
				root.Content[0].HeadComment = ""
			}
		}
		visit(root, func(n *yaml.Node) {
			switch {
			case n.Tag == "!!merge":
				n.Tag = ""
			case n.Tag == "!!null" && n.Value == "":
				n.Value = "null" // in braces, the library would make it an empty string
			}
		})
		if err := encoder.Encode(root); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return slices.Concat(head, sameLineEnds(out.Bytes(), model)), err
}
