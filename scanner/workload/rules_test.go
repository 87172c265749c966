package workload_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

func TestRules(t *testing.T) {
	plain := app{}.String()
	role := func(rules string) []string {
		return []string{plain, object(rbacAPI, "Role", "r", "rules: ["+rules+"]"), binding("Role", "r", theAccount)}
	}
	const (
		leases   = "{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update]}"
		operator = `{apiGroups: [shop.example.com], resources: [carts/status], verbs: [update]}, {apiGroups: [""], resources: [services], verbs: [create]}`
		iptables = `{name: init, args: [--proxy-uid, "2102"], securityContext: {runAsUser: 65534, capabilities: {add: [NET_ADMIN, NET_RAW]}}`
		chown    = "initContainers: [{name: init, command: [chown, app, /data], securityContext: {"
	)
	for _, test := range []struct {
		name      string
		documents []string
		want      string
	}{
		{"plain", []string{plain}, ""},
		{"more than needed", []string{withPod("runAsUser: 1000"), grant("anyuid")}, "broad-scc-grant:warning"},
		{"unused privileged", []string{plain, grant("privileged")}, "broad-scc-grant:warning"},
		{"just enough", []string{withPod("runAsUser: 0"), grant("anyuid")}, ""},
		{"all accounts", []string{withPod("runAsUser: 1000"), binding("ClusterRole", "system:openshift:scc:nonroot-v2", `{kind: Group, name: "system:serviceaccounts"}`)}, "broad-scc-grant:warning"},
		{"default account", []string{strings.Replace(withPod("runAsUser: 0"), "Name: app", "Name: default", 1),
			binding("ClusterRole", "system:openshift:scc:anyuid", "{kind: ServiceAccount, name: default}")}, "broad-scc-grant:warning"},
		{"changed stock", []string{withPod("runAsUser: 0"), customSCC("restricted-v2", "")}, "changed-stock-scc:warning"},
		{"user namespace under v2", []string{app{pod: "hostUsers: false"}.String()}, "user-namespace-uid:warning"},
		{"capabilities on the pod", []string{withPod("capabilities: {add: [SYS_ADMIN]}")}, "ignored-security-field:warning"},
		{"other letter case", []string{withContainer("RunAsUser: 0")}, "ignored-security-field:warning"},
		{"above the pod", []string{strings.Replace(plain, "spec: {", "spec: {securityContext: {runAsUser: 0}, ", 1)}, "ignored-security-field:warning"},
		{"misspelled", []string{withContainer("runAsUsr: 0")}, "ignored-security-field:warning"},
		{"a chart's switch", []string{withPod("enabled: true")}, ""},
		{"unknown but harmless field", []string{app{container: "colour: red"}.String()}, ""},
		{"leases", role(leases), "owner-reference-rbac:info"},
		{"leases deleted by another rule", role(leases + `, {apiGroups: ["*"], resources: [leases], verbs: [delete]}`), ""},
		{"finalizers", role(operator), "owner-reference-rbac:info"},
		{"finalizers granted", role(operator + `, {apiGroups: ["*"], resources: ["*/finalizers"], verbs: [update]}`), ""},
		{"mesh", []string{app{pod: "initContainers: [" + iptables + "}, {name: linkerd-proxy, securityContext: {runAsUser: 2102}}]"}.String()},
			"scc-rejected:error mesh-init-capabilities:warning xtables-lock:warning mesh-proxy-uid:warning"},
		{"mesh with a lock volume", []string{customSCC("mesh", "allowedCapabilities: [NET_ADMIN, NET_RAW]"),
			app{pod: "volumes: [{name: run}], initContainers: [" + iptables + ", volumeMounts: [{name: run, mountPath: /run}]}]"}.String()}, "mesh-init-capabilities:info"},
		{"proxy loses its UID", []string{app{pod: `initContainers: [{name: init, args: [--proxy-uid=2102]}, {name: linkerd-proxy}]`}.String()}, "mesh-proxy-uid:warning"},
		{"application gets the proxy's UID", []string{app{pod: "initContainers: [{name: istio-proxy, securityContext: {runAsUser: 5000000}}]"}.String()}, "mesh-proxy-uid:warning"},
		{"proxy has its own UID", []string{app{pod: "initContainers: [{name: istio-proxy, securityContext: {runAsUser: 5000001}}]"}.String()}, ""},
		{"CNI path", []string{app{pod: "volumes: [{name: v, hostPath: {path: /opt/cni/bin/}}]"}.String()}, "scc-rejected:error cni-host-path:warning"},
		{"node's lock", []string{app{pod: "volumes: [{name: v, hostPath: {path: /run/xtables.lock}}]", container: "volumeMounts: [{name: v, mountPath: /l}]"}.String()},
			"scc-rejected:error xtables-lock:warning"},
		{"injection by namespace", []string{plain, namespace("labels: {istio-injection: enabled}")}, "sidecar-injection:warning"},
		{"injection declined", []string{app{meta: `labels: {sidecar.istio.io/inject: "false"}`}.String(), namespace("labels: {istio-injection: enabled}")}, ""},
		{"injection by pod", []string{app{meta: "annotations: {linkerd.io/inject: enabled}"}.String()}, "sidecar-injection:warning"},
		{"fsGroup without volumes", []string{withPod("fsGroup: 5000000")}, "fsgroup-volumes-only:info"},
		{"emptyDir over settings", []string{app{pod: "volumes: [{name: v}]", container: "volumeMounts: [{name: v, mountPath: /etc/nginx}, {name: v, mountPath: /tmp}]"}.String()}, "emptydir-hides-files:info"},
		{"chown as root", []string{app{pod: chown + "runAsUser: 0}}]"}.String()}, "scc-rejected:error root-init-chown:warning"},
		{"chown as anyone", []string{app{pod: chown + "}}]"}.String()}, "root-init-chown:warning"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := findings(audit(t, test.documents...).Workloads[0]); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestSELinuxConflicts(t *testing.T) {
	user := func(name, podContext, context string) string {
		return app{name: name, container: "volumeMounts: [{name: v, mountPath: /v}], securityContext: {" + context + "}",
			pod: "volumes: [{name: v, persistentVolumeClaim: {claimName: files}}], securityContext: {" + podContext + "}"}.String()
	}
	const recursive = "seLinuxChangePolicy: Recursive"
	ordinary, privileged := user("a", "", ""), user("b", "", "privileged: true")
	claim := object("v1", "PersistentVolumeClaim", "files", "spec: {storageClassName: fast, volumeName: pv}")
	class := object("storage.k8s.io/v1", "StorageClass", "fast", "provisioner: csi.example.com")
	driver := func(spec string) string {
		return object("storage.k8s.io/v1", "CSIDriver", "csi.example.com", "spec: {"+spec+"}")
	}
	elsewhere := func(document string) string {
		return strings.Replace(strings.Replace(document, "metadata: {", "metadata: {namespace: other, ", 1), "volumeName: pv", "volumeName: pv2", 1)
	}
	sameDisk := `spec: {csi: {driver: csi.example.com, volumeHandle: disk}}`
	for _, test := range []struct {
		name      string
		documents []string
		want      string
	}{
		{"same level", []string{ordinary, user("b", "", "")}, ""},
		{"driver unknown", []string{ordinary, privileged, claim, class}, "selinux-label-conflict:warning"},
		{"driver mounts with a context", []string{ordinary, privileged, claim, class, driver("seLinuxMount: true")}, "selinux-label-conflict:error"},
		{"driver does not", []string{ordinary, privileged, claim, class, driver("")}, ""},
		{"NFS", []string{ordinary, privileged, claim, object("v1", "PersistentVolume", "pv", "spec: {nfs: {}}")}, ""},
		{"NFS reserved for the claim", []string{ordinary, privileged, object("v1", "PersistentVolumeClaim", "files", ""),
			object("v1", "PersistentVolume", "pv", "spec: {nfs: {}, claimRef: {namespace: shop, name: files}}")}, ""},
		{"both recursive", []string{user("a", recursive, ""), user("b", recursive, "privileged: true")}, ""},
		{"one recursive", []string{ordinary, user("b", recursive, "")}, "selinux-label-conflict:warning selinux-policy-conflict:warning"},
		{"namespace label", []string{ordinary, privileged, namespace("labels: {storage.openshift.io/selinux-change-policy: Recursive}")}, ""},
		{"not mounted", []string{ordinary, strings.Replace(privileged, "volumeMounts: [{name: v, mountPath: /v}], ", "", 1)}, ""},
		{"same name elsewhere", []string{ordinary, elsewhere(user("b", "", ""))}, ""},
		{"same disk elsewhere", []string{ordinary, elsewhere(user("b", "", "")), claim, elsewhere(claim),
			object("v1", "PersistentVolume", "pv", sameDisk), object("v1", "PersistentVolume", "pv2", sameDisk)}, "selinux-label-conflict:warning"},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, w := range audit(t, append(test.documents, grant("privileged"))...).Workloads {
				w.Findings = slices.DeleteFunc(w.Findings, func(f report.Finding) bool { return !strings.HasPrefix(f.Rule, "selinux-") })
				if got := findings(w); got != test.want {
					t.Errorf("%s has %q, want %q", w.Name, got, test.want)
				}
			}
		})
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	rules := workload.Rules()
	for _, rule := range rules {
		if rule.Doc == "" {
			t.Errorf("%s lacks its page", rule.Name)
		}
	}
	if pages, _ := filepath.Glob("internal/rules/docs/*.md"); len(pages) != len(rules) {
		t.Errorf("%d rules have a page, and %d are listed", len(pages), len(rules))
	}
	if !slices.IsSortedFunc(rules, func(a, b report.Rule) int { return strings.Compare(a.Name, b.Name) }) {
		t.Error("the rules are not sorted by name")
	}
}
