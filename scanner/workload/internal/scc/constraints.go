// Package scc models OpenShift's security context constraints: the stock set, the order in which
// they are tried, what each fills in, and the words in which each refuses a pod.
package scc

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/internal/platform"
)

// The strategies for users, groups and SELinux labels.
const (
	RunAsAny         = "RunAsAny"
	MustRunAs        = "MustRunAs"
	MustRunAsRange   = "MustRunAsRange"
	MustRunAsNonRoot = "MustRunAsNonRoot"
)

const (
	allowHostLevel  = "AllowHostLevel"
	requirePodLevel = "RequirePodLevel"
	wildcard        = "*"
)

// Constraints is a SecurityContextConstraints object. The fields without omitempty are those that its CRD requires.
type Constraints struct {
	Name     string   `json:"-"`
	Priority *int32   `json:"priority"`
	Users    []string `json:"users,omitempty"`
	Groups   []string `json:"groups,omitempty"`

	AllowPrivilegedContainer bool `json:"allowPrivilegedContainer"`
	AllowHostDirVolumePlugin bool `json:"allowHostDirVolumePlugin"`
	AllowHostNetwork         bool `json:"allowHostNetwork"`
	AllowHostPorts           bool `json:"allowHostPorts"`
	AllowHostPID             bool `json:"allowHostPID"`
	AllowHostIPC             bool `json:"allowHostIPC"`
	ReadOnlyRootFilesystem   bool `json:"readOnlyRootFilesystem"`

	AllowPrivilegeEscalation        *bool `json:"allowPrivilegeEscalation,omitempty"`
	DefaultAllowPrivilegeEscalation *bool `json:"defaultAllowPrivilegeEscalation,omitempty"`

	AllowedCapabilities      []corev1.Capability `json:"allowedCapabilities"`
	DefaultAddCapabilities   []corev1.Capability `json:"defaultAddCapabilities"`
	RequiredDropCapabilities []corev1.Capability `json:"requiredDropCapabilities"`

	RunAsUser          UserStrategy    `json:"runAsUser"`
	SELinuxContext     SELinuxStrategy `json:"seLinuxContext"`
	FSGroup            GroupStrategy   `json:"fsGroup"`
	SupplementalGroups GroupStrategy   `json:"supplementalGroups"`

	Volumes              []string     `json:"volumes"`
	AllowedFlexVolumes   []FlexDriver `json:"allowedFlexVolumes,omitempty"`
	SeccompProfiles      []string     `json:"seccompProfiles,omitempty"`
	AllowedUnsafeSysctls []string     `json:"allowedUnsafeSysctls,omitempty"`
	ForbiddenSysctls     []string     `json:"forbiddenSysctls,omitempty"`
	UserNamespaceLevel   string       `json:"userNamespaceLevel,omitempty"`
}

// UserStrategy limits runAsUser.
type UserStrategy struct {
	Type string `json:"type"`
	UID  *int64 `json:"uid,omitempty"`
	Min  *int64 `json:"uidRangeMin,omitempty"`
	Max  *int64 `json:"uidRangeMax,omitempty"`
}

// SELinuxStrategy limits seLinuxOptions.
type SELinuxStrategy struct {
	Type    string                `json:"type"`
	Options corev1.SELinuxOptions `json:"seLinuxOptions,omitzero"`
}

// GroupStrategy limits fsGroup or supplementalGroups.
type GroupStrategy struct {
	Type   string           `json:"type"`
	Ranges []platform.Range `json:"ranges,omitempty"`
}

// FlexDriver is an allowed FlexVolume driver.
type FlexDriver struct {
	Driver string `json:"driver"`
}

// SetDefaults fills in what the API server does when the object is stored.
func (c *Constraints) SetDefaults() {
	c.FSGroup.Type = cmp.Or(c.FSGroup.Type, RunAsAny)
	c.SupplementalGroups.Type = cmp.Or(c.SupplementalGroups.Type, RunAsAny)
	c.UserNamespaceLevel = cmp.Or(c.UserNamespaceLevel, allowHostLevel)
	c.AllowPrivilegeEscalation = cmp.Or(c.AllowPrivilegeEscalation, new(true))

	// The boolean has the last word on hostPath, whatever the list says.
	everything := c.Volumes == nil || slices.Contains(c.Volumes, wildcard)
	switch {
	case everything && c.AllowHostDirVolumePlugin:
		c.Volumes = []string{wildcard}
	case everything:
		c.Volumes = without(volumeFields, "hostPath")
	case c.AllowHostDirVolumePlugin:
		c.Volumes = append(without(c.Volumes, "hostPath"), "hostPath")
	default:
		c.Volumes = without(c.Volumes, "hostPath")
	}
}

