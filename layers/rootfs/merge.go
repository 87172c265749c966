package rootfs

import "slices"

// Extractor names the code that unpacks layers on a node. They differ in a few corners.
type Extractor int

// The extractors.
const (
	// ContainersStorage is what CRI-O and podman use.
	ContainersStorage Extractor = iota
	// Containerd lets an implied parent keep its lower owner and mode, and accepts a repeated path.
	Containerd
)

// Problem is something in a layer that an extractor stumbles over.
type Problem struct {
	// Layer counts from 0.
	Layer   int
	Path    string
	Message string
	// Fatal is set when the extractor rejects the layer, so that the image cannot be pulled.
	Fatal bool
}

// Merge stacks layers, the lowest first, as an overlay file system does: each is unpacked
// alone into an empty directory and then laid over the ones before it.
func Merge(layers [][]Entry, extractor Extractor) (*Tree, []Problem) {
	tree := newTree()
	var problems []Problem
	for number, entries := range layers {
		upper := unpack(entries, number, extractor)
		upper.layOver(tree.root, upper.root)
		problems = append(problems, upper.problems...)
	}
	return tree, problems
}

// layOver merges the directory upper, of this layer, into the directory lower.
func (u *unpacked) layOver(lower, upper *Node) {
	keepsLower := upper.Entry == rootEntry || upper.Entry == impliedEntry && u.extractor == Containerd
	if !keepsLower {
		lower.Entry, lower.Layer = upper.Entry, upper.Layer
	}
	upper.settle()
	// overlayfs never treats the root of a layer as opaque.
	if lower.folder == nil || u.opaque[upper] && upper != u.root {
		lower.folder = new(folder)
	}
	rest := folder{sorted: lower.folder.sorted}
	merged := make([]*Node, 0, len(rest.sorted)+len(upper.children()))
	for _, child := range upper.children() {
		var below *Node
		i, found := rest.search(child.name)
		merged = append(merged, rest.sorted[:i]...)
		if rest.sorted = rest.sorted[i:]; found {
			below, rest.sorted = rest.sorted[0], rest.sorted[1:]
		}
		switch {
		case isWhiteout(child.Entry):
		case found && below.Type == Dir && child.Type == Dir:
			u.layOver(below, child)
			merged = append(merged, below)
		default:
			finish(child)
			merged = append(merged, child)
		}
	}
	lower.folder.sorted = append(merged, rest.sorted...)
}

// finish readies a node that has nothing below it, where whiteouts have nothing to hide.
func finish(node *Node) {
	if node.folder == nil {
		return
	}
	node.settle()
	node.folder.sorted = slices.DeleteFunc(node.folder.sorted, func(child *Node) bool { return isWhiteout(child.Entry) })
	for _, child := range node.folder.sorted {
		finish(child)
	}
}
