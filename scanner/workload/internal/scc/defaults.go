package scc

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Apply returns the pod with what the SCC fills in, and what the SCC then still objects to.
// The result shares all but its security contexts with pod, which is not changed.
func (p *Provider) Apply(pod *corev1.PodTemplateSpec) (*corev1.PodTemplateSpec, []Violation) {
	out := *pod
	out.Spec.InitContainers = slices.Clone(pod.Spec.InitContainers)
	out.Spec.Containers = slices.Clone(pod.Spec.Containers)
	out.Spec.EphemeralContainers = slices.Clone(pod.Spec.EphemeralContainers)
	out.Spec.SecurityContext = p.defaultPod(pod)
	for _, container := range Containers(&out.Spec) {
		container.SecurityContext = p.defaultContainer(&out, container)
	}
	return &out, p.validate(&out)
}

func (p *Provider) defaultPod(pod *corev1.PodTemplateSpec) *corev1.PodSecurityContext {
	context := PodContext(&pod.Spec)
	if context.FSGroup == nil && p.FSGroup.Type == MustRunAs {
		context.FSGroup = new(p.FSGroup.Ranges[0].Min)
	}
	// A controller's request omits an empty list, so it counts as unset.
	if len(context.SupplementalGroups) == 0 && p.SupplementalGroups.Type == MustRunAs {
		context.SupplementalGroups = []int64{p.SupplementalGroups.Ranges[0].Min}
	}
	if context.SELinuxOptions == nil && p.SELinuxContext.Type == MustRunAs {
		context.SELinuxOptions = new(p.SELinuxContext.Options)
	}
	profile := podProfile(pod)
	if named := without(p.SeccompProfiles, wildcard); profile == "" && len(named) > 0 {
		profile = named[0]
	}
	if profile != "" {
		context.SeccompProfile = profileNamed(profile)
	}
	return &context
}

func (p *Provider) defaultContainer(pod *corev1.PodTemplateSpec, container *corev1.Container) *corev1.SecurityContext {
	own := ptr.Deref(container.SecurityContext, corev1.SecurityContext{})
	effective := Effective(&pod.Spec, container)

	uid := effective.RunAsUser
	if uid == nil {
		uid = p.defaultUID()
		own.RunAsUser = uid
	}
	if effective.RunAsNonRoot == nil && (ptr.Deref(uid, 0) > 0 || uid == nil && p.RunAsUser.Type == MustRunAsNonRoot) {
		own.RunAsNonRoot = new(true)
	}

	capabilities := p.defaultCapabilities(effective.Capabilities)
	if capabilities != effective.Capabilities {
		own.Capabilities = capabilities
	}
	if p.ReadOnlyRootFilesystem {
		own.ReadOnlyRootFilesystem = cmp.Or(own.ReadOnlyRootFilesystem, new(true))
	}
	if name, ok := pod.Annotations[corev1.SeccompContainerAnnotationKeyPrefix+container.Name]; ok {
		own.SeccompProfile = profileNamed(name)
	}

	if !ptr.Deref(own.Privileged, false) && !slices.Contains(capabilities.Add, "CAP_SYS_ADMIN") {
		own.AllowPrivilegeEscalation = cmp.Or(own.AllowPrivilegeEscalation, p.DefaultAllowPrivilegeEscalation)
	}
	if !p.allowsEscalation() {
		own.AllowPrivilegeEscalation = cmp.Or(own.AllowPrivilegeEscalation, new(false))
	}
	return &own
}

func (p *Provider) allowsEscalation() bool { return ptr.Deref(p.AllowPrivilegeEscalation, true) }

func (p *Provider) defaultUID() *int64 {
	switch p.RunAsUser.Type {
	case MustRunAs:
		return p.RunAsUser.UID
	case MustRunAsRange:
		return p.RunAsUser.Min
	}
	return nil
}

// defaultCapabilities returns own itself when there is nothing to add, since the cluster then keeps its order.
func (p *Provider) defaultCapabilities(own *corev1.Capabilities) *corev1.Capabilities {
	add := without(p.DefaultAddCapabilities, slices.Concat(own.Add, own.Drop)...)
	drop := without(p.RequiredDropCapabilities, own.Drop...)
	if len(add)+len(drop) == 0 {
		return own
	}
	return &corev1.Capabilities{Add: sortedSet(append(add, own.Add...)), Drop: sortedSet(append(drop, own.Drop...))}
}
