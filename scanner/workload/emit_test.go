package workload_test

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func emitted(t testing.TB, emit func() (workload.Emitted, error)) workload.Emitted {
	t.Helper()
	out, err := emit()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// merge applies a strategic merge patch as far as ours use the format. Another test has kustomize do it.
func merge(original, patch any) any {
	switch patch := patch.(type) {
	case map[string]any:
		merged, _ := original.(map[string]any)
		if merged == nil {
			merged = map[string]any{}
		}
		for key, value := range patch {
			if merged[key] = merge(merged[key], value); value == nil {
				delete(merged, key)
			}
		}
		return merged
	case []any:
		switch first, _ := patch[0].(map[string]any); {
		case first["$patch"] == "replace":
			return patch[1:]
		case first["name"] != nil && first["value"] == nil:
			for i, entry := range original.([]any) {
				patch[i] = merge(entry, patch[i])
			}
		}
	}
	return patch
}

func patched(t testing.TB, manifest string, patch []byte) string {
	t.Helper()
	var original, change any
	if err := errors.Join(yaml.Unmarshal([]byte(manifest), &original), yaml.Unmarshal(patch, &change)); err != nil {
		t.Fatal(err)
	}
	merged, err := yaml.Marshal(merge(original, change))
	if err != nil {
		t.Fatal(err)
	}
	return string(merged)
}

// anyApp draws a Deployment with a few of the settings that admission looks at.
func anyApp(t *rapid.T, name string) string {
	some := func(settings ...string) string {
		key := func(setting string) string { return strings.Split(setting, ":")[0] }
		return strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(settings), 0, 3, key).Draw(t, "settings"), ", ")
	}
	either := []string{"runAsUser: 0", "runAsUser: 1000", "runAsUser: 5000005", "runAsGroup: 7", "runAsNonRoot: false", "seLinuxOptions: {type: spc_t}",
		`seLinuxOptions: {level: "s0:c3,c4"}`, "seccompProfile: {type: Unconfined}", "seccompProfile: {type: RuntimeDefault}", "appArmorProfile: {type: Unconfined}"}
	context := func() string {
		return "securityContext: {" + some(append(either, "privileged: true", "allowPrivilegeEscalation: true", "readOnlyRootFilesystem: true",
			"capabilities: {add: [MKNOD, NET_BIND_SERVICE]}", "capabilities: {add: [ALL]}", "capabilities: {add: [KILL], drop: [ALL]}")...) + "}"
	}
	return app{
		name:      name,
		meta:      "annotations: {" + some("seccomp.security.alpha.kubernetes.io/pod: unconfined", "container.seccomp.security.alpha.kubernetes.io/main: localhost/p") + "}",
		container: context() + ", " + some("ports: [{containerPort: 80, hostPort: 80}]", "ports: [{containerPort: 80}]", "workingDir: /", "tty: true"),
		pod: "initContainers: [{name: init, " + context() + "}], securityContext: {" +
			some(append(either, "fsGroup: 7", "supplementalGroups: [7]", `sysctls: [{name: kernel.sem, value: "1"}]`)...) + "}, " +
			some("hostNetwork: true", "hostPID: true", "hostIPC: true", "hostUsers: false", "automountServiceAccountToken: false",
				"volumes: [{name: h, hostPath: {path: /}}]", "volumes: [{name: f, flexVolume: {driver: d}}, {name: c, cephfs: {}}]"),
	}.String()
}

func TestAPatchedWorkloadIsAdmitted(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		manifest := anyApp(rt, "web")
		setting := rapid.SampledFrom([]string{"", namespace("labels: {pod-security.kubernetes.io/enforce: restricted}")}).Draw(rt, "namespace") +
			"\n---\n" + rapid.SampledFrom([]string{"", grant("anyuid")}).Draw(rt, "grant")
		before := audit(t, manifest, setting)
		patch := emitted(t, before.Patch)
		if (before.Workloads[0].Action == report.ActionPatch) != (patch.YAML != nil) {
			rt.Fatalf("it calls for %q, with the patch %q", before.Workloads[0].Action, patch.YAML)
		}
		if patch.YAML != nil {
			if w := audit(t, patched(t, manifest, patch.YAML), setting).Workloads[0]; !w.Admitted || w.SCC != "restricted-v2" {
				rt.Fatalf("%s\nleaves SCC %q: %s", patch.YAML, w.SCC, w.Refusal)
			}
		}
	})
}

func TestAnEmittedSCCAdmitsAndTakesNoOtherPod(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		documents := []string{anyApp(rt, "a"), anyApp(rt, "b"), rapid.SampledFrom([]string{"", app{name: "plain"}.String()}).Draw(rt, "sibling")}
		before := audit(t, documents...)
		grants := string(emitted(t, before.SCCs).YAML)
		for i, w := range audit(t, append(documents, grants)...).Workloads {
			if was := before.Workloads[i]; !w.Admitted || was.SCC == "restricted-v2" && w.SCC != was.SCC {
				rt.Fatalf("%s went from %q to %q under\n%s%s", w.Name, was.SCC, w.SCC, grants, w.Refusal)
			}
		}
	})
}

