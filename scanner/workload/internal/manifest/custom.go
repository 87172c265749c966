package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/uidready/uidready/scanner/report"
)

const (
	auditItsPods  = "audit the pods that it makes with --cluster"
	auditItsChart = "it points to a chart; fetch that with helm pull, and run: uidready audit CHART.tgz --values FILE, with the values that it sets"
	auditItsPath  = "it points to a chart or a directory; check that out, and run: uidready audit PATH, with the values and patches that it sets"
)

// pointers say, by group and kind, how to get at the workloads that an object stands for. What pods they hold are values or patches.
var pointers = map[string]string{
	"argoproj.io Application":                      auditItsPath + "; or run: argocd app manifests NAME | uidready audit -",
	"argoproj.io ApplicationSet":                   "it makes Applications; for each of them, run: argocd app manifests NAME | uidready audit -",
	"helm.toolkit.fluxcd.io HelmRelease":           auditItsChart,
	"kustomize.toolkit.fluxcd.io Kustomization":    "it points to a directory; run: flux build kustomization NAME --path PATH | uidready audit -",
	"helm.cattle.io HelmChart":                     auditItsChart,
	"helm.crossplane.io Release":                   auditItsChart,
	"fleet.cattle.io GitRepo":                      auditItsPath,
	"kappctrl.k14s.io App":                         auditItsPath,
	"configsync.gke.io RootSync":                   auditItsPath,
	"configsync.gke.io RepoSync":                   auditItsPath,
	"apps.open-cluster-management.io Subscription": auditItsPath,
	"operators.coreos.com Subscription":            "it installs an operator; audit the ClusterServiceVersion in that one's bundle",
	"olm.operatorframework.io ClusterExtension":    "it installs an operator; audit the ClusterServiceVersion in that one's bundle",
	"template.openshift.io TemplateInstance":       "audit its Template by itself",
	"kustomize.config.k8s.io Kustomization":        "its patches were not applied; name its directory in place of the file",
	"kustomize.config.k8s.io Component":            "its patches were not applied; name the directory of a kustomization that uses it",
}

// operated holds, by group, the kinds whose operator makes pods even of an empty spec. Any containers in them are only sidecars.
var operated = map[string]string{
	"kafka.strimzi.io":             "Kafka KafkaBridge KafkaConnect KafkaMirrorMaker2 KafkaNodePool",
	"monitoring.coreos.com":        "Alertmanager Prometheus PrometheusAgent ThanosRuler",
	"opentelemetry.io":             "OpenTelemetryCollector",
	"grafana.integreatly.org":      "Grafana",
	"jaegertracing.io":             "Jaeger",
	"k8s.keycloak.org":             "Keycloak",
	"argoproj.io":                  "ArgoCD",
	"operator.victoriametrics.com": "VMAgent VMAlert VMAlertmanager VMAuth VMSingle",
}

// pipelines holds, by group, the kinds that list steps. The account and the pod's settings come with each run, or from the engine's defaults.
var pipelines = map[string]string{
	"tekton.dev":  "Task ClusterTask StepAction Pipeline TaskRun PipelineRun",
	"argoproj.io": "Workflow WorkflowTemplate ClusterWorkflowTemplate CronWorkflow",
}

// custom reads an object of a kind that admission does not depend on: it audits the pods in it, or says why it cannot.
func (p *parser) custom(o object) {
	group, _, grouped := strings.Cut(o.apiVersion, "/")
	// A custom resource's group has a dot.
	builtIn := !grouped || !strings.Contains(group, ".") || group == rbacv1.GroupName || group == "security.openshift.io"
	isOperated := slices.Contains(strings.Fields(operated[group]), o.kind)
	switch next := pointers[group+" "+o.kind]; {
	case builtIn && isMisspelled(o):
		p.notice(report.Error, o.node.Line, "%s was not checked: the cluster has no kind %q in apiVersion %q; check the spelling of both", o, o.kind, o.apiVersion)
	case o.kind == "CustomResourceDefinition", isPolicyEngine(group):
	case group == "authorization.openshift.io" && strings.Contains(o.kind, "Role"):
		p.notice(report.Warning, o.node.Line, "%s was not checked: what it grants does not count here; write it as rbac.authorization.k8s.io/v1", o)
	case next != "":
		p.notChecked(report.Warning, o, next)
	case slices.Contains(strings.Fields(pipelines[group]), o.kind):
		p.notChecked(report.Warning, o, "its pods depend on each run and on its controller's defaults; run it, and "+auditItsPods)
	case p.embedded(o) && !isOperated:
	case text(o.node, "spec", "workloadRef", "name") != "":
		p.borrowsPod(o)
	case builtIn, strings.HasSuffix(o.kind, "Policy") && len(findPods(o.node, nil, "")) == 0:
	case isOperated, holdsPods(o.node):
		p.notChecked(report.Warning, o, "its operator makes pods that it does not spell out; "+auditItsPods)
	case hasSize(o):
		p.notChecked(report.Info, o, "its operator may make pods from it; "+auditItsPods)
	case IsCustomGroup(group):
		p.mayMakePods(o.kind)
	}
}

// A borrower takes its pod from another workload, as an Argo Rollout does with workloadRef.
type borrower struct {
	object
	lender workloadID
}

func (p *parser) borrowsPod(o object) {
	ref := child(o.node, "spec", "workloadRef")
	lender := workloadID{text(ref, "kind"), Key{o.Namespace, text(ref, "name")}}
	p.add(func(inv *Inventory) { inv.borrowers = append(inv.borrowers, borrower{o, lender}) })
}

// noteMissingLenders names the objects whose pod is in a workload that was not read.
func (inv *Inventory) noteMissingLenders() {
	read := make(map[workloadID]bool, len(inv.Workloads))
	for _, w := range inv.Workloads {
		read[w.id()] = true
	}
	for _, b := range inv.borrowers {
		if !read[b.lender] {
			inv.unseen[b.kind] = true
			inv.notChecked(report.Warning, b.at, "%s was not checked: its workloadRef names %s %s/%s, which is not in the input; audit the two together",
				b.object, b.lender.kind, b.lender.Namespace, b.lender.Name)
		}
	}
}

func (p *parser) notChecked(severity report.Severity, o object, why string) {
	p.mayMakePods(o.kind)
	p.add(func(inv *Inventory) { inv.notChecked(severity, o.at, "%s was not checked: %s", o, why) })
}

func (inv *Inventory) notChecked(severity report.Severity, at *report.Location, format string, args ...any) {
	inv.Notices = append(inv.Notices, report.Notice{Severity: severity, Kind: report.NotChecked, Location: at, Message: fmt.Sprintf(format, args...)})
}

// isPolicyEngine reports whether the pods in a group's objects are patterns to match, or changes to other pods.
func isPolicyEngine(group string) bool {
	return slices.ContainsFunc([]string{"kyverno.io", "gatekeeper.sh", "kubewarden.io", "admissionregistration.k8s.io"},
		func(engine string) bool { return strings.HasSuffix(group, engine) })
}

// hasSize reports whether an object says how many of something are to run.
func hasSize(o object) bool {
	spec := child(o.node, "spec")
	counts := func(n *yaml.Node) bool {
		return slices.ContainsFunc([]string{"replicas", "instances", "numberOfInstances", "nodeSets", "members", "count", "size"}, func(key string) bool { return child(n, key) != nil })
	}
	// A topic's replicas are copies of its data.
	return !strings.HasSuffix(o.kind, "Topic") && (strings.HasSuffix(o.kind, "Cluster") || counts(spec) || counts(child(spec, strings.ToLower(o.kind))))
}
