package platform

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/user"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// The account files.
const (
	PasswdFile = "/etc/passwd"
	GroupFile  = "/etc/group"
)

// IsAccountFile reports whether a resolved path is one of them.
func IsAccountFile(tree *rootfs.Tree, name string) bool {
	return name == tree.Resolve(PasswdFile).Path || name == tree.Resolve(GroupFile).Path
}

// User is an account of the image, or a bare UID.
type User struct {
	rootfs.Identity
	// Name is empty for a UID with no entry.
	Name string
	Home string
	// Unresolved is set for a USER that names an account or group which the image lacks.
	Unresolved bool
}

// Accounts are an image's users and groups, read as the runtimes read them.
type Accounts struct {
	passwd []byte
	users  []user.User
	groups []user.Group
}

// ReadAccounts reads /etc/passwd and /etc/group. Either may be missing.
func ReadAccounts(ctx context.Context, image *layers.Snapshot) (Accounts, error) {
	var contents [2][]byte
	for i, name := range []string{PasswdFile, GroupFile} {
		if node := image.Tree.Resolve(name).Node; node != nil && node.Type == rootfs.File {
			var err error
			if contents[i], err = image.Content(ctx, node); err != nil {
				return Accounts{}, fmt.Errorf("read %s: %w", name, err)
			}
			if string(contents[i]) == report.UnknownText {
				return Accounts{}, fmt.Errorf("%s is no text, or too large to read, so the image's accounts are unknown; rebuild it", name)
			}
		}
	}
	// The parsers fail only on an overlong line, and then return what stood before it.
	users, _ := user.ParsePasswd(bytes.NewReader(contents[0]))
	groups, _ := user.ParseGroup(bytes.NewReader(contents[1]))
	users = slices.DeleteFunc(users, func(u user.User) bool { return strings.HasPrefix(u.Name, "#") })
	return Accounts{passwd: contents[0], users: users, groups: groups}, nil
}

// User resolves NAME or UID, with an optional :GROUP, as in USER. The empty string is root.
func (a Accounts) User(spec string) User {
	who, group, _ := strings.Cut(spec, ":")
	var found User
	if at := slices.IndexFunc(a.users, func(u user.User) bool { return u.Name == who }); at >= 0 && who != "" && !isNumber(who) {
		found = a.describe(a.users[at])
	} else {
		uid, err := strconv.ParseUint(who, 10, 32)
		found = a.ByUID(uint32(uid))
		found.Unresolved = err != nil && who != "" && who != "root"
	}
	if group != "" {
		gid, ok := a.GID(group)
		found.Groups, found.Unresolved = []uint32{gid}, found.Unresolved || !ok
	}
	found.OverridesModes, found.OverridesOwners = found.UID == 0, found.UID == 0
	return found
}

func (a Accounts) hasUser(name string) bool {
	return name == "root" || slices.ContainsFunc(a.users, func(u user.User) bool { return u.Name == name })
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

// All returns every account of the passwd file.
func (a Accounts) All() []User {
	var all []User
	for _, entry := range a.users {
		all = append(all, a.describe(entry))
	}
	return all
}

// Numeric spells a USER value in numbers. It adds no group, since that would drop the supplementary ones.
func (a Accounts) Numeric(spec string) (string, error) {
	account := a.User(spec)
	switch same := a.ByUID(account.UID); {
	case account.Unresolved:
		return "", errors.New("the image's account files do not have that name")
	case strings.Contains(strings.TrimSuffix(spec, ":"), ":"):
		return fmt.Sprintf("%d:%d", account.UID, account.Groups[0]), nil
	case !slices.Equal(same.Groups, account.Groups) || same.Home != account.Home:
		return "", fmt.Errorf("UID %d first names another account, with other groups or another home", account.UID)
	}
	return fmt.Sprint(account.UID), nil
}

// ByUID returns the first account with a UID, as a runtime does, or a user with no name.
func (a Accounts) ByUID(uid uint32) User {
	for _, entry := range a.users {
		if uint32(entry.Uid) == uid {
			return a.describe(entry)
		}
	}
	return User{Identity: rootfs.Identity{UID: uid, Groups: []uint32{0}}, Home: "/"}
}

func (a Accounts) describe(entry user.User) User {
	groups := []uint32{uint32(entry.Gid)}
	for _, group := range a.groups {
		if slices.Contains(group.List, entry.Name) {
			groups = append(groups, uint32(group.Gid))
		}
	}
	return User{Identity: rootfs.Identity{UID: uint32(entry.Uid), Groups: groups}, Name: entry.Name, Home: "/" + strings.Trim(entry.Home, "/")}
}

// GID resolves a group's name or number.
func (a Accounts) GID(group string) (gid uint32, ok bool) {
	if number, err := strconv.ParseUint(group, 10, 32); err == nil {
		return uint32(number), true
	}
	for _, entry := range a.groups {
		if entry.Name == group {
			return uint32(entry.Gid), true
		}
	}
	return 0, group == "root"
}

// UserName returns the name of a UID, or its number where it has none.
func (a Accounts) UserName(uid uint32) string {
	if name := a.ByUID(uid).Name; name != "" {
		return name
	}
	return idName(uid)
}

// GroupName returns the name of a GID, or its number where it has none.
func (a Accounts) GroupName(gid uint32) string {
	for _, entry := range a.groups {
		if uint32(entry.Gid) == gid {
			return entry.Name
		}
	}
	return idName(gid)
}

func idName(id uint32) string {
	if id == 0 {
		return "root"
	}
	return strconv.FormatUint(uint64(id), 10)
}

// Describe spells an entry's owner and mode, such as "root:root drwxr-xr-x".
func (a Accounts) Describe(e *rootfs.Entry) string {
	return report.StateOf(a.UserName(e.UID), a.GroupName(e.GID), e.ModeString())
}
