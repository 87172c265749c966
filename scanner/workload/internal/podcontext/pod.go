// Package podcontext describes a container of an admitted pod for the scan of its image.
// The description is whole, and only the scanner knows how much of it a report may hold.
package podcontext

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Describer describes the containers of one pod.
type Describer struct {
	Inventory *manifest.Inventory
	Namespace string
	Pod       *corev1.PodTemplateSpec
	// ReadSecrets brings in the values of Secrets, which are otherwise unknown.
	ReadSecrets bool
}

// Describe returns what the pod sets for one of its containers.
func (d Describer) Describe(container *corev1.Container) report.Pod {
	env := d.environment(container)
	pod := d.describeAlone(container, env)
	pod.Probes, pod.Init = probes(container, env), d.initContainers(container)
	return pod
}

func (d Describer) describeAlone(container *corev1.Container, env *environment) report.Pod {
	context, podContext := scc.Effective(&d.Pod.Spec, container), scc.PodContext(&d.Pod.Spec)
	argv := slices.Concat(container.Command, container.Args)
	for i, word := range argv {
		argv[i] = env.expand(word)
	}
	pod := report.Pod{
		StrictGroups: ptr.Deref(podContext.SupplementalGroupsPolicy, "") == corev1.SupplementalGroupsPolicyStrict,
		ReadOnlyRoot: ptr.Deref(context.ReadOnlyRootFilesystem, false),
		Entrypoint:   slices.Clip(argv[:len(container.Command)]),
		Args:         argv[len(container.Command):],
		WorkingDir:   container.WorkingDir,
		Env:          env.variables,
		MoreEnv:      env.more,
		Mounts:       d.mounts(container),
	}
	SetRights(&pod, &d.Pod.Spec, container)
	for _, sysctl := range podContext.Sysctls {
		if strings.ReplaceAll(sysctl.Name, "/", ".") == report.PortSysctl {
			if port, err := strconv.Atoi(sysctl.Value); err == nil {
				pod.FirstUnprivilegedPort = &port
			}
		}
	}
	return pod
}

// SetRights sets the part of a description that an SCC decides.
func SetRights(pod *report.Pod, spec *corev1.PodSpec, container *corev1.Container) {
	context, podContext := scc.Effective(spec, container), scc.PodContext(spec)
	pod.UID, pod.UsesImageUser, pod.RunAsNonRoot = context.RunAsUser, context.RunAsUser == nil, ptr.Deref(context.RunAsNonRoot, false)
	pod.GID, pod.FSGroup, pod.Groups = context.RunAsGroup, podContext.FSGroup, podContext.SupplementalGroups
	pod.Capabilities, pod.AllowPrivilegeEscalation = boundingSet(context), ptr.Deref(context.AllowPrivilegeEscalation, true)
}

// boundingSet applies the lists as CRI-O does: ALL first, then what is added, then what is dropped.
func boundingSet(context corev1.SecurityContext) []string {
	names := func(list []corev1.Capability) (out []string) {
		for _, name := range list {
			out = append(out, strings.TrimPrefix(strings.ToUpper(string(name)), "CAP_"))
		}
		return out
	}
	set, dropped := names(context.Capabilities.Add), names(context.Capabilities.Drop)
	if ptr.Deref(context.Privileged, false) {
		return []string{"ALL"}
	}
	if !slices.Contains(dropped, "ALL") {
		set = append(set, scc.RuntimeCapabilities...)
	}
	set = slices.DeleteFunc(set, func(name string) bool { return slices.Contains(dropped, name) })
	slices.Sort(set)
	return slices.Compact(set)
}
