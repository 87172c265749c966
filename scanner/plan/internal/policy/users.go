package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// Users knows who must keep access when a path moves to group 0.
type Users struct {
	platform.Accounts
	// Own is the image's user; root where USER is absent or cannot be resolved.
	Own platform.User

	listed []platform.User
	// running are the accounts that the image is known to run as.
	running []platform.User
	newUser uint32
	// switchesTo returns the UIDs that the start switches to. It is asked only of a root image.
	switchesTo func() []uint32
}

// NewUsers starts with the accounts of an image that runs as imageUser.
func NewUsers(accounts platform.Accounts, imageUser string, switchesTo func() []uint32) *Users {
	own := accounts.User(imageUser)
	return &Users{Accounts: accounts, Own: own, listed: accounts.All(), running: []platform.User{own}, switchesTo: switchesTo}
}

// Keep adds an account that the image runs as.
func (a *Users) Keep(account platform.User) { a.running = append(a.running, account) }

// RunAs adds the user that the repaired image will run as.
func (a *Users) RunAs(account platform.User) {
	a.Keep(account)
	a.newUser = account.UID
}

// Move is the outcome of putting an entry in group 0.
type Move struct {
	Entry *rootfs.Entry
	// NewOwner became the owner, to keep the access that it had through the old group.
	NewOwner *platform.User
	// Losers lose such access. Nothing shows that the image runs as any of them.
	Losers []platform.User
}

// Regroup puts an entry in group 0 and adds grant to what that group had. It never changes the bits for others.
func (a *Users) Regroup(e *rootfs.Entry, grant rootfs.Access, mayHandOver bool) (Move, *Refusal) {
	next := *e
	// The old group's bits stay behind. The members of group 0 bring along those that they had as others.
	next.GID, next.Mode = 0, e.Mode&^0o070|uint32(RootGroupAccess(e)|grant)<<3

	rootImage := a.Own.UID == 0
	keepers, bystanders := losing(a.running, e, &next), losing(a.listed, e, &next)
	ownerCanGo := e.UID == 0 || !rootImage && !slices.ContainsFunc(a.running, hasUID(e.UID))
	if rootImage {
		for _, account := range bystanders {
			// A root image may switch to any account, so the only one at risk is kept even if nothing names it.
			if len(bystanders) == 1 && len(keepers) == 0 && ownerCanGo && mayHandOver || slices.Contains(a.switchesTo(), account.UID) {
				keepers = append(keepers, account)
			}
		}
	}
	if len(keepers) == 0 {
		return Move{Entry: &next, Losers: bystanders}, nil
	}
	keeper := keepers[0]
	if !ownerCanGo || !mayHandOver || slices.ContainsFunc(keepers, func(other platform.User) bool { return other.UID != keeper.UID }) {
		return Move{}, refuse("in group 0, " + a.UserName(keeper.UID) + " would lose the access that it has through the present group")
	}
	next.UID, next.Mode = keeper.UID, next.Mode&^0o700|e.Mode&0o070<<3
	if e.Mode&0o111 != 0 && next.Mode&0o111 == 0 {
		next.Mode |= 0o100 // root executes only a file that has some execute bit
	}
	return Move{Entry: &next, NewOwner: &keeper, Losers: losing(a.listed, e, &next)}, nil
}

// RootGroupAccess returns what an entry grants to a stranger in group 0.
func RootGroupAccess(e *rootfs.Entry) rootfs.Access {
	if e.GID == 0 {
		return rootfs.Access(e.Mode >> 3 & 7)
	}
	return rootfs.Access(e.Mode & 7)
}

func losing(accounts []platform.User, before, after *rootfs.Entry) []platform.User {
	var losers []platform.User
	for _, account := range accounts {
		if account.UID != 0 && !account.Access(after).Has(account.Access(before)) {
			losers = append(losers, account)
		}
	}
	return losers
}

func hasUID(uid uint32) func(platform.User) bool {
	return func(account platform.User) bool { return account.UID == uid }
}

// MayFill reports whether a directory is meant for an account other than root to make things in.
func (a *Users) MayFill(dir *rootfs.Entry) bool {
	return dir.UID != 0 || RootGroupAccess(dir).Has(rootfs.Write) || a.Own.UID != 0 && a.Own.Access(dir).Has(rootfs.Write)
}

// Maker returns the owner for a new path in a directory: the account that would have made it at run time.
func (a *Users) Maker(name string, parent *rootfs.Entry) uint32 {
	if a.Own.UID != 0 {
		return a.Own.UID
	}
	if parent.UID != 0 {
		return parent.UID
	}
	for _, account := range a.listed {
		isMember := parent.GID != 0 && account.Access(parent).Has(rootfs.Write)
		isNamesake := strings.TrimSuffix(path.Base(name), path.Ext(name)) == account.Name
		if account.UID != 0 && (isMember || isNamesake) && slices.Contains(a.switchesTo(), account.UID) {
			return account.UID
		}
	}
	return a.newUser
}
