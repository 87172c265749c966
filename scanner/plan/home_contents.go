package plan

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
)

// sharedByPrograms are the directories of a home in which each program makes one of its own.
var sharedByPrograms = []string{".config", ".local", ".local/share", ".local/state"}

// openCaches makes usable what programs keep in a home. Nothing shows which of it the process uses, so this is a guess.
func (p *Plan) openCaches(home, reason string) {
	dir := p.Tree.Lookup(home)
	if dir == nil {
		return
	}
	defer func(before string) { p.refusal = before }(p.refusal) // nobody asked for these
	for _, base := range dir.Names() {
		name, n := join(home, base), dir.Child(base)
		if n.Type == rootfs.Dir && (isHidden(base) || p.policy.IsHome(home) && p.policy.IsState(name)) {
			s := sweeper{plan: p, top: name, cause: cause{intent: policy.Guessed, reason: reason}, kinds: map[string]policy.Kind{}}
			s.visitInHome(home, name, n)
			s.apply()
		}
	}
}

// visitInHome wishes for write on data and on caches. A directory with settings or code below it only takes new files.
func (s *sweeper) visitInHome(home, name string, n *rootfs.Node) {
	kind, inCache := s.kindBelow(name, n), policy.IsCache(s.top)
	c := s.cause
	c.addOnly = kind == policy.Code || kind == policy.Config && !inCache
	switch {
	case n.Type > rootfs.Dir, n.Type == rootfs.File && (c.addOnly || s.isLinkedOutside(name, n)), s.plan.policy.IsSecret(name, n):
		return
	case n.Type == rootfs.Dir && kind == policy.Code:
		isCodeItself := policy.KindOf(name, n) == policy.Code
		if isCodeItself || !inCache && !slices.Contains(sharedByPrograms, strings.TrimPrefix(name, join(home, ""))) {
			return
		}
	}
	if want := withWrite(n, rootfs.Write); n.OwnerAccess().Has(rootfs.Write) && !policy.RootGroupAccess(n.Entry).Has(want) {
		s.wishes = append(s.wishes, wish{name, n, want, c})
	}
	for _, child := range n.Names() {
		s.visitInHome(home, join(name, child), n.Child(child))
	}
}

// Logins lie near the top of a home, as ~/.config/gh/hosts.yml and ~/.cache/huggingface/token do.
// What lies deeper belongs to packages and models, whose names and text prove nothing.
const loginDepth, cachedLoginDepth = 5, 3

// closeCredentials closes the logins that only the mode of a directory in a home kept from group 0.
func (p *Plan) closeCredentials(home, opened string, c cause) {
	p.walk(opened, func(name string, n *rootfs.Node) bool {
		parts := strings.Split(strings.TrimPrefix(name, home), "/")[1:]
		if len(parts) == 0 {
			return true
		}
		top, access := join(home, parts[0]), policy.RootGroupAccess(n.Entry)
		if n.Type == rootfs.Dir {
			// An application that the process is known to run from the home goes on reading its own settings.
			isApplication := c.intent > policy.Guessed && !isHidden(parts[0]) && holds(policy.Code, name, n)
			isDeep := len(parts) >= loginDepth || len(parts) >= cachedLoginDepth && policy.IsCache(top)
			return access.Has(rootfs.Execute) && !isApplication && !isDeep && !pathkind.InLibrary(name)
		}
		switch {
		case n.Type != rootfs.File || n.Size == 0 || !access.Has(rootfs.Read) || len(p.namesOf(name, n)) > 1:
		case p.policy.IsCredential(name, n):
			p.closeFile(name, n, p.Tree.Lookup(home).UID, c)
		case policy.MayHoldLogin(name, n):
			p.exposed = append(p.exposed, n)
		}
		return false
	})
}

// closeFile leaves a file to the owner of its home, who may have read it as one of the others.
func (p *Plan) closeFile(name string, n *rootfs.Node, owner uint32, c cause) {
	entry := *n.Entry
	entry.Mode &^= 0o077
	if owner != 0 && n.UID != owner {
		entry.UID, entry.Mode = owner, entry.Mode&^0o700|(n.Mode>>3|n.Mode)&7<<6
	}
	p.replace(name, n, &entry, c.reason)
	p.note(name, "closed to all but its owner: it may hold a login, which only the mode of its home kept from group 0")
}
