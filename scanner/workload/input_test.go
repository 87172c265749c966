package workload_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

const rootPod = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: main
      image: app:1
      securityContext:
        runAsUser: 0
`

const rootPodJSON = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "annotations": {"a": "\ud83d\ude00"}},
	"spec": {"containers": [{"name": "main", "image": "app:1",
		"securityContext": {"runAsUser": 0}}]}}`

func TestFormsOfInput(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rootPod)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		text string
		line int // of runAsUser
	}{
		"plain":            {rootPod, 10},
		"BOM and CRLF":     {"\uFEFF" + strings.ReplaceAll("---\n"+rootPod, "\n", "\r\n"), 11},
		"UTF-16":           {utf16, 10},
		"empty and end":    {"---\n# nothing\n--- # more\n\n" + rootPod + "...\n", 14},
		"BOM after a join": {"# first\n\uFEFF---\n" + rootPod, 12},
		"directive":        {"%YAML 1.1\n---\n" + rootPod, 12},
		"last key wins":    {strings.Replace(rootPod, "      securityContext:", "      securityContext: {privileged: true}\n      securityContext:", 1), 11},
		"merge key":        {"x: &root {runAsUser: 0}\n" + strings.Replace(rootPod, "runAsUser: 0", "<<: *root", 1), 1},
		"JSON":             {rootPodJSON, 3},
		"JSON stream":      {`{"apiVersion": "v1", "kind": "Service"}` + "\n" + rootPodJSON, 4},
		"List":             {`{"apiVersion": "v1", "kind": "List", "items": [` + rootPodJSON + "]}", 3},
		"typed list":       {`{"apiVersion": "v1", "kind": "PodList", "items": [` + strings.Replace(rootPodJSON, `"apiVersion": "v1", "kind": "Pod",`, "", 1) + "]}", 3},
	} {
		t.Run(name, func(t *testing.T) {
			workloads := audit(t, test.text).Workloads
			if len(workloads) != 1 || workloads[0].LeastSCC != "anyuid" {
				t.Fatalf("got %+v", workloads)
			}
			if line := workloads[0].Findings[0].Evidence[0].Line; line != test.line {
				t.Errorf("the evidence is at line %d, want %d", line, test.line)
			}
		})
	}
}

func TestEveryKindOfWorkload(t *testing.T) {
	workloads := audit(t, readFile(t, "testdata/rejected.yaml")).Workloads
	var kinds []string
	for _, w := range workloads {
		if kinds = append(kinds, w.Kind); w.Admitted {
			t.Errorf("%s is admitted", w.Name)
		}
	}
	if got := strings.Join(kinds, " "); got != "Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job CronJob DeploymentConfig Pod" {
		t.Errorf("got %s", got)
	}
	if at := workloads[0].Location; at.Template != "shop/templates/web.yaml" || at.Line != 4 {
		t.Errorf("the first is at %+v", at)
	}
	if at := workloads[1].Location; at.Template != "" {
		t.Errorf("the second is at %+v", at)
	}
}

func TestWhatCannotBeCheckedIsNamed(t *testing.T) {
	for name, test := range map[string]struct {
		text     string
		severity report.Severity
		message  string
		line     int
	}{
		"broken YAML":      {"kind: Pod\nspec:\n\tx: 1", report.Error, "indent with spaces", 3},
		"template block":   {"kind: Pod\n{{- if .Values.x }}\nspec: {}\n{{- end }}", report.Error, "unrendered template", 2},
		"template value":   {strings.Replace(rootPod, ": 0", ": {{ .Values.uid }}", 1), report.Error, "unrendered template", 10},
		"template in text": {strings.Replace(rootPod, "app:1", `"app:{{ .Values.tag }}"`, 1), report.Error, "unrendered template", 8},
		"wrong type":       {strings.Replace(rootPod, ": 0", `: "0"`, 1), report.Error, "runAsUser must be of type int64, not string", 10},
		"circular alias":   {"a: &a [*a]", report.Error, "aliases", 1},
		"starred value":    {"password: *hush", report.Error, "put it in quotes", 0},
		"no kind":          {strings.Replace(rootPod, "kind", "Kind", 1), report.Error, "lacks apiVersion or kind", 1},
		"no containers":    {object("apps/v1", "Deployment", "x", "spec: {replicas: 2}"), report.Error, "spec.template.spec.containers", 1},
		"removed API":      {object("batch/v1beta1", "CronJob", "x", ""), report.Error, "batch/v1beta1 was removed in OpenShift 4.12", 1},
		"custom resource":  {object("argoproj.io/v1alpha1", "Rollout", "x", "spec: {template: {spec: {containers: []}}}"), report.Warning, "Rollout x was not checked", 1},
		"operator's kind":  {object("db.example.com/v1", "Cluster", "x", "spec: {instances: 3}"), report.Info, "Cluster x was not checked", 1},
		"patch":            {strings.Replace(rootPod, "      image: app:1\n", "", 1), report.Warning, "a patch to Pod shop/web was not applied", 1},
		"misspelled kind":  {strings.Replace(rootPod, "Pod", "pod", 1), report.Error, `no kind "pod"`, 1},
		"joined":           {rootPod + rootPod, report.Error, `"apiVersion" is already set in line 3; put a line "---"`, 11},
		"joined JSON":      {`{"kind": "Pod", "metadata": {}, "kind": "Service"}`, report.Error, `"kind" is already set`, 1},
		"joined items":     {"apiVersion: v1\nkind: List\nitems:\n- kind: Pod\n  metadata: {}\n  kind: Service", report.Error, `"kind" is already set`, 6},
		"repeated key":     {object("v1", "Service", "x", "spec: {type: a, type: b}"), report.Warning, "only the later counts", 1},
		"bare list":        {"items: [" + app{}.String() + "]", report.Error, "lacks apiVersion or kind", 1},
		"values":           {"replicas: 3", report.Info, "not a Kubernetes object", 1},
	} {
		t.Run(name, func(t *testing.T) {
			result := auditWith(t, shop, "# first", test.text, rootPod)
			if at := wantNotice(t, result.Notices, test.severity, test.message).Location; at.Line != test.line+2 {
				t.Errorf("the notice is at line %d, want %d", at.Line, test.line+2)
			}
			if len(result.Workloads) != 1 {
				t.Errorf("%d workloads were audited, want the one that follows", len(result.Workloads))
			}
		})
	}
}

