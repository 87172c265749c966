package scc

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/internal/platform"
)

// Cause is the field of a pod that an SCC objects to, as a manifest spells it.
type Cause string

// The causes.
const (
	CauseUser         Cause = "runAsUser"
	CauseNonRoot      Cause = "runAsNonRoot"
	CauseFSGroup      Cause = "fsGroup"
	CauseGroups       Cause = "supplementalGroups"
	CauseSELinux      Cause = "seLinuxOptions"
	CauseSeccomp      Cause = "seccompProfile"
	CauseSysctl       Cause = "sysctls"
	CauseCapability   Cause = "capabilities"
	CausePrivileged   Cause = "privileged"
	CauseEscalation   Cause = "allowPrivilegeEscalation"
	CauseWritableRoot Cause = "readOnlyRootFilesystem"
	CauseHostNetwork  Cause = "hostNetwork"
	CauseHostPID      Cause = "hostPID"
	CauseHostIPC      Cause = "hostIPC"
	CauseHostUsers    Cause = "hostUsers"
	CauseHostPort     Cause = "hostPort"
	CauseVolume       Cause = "volumes"
)

// Violation is one objection of an SCC.
type Violation struct {
	Cause Cause
	// Container is the field of the container at fault, such as "containers[0]"; empty for the pod.
	Container string
	// Subject is the capability, sysctl or volume at fault.
	Subject string
	// Text is the cluster's message. Where it begins with a dot, the cluster puts the SCC's name before it.
	Text string
}

// Quote gives the message as it stands in the cluster's refusal.
func (v Violation) Quote(scc string) string {
	if strings.HasPrefix(v.Text, ".") {
		return "provider " + scc + ": " + v.Text
	}
	return v.Text
}

// validation collects violations in the order in which the cluster finds them.
type validation struct {
	*Provider
	pod       *corev1.PodTemplateSpec
	container string // the container being checked
	prefix    string // the cluster's path to it, or to the pod's security context
	found     []Violation
}

func (p *Provider) validate(pod *corev1.PodTemplateSpec) []Violation {
	v := validation{Provider: p, pod: pod, prefix: ".spec.securityContext."}
	context := PodContext(&pod.Spec)
	if context.FSGroup != nil {
		v.groups(CauseFSGroup, p.FSGroup, []int64{*context.FSGroup})
	}
	v.groups(CauseGroups, p.SupplementalGroups, context.SupplementalGroups)
	v.seccomp(corev1.SeccompPodAnnotationKey, podProfile(pod))
	v.seLinux(context.SELinuxOptions)
	v.hostNetwork()
	v.hostProcesses()
	v.hostUsers()
	v.sysctls(context.Sysctls)
	v.volumes()
	for field, container := range Containers(&pod.Spec) {
		v.container, v.prefix = field, "."+field+"."
		v.checkContainer(container)
	}
	return v.found
}

func (v *validation) checkContainer(container *corev1.Container) {
	context := Effective(&v.pod.Spec, container)
	v.user(context)
	v.seLinux(context.SELinuxOptions)
	v.seccomp(corev1.SeccompContainerAnnotationKeyPrefix+container.Name, containerProfile(v.pod, container))
	if !v.AllowPrivilegedContainer && ptr.Deref(context.Privileged, false) {
		v.invalid(CausePrivileged, "true", "Privileged containers are not allowed")
	}
	for _, name := range context.Capabilities.Add {
		if !v.mayAdd(name) {
			v.add(CauseCapability, string(name), "%scapabilities.add: Invalid value: %q: capability may not be added", v.prefix, name)
		}
	}
	v.hostNetwork()
	v.hostPorts()
	v.hostProcesses()
	if v.ReadOnlyRootFilesystem && !ptr.Deref(context.ReadOnlyRootFilesystem, true) {
		v.invalid(CauseWritableRoot, "false", "ReadOnlyRootFilesystem must be set to true")
	}
	if !v.allowsEscalation() && ptr.Deref(context.AllowPrivilegeEscalation, false) {
		v.invalid(CauseEscalation, "true", "Allowing privilege escalation for containers is not allowed")
	}
}

