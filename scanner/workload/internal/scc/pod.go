package scc

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Containers yields the init, regular and ephemeral containers in turn, each with its field, such as "containers[0]".
func Containers(spec *corev1.PodSpec) iter.Seq2[string, *corev1.Container] {
	return func(yield func(string, *corev1.Container) bool) {
		for i := range spec.InitContainers {
			if !yield(indexed("initContainers", i), &spec.InitContainers[i]) {
				return
			}
		}
		for i := range spec.Containers {
			if !yield(indexed("containers", i), &spec.Containers[i]) {
				return
			}
		}
		for i := range spec.EphemeralContainers {
			if !yield(indexed("ephemeralContainers", i), (*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon)) {
				return
			}
		}
	}
}

// Container returns the pod's container of that name, or nil.
func Container(spec *corev1.PodSpec, name string) *corev1.Container {
	for _, container := range Containers(spec) {
		if container.Name == name {
			return container
		}
	}
	return nil
}

func indexed(list string, i int) string { return list + "[" + strconv.Itoa(i) + "]" }

// PodContext returns the pod's security context, which may be absent.
func PodContext(spec *corev1.PodSpec) corev1.PodSecurityContext {
	return ptr.Deref(spec.SecurityContext, corev1.PodSecurityContext{})
}

// Effective returns a container's security context with the pod's values where it has none. Capabilities is never nil.
func Effective(spec *corev1.PodSpec, container *corev1.Container) corev1.SecurityContext {
	own, pod := ptr.Deref(container.SecurityContext, corev1.SecurityContext{}), PodContext(spec)
	own.RunAsUser = cmp.Or(own.RunAsUser, pod.RunAsUser)
	own.RunAsGroup = cmp.Or(own.RunAsGroup, pod.RunAsGroup)
	own.RunAsNonRoot = cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot)
	own.SELinuxOptions = cmp.Or(own.SELinuxOptions, pod.SELinuxOptions)
	own.SeccompProfile = cmp.Or(own.SeccompProfile, pod.SeccompProfile)
	own.Capabilities = cmp.Or(own.Capabilities, &corev1.Capabilities{})
	return own
}

// ContainerType is the SELinux type of a container that names none.
const ContainerType = "container_t"

// WithoutEmptyLabels returns a copy of a pod without any "seLinuxOptions: {}", or the pod itself if it has none.
// Such a map says nothing, yet it keeps an SCC from filling in the namespace's label.
func WithoutEmptyLabels(pod *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	if emptyLabels(&pod.Spec) == nil {
		return pod
	}
	pod = pod.DeepCopy()
	for _, label := range emptyLabels(&pod.Spec) {
		*label = nil
	}
	return pod
}

func emptyLabels(spec *corev1.PodSpec) (fields []**corev1.SELinuxOptions) {
	add := func(label **corev1.SELinuxOptions) {
		if *label != nil && **label == (corev1.SELinuxOptions{}) {
			fields = append(fields, label)
		}
	}
	if spec.SecurityContext != nil {
		add(&spec.SecurityContext.SELinuxOptions)
	}
	for _, container := range Containers(spec) {
		if container.SecurityContext != nil {
			add(&container.SecurityContext.SELinuxOptions)
		}
	}
	return fields
}

// volumeFields holds an SCC's name for each field of a VolumeSource.
var volumeFields = func() (names []string) {
	spelled := map[string]string{"cephfs": "cephFS", "vsphereVolume": "vsphere", "storageos": "storageOS"}
	for field := range reflect.TypeFor[corev1.VolumeSource]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, cmp.Or(spelled[name], name))
	}
	return names
}()

// VolumeType names a volume's kind as an SCC does. The API server makes a volume with no source an emptyDir.
func VolumeType(volume *corev1.Volume) string {
	source := reflect.ValueOf(&volume.VolumeSource).Elem()
	for i, name := range volumeFields {
		if !source.Field(i).IsZero() {
			return name
		}
	}
	return "emptyDir"
}

// isAccountToken reports whether a projected volume holds nothing but what the standard token volume does.
func isAccountToken(volume *corev1.ProjectedVolumeSource) bool {
	bundles := map[string]string{"kube-root-ca.crt": "ca.crt", "openshift-service-ca.crt": "service-ca.crt"}
	foreign := func(item corev1.DownwardAPIVolumeFile) bool {
		return item.Path != "namespace" || item.FieldRef == nil || item.FieldRef.FieldPath != "metadata.namespace"
	}
	return !slices.ContainsFunc(volume.Sources, func(source corev1.VolumeProjection) bool {
		switch {
		case source.ServiceAccountToken != nil:
			return source.ServiceAccountToken.Path != "token" || source.ServiceAccountToken.Audience != ""
		case source.ConfigMap != nil:
			file, items := bundles[source.ConfigMap.Name], source.ConfigMap.Items
			return file == "" || len(items) != 1 || items[0].Key != file || items[0].Path != file
		case source.DownwardAPI != nil:
			return slices.ContainsFunc(source.DownwardAPI.Items, foreign)
		}
		return true
	})
}

// profileName spells a seccomp profile as an SCC does.
func profileName(profile *corev1.SeccompProfile) string {
	switch {
	case profile == nil:
		return ""
	case profile.Type == corev1.SeccompProfileTypeRuntimeDefault:
		return RuntimeDefault
	case profile.Type == corev1.SeccompProfileTypeUnconfined:
		return corev1.SeccompProfileNameUnconfined
	case profile.Type == corev1.SeccompProfileTypeLocalhost && profile.LocalhostProfile != nil:
		return corev1.SeccompLocalhostProfileNamePrefix + *profile.LocalhostProfile
	}
	return ""
}

func profileNamed(name string) *corev1.SeccompProfile {
	switch file, local := strings.CutPrefix(name, corev1.SeccompLocalhostProfileNamePrefix); {
	case isRuntimeDefault(name):
		return &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	case name == corev1.SeccompProfileNameUnconfined:
		return &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined}
	case local && file != "":
		return &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeLocalhost, LocalhostProfile: &file}
	}
	return nil
}

func isRuntimeDefault(name string) bool { return name == RuntimeDefault || name == "docker/default" }

// podProfile prefers the annotation that came before the seccompProfile field, as SCC admission still does.
func podProfile(pod *corev1.PodTemplateSpec) string {
	return cmp.Or(pod.Annotations[corev1.SeccompPodAnnotationKey], profileName(PodContext(&pod.Spec).SeccompProfile))
}

func containerProfile(pod *corev1.PodTemplateSpec, container *corev1.Container) string {
	own := ptr.Deref(container.SecurityContext, corev1.SecurityContext{}).SeccompProfile
	return cmp.Or(pod.Annotations[corev1.SeccompContainerAnnotationKeyPrefix+container.Name], profileName(own), podProfile(pod))
}

// RuntimeCapabilities are those that CRI-O gives a container that drops none.
var RuntimeCapabilities = []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_BIND_SERVICE", "SETGID", "SETPCAP", "SETUID"}
