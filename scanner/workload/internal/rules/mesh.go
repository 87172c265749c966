package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	meshInitCapabilities = report.Rule{Name: "mesh-init-capabilities", Severity: report.Warning, Summary: "An init container needs NET_ADMIN and NET_RAW"}
	meshProxyUID         = report.Rule{Name: "mesh-proxy-uid", Severity: report.Warning, Summary: "A mesh's proxy depends on a fixed UID"}
	sidecarInjection     = report.Rule{Name: "sidecar-injection", Severity: report.Warning, Summary: "A webhook will add a container that was not checked"}
	xtablesLock          = report.Rule{Name: "xtables-lock", Severity: report.Warning, Summary: "A container that runs iptables cannot take its lock"}
)

const lockFile = "/run/xtables.lock"

func (c *Case) mesh() {
	spec := &c.Pod.Spec
	for field, container := range scc.Containers(spec) {
		context := scc.Effective(spec, container)
		added := context.Capabilities.Add
		switch {
		case manifest.IsProxy(container):
			c.proxyUID(field, container)
		case strings.HasPrefix(field, "init") && slices.Contains(added, "NET_ADMIN") && slices.Contains(added, "NET_RAW"):
			c.add(report.Finding{
				Rule: meshInitCapabilities.Name, Severity: c.warningIfRejected(), Location: c.Locate(field + ".securityContext.capabilities"),
				Message: fmt.Sprintf("init container %s needs NET_ADMIN and NET_RAW, which no stock SCC but privileged allows", container.Name),
				Advice:  "A mesh's CNI plugin sets up the redirection from the node, so that pods need neither. Otherwise grant an SCC with just these two.",
			})
			c.checkLockFile(field, container, context)
		}
	}
	c.injection()
}

// proxyUID looks at a sidecar whose traffic is let past the redirection because of its UID.
func (c *Case) proxyUID(field string, proxy *corev1.Container) {
	uid := scc.Effective(&c.Pod.Spec, proxy).RunAsUser
	finding := report.Finding{
		Rule: meshProxyUID.Name, Location: c.Locate(field+".securityContext.runAsUser", "securityContext.runAsUser", field),
		Advice: "The redirection exempts the proxy by its UID, so removing runAsUser alone sends its traffic in a loop. " +
			"Set the mesh's proxy UID to one in the namespace's range that the application does not use, or grant an SCC that allows this one.",
	}
	switch exempt, stated := c.exemptUID(); {
	case uid == nil:
		return
	case stated && exempt != *uid:
		finding.Severity = report.Warning
		finding.Message = fmt.Sprintf("proxy %s runs as UID %d, but the redirection exempts UID %d", proxy.Name, *uid, exempt)
	case c.Decision.Admitted() && c.applicationRunsAs(*uid):
		finding.Severity = report.Warning
		finding.Message = fmt.Sprintf("the application shares UID %d with proxy %s, so its traffic goes past the mesh", *uid, proxy.Name)
		finding.Advice = "The redirection exempts the proxy by its UID. Give the application's containers another runAsUser that the SCC allows."
	case !c.Project.Allocation.UIDs.Contains(*uid):
		finding.Severity = c.warningIfRejected()
		finding.Message = fmt.Sprintf("proxy %s has the fixed UID %d, which lies outside the namespace's range", proxy.Name, *uid)
	default:
		return
	}
	c.add(finding)
}

func (c *Case) applicationRunsAs(uid int64) bool {
	return slices.ContainsFunc(c.Pod.Spec.Containers, func(container corev1.Container) bool {
		return !manifest.IsProxy(&container) && ptr.Equal(scc.Effective(&c.Pod.Spec, &container).RunAsUser, &uid)
	})
}

// exemptUID reads the proxy's UID from the arguments of the init container that sets up iptables.
func (c *Case) exemptUID() (uid int64, stated bool) {
	for _, container := range c.Pod.Spec.InitContainers {
		args := strings.Fields(strings.ReplaceAll(strings.Join(slices.Concat(container.Command, container.Args), " "), "=", " "))
		for i := 1; i < len(args); i++ {
			if args[i-1] == "--proxy-uid" || args[i-1] == "-u" && slices.Contains(args, "istio-iptables") {
				uid, err := strconv.ParseInt(args[i], 10, 64)
				return uid, err == nil
			}
		}
	}
	return 0, false
}

func (c *Case) checkLockFile(field string, container *corev1.Container, context corev1.SecurityContext) {
	covered := slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return !mount.ReadOnly && slices.Contains([]string{"/run", "/var/run", lockFile}, path.Clean(mount.MountPath))
	})
	nonRoot := ptr.Deref(context.RunAsUser, 0) != 0 || ptr.Deref(context.RunAsNonRoot, false)
	if !covered && (nonRoot || ptr.Deref(context.ReadOnlyRootFilesystem, false)) {
		c.add(report.Finding{
			Rule: xtablesLock.Name, Severity: report.Warning, Location: c.Locate(field), Path: lockFile,
			Message: fmt.Sprintf("init container %s cannot create %s, which legacy iptables needs", container.Name, lockFile),
			Advice:  "Mount an emptyDir at /run in that container, or use the mesh's nft mode or CNI plugin.",
		})
	}
}

// injectors are the webhooks that add containers, with the keys that switch each on or off for a pod and for a namespace.
var injectors = []struct {
	name           string
	pod, namespace []string
	sidecar        string
}{
	{"Linkerd", []string{"linkerd.io/inject"}, []string{"linkerd.io/inject"}, "linkerd-proxy"},
	{"Istio", []string{"sidecar.istio.io/inject", "istio.io/rev"}, []string{"istio-injection", "istio.io/rev"}, "istio-proxy"},
	{"Kuma", []string{"kuma.io/sidecar-injection"}, []string{"kuma.io/sidecar-injection"}, "kuma-sidecar"},
	{"Consul", []string{"consul.hashicorp.com/connect-inject"}, nil, "consul-dataplane"},
	{"Vault", []string{"vault.hashicorp.com/agent-inject"}, nil, "vault-agent"},
	{"Dapr", []string{"dapr.io/enabled"}, nil, "daprd"},
	{"OpenTelemetry", []string{"sidecar.opentelemetry.io/inject"}, []string{"sidecar.opentelemetry.io/inject"}, "otc-container"},
}

func (c *Case) injection() {
	for _, injector := range injectors {
		key, value := firstSet(injector.pod, c.Template.Labels, c.Template.Annotations)
		holder := "the pod"
		if key == "" {
			key, value = firstSet(injector.namespace, c.Project.Labels, c.Project.Annotations)
			holder = "namespace " + c.Namespace
		}
		present := slices.ContainsFunc(slices.Concat(c.Pod.Spec.InitContainers, c.Pod.Spec.Containers),
			func(container corev1.Container) bool { return container.Name == injector.sidecar })
		if key == "" || present || value == "false" || value == "disabled" {
			continue
		}
		c.add(report.Finding{
			Rule: sidecarInjection.Name, Severity: report.Warning,
			Message:  fmt.Sprintf("this answer is conditional: %s will inject a sidecar later, and the pod must be admitted with it", injector.name),
			Evidence: quote(c.Location, "%s has %s: %s", holder, key, value),
			Advice:   "Audit the injected pod: the output of linkerd inject --manual or istioctl kube-inject, or a running pod's YAML.",
		})
	}
}

func firstSet(keys []string, labels, annotations map[string]string) (key, value string) {
	for _, key := range keys {
		if value := cmp.Or(labels[key], annotations[key]); value != "" {
			return key, value
		}
	}
	return "", ""
}
