package rootfs

import (
	"maps"
	"path"
	"strings"
)

const (
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..wh..opq"
	// maxProblems keeps a hostile layer from filling the report.
	maxProblems = 10
)

// unpacked is one layer as an extractor leaves it in an empty directory.
type unpacked struct {
	tree      *Tree
	layer     int
	extractor Extractor
	opaque    map[*Node]bool
	whiteouts map[*Node][]string
	// linked holds our private copies of hard-linked entries, which later link headers change.
	linked   map[*Entry]bool
	problems []Problem

	// Entries of one directory mostly stand together.
	lastDirName string
	lastDir     *Node
}

func unpack(entries []Entry, layer int, extractor Extractor) *unpacked {
	u := &unpacked{
		tree: newTree(), layer: layer, extractor: extractor,
		opaque: map[*Node]bool{}, whiteouts: map[*Node][]string{}, linked: map[*Entry]bool{},
	}
	for i := range entries {
		u.add(&entries[i])
	}
	for dir, hidden := range u.whiteouts {
		for _, name := range hidden {
			if node := dir.children[name]; node != nil {
				u.complain(node.Entry, false, "is both removed and added, which extractors treat differently")
			}
		}
	}
	return u
}

func (u *unpacked) complain(e *Entry, fatal bool, message string) {
	if len(u.problems) < maxProblems || fatal && !u.problems[len(u.problems)-1].Fatal {
		u.problems = append(u.problems, Problem{Layer: u.layer, Path: path.Join("/", e.Name), Message: message, Fatal: fatal})
	}
}

func (u *unpacked) add(e *Entry) {
	dirName, base := path.Split(path.Clean("/" + e.Name))
	if base == "" {
		if e.Name == "/" && e.Type == Dir && u.extractor == ContainersStorage {
			u.tree.root.Entry, u.tree.root.Layer = e, u.layer
		}
		return
	}
	dir := u.directory(dirName)
	switch {
	case dir == nil:
		u.complain(e, true, "lies below something that is not a directory in its layer")
	case base == opaqueMarker:
		u.opaque[dir] = true
	case base == whiteoutPrefix:
		u.complain(e, true, "is a whiteout of nothing")
	case strings.HasPrefix(base, whiteoutPrefix):
		u.whiteouts[dir] = append(u.whiteouts[dir], base[len(whiteoutPrefix):])
	case e.Type == CharDevice && e.DevMajor == 0 && e.DevMinor == 0:
		u.whiteouts[dir] = append(u.whiteouts[dir], base) // overlayfs's own whiteout
	default:
		u.place(dir, base, e)
	}
}

// directory returns the parent of an entry, following links made earlier in the layer
// and making what is missing. It returns nil where the extractor would fail.
func (u *unpacked) directory(name string) *Node {
	if u.lastDir != nil && name == u.lastDirName {
		return u.lastDir
	}
	dir, parts := u.tree.root, split(name)
	for i, part := range parts {
		child := dir.children[part]
		switch {
		case child == nil:
			child = &Node{Entry: impliedEntry, Layer: u.layer}
			dir.set(part, child)
		case child.Type == Symlink:
			child = u.tree.Resolve(strings.Join(parts[:i+1], "/")).Node
		}
		if child == nil || child.Type != Dir {
			return nil
		}
		dir = child
	}
	u.lastDirName, u.lastDir = name, dir
	return dir
}

func (u *unpacked) place(dir *Node, base string, e *Entry) {
	old := dir.children[base]
	if old != nil {
		u.lastDir = nil
		repeated := old.Entry != impliedEntry && path.Clean(old.Name) == path.Clean(e.Name)
		if repeated && u.extractor == ContainersStorage {
			u.complain(e, true, "is listed twice (duplicates of file paths not supported)")
		}
	}
	switch {
	case e.Type == Dir && old != nil && old.Type == Dir:
		old.Entry = e
	case e.Type == HardLink:
		if inode := u.link(e); inode != nil {
			dir.set(base, &Node{Entry: inode, Layer: u.layer})
		}
	default:
		dir.set(base, &Node{Entry: e, Layer: u.layer})
	}
}

// link returns the inode that a hard link shares, with the link header's attributes applied to it.
func (u *unpacked) link(e *Entry) *Entry {
	target := u.tree.ResolveParent(path.Clean("/" + e.Link)).Node
	if target == nil || target.Type == Dir {
		u.complain(e, true, "is a hard link to "+path.Join("/", e.Link)+", which is no file of the same layer")
		return nil
	}
	if !u.linked[target.Entry] {
		inode := *target.Entry
		target.Entry = &inode
		u.linked[target.Entry] = true
	}
	inode := target.Entry
	inode.UID, inode.GID, inode.ModTime = e.UID, e.GID, e.ModTime
	if inode.Type != Symlink {
		inode.Mode = e.Mode
	}
	if len(inode.Xattrs)+len(e.Xattrs) > 0 {
		xattrs := map[string]string{}
		maps.Copy(xattrs, inode.Xattrs)
		delete(xattrs, CapabilityXattr) // the extractor's chown strips it
		maps.Copy(xattrs, e.Xattrs)
		inode.Xattrs = xattrs
	}
	return inode
}