func (v *validation) add(cause Cause, subject, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !slices.ContainsFunc(v.found, func(other Violation) bool { return other.Text == text }) {
		v.found = append(v.found, Violation{Cause: cause, Container: v.container, Subject: subject, Text: text})
	}
}

func (v *validation) invalid(cause Cause, value, detail string) {
	v.add(cause, "", "%s%s: Invalid value: %s: %s", v.prefix, cause, value, detail)
}

// printsJSON reports whether the release prints a bad value as JSON; older ones use Go's syntax.
func (v *validation) printsJSON() bool { return v.release.Kubernetes() >= 34 }

func (v *validation) user(context corev1.SecurityContext) {
	uid, strategy := ptr.Deref(context.RunAsUser, -1), v.RunAsUser
	switch {
	case strategy.Type == MustRunAs && uid != *strategy.UID:
		v.invalid(CauseUser, fmt.Sprint(uid), fmt.Sprintf("must be: %d", *strategy.UID))
	case strategy.Type == MustRunAsRange && (uid < *strategy.Min || uid > *strategy.Max):
		v.invalid(CauseUser, fmt.Sprint(uid), fmt.Sprintf("must be in the ranges: [%d, %d]", *strategy.Min, *strategy.Max))
	case strategy.Type == MustRunAsNonRoot && !ptr.Deref(context.RunAsNonRoot, true):
		v.invalid(CauseNonRoot, "false", "must be true")
	case strategy.Type == MustRunAsNonRoot && uid == 0:
		v.invalid(CauseUser, "0", "running with the root UID is forbidden")
	}
}

func (v *validation) groups(cause Cause, strategy GroupStrategy, ids []int64) {
	for _, id := range ids {
		if strategy.Type != MustRunAs || slices.ContainsFunc(strategy.Ranges, func(r platform.Range) bool { return r.Contains(id) }) {
			continue
		}
		value := fmt.Sprintf("%#v", ids)
		if encoded, err := json.Marshal(ids); err == nil && v.printsJSON() {
			value = string(encoded)
		}
		v.invalid(cause, value, fmt.Sprintf("%d is not an allowed group", id))
	}
}

func (v *validation) seLinux(have *corev1.SELinuxOptions) {
	if v.SELinuxContext.Type != MustRunAs {
		return
	}
	want := v.SELinuxContext.Options
	check := func(part, have, want string, equal bool) {
		if !equal {
			v.add(CauseSELinux, "", "%sseLinuxOptions.%s: Invalid value: %q: must be %s", v.prefix, part, have, want)
		}
	}
	check("level", have.Level, want.Level, sameLevel(have.Level, want.Level))
	check("role", have.Role, want.Role, have.Role == want.Role)
	check("type", have.Type, want.Type, have.Type == want.Type)
	check("user", have.User, want.User, have.User == want.User)
}

// sameLevel ignores the order of the categories.
func sameLevel(a, b string) bool {
	parts := func(level string) []string {
		sensitivity, categories, _ := strings.Cut(level, ":")
		return append(slices.Sorted(strings.SplitSeq(categories, ",")), sensitivity)
	}
	return a == b || slices.Equal(parts(a), parts(b))
}

func (v *validation) seccomp(annotation, profile string) {
	const prefix = "pod.metadata.annotations[%s]: Forbidden: "
	switch allowed := v.SeccompProfiles; {
	case profile == "", slices.Contains(allowed, wildcard), slices.Contains(allowed, profile):
	case isRuntimeDefault(profile) && slices.ContainsFunc(allowed, isRuntimeDefault):
	case len(allowed) == 0:
		v.add(CauseSeccomp, "", prefix+"seccomp may not be set", annotation)
	default:
		v.add(CauseSeccomp, "", prefix+"%s is not an allowed seccomp profile. Valid values are %v", annotation, profile, allowed)
	}
}

