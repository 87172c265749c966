package plan

import (
	"slices"

	"github.com/uidready/uidready/fixups/internal/policy"
	"github.com/uidready/uidready/layers/rootfs"
)

// A layer has to carry each changed file in full, so a warning is worth only so much.
const (
	cheapBytes = 64 << 10
	cheapPaths = 500
)

const staysReadOnly = "what may be code or config there stays read-only; --writable opens it"

// Writable does what --writable promises: chgrp -R 0 and chmod -R g=u, or a new directory or file.
func (p *Plan) Writable(name string) {
	c := cause{policy.Declared, "--writable"}
	r := p.resolve(name)
	switch {
	case r.Broken:
		p.note(name, brokenWay)
		return
	case isTemp(r.Path):
		p.restoreTemp(r.Path, c)
	case r.Node == nil && hasSuffix(name, ".pid", ".log"):
		p.create(r, rootfs.File, c)
		return
	case r.Node == nil:
		p.create(r, rootfs.Dir, c)
		return
	}
	if refusal := p.policy.Write(r.Path, p.Tree.Lookup(r.Path), c.intent); refusal != nil && refusal.Below {
		p.refused(r.Path, "made writable", refusal)
		return
	}
	p.walk(r.Path, func(name string, n *rootfs.Node) bool {
		want := ownerAccess(n)
		if name == r.Path {
			want = withWrite(n, rootfs.Write)
		}
		p.grant(name, want, c)
		// An account that became the owner may hold bits that the old owner lacked.
		p.grant(name, ownerAccess(p.Tree.Lookup(name)), c)
		return true
	})
}

// walk visits a tree as it is now, whatever the visits change.
func (p *Plan) walk(top string, visit func(name string, n *rootfs.Node) (descend bool)) {
	n := p.Tree.Lookup(top)
	if n == nil || n.Type == rootfs.Symlink || !visit(top, n) {
		return
	}
	for _, child := range n.Names() {
		p.walk(join(top, child), visit)
	}
}

// wish is access that a sweep would like to give.
type wish struct {
	name string
	node *rootfs.Node
	want rootfs.Access
}

// sweep grants access on a path and, if recursive, below it. Only the path itself is taken to be a known need
// for write: below it, and for any guess, code and config stay read-only.
func (p *Plan) sweep(top string, want rootfs.Access, recursive bool, c cause) {
	n := p.Tree.Lookup(top)
	if n == nil {
		return
	}
	if recursive && p.policy.IsShared(top) {
		recursive = false // what lies there belongs to other programs
	}
	s := sweeper{plan: p, top: top, want: want, cause: c, kinds: map[string]policy.Kind{}}
	s.visit(top, n, recursive, false)
	if c.intent == policy.Guessed {
		s.keepCheap()
	}
	closed := ""
	for _, w := range s.wishes {
		if closed != "" && rootfs.Within(w.name, closed) {
			continue
		}
		if refusal := p.grant(w.name, w.want, c); refusal != nil && refusal.Below {
			closed = w.name
		}
	}
}

type sweeper struct {
	plan   *Plan
	top    string
	want   rootfs.Access
	cause  cause
	wishes []wish
	kinds  map[string]policy.Kind
}

// visit adds the wishes for a path. inState is set below a directory that is meant for what the program writes.
func (s *sweeper) visit(name string, n *rootfs.Node, recursive, inState bool) {
	if n.Type == rootfs.Symlink {
		return
	}
	inState = inState || n.Type == rootfs.Dir && s.plan.policy.IsState(name)
	want := withWrite(n, s.want)
	if name != s.top || recursive && s.cause.intent == policy.Guessed {
		want = ownerAccess(n) & (s.want | rootfs.Read | rootfs.Execute)
	}
	held := policy.RootGroupAccess(n.Entry)
	if (want &^ held).Has(rootfs.Write) && !s.mayWrite(name, n, recursive, inState) {
		want &^= rootfs.Write
		s.plan.note(s.top, staysReadOnly)
	}
	if !held.Has(want) {
		s.wishes = append(s.wishes, wish{name, n, want})
	}
	if recursive {
		for _, child := range n.Names() {
			s.visit(join(name, child), n.Child(child), true, inState)
		}
	}
}

func (s *sweeper) mayWrite(name string, n *rootfs.Node, recursive, inState bool) bool {
	known := s.cause.intent == policy.Known
	switch {
	case known && name == s.top:
		return true
	case s.plan.policy.IsKey(name, n) || n.Type != rootfs.Dir && s.isLinkedOutside(name, n):
		return false
	case known && policy.IsCache(s.top):
		return true
	case known && s.plan.policy.IsState(s.top):
		// A program's state often comes as JSON or XML, and its folders bear any name.
		return n.Type == rootfs.Dir || policy.KindOf(name, n) != policy.Code
	case s.kindOf(name, n) != policy.Data:
		return false
	}
	// A guess needs some sign that the path is meant to be written.
	isEmptyDir := n.Type == rootfs.Dir && len(n.Names()) == 0
	return known || inState || isEmptyDir || name == s.top && !recursive || n.Type == rootfs.File && policy.IsPidOrLog(name)
}

func (s *sweeper) isLinkedOutside(name string, n *rootfs.Node) bool {
	return slices.ContainsFunc(s.plan.namesOf(name, n), func(link string) bool { return !rootfs.Within(link, s.top) })
}

// kindOf returns the gravest kind in a tree: whoever may write to a directory can replace all that lies in it.
// A place inside a directory of code or config, such as node_modules, counts as that too.
func (s *sweeper) kindOf(name string, n *rootfs.Node) policy.Kind {
	kind := s.kindBelow(name, n)
	if s.plan.policy.IsState(name) {
		return kind
	}
	for dir := parentOf(name); dir != s.top && rootfs.Within(dir, s.top) && !s.plan.policy.IsState(dir); dir = parentOf(dir) {
		kind = max(kind, policy.KindOf(dir, s.plan.Tree.Lookup(dir)))
	}
	return kind
}

func (s *sweeper) kindBelow(name string, n *rootfs.Node) policy.Kind {
	kind, found := s.kinds[name]
	if found {
		return kind
	}
	kind = policy.KindOf(name, n)
	for _, child := range n.Names() {
		if kind == policy.Code {
			break
		}
		kind = max(kind, s.kindBelow(join(name, child), n.Child(child)))
	}
	s.kinds[name] = kind
	return kind
}

// keepCheap drops the files, and then all but the top, from a sweep that would cost too much.
func (s *sweeper) keepCheap() {
	var size int64
	for _, w := range s.wishes {
		if w.node.Type == rootfs.File {
			size += w.node.Size
		}
	}
	if size <= cheapBytes && len(s.wishes) <= cheapPaths {
		return
	}
	s.plan.note(s.top, "too large to ship again for a warning; --writable opens it")
	s.wishes = slices.DeleteFunc(s.wishes, func(w wish) bool { return w.node.Type != rootfs.Dir })
	if len(s.wishes) > cheapPaths {
		s.wishes = slices.DeleteFunc(s.wishes, func(w wish) bool { return w.name != s.top })
	}
}