func TestEmittedSCCIsMinimal(t *testing.T) {
	manifest := withContainer("runAsUser: 2102, capabilities: {add: [NET_RAW]}")
	grants := string(emitted(t, audit(t, manifest).SCCs).YAML)
	if w := audit(t, manifest, grants).Workloads[0]; w.SCC != "uidready-shop.app" || len(w.Findings) > 0 {
		t.Errorf("admitted by %q with %s", w.SCC, findings(w))
	}
	for _, more := range []string{
		withContainer("runAsUser: 2103"), withContainer("capabilities: {add: [NET_ADMIN]}"), withContainer("allowPrivilegeEscalation: true"),
		withPod("fsGroup: 1"), withPod("seccompProfile: {type: Unconfined}"), app{pod: "volumes: [{name: v, nfs: {}}]"}.String(),
		strings.Replace(manifest, "Name: app", "Name: other", 1),
	} {
		if audit(t, more, grants).Workloads[0].Admitted {
			t.Errorf("it also admits %s", more)
		}
	}

	second := app{name: "second", pod: "hostPID: true"}.String()
	again := string(emitted(t, audit(t, manifest, second, grants).SCCs).YAML)
	for _, w := range audit(t, manifest, second, again).Workloads {
		if !w.Admitted {
			t.Errorf("the SCC that replaces it refuses %s", w.Name)
		}
	}
}

func TestWhatWouldNotBeAdmittedIsNotEmitted(t *testing.T) {
	for text, documents := range map[string][]string{
		"enforce=privileged": {withContainer("privileged: true"), namespace("labels: {pod-security.kubernetes.io/enforce: baseline}")},
		"required-scc":       {app{meta: "annotations: {openshift.io/required-scc: anyuid}"}.String()},
	} {
		out := emitted(t, audit(t, documents...).SCCs)
		if wantNotice(t, out.Notices, report.Warning, text); out.YAML != nil {
			t.Errorf("it wrote %s", out.YAML)
		}
	}
	out := emitted(t, audit(t, app{}.String(), namespace("annotations: {openshift.io/sa.scc.uid-range: 1/1}")).Patch)
	if wantNotice(t, out.Notices, report.Warning, "leaves out"); out.YAML != nil {
		t.Errorf("it wrote %s", out.YAML)
	}
}

func TestAnSCCForDefaultIsAdmittedUnderAnotherNamespace(t *testing.T) {
	manifest := strings.Replace(withPod("runAsUser: 0"), "metadata: {", "metadata: {namespace: default, ", 1)
	if grants := string(emitted(t, audit(t, manifest).SCCs).YAML); !audit(t, manifest, grants).Workloads[0].Admitted {
		t.Errorf("it is refused with\n%s", grants)
	}
}

func TestABindingForAnotherNamespaceIsPointedOut(t *testing.T) {
	elsewhere := binding("ClusterRole", "system:openshift:scc:anyuid", "{kind: ServiceAccount, name: app, namespace: store}")
	for _, test := range []struct {
		binding string
		want    bool
	}{{elsewhere, true}, {grant("nonroot-v2"), false}, {strings.Replace(elsewhere, "name: app", "name: other", 1), false}} {
		advice := audit(t, withPod("runAsUser: 0"), test.binding).Workloads[0].Findings[0].Advice
		if strings.Contains(advice, "-n store") != test.want {
			t.Errorf("with %s the advice is\n%s", test.binding, advice)
		}
	}
}

func TestANameCannotLeaveItsComment(t *testing.T) {
	manifest := strings.Replace(withContainer("runAsUser: 9"), "name: main", `name: "v\nkind: Secret"`, 1)
	if text := string(emitted(t, audit(t, manifest).Patch).YAML); !strings.Contains(text, "runAsUser") || strings.Contains(text, "\nkind: Secret") {
		t.Errorf("the patch is\n%s", text)
	}
}

func TestEmittedFilesRepeatNoValues(t *testing.T) {
	manifest := app{
		container: "securityContext: {runAsUser: 0}, args: [hush], env: [{name: A, value: hush}]",
		pod:       "volumes: [{name: c, csi: {driver: d, volumeAttributes: {key: hush}}}]",
	}.String()
	for _, manifest := range []string{manifest, strings.NewReplacer("apps/v1", "apps.openshift.io/v1", "Deployment", "DeploymentConfig").Replace(manifest)} {
		result := audit(t, manifest)
		for _, out := range []workload.Emitted{emitted(t, result.Patch), emitted(t, result.SCCs)} {
			if out.Workloads != 1 || strings.Contains(string(out.YAML), "hush") {
				t.Errorf("for %d workloads:\n%s", out.Workloads, out.YAML)
			}
		}
	}
}