// Score measures how much the SCC permits, as the cluster does to order SCCs of equal priority.
func (c *Constraints) Score() int {
	strategy := map[string]int{RunAsAny: 40_000, MustRunAsNonRoot: 30_000, MustRunAsRange: 20_000, MustRunAs: 10_000}
	score := strategy[c.RunAsUser.Type] + strategy[c.SELinuxContext.Type] + c.volumeScore() + c.capabilityScore()
	if c.AllowPrivilegedContainer {
		score += 1_600_000
	}
	if c.AllowHostPorts {
		score += 800_000
	}
	if c.AllowHostNetwork {
		score += 400_000
	}
	return score
}

func (c *Constraints) volumeScore() int {
	switch {
	case slices.Contains(c.Volumes, "hostPath"), slices.Contains(c.Volumes, wildcard):
		return 200_000
	case len(without(c.Volumes, "secret", "configMap", "emptyDir", "downwardAPI", "projected", "none")) > 0:
		return 100_000
	}
	return 0
}

func (c *Constraints) capabilityScore() int {
	isAll := func(name corev1.Capability) bool { return strings.EqualFold(string(name), "ALL") }
	allowed, dropped := 10*len(c.AllowedCapabilities), 50*len(c.RequiredDropCapabilities)
	if slices.Contains(c.AllowedCapabilities, wildcard) || slices.ContainsFunc(c.AllowedCapabilities, isAll) {
		allowed = 4000
	}
	if slices.ContainsFunc(c.RequiredDropCapabilities, isAll) {
		dropped = 3000
	}
	return min(max(5000+300*len(c.DefaultAddCapabilities)+allowed-dropped, 0), 9999)
}

// ByPriority orders SCCs as the cluster tries them.
func ByPriority(a, b *Constraints) int {
	return cmp.Or(cmp.Compare(ptr.Deref(b.Priority, 0), ptr.Deref(a.Priority, 0)), ByScore(a, b))
}

// ByScore orders SCCs from the narrowest.
func ByScore(a, b *Constraints) int {
	return cmp.Or(cmp.Compare(a.Score(), b.Score()), strings.Compare(a.Name, b.Name))
}

// Differences names the fields in which two defaulted SCCs differ.
func Differences(a, b *Constraints) []string {
	left, right := reflect.ValueOf(a.canonical()), reflect.ValueOf(b.canonical())
	var names []string
	for field := range left.Type().Fields() {
		if !reflect.DeepEqual(left.FieldByIndex(field.Index).Interface(), right.FieldByIndex(field.Index).Interface()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

// canonical gives lists one order and one way to be empty.
func (c *Constraints) canonical() Constraints {
	out := *c
	out.Priority = new(ptr.Deref(c.Priority, 0))
	// Patch releases gained the image volume at different times.
	out.Volumes = without(c.Volumes, "image")
	for _, list := range []*[]string{&out.Users, &out.Groups, &out.Volumes, &out.SeccompProfiles, &out.AllowedUnsafeSysctls, &out.ForbiddenSysctls} {
		*list = sortedSet(*list)
	}
	for _, list := range []*[]corev1.Capability{&out.AllowedCapabilities, &out.DefaultAddCapabilities, &out.RequiredDropCapabilities} {
		*list = sortedSet(*list)
	}
	out.AllowedFlexVolumes = append([]FlexDriver(nil), c.AllowedFlexVolumes...)
	out.FSGroup.Ranges = append([]platform.Range(nil), c.FSGroup.Ranges...)
	out.SupplementalGroups.Ranges = append([]platform.Range(nil), c.SupplementalGroups.Ranges...)
	return out
}

func sortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

func without[T comparable](list []T, unwanted ...T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(unwanted, item) })
}
