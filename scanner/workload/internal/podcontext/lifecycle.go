package podcontext

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/uidready/uidready/scanner/report"
)

// probes returns a container's postStart hook and its probes.
func probes(container *corev1.Container, env *environment) (list []report.Probe) {
	add := func(name string, handler corev1.ProbeHandler, seconds int32) {
		probe := report.Probe{Name: name, Seconds: int(seconds)}
		switch get := handler.HTTPGet; {
		case handler.Exec != nil:
			for _, word := range handler.Exec.Command {
				probe.Command = append(probe.Command, env.expand(word))
			}
		case get != nil && get.Host == "": // any other host is out of reach
			probe.Port, probe.Path = portNumber(container, get.Port), "/"+strings.TrimPrefix(get.Path, "/")
			probe.Scheme = strings.ToLower(string(cmp.Or(get.Scheme, corev1.URISchemeHTTP)))
			for _, header := range get.HTTPHeaders {
				probe.Headers = append(probe.Headers, [2]string{header.Name, header.Value})
			}
		case handler.TCPSocket != nil && handler.TCPSocket.Host == "":
			probe.Port = portNumber(container, handler.TCPSocket.Port)
		case handler.GRPC != nil:
			probe.Port = int(handler.GRPC.Port)
		}
		if probe.Port > 0 || len(probe.Command) > 0 {
			list = append(list, probe)
		}
	}
	if hooks := container.Lifecycle; hooks != nil && hooks.PostStart != nil {
		add(report.PostStart, corev1.ProbeHandler{Exec: hooks.PostStart.Exec, HTTPGet: hooks.PostStart.HTTPGet}, 0)
	}
	if p := container.StartupProbe; p != nil {
		const defaultFailures, defaultPeriod = 3, 10
		add("startupProbe", p.ProbeHandler, p.InitialDelaySeconds+cmp.Or(p.FailureThreshold, defaultFailures)*cmp.Or(p.PeriodSeconds, defaultPeriod))
	}
	if p := container.ReadinessProbe; p != nil {
		add("readinessProbe", p.ProbeHandler, p.InitialDelaySeconds)
	}
	if p := container.LivenessProbe; p != nil {
		add("livenessProbe", p.ProbeHandler, p.InitialDelaySeconds)
	}
	return list
}

func portNumber(container *corev1.Container, port intstr.IntOrString) int {
	for _, named := range container.Ports {
		if port.Type == intstr.String && named.Name == port.StrVal {
			return int(named.ContainerPort)
		}
	}
	return port.IntValue()
}

// initContainers returns those that end before a container starts and may write to its volumes, directly or through
// another of them. The others, such as one that waits for a database, change nothing that the container sees.
func (d Describer) initContainers(container *corev1.Container) (list []report.InitContainer) {
	before := d.Pod.Spec.InitContainers
	if at := slices.IndexFunc(before, func(c corev1.Container) bool { return c.Name == container.Name }); at >= 0 {
		before = before[:at]
	}
	seen := slices.Clone(container.VolumeMounts)
	for _, other := range slices.Backward(before) {
		fills := slices.ContainsFunc(other.VolumeMounts, func(m corev1.VolumeMount) bool {
			return !m.ReadOnly && d.isScratchOrClaim(m.Name) && slices.ContainsFunc(seen, func(ours corev1.VolumeMount) bool { return ours.Name == m.Name })
		})
		if isSidecar := other.RestartPolicy != nil; fills && !isSidecar {
			list = slices.Insert(list, 0, report.InitContainer{Name: other.Name, Image: strings.TrimSpace(other.Image), Pod: d.describeAlone(&other, d.environment(&other))})
			seen = append(seen, other.VolumeMounts...)
		}
	}
	return list
}
