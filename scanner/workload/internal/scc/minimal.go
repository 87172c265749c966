package scc

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/internal/platform"
)

// Minimal returns an SCC that admits the pods and as little else as it can.
//
// An SCC narrower than restricted-v2 is tried before it, and would hand its own defaults, such as a fixed UID,
// to the account's other pods. So with shared set it allows no less than restricted-v2, and sorts after it,
// provided that its name does.
func Minimal(name string, pods []*corev1.PodTemplateSpec, allocation Allocation, release Release, shared bool) *Constraints {
	c := restricted(release)
	hardened(c)
	c.Name, c.Priority = name, new(int32(0)) // the CRD requires a priority, and some tools drop a null
	if !shared {
		c.Volumes, c.AllowedCapabilities = nil, nil
	}
	var contexts []corev1.SecurityContext
	var labels []corev1.SELinuxOptions
	var fsGroups []int64
	for _, pod := range pods {
		c.allowPod(pod)
		context := PodContext(&pod.Spec)
		fsGroups, labels = appendSet(fsGroups, context.FSGroup), appendSet(labels, context.SELinuxOptions)
		for _, container := range Containers(&pod.Spec) {
			effective := Effective(&pod.Spec, container)
			c.allowContainer(container, effective)
			c.allowProfile(containerProfile(pod, container))
			contexts, labels = append(contexts, effective), appendSet(labels, effective.SELinuxOptions)
		}
	}
	c.RunAsUser = userFor(contexts, allocation, shared)
	c.SELinuxContext = seLinuxFor(labels, allocation)
	if len(without(fsGroups, allocation.Groups[0].Min)) > 0 {
		for _, id := range sortedSet(fsGroups) {
			c.FSGroup.Ranges = append(c.FSGroup.Ranges, platform.Range{Min: id, Max: id})
		}
	}
	c.RequiredDropCapabilities = without(c.dropsFor(contexts), c.AllowedCapabilities...)
	c.AllowedCapabilities = append([]corev1.Capability{}, sortedSet(c.AllowedCapabilities)...)
	c.DefaultAddCapabilities = []corev1.Capability{}
	if c.Volumes = sortedSet(c.Volumes); len(c.Volumes) == 0 {
		c.Volumes = []string{"none"}
	}
	if !slices.ContainsFunc(pods, func(pod *corev1.PodTemplateSpec) bool { return ptr.Deref(pod.Spec.HostUsers, true) }) {
		c.UserNamespaceLevel = requirePodLevel
	}
	return c
}

// appendSet appends a value that is set and not yet in the list.
func appendSet[T comparable](list []T, value *T) []T {
	if value == nil || slices.Contains(list, *value) {
		return list
	}
	return append(list, *value)
}

func (c *Constraints) allowPod(pod *corev1.PodTemplateSpec) {
	spec := &pod.Spec
	c.AllowHostNetwork = c.AllowHostNetwork || spec.HostNetwork
	c.AllowHostPID = c.AllowHostPID || spec.HostPID
	c.AllowHostIPC = c.AllowHostIPC || spec.HostIPC
	c.allowProfile(podProfile(pod))
	for _, sysctl := range PodContext(spec).Sysctls {
		if !platform.IsSafeSysctl(sysctl.Name) {
			c.AllowedUnsafeSysctls = appendSet(c.AllowedUnsafeSysctls, &sysctl.Name)
		}
	}
	for i := range spec.Volumes {
		volume := &spec.Volumes[i]
		c.Volumes = appendSet(c.Volumes, new(VolumeType(volume)))
		c.AllowHostDirVolumePlugin = c.AllowHostDirVolumePlugin || volume.HostPath != nil
		if volume.FlexVolume != nil {
			c.AllowedFlexVolumes = appendSet(c.AllowedFlexVolumes, &FlexDriver{volume.FlexVolume.Driver})
		}
	}
}

func (c *Constraints) allowProfile(name string) {
	if name != "" && !isRuntimeDefault(name) {
		c.SeccompProfiles = appendSet(c.SeccompProfiles, &name)
	}
}

func (c *Constraints) allowContainer(container *corev1.Container, context corev1.SecurityContext) {
	privileged := ptr.Deref(context.Privileged, false)
	c.AllowPrivilegedContainer = c.AllowPrivilegedContainer || privileged
	c.AllowHostPorts = c.AllowHostPorts || slices.ContainsFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.HostPort > 0 })
	c.AllowedCapabilities = append(c.AllowedCapabilities, context.Capabilities.Add...)
	// The API server refuses either of the last two beside allowPrivilegeEscalation: false.
	if ptr.Deref(context.AllowPrivilegeEscalation, false) || privileged || slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN") {
		c.AllowPrivilegeEscalation, c.DefaultAllowPrivilegeEscalation = new(true), new(false)
	}
}

func userFor(contexts []corev1.SecurityContext, allocation Allocation, shared bool) UserStrategy {
	var uids []int64
	open := false
	for _, context := range contexts {
		if context.RunAsUser == nil && needsImageRoot(context) {
			return UserStrategy{Type: RunAsAny}
		}
		uids, open = appendSet(uids, context.RunAsUser), open || context.RunAsUser == nil
	}
	switch {
	case !slices.ContainsFunc(uids, func(uid int64) bool { return !allocation.UIDs.Contains(uid) }):
		return UserStrategy{Type: MustRunAsRange}
	case open && slices.Contains(uids, 0):
		// A range from 0 would make root of the containers that name no user.
		return UserStrategy{Type: RunAsAny}
	case len(uids) == 1 && !shared:
		return UserStrategy{Type: MustRunAs, UID: &uids[0]}
	}
	return UserStrategy{Type: MustRunAsRange, Min: new(slices.Min(uids)), Max: new(slices.Max(uids))}
}

// needsImageRoot reports whether a container asks for powers that an assigned UID would not keep.
func needsImageRoot(context corev1.SecurityContext) bool {
	powers := ptr.Deref(context.Privileged, false) || len(without(context.Capabilities.Add, "NET_BIND_SERVICE")) > 0
	return powers && !ptr.Deref(context.RunAsNonRoot, false)
}

func seLinuxFor(labels []corev1.SELinuxOptions, allocation Allocation) SELinuxStrategy {
	switch {
	case len(without(labels, corev1.SELinuxOptions{Level: allocation.Level})) == 0:
		return SELinuxStrategy{Type: MustRunAs}
	case len(labels) == 1 && labels[0].Level != "":
		return SELinuxStrategy{Type: MustRunAs, Options: labels[0]}
	}
	return SELinuxStrategy{Type: RunAsAny}
}

// dropsFor leaves the runtime's default capabilities to a root container that has not given them up itself.
func (c *Constraints) dropsFor(contexts []corev1.SecurityContext) []corev1.Capability {
	for _, context := range contexts {
		root := ptr.Deref(context.RunAsUser, -1) == 0 || context.RunAsUser == nil && c.RunAsUser.Type == RunAsAny
		if root && !slices.Contains(context.Capabilities.Drop, "ALL") {
			return []corev1.Capability{"MKNOD"}
		}
	}
	return []corev1.Capability{"ALL"}
}
