// Package patch changes a workload until the default SCC admits it, and writes the change for kustomize.
package patch

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Patch is a change that gets a workload admitted.
type Patch struct {
	Workload *manifest.Workload
	Steps    []Step
	// Template is the changed template, and Pod what admission makes of it.
	Template, Pod *corev1.PodTemplateSpec
}

// Step is one part of a change.
type Step struct {
	Text string
	// Risk, if set, says how the step may break the program, which a scan of the image cannot tell.
	Risk string
}

func (s Step) String() string {
	if s.Risk == "" {
		return s.Text
	}
	return s.Text + " (review: " + s.Risk + ")"
}

// maxRounds is enough for a field that a container, the pod and an annotation each set.
const maxRounds = 5

// For returns the change that makes the release's default SCC and Pod Security admit w, or nil if none does.
func For(cluster *admission.Cluster, w *manifest.Workload) *Patch {
	name := cluster.Release.Default()
	target := admission.Named(cluster.SCCs, name)
	if target == nil || target.Check() != nil {
		return nil
	}
	p := &Patch{Workload: w, Template: w.Template.DeepCopy()}
	p.dropChownContainers()
	if pinned := cluster.Pinned(p.Template); pinned != "" && pinned != name {
		p.pin(name)
	}
	project := cluster.Project(w.Namespace)
	for range maxRounds {
		_, violations := cluster.Apply(target, project, cluster.Inventory.Pod(w, p.Template))
		if len(violations) == 0 {
			break
		}
		for _, violation := range violations {
			p.cure(violation)
		}
	}
	p.dropUserNamespace()
	p.spellProtocols()

	decision := cluster.Admit(w, p.Template)
	if decision.SCC != "" && decision.SCC != name && cluster.Release.AtLeast(4, 14) {
		// An SCC that is tried earlier, such as anyuid, would take the pod and give it no UID.
		p.pin(name)
		decision = cluster.Admit(w, p.Template)
	}
	if decision.PodSecurity != "" {
		p.satisfyPodSecurity()
		decision = cluster.Admit(w, p.Template)
	}
	if p.Pod = decision.Pod; !decision.Admitted() {
		return nil
	}
	return p
}

func (p *Patch) step(risk, format string, args ...any) {
	if step := (Step{Text: fmt.Sprintf(format, args...), Risk: risk}); !slices.Contains(p.Steps, step) {
		p.Steps = append(p.Steps, step)
	}
}

// unset clears a field, and records a step if it was set.
func unset[T comparable](p *Patch, field *T, name, owner, risk string) bool {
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
	p.step("", "set the annotation %s: %s", admission.RequiredSCC, name)
}

