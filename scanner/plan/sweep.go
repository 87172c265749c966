package plan

import (
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
)

// A layer has to carry each changed file in full, so a warning is worth only so much.
const (
	cheapBytes = 64 << 10
	cheapPaths = 500
)

const staysReadOnly = "what may be code or config there stays read-only; --writable opens it"

// Writable does what --writable promises: chgrp -R 0 and chmod -R g=u, or a new directory or file.
func (p *Plan) Writable(name string) {
	c := cause{intent: policy.Declared, reason: "--writable"}
	r := p.resolve(name)
	switch {
	case r.Broken:
		p.leave(name, brokenWay)
		return
	case pathkind.ScopeOf(r.Path) == pathkind.Temp:
		p.restoreTemp(r.Path, c)
	case r.Node == nil && pathkind.IsPidOrLog(name):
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
		want := n.OwnerAccess()
		if name == r.Path {
			want = withWrite(n, rootfs.Write)
		}
		before := p.refusal
		if refusal := p.grant(name, want, c); refusal != nil && name != r.Path && !refusal.Below {
			p.refusal = before // a file that must stay closed does not fail the tree
		}
		// An account that became the owner may hold bits that the old owner lacked.
		if now := p.Tree.Lookup(name); now.UID != n.UID {
			p.grant(name, now.OwnerAccess(), c)
		}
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
	cause
}

// sweep grants access on a path and, if recursive, below it. Only the path itself is taken to be a known need
// for write: below it, and for any guess, code and config stay read-only.
func (p *Plan) sweep(top string, want rootfs.Access, recursive bool, c cause) {
	n := p.Tree.Lookup(top)
	if n == nil {
		return
	}
	if p.policy.IsShared(top) {
		recursive, c.addOnly = false, true // what lies there belongs to other programs
	}
	c.addOnly = c.addOnly || p.policy.IsHome(top) || !recursive && !policy.IsCache(top) && holds(policy.Code, top, n)
	s := sweeper{plan: p, top: top, want: want, cause: c, kinds: map[string]policy.Kind{}}
	s.visit(top, n, recursive, false)
	s.apply()
}

// apply grants the wishes, but none below a directory that stays closed.
func (s *sweeper) apply() {
	if s.cause.intent == policy.Guessed {
		s.keepCheap()
	}
	closed := ""
	for _, w := range s.wishes {
		if closed != "" && rootfs.Within(w.name, closed) {
			continue
		}
		if refusal := s.plan.grant(w.name, w.want, w.cause); refusal != nil && refusal.Below {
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
		want = n.OwnerAccess() & (s.want | rootfs.Read | rootfs.Execute)
	}
	held := policy.RootGroupAccess(n.Entry)
	c := s.cause
	c.addOnly = c.addOnly && name == s.top
	switch {
	case !(want &^ held).Has(rootfs.Write) || s.mayWrite(name, n, recursive, inState):
	case s.plan.policy.IsVolume(name) && n.UID != 0 && s.kindOf(name, n) == policy.Config:
		c.addOnly = true // its user keeps more there than the settings that it came with
	default:
		want &^= rootfs.Write
		s.plan.leave(s.top, staysReadOnly)
	}
	if name != s.top && n.Type == rootfs.File && s.want.Has(rootfs.Write) && (!want.Has(rootfs.Write) || s.mayBeUnused(name, n)) {
		c.intent = policy.Guessed // that the process writes to a tree does not show that it reads this file
	}
	if !held.Has(want) {
		s.wishes = append(s.wishes, wish{name, n, want, c})
	}
	if recursive {
		for _, child := range n.Names() {
			s.visit(join(name, child), n.Child(child), true, inState)
		}
	}
}

// mayBeUnused reports whether a file is closed to group 0, and its place is all that speaks for opening it.
func (s *sweeper) mayBeUnused(name string, n *rootfs.Node) bool {
	own := s.plan.users.Own
	isClosedToOwn := own.UID != 0 && !own.Access(n.Entry).Has(rootfs.Read)
	return !policy.RootGroupAccess(n.Entry).Has(rootfs.Read) && (isClosedToOwn || s.cause.namesDirOnly && !pathkind.OfFile(name).Written())
}

func (s *sweeper) mayWrite(name string, n *rootfs.Node, recursive, inState bool) bool {
	known := s.cause.intent == policy.Known
	switch {
	case known && name == s.top:
		return true
	case n.Type != rootfs.Dir && (s.plan.policy.IsSecret(name, n) || s.isLinkedOutside(name, n)):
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
	return known || inState || isEmptyDir || name == s.top && !recursive || n.Type == rootfs.File && pathkind.IsPidOrLog(name)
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
	for dir := path.Dir(name); dir != s.top && rootfs.Within(dir, s.top) && !s.plan.policy.IsState(dir); dir = path.Dir(dir) {
		kind = max(kind, policy.KindOf(dir, s.plan.Tree.Lookup(dir)))
	}
	return kind
}

func (s *sweeper) kindBelow(name string, n *rootfs.Node) policy.Kind {
	kind, found := s.kinds[name]
	if found {
		return kind
	}
	if !s.plan.policy.IsVolume(name) { // the image says that it holds data, whatever it is called
		kind = policy.KindOf(name, n)
	}
	for _, child := range n.Names() {
		if kind == policy.Code {
			break
		}
		kind = max(kind, s.kindBelow(join(name, child), n.Child(child)))
	}
	s.kinds[name] = kind
	return kind
}

// keepCheap drops the files with content, and then all but the top, from a sweep that would cost too much.
// A cache keeps its directories, since a program may add to any of them.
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
	s.wishes = slices.DeleteFunc(s.wishes, func(w wish) bool { return w.node.Type != rootfs.Dir && w.node.Size > 0 })
	if len(s.wishes) > cheapPaths && !policy.IsCache(s.top) {
		s.wishes = slices.DeleteFunc(s.wishes, func(w wish) bool { return w.name != s.top })
	}
}
