package patch

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// unset clears a field, and records a step if it was set.
func unset[T comparable](p *Patch, field *T, name, owner string, risk Risk) bool {
	var zero T
	if *field == zero {
		return false
	}
	*field = zero
	p.step(risk, "remove %s from %s", name, owner)
	return true
}

func (p *Patch) pin(name string) {
	if p.Template.Annotations == nil {
		p.Template.Annotations = map[string]string{}
	}
	p.Template.Annotations[admission.RequiredSCC] = name
	risk := safe
	if p.Workload.SpecOnly {
		risk = forOwner("the object holds only the pod's spec, so have its operator set that")
	}
	p.step(risk, "set the annotation %s: %s", admission.RequiredSCC, name)
}

// dropChownContainers removes the init containers that could only fail without root.
func (p *Patch) dropChownContainers() {
	p.Template.Spec.InitContainers = slices.DeleteFunc(p.Template.Spec.InitContainers, func(container corev1.Container) bool {
		_, only := manifest.Chown(&container)
		if only {
			risk := safe
			if more := manifest.BeyondFSGroup(&container); more != "" {
				risk = forOwner("it also " + more + "; take out only its chown, or switch it off in the chart")
			}
			p.step(risk, "remove init container %s, whose chown the assigned fsGroup replaces", container.Name)
			// The API server refuses a profile for a container that is not there.
			if profile := corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + container.Name; p.Template.Annotations[profile] != "" {
				p.dropAnnotation(profile, safe)
			}
		}
		return only
	})
}

// scope is where a violation's field may be set: a container, if it concerns one, and the pod.
type scope struct {
	container *corev1.Container
	own       *corev1.SecurityContext
	pod       *corev1.PodSecurityContext
	name      string
}

const thePod = "the pod"

func (p *Patch) scopeOf(field string) scope {
	spec := &p.Template.Spec
	s := scope{container: &corev1.Container{}, own: &corev1.SecurityContext{}, pod: spec.SecurityContext}
	if s.pod == nil {
		s.pod = &corev1.PodSecurityContext{}
	}
	for at, container := range scc.Containers(spec) {
		if at == field {
			s.container, s.name = container, "container "+container.Name
			if container.SecurityContext != nil {
				s.own = container.SecurityContext
			}
		}
	}
	return s
}

// cure removes the innermost setting that a violation may come from. If an outer one is wrong too, the next round finds it.
func (p *Patch) cure(v scc.Violation) {
	s, spec, name := p.scopeOf(v.Container), &p.Template.Spec, string(v.Cause)
	needsNode := forAdmin("a program that works on the node needs it")
	switch v.Cause {
	case scc.CauseUser:
		p.dropUser(s)
	case scc.CauseFSGroup:
		unset(p, &s.pod.FSGroup, name, thePod, safe)
	case scc.CauseGroups:
		s.pod.SupplementalGroups = nil
		p.step(safe, "remove supplementalGroups from the pod")
	case scc.CauseSELinux:
		if s.name == "" {
			p.dropLabel(&s.pod.SELinuxOptions, thePod)
		} else {
			p.dropLabel(&s.own.SELinuxOptions, s.name)
		}
	case scc.CauseSeccomp:
		p.dropSeccomp(s)
	case scc.CauseSysctl:
		s.pod.Sysctls = slices.DeleteFunc(s.pod.Sysctls, func(sysctl corev1.Sysctl) bool { return sysctl.Name == v.Subject })
		p.step(forAdmin("the program may count on it; "+platform.SysctlAdvice(v.Subject)), "remove sysctl %s from the pod", v.Subject)
	case scc.CauseCapability:
		p.dropCapability(s, corev1.Capability(v.Subject))
	case scc.CausePrivileged:
		unset(p, &s.own.Privileged, name, s.name, needsNode)
	case scc.CauseEscalation:
		unset(p, &s.own.AllowPrivilegeEscalation, name, s.name, safe)
		p.takesRights = true
	case scc.CauseHostNetwork:
		unset(p, &spec.HostNetwork, name, thePod, forAdmin("its clients would have to go through a Service"))
	case scc.CauseHostPID:
		unset(p, &spec.HostPID, name, thePod, needsNode)
	case scc.CauseHostIPC:
		unset(p, &spec.HostIPC, name, thePod, needsNode)
	case scc.CauseHostPort:
		s = p.scopeOf(v.Subject)
		for i := range s.container.Ports {
			unset(p, &s.container.Ports[i].HostPort, name, s.name, forAdmin("its clients would have to go through a Service"))
		}
	case scc.CauseVolume:
		p.dropVolume(v.Subject)
	}
}

