package startup

import (
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// madeLayer marks the nodes that the process made.
const madeLayer = rootfs.NoLayer - 1

func isMade(node *rootfs.Node) bool { return node != nil && node.Layer == madeLayer }

// Apply gives a need its effect on the tree. A file that it makes has unknown content until SetContent.
func (r *Run) Apply(record Record) {
	if record.Op != Write && record.Op != Create {
		return
	}
	switch at := r.tree.Resolve(record.Path); {
	case at.Node == nil && record.Dir:
		r.put(at, rootfs.Entry{Type: rootfs.Dir, Mode: 0o755})
	case at.Node == nil:
		r.put(at, rootfs.Entry{Mode: 0o644, Size: 1, Kept: []byte(Unknown)})
	case record.Op == Write && !record.Denied && at.Path == r.Resolve(platform.PasswdFile):
		r.passwdAdded = true
	}
}

// put makes a path, and its missing parents, as the process's own.
func (r *Run) put(at rootfs.Resolution, entry rootfs.Entry) {
	if at.Broken || len(at.Path) > rootfs.MaxPath || !Known(at.Path) {
		return
	}
	id := r.Container.Identity
	entry.UID, entry.GID = id.UID, id.Groups[0]
	r.tree.Put(at.Path, &entry, madeLayer)
	parent := &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755, UID: entry.UID, GID: entry.GID}
	for dir := path.Dir(at.Path); len(dir) > len(at.Parent.Path); dir = path.Dir(dir) {
		r.tree.Put(dir, parent, madeLayer)
	}
}

// change edits a copy of an existing entry.
func (r *Run) change(at rootfs.Resolution, edit func(*rootfs.Entry)) {
	entry := *at.Node.Entry
	edit(&entry)
	r.tree.Put(at.Path, &entry, at.Node.Layer)
}

// SetContent gives a file new content, which may be or hold Unknown. A missing file is made.
// Like the other changes below it checks nothing: the need comes first.
func (r *Run) SetContent(name, content string) {
	at := r.tree.Resolve(name)
	switch {
	case at.Node == nil:
		r.put(at, rootfs.Entry{Mode: 0o644, Size: int64(len(content)), Kept: []byte(content)})
	case at.Node.Type == rootfs.File:
		r.change(at, func(e *rootfs.Entry) { e.Size, e.Kept = int64(len(content)), []byte(content) })
	}
}

// SetMode changes the mode of an existing path.
func (r *Run) SetMode(name string, mode uint32) {
	if at := r.tree.Resolve(name); at.Node != nil {
		r.change(at, func(e *rootfs.Entry) { e.Mode = mode & 0o7777 })
	}
}

// MakeDir makes a missing directory.
func (r *Run) MakeDir(name string) {
	if at := r.tree.Resolve(name); at.Node == nil {
		r.put(at, rootfs.Entry{Type: rootfs.Dir, Mode: 0o755})
	}
}

// Symlink makes name a link to target.
func (r *Run) Symlink(name, target string) {
	r.put(r.tree.ResolveParent(name), rootfs.Entry{Type: rootfs.Symlink, Mode: 0o777, Link: target})
}

// Remove takes a path out of the tree, without following its last link.
func (r *Run) Remove(name string) {
	if at := r.tree.ResolveParent(name); at.Node != nil && Known(name) {
		r.tree.Remove(at.Path)
	}
}

// Copy makes the missing path to a copy of from, and of what lies below it, that the process owns.
func (r *Run) Copy(from, to string) {
	from, to = r.Resolve(from), r.Resolve(to)
	type copied struct {
		name string
		node rootfs.Node
	}
	var all []copied
	r.tree.Walk(from, func(name string, node *rootfs.Node) bool {
		all = append(all, copied{path.Join(to, strings.TrimPrefix(name, from)), *node})
		return r.Step()
	})
	id := r.Container.Identity
	for _, c := range all {
		entry := *c.node.Entry
		entry.Xattrs = nil
		r.put(r.tree.ResolveParent(c.name), entry)
		if entry.Type == rootfs.File && entry.Kept == nil && Known(c.name) {
			// The content still lies in the layer that it came from.
			entry.UID, entry.GID = id.UID, id.Groups[0]
			r.tree.Put(r.tree.ResolveParent(c.name).Path, &entry, c.node.Layer)
		}
	}
}

// LeaveRoot is for the time that a root process runs as an account of the image, which the image and its script
// have prepared. Modes and owners are then no obstacle, whatever root itself was refused, but low ports are closed.
func (r *Run) LeaveRoot() (back func()) {
	root, switched := r.Container, *r.Container
	switched.Identity.OverridesModes, switched.Identity.OverridesOwners = true, true
	r.Container = &switched
	before := r.leftRoot
	r.leftRoot = true
	return func() { r.Container, r.leftRoot = root, before }
}
