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

// oddBreak matches what YAML counts as the end of a line, and layout does not.
var oddBreak = regexp.MustCompile(`\r[^\n]|[\x{85}\x{2028}\x{2029}]`)

// yamlLike writes the changed trees of a document in its layout. It takes the most faithful text that reads back as it should.
func (d *document) yamlLike(roots []*yaml.Node) ([]byte, error) {
	want := make([]*yaml.Node, len(roots))
	for i, root := range roots {
		want[i] = resolved(root)
	}
	readsBack := func(text []byte) bool {
		got, err := (&document{text: text}).yamlTrees()
		return err == nil && slices.EqualFunc(got, want, func(a, b *yaml.Node) bool { return equal(resolved(a), b) })
	}
	if old, _ := d.yamlTrees(); len(old) == 1 && isBlock(old[0], roots[0]) && !oddBreak.Match(d.text) {
		l := layout{lines: slices.Collect(strings.Lines(string(d.text))), model: d.text}
		if text := []byte(l.block(old[0], roots[0], 0, len(l.lines))); readsBack(text) {
			return text, nil
		}
	}
	if text := d.whole(roots); readsBack(text) {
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
	if text := d.whole(want); readsBack(text) {
		return text, nil
	}
	return nil, errors.New("it cannot be written back without a change of meaning; make the cure by hand")
}

// whole leaves all but the preamble to the library.
func (d *document) whole(roots []*yaml.Node) []byte {
	text := slices.Clone(preamble.Find(d.text))
	marked := bytes.HasPrefix(d.text[len(text):], []byte("---"))
	for i, root := range roots {
		if i > 0 || marked {
			text = append(text, sameLineEnds([]byte("---\n"), d.text)...)
		}
		text = append(text, sameLineEnds(encode(root), d.text)...)
	}
	return text
}

// encode leaves out the comments above a tree. If the library fails, the result does not read back.
func encode(root *yaml.Node) []byte {
	if root.HeadComment = ""; len(root.Content) > 0 {
		root.Content[0].HeadComment = ""
	}
	visit(root, func(n *yaml.Node) {
		switch {
		case n.Tag == "!!merge":
			n.Tag = ""
		case n.Tag == "!!null" && n.Value == "":
			n.Value = "null" // in braces, the library would make it an empty string
		}
	})
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if errors.Join(encoder.Encode(root), encoder.Close()) != nil {
		return nil
	}
	return out.Bytes()
}

// layout keeps the lines of the entries that did not change. The library would drop blank lines, and indent and fold anew.
type layout struct {
	lines []string
	model []byte
}

// isBlock reports whether a collection has a line for each entry, and keeps that form.
func isBlock(old, changed *yaml.Node) bool {
	return len(old.Content) > 0 && len(changed.Content) > 0 && old.Kind == changed.Kind && old.Style == 0 && old.Anchor == changed.Anchor
}

// block writes a changed collection. The old one lies in the lines from and before end.
func (l layout) block(old, changed *yaml.Node, from, end int) string {
	width := 1 // of an entry, in nodes
	if old.Kind == yaml.MappingNode {
		width = 2
	}
	first := l.lines[old.Content[0].Line-1]
	indent := first[:len(first)-len(strings.TrimLeft(first, " "))]
	olds := slices.Collect(slices.Chunk(old.Content, width))
	// Entry i ends before line ends[i+1]. The comments and blank lines after it go with the next.
	ends, byLine := []int{from}, map[int]int{}
	for i, entry := range olds {
		stop := end
		if i+1 < len(olds) {
			stop = olds[i+1][0].Line - 1
		}
		for stop > entry[0].Line && isBetween(l.lines[stop-1], indent) {
			stop--
		}
		ends, byLine[entry[0].Line] = append(ends, stop), i
	}
	var out strings.Builder
	next := 0
	// above writes what stands above the old entries up to i, also above those that are gone.
	above := func(i int) {
		for ; next <= i; next++ {
			out.WriteString(l.text(ends[next], olds[next][0].Line-1))
		}
	}
	above(0)
	for entry := range slices.Chunk(changed.Content, width) {
		i, kept := byLine[entry[0].Line]
		if !kept || entry[0].Column != olds[i][0].Column {
			out.WriteString(l.fresh(changed.Kind, entry, indent))
			continue
		}
		above(i)
		start, was, is := entry[0].Line-1, olds[i][width-1], entry[width-1]
		switch {
		case slices.EqualFunc(olds[i], entry, sameSyntax):
			out.WriteString(l.text(start, ends[i+1]))
		case isBlock(was, is) && was.Content[0].Line-1 > start:
			out.WriteString(l.block(was, is, start, ends[i+1]))
		case isBlock(was, is) && was.Kind == yaml.MappingNode && strings.HasPrefix(l.lines[start], indent+"- "):
			// Whichever key comes first now takes the dash.
			l.lines[start] = strings.Replace(l.lines[start], "-", " ", 1)
			item := l.block(was, is, start, ends[i+1])
			at := len(preamble.FindString(item)) + len(indent)
			out.WriteString(item[:min(at, len(item))] + "-" + item[min(at+1, len(item)):])
		default:
			out.WriteString(l.fresh(changed.Kind, entry, indent))
		}
	}
	above(len(olds) - 1)
	return out.String() + l.text(ends[len(olds)], end)
}

func (l layout) text(from, end int) string {
	text := strings.Join(l.lines[min(from, end):end], "")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += string(sameLineEnds([]byte("\n"), l.model))
	}
	return text
}

// fresh has the library write one entry of a collection.
func (l layout) fresh(kind yaml.Kind, entry []*yaml.Node, indent string) string {
	entry[0].FootComment = ""
	var out []byte
	for line := range bytes.Lines(encode(&yaml.Node{Kind: kind, Content: entry})) {
		if len(line) > 1 {
			out = append(out, indent...)
		}
		out = append(out, line...)
	}
	return string(sameLineEnds(out, l.model))
}

// isBetween reports whether a line at the end of an entry is no part of it.
func isBetween(line, indent string) bool {
	content := strings.TrimSpace(line)
	return content == "" || !strings.HasPrefix(line, indent+" ") && (content[0] == '#' || content == "...")
}

func sameSyntax(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.Style == b.Style && a.Anchor == b.Anchor && slices.EqualFunc(a.Content, b.Content, sameSyntax)
}
