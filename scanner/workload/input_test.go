package workload_test

import (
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
		"plain":         {rootPod, 10},
		"BOM and CRLF":  {"\uFEFF" + strings.ReplaceAll("---\n"+rootPod, "\n", "\r\n"), 11},
		"UTF-16":        {utf16, 10},
		"empty and end": {"---\n# nothing\n--- # more\n\n" + rootPod + "...\n", 14},
		"directive":     {"%YAML 1.1\n---\n" + rootPod, 12},
		"last key wins": {strings.Replace(rootPod, "      securityContext:", "      securityContext: {privileged: true}\n      securityContext:", 1), 11},
		"merge key":     {"x: &root {runAsUser: 0}\n" + strings.Replace(rootPod, "runAsUser: 0", "<<: *root", 1), 1},
		"JSON":          {rootPodJSON, 3},
		"JSON stream":   {`{"apiVersion": "v1", "kind": "Service"}` + "\n" + rootPodJSON, 4},
		"List":          {`{"apiVersion": "v1", "kind": "List", "items": [` + rootPodJSON + "]}", 3},
		"typed list":    {`{"apiVersion": "v1", "kind": "PodList", "items": [` + strings.Replace(rootPodJSON, `"apiVersion": "v1", "kind": "Pod",`, "", 1) + "]}", 3},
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
		"broken YAML":      {"kind: Pod\nspec:\n\tx: 1", report.Error, "broken YAML", 3},
		"template block":   {"kind: Pod\n{{- if .Values.x }}\nspec: {}\n{{- end }}", report.Error, "unrendered template", 2},
		"template value":   {strings.Replace(rootPod, ": 0", ": {{ .Values.uid }}", 1), report.Error, "unrendered template", 10},
		"template in text": {strings.Replace(rootPod, "app:1", `"app:{{ .Values.tag }}"`, 1), report.Error, "unrendered template", 8},
		"wrong type":       {strings.Replace(rootPod, ": 0", `: "0"`, 1), report.Error, "runAsUser must be of type int64, not string", 10},
		"circular alias":   {"a: &a [*a]", report.Error, "aliases", 1},
		"no kind":          {strings.Replace(rootPod, "kind", "Kind", 1), report.Error, "lacks apiVersion or kind", 1},
		"no containers":    {object("apps/v1", "Deployment", "x", "spec: {replicas: 2}"), report.Error, "spec.template.spec.containers", 1},
		"removed API":      {object("batch/v1beta1", "CronJob", "x", ""), report.Warning, "batch/v1beta1 was removed in OpenShift 4.12", 1},
		"custom resource":  {object("argoproj.io/v1alpha1", "Rollout", "x", "spec: {template: {spec: {containers: []}}}"), report.Warning, "Rollout x was not checked", 1},
		"operator's kind":  {object("db.example.com/v1", "Cluster", "x", "spec: {instances: 3}"), report.Info, "Cluster x was not checked", 1},
		"patch":            {strings.Replace(rootPod, "      image: app:1\n", "", 1), report.Warning, "a patch to Pod shop/web was not applied", 1},
		"misspelled kind":  {strings.Replace(rootPod, "Pod", "pod", 1), report.Error, `no kind "pod"`, 1},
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
