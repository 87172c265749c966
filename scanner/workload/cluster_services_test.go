//go:build services

package workload_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
	"github.com/uidready/uidready/testimages/services"
)

// sccDefinition requires the fields that OpenShift's own does.
const sccDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: securitycontextconstraints.security.openshift.io}
spec:
  group: security.openshift.io
  scope: Cluster
  names: {kind: SecurityContextConstraints, plural: securitycontextconstraints}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          required: [allowHostDirVolumePlugin, allowHostIPC, allowHostNetwork, allowHostPID, allowHostPorts, allowPrivilegedContainer,
            allowedCapabilities, defaultAddCapabilities, priority, readOnlyRootFilesystem, requiredDropCapabilities, volumes]
`

// builtIn returns the rejected workloads of the kinds that plain Kubernetes serves.
func builtIn(t *testing.T) string {
	manifests, _, _ := strings.Cut(readFile(t, "testdata/rejected.yaml"), "apiVersion: apps.openshift.io/v1")
	return manifests
}

func apply(t *testing.T, namespace, manifests string, flags ...string) {
	t.Helper()
	services.Run(t, "kubectl", append([]string{"apply", "-n", namespace, "-f", services.WriteTemp(t, "objects.yaml", "---\n"+manifests)}, flags...)...)
}

func TestRealAPIServer(t *testing.T) {
	services.APIServer(t)
	live := func(t *testing.T, namespace string, cluster workload.Cluster) *workload.Result {
		return auditWith(t, workload.Options{Cluster: &cluster, Namespace: namespace})
	}
	apply(t, "shop", namespace(`annotations: {openshift.io/sa.scc.uid-range: 7000/10, openshift.io/sa.scc.mcs: "s0:c9,c1"}`))

	t.Run("accepts the patched workloads", func(t *testing.T) {
		apply(t, "shop", services.Kustomize(t, builtIn(t), string(emitted(t, audit(t, builtIn(t)).Patch).YAML)), "--dry-run=server", "--validate=strict")
	})

	apply(t, "shop", builtIn(t))
	t.Run("rejected until the emitted SCCs are applied", func(t *testing.T) {
		before := live(t, "shop", workload.Cluster{})
		if w := before.Workloads; len(w) != 7 || w[0].Admitted || !strings.Contains(w[0].Refusal, "[7000, 7009]") {
			t.Fatalf("got %+v", w)
		}
		apply(t, "shop", sccDefinition)
		services.Run(t, "kubectl", "wait", "--for=condition=established", "crd", "--all")
		apply(t, "shop", string(emitted(t, before.SCCs).YAML))
		for _, w := range live(t, "shop", workload.Cluster{}).Workloads {
			if w.SCC != "uidready-shop."+w.ServiceAccount {
				t.Errorf("%s: SCC %q, %s", w.Name, w.SCC, w.Refusal)
			}
		}
	})

	t.Run("says what it may not list", func(t *testing.T) {
		services.Run(t, "kubectl", "create", "role", "look", "-n", "shop", "--verb=list", "--resource=deployments")
		services.Run(t, "kubectl", "create", "rolebinding", "look", "-n", "shop", "--role=look", "--user=guest")
		var result *workload.Result
		if !services.Eventually(func() bool {
			result = live(t, "shop", workload.Cluster{Context: "guest"})
			return len(result.Workloads) == 1
		}) {
			t.Fatalf("got %+v", result.Workloads)
		}
		wantNotice(t, result.Notices, report.Error, "not allowed to list statefulsets")
		for _, resource := range []string{"namespaces", "rolebindings", "securitycontextconstraints"} {
			wantNotice(t, result.Notices, report.Warning, "not allowed to list "+resource)
		}
	})

	t.Run("reads more than a page and takes default as it is", func(t *testing.T) {
		const count = 510
		var pods strings.Builder
		for i := range count {
			fmt.Fprintf(&pods, "---\n%s", strings.Replace(rootPod, "name: web", fmt.Sprint("name: web-", i), 1))
		}
		services.Run(t, "kubectl", "create", "serviceaccount", "default")
		services.Run(t, "kubectl", "create", "--validate=false", "-f", services.WriteTemp(t, "pods.yaml", pods.String()))
		if w := live(t, "", workload.Cluster{}).Workloads; len(w) != count || !w[0].Admitted || w[0].SCC != "" {
			t.Errorf("got %d workloads, the first %+v", len(w), w[0])
		}
		if got := len(live(t, "", workload.Cluster{AllNamespaces: true}).Workloads); got != count+7 {
			t.Errorf("got %d workloads in all namespaces", got)
		}
	})

	t.Run("accepts the Indexed Job", func(t *testing.T) {
		services.Run(t, "kubectl", "create", "namespace", "fleet")
		services.Run(t, "kubectl", "label", "namespace", "fleet", "pod-security.kubernetes.io/enforce=restricted")
		apply(t, "fleet", readFile(t, "../../docs/examples/indexed-job.yaml"), "--validate=strict", "--warnings-as-errors")
		if w := live(t, "fleet", workload.Cluster{}).Workloads; len(w) != 2 || w[0].SCC != "restricted-v2" || !w[0].Admitted || !w[1].Admitted {
			t.Errorf("got %+v", w)
		}
	})

	t.Run("a mistyped namespace is an error", func(t *testing.T) {
		if _, err := workload.Audit(t.Context(), workload.Options{Cluster: &workload.Cluster{}, Namespace: "shpo"}); err == nil || !strings.Contains(err.Error(), "shpo") {
			t.Errorf("got %v", err)
		}
	})
}

// kustomized applies the emitted patch with kustomize. The result must be what Manifests gives, and admit each cured workload.
func kustomized(t *testing.T, manifests string) string {
	t.Helper()
	before := audit(t, manifests)
	output := services.Kustomize(t, manifests, string(emitted(t, before.Patch).YAML))
	refusals := func(text string) map[string]string {
		all := map[string]string{}
		for _, w := range audit(t, text).Workloads {
			all[w.Kind+" "+w.Name] = w.Refusal
		}
		return all
	}
	got, want := refusals(output), refusals(string(emitted(t, before.Manifests).YAML))
	if !maps.Equal(got, want) || len(got) != len(before.Workloads) {
		t.Errorf("kustomize leaves %v, and patch %v", got, want)
	}
	cured := slices.DeleteFunc(before.Workloads, func(w report.Workload) bool { return w.Action != report.ActionPatch })
	for _, w := range cured {
		if refusal := got[w.Kind+" "+w.Name]; refusal != "" {
			t.Errorf("%s: %s", w.Name, refusal)
		}
	}
	if t.Logf("%d of %d workloads have a cure", len(cured), len(got)); len(cured) == 0 {
		t.Fail()
	}
	return output
}

func TestRealKustomizeAppliesThePatch(t *testing.T) {
	output := kustomized(t, readFile(t, "testdata/rejected.yaml"))
	for text, want := range map[string]int{"name: MODE": 2, "containerPort:": 3, "NET_BIND_SERVICE": 1, "tcp_syncookies": 1, "name: helper": 1, "$patch": 0, "null": 0} {
		if got := strings.Count(output, text); got != want {
			t.Errorf("%q stands %d times, want %d", text, got, want)
		}
	}
	if strings.Index(output, "name: first") > strings.Index(output, "name: last") {
		t.Error("the init containers changed their order")
	}
	if t.Failed() {
		t.Error(output)
	}
}

func TestRealKustomizeAppliesAnyPatch(t *testing.T) {
	var apps []string
	for i := range 800 { // few have a safe cure
		drawn := rapid.Custom(func(t *rapid.T) string { return anyApp(t, fmt.Sprint("app-", i)) }).Example(i)
		if audit(t, drawn).Workloads[0].Action == report.ActionPatch {
			apps = append(apps, drawn)
		}
	}
	kustomized(t, "---\n"+strings.Join(apps, "\n---\n"))
}
