package patch

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// satisfyPodSecurity removes what the default SCC lets through and Pod Security does not.
func (p *Patch) satisfyPodSecurity() {
	unconfined := func(profile *corev1.AppArmorProfile) bool {
		return profile != nil && profile.Type == corev1.AppArmorProfileTypeUnconfined
	}
	for field, container := range scc.Containers(&p.Template.Spec) {
		s := p.scopeOf(field)
		if !ptr.Deref(s.own.RunAsNonRoot, true) {
			unset(p, &s.own.RunAsNonRoot, "runAsNonRoot: false", s.name, safe)
		}
		if !ptr.Deref(s.pod.RunAsNonRoot, true) {
			unset(p, &s.pod.RunAsNonRoot, "runAsNonRoot: false", thePod, safe)
		}
		// Containers that name their own user leave the pod's unused, and Pod Security still reads it.
		if ptr.Deref(s.pod.RunAsUser, -1) == 0 {
			unset(p, &s.pod.RunAsUser, "runAsUser", thePod, safe)
		}
		if unconfined(s.own.AppArmorProfile) {
			unset(p, &s.own.AppArmorProfile, "appArmorProfile", s.name, safe)
		}
		if unconfined(s.pod.AppArmorProfile) {
			unset(p, &s.pod.AppArmorProfile, "appArmorProfile", thePod, safe)
		}
		if ptr.Deref(s.own.ProcMount, corev1.DefaultProcMount) != corev1.DefaultProcMount {
			unset(p, &s.own.ProcMount, "procMount", s.name, forAdmin("parts of /proc would be masked"))
		}
		for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
			risk := forOwner("the probe would go to the pod's address")
			if probe != nil && probe.HTTPGet != nil {
				unset(p, &probe.HTTPGet.Host, "the probes' host", s.name, risk)
			} else if probe != nil && probe.TCPSocket != nil {
				unset(p, &probe.TCPSocket.Host, "the probes' host", s.name, risk)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Template.Annotations)) {
		if strings.HasPrefix(name, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix) && p.Template.Annotations[name] == "unconfined" {
			p.dropAnnotation(name, safe)
		}
	}
}
