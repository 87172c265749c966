package workload_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

func TestRefusalsUseTheClustersWords(t *testing.T) {
	for _, test := range []struct {
		name, manifest, least string
		errors                []string
	}{
		{"user", withPod("runAsUser: 1000"), "nonroot-v2", []string{
			".containers[0].runAsUser: Invalid value: 1000: must be in the ranges: [5000000, 5009999]"}},
		{"root", withContainer("runAsUser: 0"), "anyuid", []string{
			".containers[0].runAsUser: Invalid value: 0: must be in the ranges: [5000000, 5009999]"}},
		{"root with seccomp", withPod("runAsUser: 0, seccompProfile: {type: RuntimeDefault}"), "privileged", []string{
			".containers[0].runAsUser: Invalid value: 0: must be in the ranges: [5000000, 5009999]"}},
		{"fsGroup inside the block", withPod("fsGroup: 5000001"), "nonroot-v2", []string{
			".spec.securityContext.fsGroup: Invalid value: [5000001]: 5000001 is not an allowed group"}},
		{"prefixed capability", withContainer("capabilities: {add: [CAP_NET_BIND_SERVICE]}"), "privileged", []string{
			`.containers[0].capabilities.add: Invalid value: "CAP_NET_BIND_SERVICE": capability may not be added`}},
		{"escalation", withContainer("allowPrivilegeEscalation: true"), "restricted", []string{
			".containers[0].allowPrivilegeEscalation: Invalid value: true: Allowing privilege escalation for containers is not allowed"}},
		{"privileged in YAML 1.1", withContainer("privileged: yes"), "privileged", []string{
			".containers[0].privileged: Invalid value: true: Privileged containers are not allowed"}},
		{"partial label", withContainer("seLinuxOptions: {type: spc_t}"), "hostmount-anyuid-v2", []string{
			`.containers[0].seLinuxOptions.level: Invalid value: "": must be s0:c26,c0`,
			`.containers[0].seLinuxOptions.type: Invalid value: "spc_t": must be `}},
		{"seccomp", withContainer("seccompProfile: {type: Unconfined}"), "privileged", []string{
			"pod.metadata.annotations[container.seccomp.security.alpha.kubernetes.io/main]: Forbidden: " +
				"unconfined is not an allowed seccomp profile. Valid values are [runtime/default]"}},
		{"sysctl", withPod(`sysctls: [{name: net.ipv4.tcp_rmem, value: "1"}, {name: net.core.somaxconn, value: "1"}]`), "privileged", []string{
			`pod.spec.securityContext.sysctls[1]: Forbidden: unsafe sysctl "net.core.somaxconn" is not allowed`}},
		{"volume", app{pod: "volumes: [{name: a}, {name: b, nfs: {server: s, path: /}}]"}.String(), "hostmount-anyuid", []string{
			`spec.volumes[1]: Invalid value: "nfs": nfs volumes are not allowed to be used`}},
		{"host network makes host ports", app{pod: "hostNetwork: true", container: "ports: [{containerPort: 80}]"}.String(), "hostnetwork-v2", []string{
			".spec.securityContext.hostNetwork: Invalid value: true: Host network is not allowed to be used",
			".containers[0].hostNetwork: Invalid value: true: Host network is not allowed to be used",
			".containers[0].containers[0].hostPort: Invalid value: 80: Host ports are not allowed to be used"}},
		{"host processes", app{pod: "hostPID: true"}.String(), "hostaccess", []string{
			".spec.securityContext.hostPID: Invalid value: true: Host PID is not allowed to be used",
			".containers[0].hostPID: Invalid value: true: Host PID is not allowed to be used"}},
		{"claim templates come first", object("apps/v1", "StatefulSet", "db", `spec: {volumeClaimTemplates: [{metadata: {name: data}}],
			template: {spec: {containers: [{name: db}], volumes: [{name: h, hostPath: {path: /x}}]}}}`), "hostmount-anyuid", []string{
			`spec.volumes[1]: Invalid value: "hostPath": hostPath volumes are not allowed to be used`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := audit(t, test.manifest).Workloads[0]
			if w.Admitted || w.SCC != "" || w.LeastSCC != test.least {
				t.Errorf("admitted=%v by %q, least %q; want rejected, least %q", w.Admitted, w.SCC, w.LeastSCC, test.least)
			}
			if first := w.Attempts[0]; first.SCC != "anyuid" || first.Usable {
				t.Errorf("the first attempt is %+v", first)
			}
			if got := w.Attempts[1].Errors; !slices.Equal(got, test.errors) {
				t.Errorf("restricted-v2 says\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(test.errors, "\n"))
			}
			if f := w.Findings[0]; f.Rule != "scc-rejected" || f.Severity != report.Error || len(f.Evidence) != len(test.errors) {
				t.Errorf("the finding is %+v", f)
			}
		})
	}
}

func TestWhichSCCAdmits(t *testing.T) {
	plain, uid1000 := app{}.String(), withPod("runAsUser: 1000")
	pinned := func(scc, pod string) string {
		return app{meta: "annotations: {openshift.io/required-scc: " + scc + "}", pod: pod}.String()
	}
	useAll := `rules: [{apiGroups: ["*"], resources: ["*"], verbs: [use]}]`
	for _, test := range []struct {
		name      string
		documents []string
		// scc is empty for a rejection, whose message then holds refusal.
		scc, refusal string
	}{
		{"plain", []string{plain}, "restricted-v2", ""},
		{"user in range, low ports", []string{withPod(`runAsUser: 5009999, fsGroup: 5000000, runAsGroup: 7, supplementalGroups: [7],
			sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "0"}]`)}, "restricted-v2", ""},
		{"container overrides pod", []string{app{pod: "securityContext: {runAsUser: 0}", container: "securityContext: {runAsUser: 5000001}"}.String()}, "restricted-v2", ""},
		{"priority wins", []string{plain, grant("anyuid")}, "anyuid", ""},
		{"anyuid refuses seccomp", []string{withPod("seccompProfile: {type: RuntimeDefault}"), grant("anyuid")}, "restricted-v2", ""},
		{"narrowest usable", []string{uid1000, grant("privileged"), grant("nonroot-v2")}, "nonroot-v2", ""},
		{"runAsNonRoot false", []string{withPod("runAsUser: 1000, runAsNonRoot: false"), grant("nonroot-v2")}, "", "runAsNonRoot: Invalid value: false: must be true"},
		{"v3 after v2 fails", []string{app{pod: "hostUsers: false, securityContext: {runAsUser: 1000}"}.String()}, "restricted-v3", ""},
		{"v3 needs hostUsers", []string{uid1000}, "", "provider restricted-v3: .spec.securityContext.hostUsers: Invalid value: null: Host Users must be set to false"},
		{"pinned to v3", []string{pinned("restricted-v3", "hostUsers: false")}, "restricted-v3", ""},
		{"pin beats priority", []string{pinned("restricted-v2", ""), grant("anyuid")}, "restricted-v2", ""},
		{"pin grants nothing", []string{pinned("anyuid", "")}, "", `constraint: provider "anyuid": Forbidden: not usable by user or serviceaccount`},
		{"pin to nothing", []string{pinned("gone", "")}, "", `failed to retrieve the required SCC "gone"`},
		{"hint at restricted", []string{withContainer("allowPrivilegeEscalation: true")}, "", "no access to scc/restricted"},
		{"wildcard role", []string{uid1000, object(rbacAPI, "Role", "r", useAll), binding("Role", "r", theAccount)}, "anyuid", ""},
		{"role without use", []string{uid1000, object(rbacAPI, "Role", "r", strings.Replace(useAll, "use", "get", 1)), binding("Role", "r", theAccount)}, "", "unable to validate"},
		{"cluster-admin", []string{uid1000, binding("ClusterRole", "cluster-admin", theAccount)}, "anyuid", ""},
		{"account as a user", []string{uid1000, binding("ClusterRole", "system:openshift:scc:nonroot", `{kind: User, name: "system:serviceaccount:shop:app"}`)}, "nonroot", ""},
		{"binding elsewhere", []string{uid1000, strings.Replace(binding("ClusterRole", "cluster-admin", "{kind: ServiceAccount, name: app, namespace: shop}"),
			"metadata: {", "metadata: {namespace: other, ", 1)}, "", "unable to validate"},
		{"aggregated into edit, and so admin", []string{uid1000, binding("ClusterRole", "admin", theAccount),
			`{apiVersion: ` + rbacAPI + `, kind: ClusterRole, metadata: {name: x, labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}}, ` + useAll + `}`}, "anyuid", ""},
		{"v2 revoked", []string{plain, object(rbacAPI, "ClusterRoleBinding", "system:openshift:scc:restricted-v2", "subjects: []")}, "", `provider "restricted-v2": Forbidden`},
		{"unset volumes allow all but hostPath", []string{app{pod: "volumes: [{name: v, nfs: {}}]"}.String(), customSCC("mine", "")}, "mine", ""},
		{"the boolean strips hostPath", []string{app{pod: "volumes: [{name: h, hostPath: {}}]"}.String(), customSCC("mine", `volumes: ["*", hostPath]`)}, "", "hostPath volumes"},
		{"the token needs a volume", []string{uid1000, customSCC("mine", "volumes: [configMap]")}, "", `spec.volumes[0]: Invalid value: "projected"`},
		{"secret admits the token", []string{uid1000, customSCC("mine", "volumes: [secret]")}, "mine", ""},
		{"no token", []string{uid1000, customSCC("mine", "volumes: []"), object("v1", "ServiceAccount", "app", "automountServiceAccountToken: false")}, "mine", ""},
		{"read-only root", []string{withContainer("runAsUser: 1, readOnlyRootFilesystem: false"), customSCC("mine", "readOnlyRootFilesystem: true")}, "", "must be set to true"},
		{"incomplete SCC", []string{plain, customSCC("mine", "runAsUser: {type: MustRunAs}")}, "", "error creating provider for SCC mine in namespace shop: MustRunAs requires a UID"},
		{"annotations", []string{withPod(`runAsUser: 7009, fsGroup: 80, seLinuxOptions: {level: "s0:c1,c9"}`), namespace(`annotations: {openshift.io/sa.scc.uid-range: 7000-7009,
			openshift.io/sa.scc.supplemental-groups: "80/5,90/5", openshift.io/sa.scc.mcs: "s0:c9,c1"}`)}, "restricted-v2", ""},
		{"range without level", []string{plain, namespace("annotations: {openshift.io/sa.scc.uid-range: 7000/10}")}, "", "unable to find annotation openshift.io/sa.scc.mcs"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := audit(t, test.documents...).Workloads[0]
			if w.SCC != test.scc || w.Admitted != (test.scc != "") || !strings.Contains(w.Refusal, test.refusal) {
				t.Errorf("admitted=%v by %q, refusal %q; want %q, %q", w.Admitted, w.SCC, w.Refusal, test.scc, test.refusal)
			}
		})
	}
}

