package platform

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// ArbitraryUID is the first of a typical namespace range. Any UID that the image does not know behaves alike.
const ArbitraryUID = 1000680000

// traits are what sets a profile apart.
type traits struct {
	uid           uint32 // the fsGroup too
	crio          bool
	firstOpenPort int
}

var profiles = map[report.Profile]traits{
	report.RestrictedV2: {uid: ArbitraryUID, crio: true, firstOpenPort: 1024},
	report.RestrictedV3: {uid: 1000, crio: true, firstOpenPort: 1024},
	report.Kubernetes:   {uid: ArbitraryUID},
}

// AsOwnUser returns a pod as Docker would run it: under the image's own user, with a writable root.
func AsOwnUser(pod report.Pod) report.Pod {
	pod.UID, pod.GID, pod.FSGroup, pod.Groups = nil, nil, nil, nil
	pod.UsesImageUser, pod.UnderDocker, pod.StrictGroups, pod.ReadOnlyRoot = true, true, false, false
	return pod
}

// setIdentity applies the pod's IDs. Group 0 is only the fallback for a UID that the image does not know.
func (c *Container) setIdentity(t traits) {
	pod := c.Pod
	var groups []uint32
	uid := t.uid
	switch {
	case pod.UnderDocker:
		uid, groups = c.Own.UID, slices.Clone(c.Own.Groups)
	case pod.UsesImageUser:
		who, _, _ := strings.Cut(c.Image.Config.User, ":")
		uid, groups = c.Own.UID, c.Accounts.User(who).Groups
	case pod.UID != nil:
		uid = uint32(*pod.UID)
		fallthrough
	default:
		groups = c.Accounts.ByUID(uid).Groups
	}
	if pod.StrictGroups {
		groups = groups[:1]
	}
	if pod.GID != nil {
		groups[0] = uint32(*pod.GID)
	}
	if fsGroup, ok := c.fsGroup(t); ok {
		groups = append(groups, fsGroup)
	}
	for _, gid := range pod.Groups {
		groups = append(groups, uint32(gid))
	}
	c.Identity = rootfs.Identity{UID: uid, Groups: groups}
	c.Identity.OverridesModes, c.Identity.OverridesOwners = c.Has("DAC_OVERRIDE"), c.Has("FOWNER")
}

func (c *Container) fsGroup(t traits) (gid uint32, ok bool) {
	if c.Pod.FSGroup != nil {
		return uint32(*c.Pod.FSGroup), true
	}
	return t.uid, c.Pod.UID == nil && !c.Pod.UsesImageUser
}

// HasFSGroup reports whether the kubelet opens the pod's volumes to a group of the process.
func (c *Container) HasFSGroup() bool {
	_, has := c.fsGroup(profiles[c.Profile])
	return has
}

// Bounds reports whether a capability, named without CAP_, is in the bounding set.
func (c *Container) Bounds(capability string) bool {
	return slices.Contains(c.Pod.Capabilities, capability) || slices.Contains(c.Pod.Capabilities, "ALL")
}

// Has reports whether the process holds a capability. The ambient set is empty, so only root keeps any across execve.
func (c *Container) Has(capability string) bool {
	return c.Identity.UID == 0 && c.Bounds(capability)
}
