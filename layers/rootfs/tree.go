package rootfs

import (
	"path"
	"slices"
	"strings"
)

// Tree is a root file system. Reading it from several goroutines is safe.
type Tree struct {
	root  *Node
	owner *ownership
}

var (
	rootEntry    = &Entry{Type: Dir, Mode: 0o555}
	impliedEntry = &Entry{Type: Dir, Mode: 0o755}
)

func newTree() *Tree {
	return &Tree{root: &Node{Entry: rootEntry, Layer: NoLayer}, owner: &ownership{}}
}

// Clone returns a tree that can be changed without touching t. It copies nothing until then,
// so t must not be changed while the clone is in use.
func (t *Tree) Clone() *Tree {
	return &Tree{root: t.root, owner: &ownership{}}
}

// Lookup returns the node at a path that has no links in it, or nil.
func (t *Tree) Lookup(name string) *Node {
	node := t.root
	for _, part := range split(name) {
		if node = node.Child(part); node == nil {
			return nil
		}
	}
	return node
}

// Walk visits name and what lies below it in sorted order, following no link.
func (t *Tree) Walk(name string, visit func(path string, n *Node) (descend bool)) {
	if node := t.Lookup(name); node != nil {
		walk(path.Join("/", name), node, visit)
	}
}

func walk(name string, node *Node, visit func(string, *Node) bool) {
	if !visit(name, node) || node.folder == nil {
		return
	}
	prefix, children := strings.TrimSuffix(name, "/"), node.folder.sorted
	if node.folder.owner != nil {
		children = slices.Clone(children) // visit may change the directory
	}
	for _, child := range children {
		walk(prefix+"/"+child.name, child, visit)
	}
}

// Put sets the entry at a path that has no links in it. A directory put over a directory
// keeps its children. Missing parents become root's, with mode 0755.
func (t *Tree) Put(name string, entry *Entry, layer int) {
	parts := split(name)
	if entry.Type == Dir {
		dir := t.ownDir(parts)
		dir.Entry, dir.Layer = entry, layer
	} else if last := len(parts) - 1; last >= 0 {
		t.ownDir(parts[:last]).folder.set(&Node{Entry: entry, Layer: layer, name: parts[last]})
	}
}

// Remove takes a path, and what lies below it, out of the tree.
func (t *Tree) Remove(name string) {
	if parts := split(name); len(parts) > 0 && t.Lookup(name) != nil {
		f := t.ownDir(parts[:len(parts)-1]).folder
		i, _ := f.search(parts[len(parts)-1])
		f.sorted = slices.Delete(f.sorted, i, i+1)
	}
}

// ownDir returns the directory at parts, after making it and its ancestors this tree's own.
func (t *Tree) ownDir(parts []string) *Node {
	t.root = t.own(t.root)
	dir := t.root
	for _, part := range parts {
		child := dir.Child(part)
		if !child.IsDir() {
			child = &Node{Entry: impliedEntry, Layer: NoLayer, name: part}
		}
		child = t.own(child)
		dir.folder.set(child)
		dir = child
	}
	return dir
}

func (t *Tree) own(n *Node) *Node {
	if n.folder != nil && n.folder.owner == t.owner {
		return n
	}
	return &Node{Entry: n.Entry, Layer: n.Layer, name: n.name, folder: &folder{sorted: slices.Clone(n.children()), owner: t.owner}}
}

// split returns the names in a path. A ".." cannot climb above the root, as in the extractor's chroot.
func split(name string) []string {
	clean := path.Clean("/" + name)
	if clean == "/" {
		return nil
	}
	return strings.Split(clean[1:], "/")
}

// Within reports whether the clean path name is dir or lies below it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