func (v *validation) mayAdd(name corev1.Capability) bool {
	return slices.Contains(v.AllowedCapabilities, wildcard) || slices.Contains(v.AllowedCapabilities, name) ||
		slices.Contains(v.DefaultAddCapabilities, name)
}

func (v *validation) hostNetwork() {
	if v.pod.Spec.HostNetwork && !v.AllowHostNetwork {
		v.invalid(CauseHostNetwork, "true", "Host network is not allowed to be used")
	}
}

func (v *validation) hostProcesses() {
	if v.pod.Spec.HostPID && !v.AllowHostPID {
		v.invalid(CauseHostPID, "true", "Host PID is not allowed to be used")
	}
	if v.pod.Spec.HostIPC && !v.AllowHostIPC {
		v.invalid(CauseHostIPC, "true", "Host IPC is not allowed to be used")
	}
}

func (v *validation) hostUsers() {
	hostUsers := v.pod.Spec.HostUsers
	if v.UserNamespaceLevel != requirePodLevel || !v.release.AtLeast(4, 18) || !ptr.Deref(hostUsers, true) {
		return
	}
	value := `"null"`
	if hostUsers != nil {
		value = "true"
	} else if v.printsJSON() {
		value = "null"
	}
	v.invalid(CauseHostUsers, value, "Host Users must be set to false")
}

// hostPorts repeats every container's ports under each container, as the cluster does.
func (v *validation) hostPorts() {
	if v.AllowHostPorts {
		return
	}
	for field, container := range Containers(&v.pod.Spec) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				v.add(CauseHostPort, field, "%s%s.hostPort: Invalid value: %d: Host ports are not allowed to be used", v.prefix, field, port.HostPort)
			}
		}
	}
}

func (v *validation) sysctls(sysctls []corev1.Sysctl) {
	for i, sysctl := range sysctls {
		matches := func(pattern string) bool {
			prefix, open := strings.CutSuffix(pattern, wildcard)
			return sysctl.Name == pattern || open && strings.HasPrefix(sysctl.Name, prefix)
		}
		const format = "pod.spec.securityContext.sysctls[%d]: Forbidden: %s %q is not allowed"
		if slices.ContainsFunc(v.ForbiddenSysctls, matches) {
			v.add(CauseSysctl, sysctl.Name, format, i, "sysctl", sysctl.Name)
		} else if !platform.IsSafeSysctl(sysctl.Name) && !slices.ContainsFunc(v.AllowedUnsafeSysctls, matches) {
			v.add(CauseSysctl, sysctl.Name, format, i, "unsafe sysctl", sysctl.Name)
		}
	}
}

func (v *validation) volumes() {
	allows := func(kind string) bool {
		return slices.Contains(v.Volumes, wildcard) || slices.Contains(v.Volumes, kind)
	}
	volumes := v.pod.Spec.Volumes
	for i := range volumes {
		kind := VolumeType(&volumes[i])
		if !allows(kind) && (kind != "projected" || !allows("secret") || !isAccountToken(volumes[i].Projected)) {
			v.add(CauseVolume, volumes[i].Name, "spec.volumes[%d]: Invalid value: %q: %s volumes are not allowed to be used", i, kind, kind)
		}
	}
	if len(v.AllowedFlexVolumes) == 0 || !allows("flexVolume") {
		return
	}
	for i := range volumes {
		if flex := volumes[i].FlexVolume; flex != nil && !slices.Contains(v.AllowedFlexVolumes, FlexDriver{flex.Driver}) {
			v.add(CauseVolume, volumes[i].Name, "%svolumes[%d].driver: Invalid value: %q: Flexvolume driver is not allowed to be used", v.prefix, i, flex.Driver)
		}
	}
}
