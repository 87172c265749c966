package report

import "strings"

// StateOf spells the State of a path, such as "root:root drwxr-xr-x". Stored reports hold its parts in no other form,
// so this file also reads it.
func StateOf(user, group, mode string) string { return user + ":" + group + " " + mode }

// OwnerAndMode splits State at its last space, since a name may hold one.
func (p PathInfo) OwnerAndMode() (owner, mode string) {
	space := strings.LastIndexByte(p.State, ' ')
	return p.State[:max(space, 0)], p.State[space+1:]
}

// Group returns the group in State, or "" if it has none.
func (f Finding) Group() string {
	colon := strings.LastIndexByte(f.State, ':')
	if colon < 0 {
		return ""
	}
	group, _, _ := strings.Cut(f.State[colon+1:], " ")
	return group
}
