package workload_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

// spelled spells out POD and SPEC, which restricted-v2 refuses.
func spelled(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "POD", "{spec: SPEC}"), "SPEC", "{serviceAccountName: app, containers: [{name: c, image: app, securityContext: {runAsUser: 1001}}, {name: d, image: side}]}")
}

func TestPodsInsideOtherObjects(t *testing.T) {
	for _, test := range []struct {
		apiVersion, kind, rest, want string
		// merges is set where kustomize can apply the cure.
		merges bool
	}{
		{"argoproj.io/v1alpha1", "Rollout", "spec: {template: POD}, status: {last: POD}", "Rollout x", true},
		{"keda.sh/v1alpha1", "ScaledJob", "spec: {jobTargetRef: {template: POD}}", "ScaledJob x", true},
		{"v1", "PodTemplate", "template: POD", "PodTemplate x", true},
		{"example.com/v1", "Bare", "spec: {podSpec: SPEC}", "Bare x", true},
		{"example.com/v1", "BackupPolicy", "spec: {job: {template: POD}}", "BackupPolicy x", true},
		{"example.com/v1", "ClusterAgent", "spec: SPEC", "ClusterAgent x", true},
		{"example.com/v1", "Pair", "spec: {roles: {driver: {template: POD}, worker: {template: POD}}}", "Pair x/driver, Pair x/worker", true},
		{"jobset.x-k8s.io/v1alpha2", "JobSet", "spec: {replicatedJobs: [{name: a, template: {spec: {template: POD}}}, {template: POD}]}", "JobSet a, JobSet x", false},
		{"work.open-cluster-management.io/v1", "ManifestWork", "spec: {manifests: [{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: POD}}]}", "Job a", false},
		{"operators.coreos.com/v1alpha1", "ClusterServiceVersion", "spec: {install: {spec: {deployments: [{name: a, spec: {template: POD}}, {name: b, spec: {template: POD}}]}}}", "Deployment a, Deployment b", false},
		{"template.openshift.io/v1", "Template", "parameters: [{name: 'N', value: a}], objects: [{apiVersion: v1, kind: Pod, metadata: {name: '${N}-1', namespace: dropped}, spec: SPEC}]", "Pod a-1", false},
	} {
		t.Run(test.kind, func(t *testing.T) {
			check := func(result *workload.Result, admitted bool) {
				t.Helper()
				var names []string
				for _, w := range result.Workloads {
					if names = append(names, w.Kind+" "+w.Name); w.Admitted != admitted || w.Namespace != "shop" || admitted && len(w.Containers) != 2 {
						t.Errorf("got %+v", w)
					}
				}
				if got := strings.Join(names, ", "); got != test.want {
					t.Errorf("got %s, and %+v", got, result.Notices)
				}
			}
			manifest := object(test.apiVersion, test.kind, "x", spelled(test.rest))
			before := audit(t, manifest)
			check(before, false)
			check(audit(t, string(emitted(t, before.Manifests).YAML)), true)

			patch := emitted(t, before.Patch)
			if !test.merges {
				wantNotice(t, patch.Notices, report.Warning, "uidready patch cures it")
				return
			}
			inTree(t, map[string]string{"kustomization.yaml": "{resources: [a.yaml], patches: [{path: p.yaml}]}", "a.yaml": manifest, "p.yaml": string(patch.YAML)})
			check(auditPaths(t, workload.Chart{}, "."), true)
		})
	}
}

func TestNamesakesInTwoObjectsAreToldApart(t *testing.T) {
	rest := spelled("spec: {groups: [{name: workers, template: POD}]}")
	if w := audit(t, object("a.io/v1", "Set", "x", rest), object("a.io/v1", "Set", "z", rest)).Workloads; len(w) != 2 || w[0].Name != "x/workers" || w[1].Name != "z/workers" {
		t.Errorf("got %+v", w)
	}
}

func TestACustomKindsClaimsKeepTheirUID(t *testing.T) {
	const mounting = "{spec: {securityContext: {runAsUser: 1001}, containers: [{name: c, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}"
	for spec, kept := range map[string]bool{
		"{nodes: [{template: " + mounting + ", volumeClaimTemplates: [{metadata: {name: data}}]}]}": true,
		"{template: " + mounting + "}": true,
		"{nodes: [{podTemplate: POD, volumeClaimTemplates: [{metadata: {name: data}}]}]}":                                                          true,
		"{persistence: {size: 1Gi}, server: {template: POD}}":                                                                                      true,
		"{storage: {volumeClaimTemplate: {spec: {}}}, securityContext: {runAsUser: 1001}, containers: [{name: c, image: side}]}":                   true,
		"{volumes: [{name: v, persistentVolumeClaim: {claimName: db}}], securityContext: {runAsUser: 1001}, containers: [{name: c, image: side}]}": true,
		"{persistence: {enabled: false, size: 1Gi}, template: POD}":                                                                                false,
		"{storage: {emptyDir: {}}, template: POD}":                                                                                                 false,
		"{other: {storage: 1Gi}, server: {template: POD}}":                                                                                         false,
	} {
		result := audit(t, object("a.io/v1", "Set", "x", "spec: "+spelled(spec)))
		if w := result.Workloads[0]; (emitted(t, result.Manifests).Workloads == 0) != kept || strings.Contains(findings(w), "claim-uid-change") != kept {
			t.Errorf("%s has %s, and becomes\n%s", spec, findings(w), cured(t, result))
		}
	}
}

