package plan

import (
	"fmt"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
)

// cause is why a change is asked for.
type cause struct {
	intent policy.Intent
	// reason is the rule or flag.
	reason string
	// addOnly adds the sticky bit to a directory that becomes writable, so that what is there cannot be replaced.
	addOnly bool
	// namesDirOnly is set where the evidence names a directory, and tells nothing of the files in it.
	namesDirOnly bool
}

// withWrite completes a request for write access to g=u, and to what makes write usable on a directory.
func withWrite(n *rootfs.Node, want rootfs.Access) rootfs.Access {
	if !want.Has(rootfs.Write) {
		return want
	}
	if n.Type == rootfs.Dir {
		return rootfs.Read | rootfs.Write | rootfs.Execute
	}
	return want | n.OwnerAccess()
}

// check judges a file under each of its names, since a hard link may lead into a protected place.
func (p *Plan) check(name string, n *rootfs.Node, c cause, rule func(string, *rootfs.Node, policy.Intent) *policy.Refusal) *policy.Refusal {
	if refusal := rule(name, n, c.intent); refusal != nil {
		return refusal
	}
	for _, link := range p.namesOf(name, n) {
		if link == name {
			continue
		}
		if refusal := rule(link, n, c.intent); refusal != nil {
			return &policy.Refusal{Reason: "it is a hard link to " + link + ", and " + refusal.Reason}
		}
	}
	return nil
}

// grant gives group 0 as much of want on one path as the policy allows, and returns what it objected to.
func (p *Plan) grant(name string, want rootfs.Access, c cause) *policy.Refusal {
	n := p.Tree.Lookup(name)
	if n == nil || n.Type == rootfs.Symlink {
		return nil
	}
	held := policy.RootGroupAccess(n.Entry)
	// --writable promises group 0 even where the bits for others already suffice.
	regroup := c.intent == policy.Declared && n.GID != 0
	if held.Has(want) && !regroup {
		return nil
	}
	if refusal := p.check(name, n, c, p.policy.Read); refusal != nil {
		p.refused(name, "opened", refusal)
		return refusal
	}
	var objection *policy.Refusal
	if (want &^ held).Has(rootfs.Write) || regroup {
		if objection = p.check(name, n, c, p.policy.Write); objection != nil {
			p.refused(name, "made writable", objection)
			if want &^= rootfs.Write; held.Has(want) || objection.Below && c.intent < policy.Declared {
				return objection
			}
		}
	}
	if refusal := p.regroup(name, n, want, c); refusal != nil {
		p.refused(name, "opened", refusal)
		return refusal
	}
	return objection
}

// regroup makes a change that the policy has allowed, unless an account would lose by it.
func (p *Plan) regroup(name string, n *rootfs.Node, want rootfs.Access, c cause) *policy.Refusal {
	mayHandOver := true
	for _, link := range p.namesOf(name, n) {
		mayHandOver = mayHandOver && p.policy.Handover(link, n)
	}
	move, refusal := p.users.Regroup(n.Entry, want, mayHandOver)
	if refusal != nil {
		return refusal
	}
	if len(move.Losers) > 0 && c.intent == policy.Guessed {
		return &policy.Refusal{Reason: move.Losers[0].Name + " would lose access, and the process is not known to need it"}
	}
	gained := policy.RootGroupAccess(move.Entry) &^ policy.RootGroupAccess(n.Entry)
	if c.addOnly && n.Type == rootfs.Dir && gained.Has(rootfs.Write) {
		move.Entry.Mode |= rootfs.Sticky
	}
	p.replace(name, n, move.Entry, c.reason)
	if home := p.policy.HomeOf(name); home != "" && n.Type == rootfs.Dir && gained.Has(rootfs.Execute) {
		p.closeCredentials(home, name, c)
	}
	p.noteMove(name, n, move, gained)
	return nil
}

func (p *Plan) noteMove(name string, n *rootfs.Node, move policy.Move, gained rootfs.Access) {
	if move.NewOwner != nil {
		p.note(name, fmt.Sprintf("now owned by %s, which keeps the access that it had through group %d", p.users.UserName(move.NewOwner.UID), n.GID))
	}
	for _, loser := range move.Losers {
		p.note(name, loser.Name+" loses access; nothing shows that the image runs as that account")
	}
	if n.Type == rootfs.Dir && n.Mode&rootfs.Setgid != 0 && n.GID != 0 {
		p.note(name, "setgid, so new files there now get group 0")
	}
	if n.Type == rootfs.File && gained.Has(rootfs.Read) && p.policy.IsSecret(name, n) {
		p.note(name, "may hold a secret, and group 0 can now read it; a mounted Secret would be safer")
	}
	if n.Type == rootfs.Dir {
		p.noteExposure(name, p.Tree.Lookup(name), gained)
	}
}

// noteExposure tells what an opened directory lays bare although its own mode stays.
func (p *Plan) noteExposure(name string, dir *rootfs.Node, gained rootfs.Access) {
	if gained.Has(rootfs.Execute) && p.policy.IsShared(name) {
		p.note(name, "group 0 can now reach whatever in it is open to others")
	}
	for _, base := range dir.Names() {
		child, n := join(name, base), dir.Child(base)
		if gained.Has(rootfs.Execute) && p.isBareSecret(child, n) {
			p.note(child, "may hold a secret, and group 0 can now reach it; a mounted Secret would be safer")
		}
		if gained.Has(rootfs.Write) && dir.Mode&rootfs.Sticky == 0 && p.policy.IsSearched(child) {
			p.note(child, "on PATH or the library path and still closed, but group 0 can now put another directory in its place")
		}
	}
}

// allowReplacing takes back the sticky bit that the plan gave a directory, once the process is known to replace something in it.
func (p *Plan) allowReplacing(dir string, c cause) {
	was, n := p.image.Tree.Lookup(dir), p.Tree.Lookup(dir)
	if c.intent > policy.Guessed && was != nil && n != nil && (n.Mode&^was.Mode)&rootfs.Sticky != 0 && pathkind.ScopeOf(dir) != pathkind.Temp && !p.policy.HoldsLogins(dir) {
		entry := *n.Entry
		entry.Mode &^= rootfs.Sticky
		p.replace(dir, n, &entry, c.reason)
	}
}

// isBareSecret reports whether a path looks like a secret that only the directory above keeps from group 0.
func (p *Plan) isBareSecret(name string, n *rootfs.Node) bool {
	isOpen := n.Type <= rootfs.Dir && policy.RootGroupAccess(n.Entry).Has(rootfs.Read)
	return isOpen && policy.KindOf(name, n) != policy.Code && p.policy.IsSecret(name, n) && (n.Type == rootfs.File || p.policy.HomeOf(name) == "")
}
