package rootfs

import "slices"

// Access is a set of permissions, laid out as one triplet of a mode.
type Access uint32

// The permissions. On a directory, Execute means search.
const (
	Execute Access = 1 << iota
	Write
	Read
)

// Has reports whether a holds all of want.
func (a Access) Has(want Access) bool { return a&want == want }

// String spells the access as ls does, such as "r-x".
func (a Access) String() string {
	text := []byte("---")
	for i, letter := range []byte("rwx") {
		if a&(Read>>i) != 0 {
			text[i] = letter
		}
	}
	return string(text)
}

// Identity is who a process is to the kernel.
type Identity struct {
	UID uint32
	// Groups holds the primary group first.
	Groups []uint32
	// OverridesModes is an effective CAP_DAC_OVERRIDE.
	OverridesModes bool
	// OverridesOwners is an effective CAP_FOWNER.
	OverridesOwners bool
}

// InGroup reports whether the identity is a member of a group.
func (id Identity) InGroup(gid uint32) bool { return slices.Contains(id.Groups, gid) }

// Owns reports whether the identity may change the mode of an entry.
func (id Identity) Owns(e *Entry) bool { return id.OverridesOwners || id.UID == e.UID }

// Access returns what the entry itself grants. The first class that matches decides:
// owner, then group, then other, even where a later one would grant more.
func (id Identity) Access(e *Entry) Access {
	switch {
	case id.OverridesModes && (e.Type == Dir || e.Mode&0o111 != 0):
		return Read | Write | Execute
	case id.OverridesModes:
		return Read | Write
	case id.UID == e.UID:
		return e.OwnerAccess()
	}
	if granted, ok := id.aclAccess(e); ok {
		return granted
	}
	if id.InGroup(e.GID) {
		return Access(e.Mode >> 3 & 7)
	}
	return Access(e.Mode & 7)
}

// MayUnlink reports whether the identity may remove or rename an entry of the directory dir.
func (id Identity) MayUnlink(dir, e *Entry) bool {
	return id.Access(dir).Has(Write|Execute) && (dir.Mode&Sticky == 0 || id.Owns(dir) || id.Owns(e))
}

// Closed returns the directories on the way to a path that the identity may not search.
func (id Identity) Closed(r Resolution) []Step {
	var closed []Step
	for _, step := range r.Searched {
		if !id.Access(step.Node.Entry).Has(Execute) && !slices.Contains(closed, step) {
			closed = append(closed, step)
		}
	}
	return closed
}

// Access returns what an identity gets at a path, with links followed and the directories on the way counted.
func (t *Tree) Access(id Identity, name string) Access {
	r := t.Resolve(name)
	if r.Node == nil || len(id.Closed(r)) > 0 {
		return 0
	}
	return id.Access(r.Node.Entry)
}