func TestAPodThatCanTakeNoAnnotationWaitsForADecision(t *testing.T) {
	const spec = "{serviceAccountName: app, securityContext: {fsGroup: 7, runAsUser: 7, seLinuxOptions: {level: 's0:c1,c2'}}, containers: [{name: c, image: app}]}"
	for rest, want := range map[string]report.Action{"spec: " + spec: report.ActionDecide, "spec: {template: {spec: " + spec + "}}": report.ActionPatch} {
		manifest := object("a.io/v1", "Set", "x", rest)
		result := audit(t, manifest, grant("anyuid"))
		if got := result.Workloads[0].Action; got != want || unchanged(t, result, manifest) != (want == report.ActionDecide) {
			t.Errorf("%s calls for %q, and becomes\n%s", rest, got, cured(t, result))
		}
	}
}

func TestAPodThatIsNotSpelledOutIsNamedBesideOneThatIs(t *testing.T) {
	for _, spec := range []string{
		"nodes: [{template: POD}, {template: {spec: {initContainers: [{name: sysctl}]}}}]",
		"image: db, containers: [{name: exporter, image: sidecar}]",
		"servers: [{image: {repository: db}}], backup: POD",
	} {
		result := audit(t, object("a.io/v1", "Set", "x", spelled("spec: {"+spec+"}")))
		if notice := wantNotice(t, result.Notices, report.Warning, "does not spell out"); notice.Kind != report.NotChecked || len(result.Workloads) != 1 {
			t.Errorf("%s gives %+v, and %+v", spec, result.Workloads, notice)
		}
	}
}

func TestWhatIsNoPod(t *testing.T) {
	for _, test := range []struct{ apiVersion, kind, rest, notice string }{
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec: {default: POD}", ""},
		{"kyverno.io/v1", "ClusterPolicy", "spec: {rules: [{validate: {pattern: POD}}]}", ""},
		{"monitoring.coreos.com/v1", "ServiceMonitor", "spec: {}", ""},
		{"example.com/v1", "Report", "status: {image: app}", ""},
		{"kafka.strimzi.io/v1beta2", "KafkaTopic", "spec: {replicas: 3}", ""},
		{"kafka.strimzi.io/v1beta2", "Kafka", "spec: {kafka: {}}", "--cluster"},
		{"example.com/v1", "Database", "spec: {podTemplate: {spec: {containers: [{name: db}]}}}", "--cluster"},
		{"example.com/v1", "Task", "spec: {containers: [{image: a, env: {A: b}}]}", "no plain pod"},
		{"tekton.dev/v1", "Task", "spec: {steps: [{name: build, image: a}]}", "each run"},
		{"tekton.dev/v1", "PipelineRun", "spec: {pipelineRef: {name: build}}", "each run"},
		{"argoproj.io/v1alpha1", "Workflow", "spec: {securityContext: {runAsUser: 0}, templates: [{name: a, containerSet: SPEC}]}", "each run"},
		{"helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec: {values: SPEC}", "uidready audit CHART"},
		{"kustomize.toolkit.fluxcd.io/v1", "Kustomization", "spec: {path: a}", "flux build"},
		{"argoproj.io/v1alpha1", "ApplicationSet", "spec: {template: {spec: {source: {helm: {valuesObject: SPEC}}}}}", "argocd app manifests"},
	} {
		result := audit(t, rootPod, object(test.apiVersion, test.kind, "x", spelled(test.rest)))
		i := slices.IndexFunc(result.Notices, func(n report.Notice) bool { return n.Kind == report.NotChecked })
		if len(result.Workloads) != 1 || (i < 0) != (test.notice == "") || i >= 0 && !strings.Contains(result.Notices[i].Message, test.notice) {
			t.Errorf("%s gives %d workloads, and %+v", test.kind, len(result.Workloads), result.Notices)
		}
	}
}

func TestAnOperatorHasTheSCCsThatItDeclares(t *testing.T) {
	for _, field := range []string{"permissions", "clusterPermissions"} {
		for account, want := range map[string]string{"app": "nonroot-v2", "other": ""} {
			rest := "spec: {install: {spec: {deployments: [{name: a, spec: {template: POD}}], " + field + ": [{serviceAccountName: " + account +
				", rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [nonroot-v2], verbs: [use]}]}]}}}"
			if w := audit(t, object("operators.coreos.com/v1alpha1", "ClusterServiceVersion", "x", spelled(rest))).Workloads[0]; w.SCC != want {
				t.Errorf("with %s for %s, the SCC is %q", field, account, w.SCC)
			}
		}
	}
}

func TestATemplateCountsWithItsDefaults(t *testing.T) {
	const template = `apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: shop}
parameters:
- {name: UID, value: "1001"}
- {name: TAG, value: "10"}
- {name: IMAGE, required: true}
- {name: KEY, generate: expression, from: "[a-z]{8}"}
objects:
- apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    serviceAccountName: app
    securityContext:
      runAsUser: ${{UID}}
      runAsNonRoot: true
    containers:
    - name: a
      image: app:${TAG}
      args:
      - ${TAG}
      - ${KEY}
    - name: b
      image: ${IMAGE}
`
	result := auditWith(t, workload.Options{Namespace: "shop"}, template)
	if w := result.Workloads; len(w) != 1 || w[0].LeastSCC != "nonroot-v2" || len(result.Targets) != 1 || result.Targets[0].Reference != "app:10" {
		t.Fatalf("got %+v with %+v\n%+v", w, result.Targets, result.Notices)
	}
	wantNotice(t, result.Notices, report.Warning, "no default for IMAGE;")
	if got := string(emitted(t, audit(t, template).Manifests).YAML); got != strings.Replace(template, "      runAsUser: ${{UID}}\n", "", 1) {
		t.Errorf("got %s", got)
	}
	if w := audit(t, template+"- "+grant("nonroot-v2")).Workloads[0]; w.SCC != "nonroot-v2" {
		t.Errorf("with a grant among its objects: %+v", w)
	}
}