func TestDirectories(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"a.YML": rootPod, "deep/b.json": rootPodJSON, ".git/c.yaml": rootPod, "notes.txt": "{{", "bad.json": "{\"a\":\n[}"} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	result := auditWith(t, workload.Options{Paths: []string{dir, filepath.Join(dir, "a.YML"), filepath.Join(dir, "gone")}})
	if len(result.Workloads) != 2 || result.Workloads[1].Location.File != filepath.Join(dir, "deep", "b.json") {
		t.Errorf("got %+v", result.Workloads)
	}
	if at := wantNotice(t, result.Notices, report.Error, "broken JSON").Location; at.Line != 2 {
		t.Errorf("the broken JSON is at %+v", at)
	}
	wantNotice(t, result.Notices, report.Error, "cannot read")
}

func TestLinkedFoldersAreReadOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.MkdirAll("app/.hidden", 0o755), os.Mkdir("base", 0o755),
		os.WriteFile("base/pod.yaml", []byte(rootPod), 0o644), os.WriteFile("app/.hidden/pod.yaml", []byte(rootPod), 0o644),
		os.Symlink("../base", "app/a"), os.Symlink("../base", "app/b"), os.Symlink("../app", "base/back"), os.Symlink("../gone", "app/c"),
	); err != nil {
		t.Fatal(err)
	}
	result := auditWith(t, workload.Options{Paths: []string{"app", "base"}})
	if w := result.Workloads; len(w) != 1 || w[0].Location.File != filepath.Join("app", "a", "pod.yaml") {
		t.Errorf("got %+v", w)
	}
	wantNotice(t, result.Notices, report.Error, "cannot read "+filepath.Join("app", "c"))
	wantNotice(t, result.Notices, report.Info, "this folder is hidden")
}

func TestPodsThatAreAllOutOfSightDoNotPass(t *testing.T) {
	podless := []string{object("v1", "Service", "x", ""), object("route.openshift.io/v1", "Route", "x", ""), object("networking.k8s.io/v1", "Ingress", "x", "")}
	wantNotice(t, audit(t, podless...).Notices, report.Warning, "no workload was found")
	for _, unread := range []string{
		object("example.com/v1", "Canary", "x", "spec: {template: {spec: {containers: []}}}"),
		object("argoproj.io/v1alpha1", "Application", "x", ""),
		object("kustomize.config.k8s.io/v1beta1", "Kustomization", "x", ""),
	} {
		wantNotice(t, auditWith(t, shop, podless[0], unread).Notices, report.Error, "no workload was audited")
		wantNotice(t, audit(t, rootPod, unread).Notices, report.Info, "any pods that these kinds make were not audited")
	}
}

func TestAnOldAPIVersionIsJudgedWhereItIsServed(t *testing.T) {
	job := object("batch/v1beta1", "CronJob", "x", "spec: {jobTemplate: {spec: {template: {spec: {hostPID: true, containers: [{name: c, image: i}]}}}}}")
	if w := auditWith(t, workload.Options{OpenShift: "4.11"}, job).Workloads; len(w) != 1 || w[0].Admitted {
		t.Errorf("got %+v", w)
	}
	wantNotice(t, auditWith(t, workload.Options{OpenShift: "4.12"}, job).Notices, report.Error, "the cluster refuses it")
}

func TestWorkloadsCannotHideByOwningEachOther(t *testing.T) {
	owned := func(text, kind string) string {
		return strings.Replace(text, "metadata: {", "metadata: {ownerReferences: [{kind: "+kind+", name: web, controller: true}], ", 1)
	}
	deployment := app{}.String()
	if w := audit(t, owned(deployment, "StatefulSet"), owned(strings.Replace(deployment, "Deployment", "StatefulSet", 1), "Deployment")).Workloads; len(w) != 2 {
		t.Errorf("got %+v", w)
	}
}

