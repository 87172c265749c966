package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
)

const brokenWay = "left alone: the way to it runs through a file or a broken link"

func join(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// missingDirs returns the directories to be made above a missing path, from the top.
func missingDirs(r rootfs.Resolution) []string {
	var dirs []string
	for dir := path.Dir(r.Path); dir != r.Parent.Path && dir != "/"; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// resolve follows a path. One that climbs with ".." out of a missing directory counts as broken:
// its remainder was never looked up, so it may hide links.
func (p *Plan) resolve(name string) rootfs.Resolution {
	r := p.Tree.Resolve(name)
	if r.Node == nil {
		again := p.Tree.Resolve(r.Path)
		r.Broken = r.Broken || again.Broken || again.Node != nil || again.Path != r.Path || again.Parent.Path != r.Parent.Path
	}
	return r
}

// provide serves a need for a missing path: it makes the path ahead of the program, or lets the program make it.
// A lock or a socket must stay missing.
func (p *Plan) provide(r rootfs.Resolution, kind rootfs.Type, c cause) {
	if r.Broken {
		p.leave(r.Path, brokenWay)
		return
	}
	if c.intent == policy.Guessed && policy.KindOf(r.Path, &rootfs.Node{Entry: &rootfs.Entry{Type: kind}}) != policy.Data {
		p.leave(r.Path, staysReadOnly)
		return
	}
	refusal := p.policy.Write(r.Path, nil, c.intent)
	if refusal == nil && (p.history.leftToProgram(r.Path) || kind == rootfs.File && pathkind.IsExclusive(r.Path) && pathkind.OfFile(r.Path) != pathkind.Pid) {
		refusal = &policy.Refusal{Reason: "the program must find it missing"}
	}
	if refusal == nil && (kind == rootfs.Dir || !p.prefersOpenDir(r, c)) {
		if t := p.create(r, kind, c); t != nil {
			t.stoodIn = true
		}
		return
	}
	// What the program makes itself it owns, which suits even one that checks modes.
	parent := path.Dir(r.Path)
	if refusal != nil && p.policy.Write(parent, p.Tree.Lookup(parent), c.intent) != nil {
		p.refused(r.Path, "created", refusal)
	}
	if parent == r.Parent.Path {
		p.sweep(parent, rootfs.Write, false, c)
	} else {
		p.provide(p.resolve(parent), rootfs.Dir, c)
	}
}

// prefersOpenDir reports whether a missing file is better left to the program. An empty stand-in suits a pid or
// a log, and spares a directory of the system or of code. Any other file it may turn into a broken one.
func (p *Plan) prefersOpenDir(r rootfs.Resolution, c cause) bool {
	parent := path.Dir(r.Path)
	dir := p.Tree.Lookup(parent)
	switch {
	case !pathkind.IsPidOrLog(r.Path) && parent != "/var/log":
		return c.intent == policy.Guessed || p.policy.Write(parent, dir, c.intent) == nil
	case p.policy.IsShared(parent) || p.policy.Write(parent, dir, c.intent) != nil:
		return false
	}
	return dir == nil || p.policy.IsState(parent) && !holds(policy.Code, parent, dir)
}

// holds reports whether a file of at least some kind lies below a directory. Hidden names, as in a home, do not count.
func holds(least policy.Kind, name string, dir *rootfs.Node) bool {
	return slices.ContainsFunc(dir.Names(), func(base string) bool {
		child, n := join(name, base), dir.Child(base)
		return base[0] != '.' && (n.Type == rootfs.File && policy.KindOf(child, n) >= least || holds(least, child, n))
	})
}

// create makes a missing directory or empty file that group 0 and the image's own user may write.
func (p *Plan) create(r rootfs.Resolution, kind rootfs.Type, c cause) *touch {
	if r.Broken {
		p.leave(r.Path, brokenWay)
		return nil
	}
	if refusal := p.policy.Write(r.Path, nil, c.intent); refusal != nil {
		p.refused(r.Path, "created", refusal)
		return nil
	}
	if p.policy.IsSearched(path.Dir(r.Path)) && kind == rootfs.File && path.Ext(r.Path) == "" {
		p.leave(r.Path, "not created: it would be a writable name on the search path")
		return nil
	}
	modTime := r.Parent.Node.ModTime
	owner := p.users.Maker(r.Path, r.Parent.Node.Entry)
	for _, dir := range missingDirs(r) {
		entry := &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755, ModTime: modTime}
		switch {
		case pathkind.ScopeOf(dir) == pathkind.Temp:
			entry.Mode = tempMode
		case p.policy.IsShared(dir) || p.policy.Write(dir, nil, c.intent) != nil:
		case c.intent == policy.Declared && !p.users.MayFill(r.Parent.Node.Entry):
			// Only the declared path was asked for, and nobody but root could have made this one.
		default:
			// The program would have made this one too, and may put more in it.
			entry.UID, entry.Mode = owner, 0o775
		}
		p.put(dir, entry, rootfs.NoLayer, c.reason)
	}
	entry := &rootfs.Entry{Type: kind, Mode: 0o775, UID: owner, ModTime: modTime}
	if kind == rootfs.File {
		entry.Mode, entry.Kept = 0o664, []byte{}
		if pathkind.OfFile(r.Path) == pathkind.Log {
			entry.Mode = 0o660
		}
	}
	return p.put(r.Path, entry, rootfs.NoLayer, c.reason)
}

// makeParents makes the directories above a missing path, as root would.
func (p *Plan) makeParents(r rootfs.Resolution, reason string) {
	for _, dir := range missingDirs(r) {
		p.put(dir, &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755, ModTime: r.Parent.Node.ModTime}, rootfs.NoLayer, reason)
	}
}