func TestOtherAccountsSCCsDoNotFloodTheReport(t *testing.T) {
	documents := []string{withPod("runAsUser: 0"), customSCC("mine", "runAsUser: {type: MustRunAsNonRoot}")}
	for i := range 200 {
		documents = append(documents, customSCC(fmt.Sprint("theirs-", i), "users: []"))
	}
	if w := audit(t, documents...).Workloads[0]; len(w.Attempts) != 14 || !strings.Contains(w.Refusal, "provider mine: ") {
		t.Errorf("%d attempts: %s", len(w.Attempts), w.Refusal)
	}
}

func TestReleasesDiffer(t *testing.T) {
	userNamespace := app{pod: "hostUsers: false, securityContext: {runAsUser: 1000}"}.String()
	for _, test := range []struct{ release, manifest, scc, refusal string }{
		{"4.10", withContainer("allowPrivilegeEscalation: true"), "restricted", ""},
		{"4.10", withPod("seccompProfile: {type: RuntimeDefault}"), "", "seccomp may not be set"},
		{"4.13", app{meta: "annotations: {openshift.io/required-scc: anyuid}"}.String(), "restricted-v2", ""},
		{"4.19", app{pod: "volumes: [{name: v, image: {reference: x}}]"}.String(), "", "image volumes are not allowed"},
		{"4.20", withPod("fsGroup: 1"), "", "Invalid value: []int64{1}: 1 is not an allowed group"},
		{"4.20.3", userNamespace, "", `provider "restricted-v3": Forbidden`},
		{"5.0", userNamespace, "restricted-v3", ""},
	} {
		options := shop
		options.OpenShift = test.release
		if w := auditWith(t, options, test.manifest).Workloads[0]; w.SCC != test.scc || !strings.Contains(w.Refusal, test.refusal) {
			t.Errorf("%s: SCC %q, refusal %q; want %q, %q", test.release, w.SCC, w.Refusal, test.scc, test.refusal)
		}
	}
}