func TestSuggestedCommandsQuoteNames(t *testing.T) {
	text := strings.NewReplacer("name: web", "name: web\n  namespace: a;b", "spec:", "spec:\n  serviceAccountName: $(id)").Replace(rootPod)
	if advice := audit(t, text).Workloads[0].Findings[0].Advice; !strings.Contains(advice, "anyuid -z '$(id)' -n 'a;b'") {
		t.Errorf("got %s", advice)
	}
}

func TestEmptyInputDoesNotPass(t *testing.T) {
	for _, text := range []string{"", "---\n# nothing\n", "Error: chart not found"} {
		if _, err := workload.Audit(t.Context(), workload.Options{Paths: []string{"-"}, Stdin: strings.NewReader(text)}); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestWhatAWorkloadMadeIsNotAuditedAgain(t *testing.T) {
	owned := func(kind, owner string) string {
		return strings.Replace(rootPod, "  name: web", fmt.Sprintf("  name: of-%s\n  ownerReferences: [{kind: %s, name: %[1]s, controller: true}]", owner, kind), 1)
	}
	workloads := audit(t, app{}.String(), owned("Deployment", "web"), owned("Rollout", "canary")).Workloads
	if len(workloads) != 2 || workloads[1].Name != "of-canary" {
		t.Errorf("got %+v", workloads)
	}
}

func TestACustomResourceWithAPodTemplateIsAudited(t *testing.T) {
	const spec = "spec: {template: {spec: {containers: [{%simage: app, securityContext: {runAsUser: 0}}]}}}"
	result := audit(t, object("argoproj.io/v1alpha1", "Rollout", "canary", fmt.Sprintf(spec, "name: web, ")),
		object("serving.knative.dev/v1", "Service", "function", fmt.Sprintf(spec, "")))
	if len(result.Workloads) != 2 || result.Workloads[0].Admitted || result.Workloads[1].Admitted {
		t.Fatalf("got %+v", result.Workloads)
	}
	patch, err := result.Patch()
	if err != nil || patch.Workloads != 1 || !strings.Contains(string(patch.YAML), "PodTemplateSpec") {
		t.Errorf("got %s, %v", patch.YAML, err)
	}
}

func TestARolloutIsCheckedOnlyWithTheWorkloadThatItRefersTo(t *testing.T) {
	rollout := func(ref string) string {
		return object("argoproj.io/v1alpha1", "Rollout", "canary", "spec: {workloadRef: "+ref+"}")
	}
	for _, missing := range []string{"{kind: Deployment, name: other}", "{kind: ReplicaSet, name: web}"} {
		notices := auditWith(t, shop, rollout(missing), app{}.String()).Notices
		if notice := wantNotice(t, notices, report.Warning, "Rollout canary was not checked: its workloadRef names"); notice.Kind != report.NotChecked {
			t.Errorf("got %+v", notice)
		}
	}
	present := rollout("{kind: Deployment, name: web}, replicas: 2")
	wantNotice(t, auditWith(t, shop, present).Notices, report.Error, "no workload was audited")
	for _, notice := range auditWith(t, shop, present, app{}.String()).Notices {
		if strings.Contains(notice.Message, "Rollout") {
			t.Errorf("got %+v", notice)
		}
	}
}

func FuzzAudit(f *testing.F) {
	for document := range strings.SplitSeq(readFile(f, "testdata/rejected.yaml"), "---\n") {
		f.Add(document)
	}
	f.Add(rootPodJSON)
	f.Add("x: &a {b: 1}\ny: {<<: [*a]}\n---\n" + customSCC("c", "fsGroup: {type: MustRunAs}") + "\n---\n" + grant("anyuid") + "\n---\n" + withPod("runAsUser: 1"))
	f.Fuzz(func(t *testing.T, text string) {
		result, err := workload.Audit(t.Context(), workload.Options{Paths: []string{"-"}, Stdin: strings.NewReader(text), Namespace: "shop"})
		if err != nil {
			return
		}
		for _, w := range result.Workloads {
			if !w.Admitted && w.Findings[0].Severity != report.Error {
				t.Errorf("%s is rejected without an error", w.Name)
			}
		}
		for _, emit := range []func() (workload.Emitted, error){result.Patch, result.SCCs} {
			if _, err := emit(); err != nil && !strings.Contains(err.Error(), "yaml") {
				t.Error(err)
			}
		}
	})
}

func TestAListWhoseItemsLackTheirDashIsAnError(t *testing.T) {
	result := auditWith(t, shop, "{apiVersion: v1, kind: List, items: "+withPod("runAsUser: 0")+"}", "{apiVersion: v1, kind: List, items: null}")
	if wantNotice(t, result.Notices, report.Error, "items are no list"); len(result.Unread()) != 1 {
		t.Errorf("got %+v", result.Unread())
	}
}
