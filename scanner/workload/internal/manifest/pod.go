package manifest

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// TokenPath is where the service account's token is mounted.
const TokenPath = "/var/run/secrets/kubernetes.io/serviceaccount"

// tokenVolume has the shape of the volume that ServiceAccount admission adds.
var tokenVolume = corev1.Volume{Name: "kube-api-access-token", VolumeSource: corev1.VolumeSource{
	Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}},
	}},
}}

// Pod returns a template of w as SCC admission receives it: after the controller, the API server's defaults
// and ServiceAccount admission have had their turn. The template is not changed.
func (inv *Inventory) Pod(w *Workload, template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	pod := *template
	spec := &pod.Spec
	spec.InitContainers, spec.Containers = slices.Clone(spec.InitContainers), slices.Clone(spec.Containers)
	spec.EphemeralContainers = slices.Clone(spec.EphemeralContainers)

	// The StatefulSet controller puts its claims first, in place of volumes of the same name.
	spec.Volumes = nil
	for _, claim := range w.ClaimTemplates {
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: w.ClaimName(claim.Name)}
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
	}
	for _, volume := range template.Spec.Volumes {
		if !slices.ContainsFunc(w.ClaimTemplates, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == volume.Name }) {
			spec.Volumes = append(spec.Volumes, volume)
		}
	}

	automount := spec.AutomountServiceAccountToken
	if account := inv.ServiceAccounts[Key{w.Namespace, w.ServiceAccount()}]; account != nil {
		automount = cmp.Or(automount, account.AutomountServiceAccountToken)
	}
	needsToken := false
	for _, container := range scc.Containers(spec) {
		if spec.HostNetwork {
			container.Ports = slices.Clone(container.Ports)
			for i := range container.Ports {
				container.Ports[i].HostPort = cmp.Or(container.Ports[i].HostPort, container.Ports[i].ContainerPort)
			}
		}
		if ptr.Deref(automount, true) && !slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == TokenPath }) {
			container.VolumeMounts = append(slices.Clip(container.VolumeMounts), corev1.VolumeMount{Name: tokenVolume.Name, MountPath: TokenPath, ReadOnly: true})
			needsToken = true
		}
	}
	if needsToken {
		spec.Volumes = append(spec.Volumes, tokenVolume)
	}
	return &pod
}

// ClaimName names the claim that a StatefulSet makes for its first pod.
func (w *Workload) ClaimName(template string) string { return template + "-" + w.Name + "-0" }

// Volume returns the pod's volume of that name, or nil.
func Volume(spec *corev1.PodSpec, name string) *corev1.Volume {
	for i := range spec.Volumes {
		if spec.Volumes[i].Name == name {
			return &spec.Volumes[i]
		}
	}
	return nil
}

// Mounts reports whether a container mounts the named volume.
func Mounts(container *corev1.Container, volume string) bool {
	return slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == volume })
}

// proxies are the names that meshes give to their sidecars.
var proxies = []string{"linkerd-proxy", "istio-proxy", "kuma-sidecar", "consul-dataplane", "envoy-sidecar"}

// IsProxy reports whether a container is a mesh's sidecar.
func IsProxy(container *corev1.Container) bool { return slices.Contains(proxies, container.Name) }
