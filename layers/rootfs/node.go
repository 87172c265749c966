package rootfs

import (
	"maps"
	"slices"
	"strings"
)

// NoLayer is the Layer of a node that no layer of the image set.
const NoLayer = -1

// Node is one name in a Tree. The names of a hard link share one Entry.
type Node struct {
	*Entry
	// Layer is the one that last set the path, from 0. A file's content lies there, at Entry.Index.
	Layer int

	name string
	// folder is nil until the node has children.
	folder *folder
}

// Location is where a file's content is stored. The names of a hard link share it.
type Location struct {
	Layer int
	Index int32
}

// Location returns the place of a file's content.
func (n *Node) Location() Location { return Location{n.Layer, n.Index} }

// folder holds children in a sorted slice, which is smaller than a map and needs no sorting for a walk.
type folder struct {
	sorted []*Node
	// late holds what a layer lists out of order in a large directory, until the layer is unpacked.
	late map[string]*Node
	// owner is the only tree that may change the folder and its node in place.
	owner *ownership
}

// ownership has a size so that no two are equal.
type ownership struct{ _ byte }

// IsDir reports whether n is a directory. It is false for nil, which stands for a missing path.
func (n *Node) IsDir() bool { return n != nil && n.Type == Dir }

// Names returns the names in a directory, sorted.
func (n *Node) Names() []string {
	children := n.children()
	names := slices.Grow([]string(nil), len(children))
	for _, child := range children {
		names = append(names, child.name)
	}
	return names
}

// Child returns the node of a name in a directory, or nil.
func (n *Node) Child(name string) *Node {
	if n.folder == nil {
		return nil
	}
	if i, found := n.folder.search(name); found {
		return n.folder.sorted[i]
	}
	return n.folder.late[name]
}

func (n *Node) children() []*Node {
	if n.folder == nil {
		return nil
	}
	return n.folder.sorted
}

func (f *folder) search(name string) (position int, found bool) {
	// Most layers list a directory in order.
	if end := len(f.sorted); end == 0 || f.sorted[end-1].name < name {
		return end, false
	}
	return slices.BinarySearchFunc(f.sorted, name, func(n *Node, name string) int { return strings.Compare(n.name, name) })
}

// set adds or replaces a child.
func (f *folder) set(child *Node) {
	if i, found := f.search(child.name); found {
		f.sorted[i] = child
	} else {
		f.sorted = slices.Insert(f.sorted, i, child)
	}
}

// gather is set for a layer being unpacked, where inserting each of a million names in place would take quadratic time.
func (n *Node) gather(child *Node) {
	const largest = 256
	if n.folder == nil {
		n.folder = new(folder)
	}
	f := n.folder
	if f.late == nil {
		if i, _ := f.search(child.name); len(f.sorted)-i <= largest {
			f.set(child)
			return
		}
		f.late = map[string]*Node{}
	}
	if i, found := f.search(child.name); found {
		f.sorted[i] = child
	} else {
		f.late[child.name] = child
	}
}

// settle sorts in what gather has left over.
func (n *Node) settle() {
	if f := n.folder; f != nil && f.late != nil {
		f.sorted = slices.AppendSeq(slices.Grow(f.sorted, len(f.late)), maps.Values(f.late))
		slices.SortFunc(f.sorted, func(a, b *Node) int { return strings.Compare(a.name, b.name) })
		f.late = nil
	}
}
