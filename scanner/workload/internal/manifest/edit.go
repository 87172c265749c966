package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// editor changes a tree as it was written, with its comments, anchors and merge keys.
// Whatever it changes it first makes private, so that no other user of an anchor sees the change.
type editor struct{ root *yaml.Node }

// reach returns the node at a path of keys and list indexes, ready to be changed, or nil if they lead nowhere.
func (e editor) reach(path []string) *yaml.Node {
	n := e.private(e.root)
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && n.Kind == yaml.SequenceNode {
			n = e.private(n.Content[i])
		} else if n.Kind == yaml.MappingNode {
			n = e.private(e.entry(n, step))
		} else {
			return nil
		}
	}
	return n
}

// change carries the difference between before and after over to n. Both are as Go encodes them, so they lack
// the fields that Go does not know, and have empty ones that n lacks.
func (e editor) change(n, before, after *yaml.Node) {
	e.private(n)
	switch sameKind := before != nil && before.Kind == after.Kind; {
	case sameKind && after.Kind == yaml.MappingNode && (n.Kind == yaml.MappingNode || n.ShortTag() == "!!null"):
		n.Kind, n.Tag, n.Value = yaml.MappingNode, "", ""
		e.changeMapping(n, before, after)
	case sameKind && after.Kind == yaml.SequenceNode && n.Kind == yaml.SequenceNode:
		e.changeList(n, before, after)
	default:
		e.discard(n)
		fresh := tidy(after)
		if quotes := n.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle); quotes != 0 && fresh.Tag == "!!str" {
			fresh.Style = quotes
		}
		n.Kind, n.Tag, n.Style, n.Value, n.Content = fresh.Kind, fresh.Tag, fresh.Style, fresh.Value, fresh.Content
	}
}

func (e editor) changeMapping(n, before, after *yaml.Node) {
	if len(n.Content) == 0 {
		n.Style = 0 // what fills a {} reads better as a block
	}
	for key := range pairs(before) {
		if child(after, key.Value) == nil {
			e.inherit(n, key.Value)
			e.remove(n, func(i int) bool { return n.Content[i].Value == key.Value })
		}
	}
	for key, value := range pairs(after) {
		if old := child(before, key.Value); old == nil || !equal(old, value) {
			e.change(e.entry(n, key.Value), old, value)
		}
	}
}

func (e editor) changeList(n, before, after *yaml.Node) {
	origins := align(before.Content, after.Content)
	for i, item := range n.Content {
		if !slices.Contains(origins, i) {
			e.discard(item)
		}
	}
	items := make([]*yaml.Node, len(origins))
	for i, origin := range origins {
		if origin < 0 {
			items[i] = tidy(after.Content[i])
			continue
		}
		if items[i] = n.Content[origin]; !equal(before.Content[origin], after.Content[i]) {
			e.change(items[i], before.Content[origin], after.Content[i])
		}
	}
	n.Content = items
}

// align gives each entry of after the index of the one in before that it stems from, or -1.
func align(before, after []*yaml.Node) []int {
	origins, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	sameName := func(a, b *yaml.Node) bool { return a.Kind == yaml.MappingNode && text(a, "name") == text(b, "name") }
	for _, same := range []func(a, b *yaml.Node) bool{equal, sameName} {
		for i := range after {
			for offset := 0; offset < len(before) && origins[i] < 0; offset++ {
				if j := (i + offset) % len(before); !taken[j] && same(before[j], after[i]) {
					origins[i], taken[j] = j, true
				}
			}
		}
	}
	return origins
}

// entry returns the value that counts for a key of a mapping. It adds the key if there is none.
func (e editor) entry(mapping *yaml.Node, key string) *yaml.Node {
	if child(mapping, key) == nil {
		e.inherit(mapping, key)
	}
	if child(mapping, key) == nil {
		mapping.Content = append(mapping.Content, tidy(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}), &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"})
	}
	return child(mapping, key)
}

// inherit spells out what a mapping gets through merge keys, if key is among it.
func (e editor) inherit(mapping *yaml.Node, key string) {
	isMerge := func(i int) bool { return mapping.Content[i].Tag == "!!merge" }
	merges := &yaml.Node{Kind: yaml.MappingNode}
	for i := 0; i < len(mapping.Content); i += 2 {
		if isMerge(i) {
			merges.Content = append(merges.Content, mapping.Content[i:i+2]...)
		}
	}
	inherited := resolved(merges)
	if child(inherited, key) == nil {
		return
	}
	e.remove(mapping, isMerge)
	var added []*yaml.Node
	for key, value := range pairs(inherited) {
		if child(mapping, key.Value) == nil {
			added = append(added, key, value)
		}
	}
	mapping.Content = append(added, mapping.Content...)
}

// remove takes out the entries of a mapping whose key is at an index that matches.
func (e editor) remove(mapping *yaml.Node, matches func(i int) bool) {
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if matches(i) {
			e.discard(mapping.Content[i])
			e.discard(mapping.Content[i+1])
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		}
	}
}

// private turns an alias into a copy, and gives the aliases of an anchor copies of their own.
func (e editor) private(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		spellOut(n)
	} else if n.Anchor != "" {
		visit(e.root, func(other *yaml.Node) {
			if other.Alias == n {
				spellOut(other)
			}
		})
		n.Anchor = ""
	}
	return n
}

// discard lets go of the anchors in a tree that is about to be dropped.
func (e editor) discard(n *yaml.Node) {
	visit(n, func(inner *yaml.Node) {
		if inner.Anchor != "" {
			e.private(inner)
		}
	})
}

func spellOut(alias *yaml.Node) {
	value := resolved(alias)
	alias.Kind, alias.Tag, alias.Style, alias.Value, alias.Content, alias.Alias = value.Kind, value.Tag, value.Style, value.Value, value.Content, nil
}

// resolved returns a copy of a tree without anchors, aliases and merge keys. The tree has been read, so it has no cycle.
func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	n = new(*n)
	n.Anchor, n.Content = "", slices.Clone(n.Content)
	for i, inner := range n.Content {
		n.Content[i] = resolved(inner)
	}
	if n.Kind == yaml.MappingNode {
		_ = flatten(n) // reading it would have failed
	}
	return n
}

func visit(n *yaml.Node, f func(*yaml.Node)) {
	f(n)
	for _, inner := range n.Content {
		visit(inner, f)
	}
}

func equal(a, b *yaml.Node) bool { return bytes.Equal(asJSON(a), asJSON(b)) }

// word is text that no version of YAML takes for a number or a date.
var word = regexp.MustCompile(`^[a-zA-Z/](?:[\w./:@-]*\w)?$`)

// tidy copies a tree that Go encoded, as a person would write it.
func tidy(n *yaml.Node) *yaml.Node {
	fresh := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value}
	if n.Tag == "!!str" && (!word.MatchString(n.Value) || oldBooleans[n.Value] != "") {
		fresh.Style = yaml.DoubleQuotedStyle
	}
	for key, value := range pairs(n) {
		if key.Value != "resources" || len(value.Content) > 0 {
			fresh.Content = append(fresh.Content, tidy(key), tidy(value))
		}
	}
	for i := 0; n.Kind == yaml.SequenceNode && i < len(n.Content); i++ {
		fresh.Content = append(fresh.Content, tidy(n.Content[i]))
	}
	return fresh
}