// dropChownContainers removes the init containers that could only fail without root.
func (p *Patch) dropChownContainers() {
	p.Template.Spec.InitContainers = slices.DeleteFunc(p.Template.Spec.InitContainers, func(container corev1.Container) bool {
		_, only := manifest.Chown(&container)
		if only {
			risk := ""
			if strings.Contains(strings.Join(slices.Concat(container.Command, container.Args), " "), "mkdir") {
				risk = "it also makes directories"
			}
			p.step(risk, "remove init container %s, whose chown the assigned fsGroup replaces", container.Name)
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
	const needsNode = "a program that works on the node needs it"
	switch v.Cause {
	case scc.CauseUser:
		p.dropUser(s)
	case scc.CauseFSGroup:
		unset(p, &s.pod.FSGroup, name, thePod, "")
	case scc.CauseGroups:
		s.pod.SupplementalGroups = nil
		p.step("", "remove supplementalGroups from the pod")
	case scc.CauseSELinux:
		if s.name == "" {
			unset(p, &s.pod.SELinuxOptions, name, thePod, "")
		} else {
			unset(p, &s.own.SELinuxOptions, name, s.name, "")
		}
	case scc.CauseSeccomp:
		p.dropSeccomp(s)
	case scc.CauseSysctl:
		s.pod.Sysctls = slices.DeleteFunc(s.pod.Sysctls, func(sysctl corev1.Sysctl) bool { return sysctl.Name == v.Subject })
		p.step("the node's value applies", "remove sysctl %s from the pod", v.Subject)
	case scc.CauseCapability:
		p.dropCapability(s, corev1.Capability(v.Subject))
	case scc.CausePrivileged:
		unset(p, &s.own.Privileged, name, s.name, needsNode)
		p.dropBidirectional(s)
	case scc.CauseEscalation:
		unset(p, &s.own.AllowPrivilegeEscalation, name, s.name, "")
	case scc.CauseHostNetwork:
		unset(p, &spec.HostNetwork, name, thePod, "reach the pod through a Service")
	case scc.CauseHostPID:
		unset(p, &spec.HostPID, name, thePod, needsNode)
	case scc.CauseHostIPC:
		unset(p, &spec.HostIPC, name, thePod, needsNode)
	case scc.CauseHostPort:
		s = p.scopeOf(v.Subject)
		for i := range s.container.Ports {
			unset(p, &s.container.Ports[i].HostPort, name, s.name, "reach the port through a Service")
		}
	case scc.CauseVolume:
		p.replaceVolume(v.Subject)
	}
}

// dropUser takes runAsGroup away with runAsUser, since outside group 0 an image made for any UID is closed.
func (p *Patch) dropUser(s scope) {
	risk := ""
	if manifest.IsProxy(s.container) {
		risk = "the mesh exempts its proxy by UID"
	}
	if !unset(p, &s.own.RunAsUser, "runAsUser", s.name, risk) {
		unset(p, &s.pod.RunAsUser, "runAsUser", thePod, "")
	}
	if ptr.Deref(s.own.RunAsGroup, 0) != 0 {
		unset(p, &s.own.RunAsGroup, "runAsGroup", s.name, "")
	}
	if ptr.Deref(s.pod.RunAsGroup, 0) != 0 {
		unset(p, &s.pod.RunAsGroup, "runAsGroup", thePod, "")
	}
}

// dropBidirectional removes what the API server allows to a privileged container alone.
func (p *Patch) dropBidirectional(s scope) {
	for i := range s.container.VolumeMounts {
		if mode := &s.container.VolumeMounts[i].MountPropagation; ptr.Deref(*mode, "") == corev1.MountPropagationBidirectional {
			unset(p, mode, "mountPropagation", s.name, "its mounts no longer reach the node")
		}
	}
}

func (p *Patch) dropSeccomp(s scope) {
	const risk = "the runtime's default profile applies"
	annotation := corev1.SeccompContainerAnnotationKeyPrefix + s.container.Name
	if s.name == "" {
		annotation = corev1.SeccompPodAnnotationKey
	}
	switch _, annotated := p.Template.Annotations[annotation]; {
	case annotated:
		p.dropAnnotation(annotation, risk)
	case s.name == "":
		unset(p, &s.pod.SeccompProfile, "seccompProfile", thePod, risk)
	case s.own.SeccompProfile != nil && s.own.SeccompProfile.Type != corev1.SeccompProfileTypeRuntimeDefault:
		unset(p, &s.own.SeccompProfile, "seccompProfile", s.name, risk)
	case s.pod.SeccompProfile == nil:
		// Before restricted-v2 even the runtime's profile was refused.
		unset(p, &s.own.SeccompProfile, "seccompProfile", s.name, "")
	}
}

func (p *Patch) dropAnnotation(name, risk string) {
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
		p.step("", "spell capability %s of %s as %s", name, s.name, bare)
		return
	}
	risk := "the program may need it"
	// A scan of the image shows whether the everyday ones are missed.
	if slices.Contains(scc.RuntimeCapabilities, strings.TrimPrefix(string(name), "CAP_")) {
		risk = ""
	}
	p.step(risk, "remove capability %s from %s", name, s.name)
}

// replaceVolume names a claim that does not exist yet. The pod then waits for its storage, where an emptyDir would lose data unnoticed.
func (p *Patch) replaceVolume(name string) {
	if volume := manifest.Volume(&p.Template.Spec, name); volume != nil {
		claim := p.Workload.Name + "-" + name
		p.step("create the claim; the pod no longer sees the old files", "replace %s volume %s with the claim %s", scc.VolumeType(volume), name, claim)
		volume.VolumeSource = corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
	}
}

// dropUserNamespace keeps the pod from getting a UID that its user namespace does not hold.
func (p *Patch) dropUserNamespace() {
	if !ptr.Deref(p.Template.Spec.HostUsers, true) {
		unset(p, &p.Template.Spec.HostUsers, "hostUsers", thePod, "restricted-v3 keeps the user namespace, with a UID from 1000 to 65534")
		for field := range scc.Containers(&p.Template.Spec) {
			s := p.scopeOf(field)
			unset(p, &s.own.ProcMount, "procMount", s.name, "the API server allows it only in a user namespace")
		}
	}
}