func TestWhereSCCsDoNotApply(t *testing.T) {
	root, options := withPod("runAsUser: 0"), shop
	for name, admitted := range map[string]bool{"": false, "default": false, "kube-system": true, "openshift-monitoring": false} {
		options.Namespace = name
		result := auditWith(t, options, root)
		if w := result.Workloads[0]; w.Admitted != admitted || w.SCC != "" {
			t.Errorf("in %q: admitted=%v by %q", name, w.Admitted, w.SCC)
		}
		if name == "" || name == "default" {
			wantNotice(t, result.Notices, report.Info, "as in an ordinary project")
		}
	}
	for _, documents := range [][]string{{root, namespace(`labels: {openshift.io/run-level: "1"}`)}, {app{pod: "os: {name: windows}, hostNetwork: true"}.String()}} {
		if w := audit(t, documents...).Workloads[0]; !w.Admitted || w.SCC != "" {
			t.Errorf("%s: admitted=%v by %q", documents, w.Admitted, w.SCC)
		}
	}
	options.Namespace, options.UIDRange = "shop", ""
	wantNotice(t, auditWith(t, options, root).Notices, report.Info, "1000680000-1000689999 and the MCS level are made up")
}

func TestPodSecuritySeesTheSCCsDefaults(t *testing.T) {
	restricted := namespace("labels: {pod-security.kubernetes.io/enforce: restricted}")
	if w := audit(t, app{}.String(), restricted).Workloads[0]; !w.Admitted {
		t.Errorf("a plain pod is refused: %s", w.Refusal)
	}
	w := audit(t, app{}.String(), restricted, grant("anyuid")).Workloads[0]
	if w.Admitted || w.SCC != "anyuid" || !strings.HasPrefix(w.Refusal, `violates PodSecurity "restricted:latest": allowPrivilegeEscalation != false`) {
		t.Errorf("under anyuid: admitted=%v by %q, refusal %q", w.Admitted, w.SCC, w.Refusal)
	}
	if f := w.Findings[0]; f.Rule != "pod-security-rejected" || !strings.Contains(f.Advice, "enforce=baseline") {
		t.Errorf("the finding is %+v", f)
	}
	options := shop
	options.OpenShift = "5.0"
	if w := auditWith(t, options, withPod("runAsUser: 0"), grant("anyuid")).Workloads[0]; !w.Admitted || findings(w) != "pod-security-rejected:warning" {
		t.Errorf("on 5.0: admitted=%v with %s", w.Admitted, findings(w))
	}
}

func TestIndexedJobIsAdmittedUnderRestrictedV2(t *testing.T) {
	result := audit(t, readFile(t, "../../docs/examples/indexed-job.yaml"), namespace("labels: {pod-security.kubernetes.io/enforce: restricted}"))
	if len(result.Workloads) != 2 {
		t.Fatalf("found %d Jobs", len(result.Workloads))
	}
	for _, w := range result.Workloads {
		if !w.Admitted || w.SCC != "restricted-v2" || findings(w) != "claim-uid-change:info" {
			t.Errorf("%s: admitted=%v by %q with %s", w.Name, w.Admitted, w.SCC, findings(w))
		}
	}
}