func (p *Patch) dropLabel(label **corev1.SELinuxOptions, owner string) {
	risk := safe
	if *label != nil && (*label).Type != "" && (*label).Type != scc.ContainerType {
		risk = forAdmin("the program may need the type " + (*label).Type)
	}
	unset(p, label, "seLinuxOptions", owner, risk)
}

// dropUser takes runAsGroup away with runAsUser, since outside group 0 an image made for any UID is closed.
func (p *Patch) dropUser(s scope) {
	risk := safe
	if manifest.IsProxy(s.container) {
		risk = forOwner("the mesh exempts its proxy by UID")
	}
	p.takesRights = p.takesRights || ptr.Deref(cmp.Or(s.own.RunAsUser, s.pod.RunAsUser), -1) == 0
	if !unset(p, &s.own.RunAsUser, "runAsUser", s.name, risk) {
		unset(p, &s.pod.RunAsUser, "runAsUser", thePod, risk)
	}
	if ptr.Deref(s.own.RunAsGroup, 0) != 0 {
		unset(p, &s.own.RunAsGroup, "runAsGroup", s.name, safe)
	}
	if ptr.Deref(s.pod.RunAsGroup, 0) != 0 {
		unset(p, &s.pod.RunAsGroup, "runAsGroup", thePod, safe)
	}
}

func (p *Patch) dropSeccomp(s scope) {
	risk := forAdmin("the runtime's default profile may block a call that the program makes")
	annotation := corev1.SeccompContainerAnnotationKeyPrefix + s.container.Name
	if s.name == "" {
		annotation = corev1.SeccompPodAnnotationKey
	}
	switch _, annotated := p.Template.Annotations[annotation]; {
	case annotated:
		p.dropAnnotation(annotation, risk)
	case s.name == "":
		if s.pod.SeccompProfile != nil && s.pod.SeccompProfile.Type == corev1.SeccompProfileTypeRuntimeDefault {
			risk = safe
		}
		unset(p, &s.pod.SeccompProfile, "seccompProfile", thePod, risk)
	case s.own.SeccompProfile != nil && s.own.SeccompProfile.Type != corev1.SeccompProfileTypeRuntimeDefault:
		unset(p, &s.own.SeccompProfile, "seccompProfile", s.name, risk)
	case s.pod.SeccompProfile == nil:
		// Before restricted-v2 even the runtime's profile was refused.
		unset(p, &s.own.SeccompProfile, "seccompProfile", s.name, safe)
	}
}

func (p *Patch) dropAnnotation(name string, risk Risk) {
	delete(p.Template.Annotations, name)
	p.step(risk, "remove the annotation %s", name)
}

func (p *Patch) dropCapability(s scope, name corev1.Capability) {
	capabilities := s.own.Capabilities
	if capabilities == nil {
		return
	}
	capabilities.Add = slices.DeleteFunc(capabilities.Add, func(added corev1.Capability) bool { return added == name })
	// An SCC compares names literally, and the default one allows this capability in one spelling.
	if bare := corev1.Capability(strings.TrimPrefix(strings.ToUpper(string(name)), "CAP_")); bare == "NET_BIND_SERVICE" && bare != name {
		capabilities.Add = append(capabilities.Add, bare)
		p.step(safe, "spell capability %s of %s as %s", name, s.name, bare)
		return
	}
	risk := forAdmin("the program may need it")
	// A scan of the image shows whether the everyday ones are missed.
	if slices.Contains(scc.RuntimeCapabilities, strings.TrimPrefix(string(name), "CAP_")) {
		risk, p.takesRights = safe, true
	}
	p.step(risk, "remove capability %s from %s", name, s.name)
}

// dropVolume only shows that no cure is safe: nothing can stand in for the files.
func (p *Patch) dropVolume(name string) {
	if volume := manifest.Volume(&p.Template.Spec, name); volume != nil {
		risk := forOwner("the pod would lose its files; have an administrator offer them as a PersistentVolume, and mount its claim")
		if volume.HostPath != nil {
			risk = forAdmin("the pod would lose the node's " + volume.HostPath.Path)
		}
		p.step(risk, "remove %s volume %s", scc.VolumeType(volume), name)
		volume.VolumeSource = corev1.VolumeSource{}
	}
}

// dropUserNamespace keeps the pod from getting a UID that its user namespace does not hold.
func (p *Patch) dropUserNamespace() {
	if !ptr.Deref(p.Template.Spec.HostUsers, true) {
		unset(p, &p.Template.Spec.HostUsers, "hostUsers", thePod, forOwner("the pod would lose its user namespace, which restricted-v3 keeps for a UID from 1000 to 65534"))
		for field := range scc.Containers(&p.Template.Spec) {
			s := p.scopeOf(field)
			unset(p, &s.own.ProcMount, "procMount", s.name, safe)
		}
	}
}
