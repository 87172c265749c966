package rootfs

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
	// overlayfs never treats the root of a layer as opaque.
	if u.opaque[upper] && upper != u.root {
		lower.children = nil
	}
	for name, child := range upper.children {
		switch below := lower.children[name]; {
		case isWhiteout(child.Entry):
			delete(lower.children, name)
		case below != nil && below.Type == Dir && child.Type == Dir:
			u.layOver(below, child)
		default:
			if u.hasWhiteouts {
				dropWhiteouts(child)
			}
			lower.set(name, child)
		}
	}
}

// dropWhiteouts clears a new directory of whiteouts, which have nothing to hide there.
func dropWhiteouts(dir *Node) {
	for name, child := range dir.children {
		if isWhiteout(child.Entry) {
			delete(dir.children, name)
		} else {
			dropWhiteouts(child)
		}
	}
}
