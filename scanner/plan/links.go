package plan

import (
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
)

// hardLinks returns the names of each file of a tree that has several.
func hardLinks(tree *rootfs.Tree) map[rootfs.Location][]string {
	eachFile := func(visit func(name string, at rootfs.Location)) {
		tree.Walk("/", func(name string, n *rootfs.Node) bool {
			if n.Type != rootfs.Dir && n.Layer >= 0 {
				visit(name, n.Location())
			}
			return true
		})
	}
	// Counting first spares an image of a million files a list for each.
	counts := map[int][]int32{}
	eachFile(func(_ string, at rootfs.Location) {
		for len(counts[at.Layer]) <= int(at.Index) {
			counts[at.Layer] = append(counts[at.Layer], 0)
		}
		counts[at.Layer][at.Index]++
	})
	links := map[rootfs.Location][]string{}
	eachFile(func(name string, at rootfs.Location) {
		if counts[at.Layer][at.Index] > 1 {
			links[at] = append(links[at], name)
		}
	})
	return links
}

// namesOf returns every name of the file at a path. A layer has to carry them together, or the link would split.
func (p *Plan) namesOf(name string, n *rootfs.Node) []string {
	if n.Type == rootfs.Dir || p.links()[n.Location()] == nil {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(p.links()[n.Location()]), func(link string) bool {
		now := p.Tree.Lookup(link)
		return now == nil || now.Location() != n.Location() // the user has removed or replaced it
	})
}

// replace gives every name of a file new metadata.
func (p *Plan) replace(name string, n *rootfs.Node, entry *rootfs.Entry, reason string) {
	for _, link := range p.namesOf(name, n) {
		p.put(link, entry, n.Layer, reason)
	}
}
