package workload_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

// inTree moves to a new directory with these files.
func inTree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func auditPaths(t *testing.T, chart workload.Chart, paths ...string) *workload.Result {
	t.Helper()
	options := shop
	options.Paths, options.Chart = paths, chart
	return auditWith(t, options)
}

// places lists the workloads as "name@file:line".
func places(result *workload.Result) string {
	var all []string
	for _, w := range result.Workloads {
		all = append(all, fmt.Sprintf("%s@%s:%d", w.Name, filepath.ToSlash(w.Location.File), w.Location.Line))
	}
	return strings.Join(all, " ")
}

func podNamed(name string) string { return strings.Replace(rootPod, "name: web", "name: "+name, 1) }

func chartFile(name string) string { return "apiVersion: v2\nversion: 1.0.0\nname: " + name + "\n" }

func pack(t *testing.T, dir, to string) string {
	chart, err := loader.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := chartutil.Save(chart, to)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func TestFindingsInAChartNameFilesThatExist(t *testing.T) {
	inTree(t, map[string]string{
		"c/Chart.yaml": chartFile("shop") + `dependencies:
- {name: db, version: 1.0.0, alias: orders}
- {name: db, version: 1.0.0, alias: unused, condition: unused.enabled}
- {name: cache, version: 1.0.0}`,
		"c/values.yaml":                        "unused: {enabled: false}",
		"c/templates/NOTES.txt":                "Have fun: [",
		"c/templates/test.yaml":                podNamed("test\n  annotations: {helm.sh/hook: test}"),
		"c/charts/vendored/Chart.yaml":         chartFile("db"),
		"c/charts/vendored/templates/pod.yaml": podNamed("{{ .Chart.Name }}"),
		"cache/Chart.yaml":                     chartFile("cache"),
		"cache/templates/pod.yaml":             podNamed("{{ .Chart.Name }}"),
	})
	pack(t, "cache", "c/charts")
	result := auditPaths(t, workload.Chart{}, "c")
	if got := places(result); got != "cache@c/charts/cache-1.0.0.tgz:0 orders@c/charts/vendored/templates/pod.yaml:2 test@c/templates/test.yaml:2" {
		t.Errorf("got %s", got)
	}
	if evidence := result.Workloads[1].Findings[0].Evidence[0]; evidence.Line != 2 {
		t.Errorf("the evidence has a line of Helm's output: %+v", evidence)
	}
	result = auditPaths(t, workload.Chart{SkipTests: true}, pack(t, "c", "."))
	if got := places(result); got != "cache@shop-1.0.0.tgz:0 orders@shop-1.0.0.tgz:0" || result.Workloads[1].Location.Template != "shop/charts/orders/templates/pod.yaml" {
		t.Errorf("got %s, at %+v", got, result.Workloads[1].Location)
	}
}

func TestARenderedObjectHasALineOnlyWhereThatIsSure(t *testing.T) {
	const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web\n---\n"
	pod := func(name string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + name + "\nspec: {containers: [{name: c, image: i}]}\n---\n"
	}
	for _, test := range []struct{ file, text, want string }{
		{"templates/a.yaml", account + pod("{{ .Chart.Name }}"), "c:7"},
		{"templates/a.yaml", strings.ReplaceAll(account+pod("{{ .Chart.Name }}"), "\n", "\r\n"), "c:7"},
		{"templates/a.yaml", "{{ range list 1 2 }}\n---\n" + pod("a{{ . }}") + "{{ end }}", "a1:4 a2:4"},
		{"templates/a.yaml", pod("{{ .Chart.Name }}") + pod("x{{ .Chart.Name }}"), "c:0 xc:0"},
		{"templates/a.yaml", pod("{{ .Chart.Name }}") + `{{ include "pod" . }}`, "c:0 lent:0"},
		{"templates/a.yaml", account + strings.Replace(pod("a"), "Pod", `{{ "Pod" }}`, 1), "a:0"},
		{"a.yaml", account + pod("web") + pod("db") + pod("web-2"), "p-web:7 p-db:13 p-web-2:0"},
	} {
		files := map[string]string{test.file: test.text, "kustomization.yaml": "{resources: [a.yaml], namePrefix: p-, sortOptions: {order: fifo}}"}
		if test.file != "a.yaml" {
			files = map[string]string{test.file: test.text, "Chart.yaml": chartFile("c"), "templates/_h.tpl": `{{ define "pod" }}` + pod("lent") + "{{ end }}"}
		}
		inTree(t, files)
		if got := strings.ReplaceAll(places(auditPaths(t, workload.Chart{}, ".")), "@"+test.file, ""); got != test.want {
			t.Errorf("got %s, want %s, for\n%s", got, test.want, test.text)
		}
	}
}

func TestWhatAChartIsTold(t *testing.T) {
	has := func(api string) string { return `.Capabilities.APIVersions.Has "` + api + `"` }
	chart := workload.Chart{
		ReleaseName: "r", ValuesFiles: []string{"a.yaml", "b.yaml"}, Set: []string{"set=1"}, SetString: []string{"text=1"}, APIVersions: []string{"x.io/v1"},
	}
	for _, test := range []struct{ release, expression, want string }{
		{"4.21", "list .Release.Name .Release.Namespace", "[r shop]"},
		{"4.21", ".Values.m", "map[a:1 b:2 own:0]"},
		{"4.21", "list (kindOf .Values.set) (kindOf .Values.text)", "[int64 string]"},
		{"4.16", ".Capabilities.KubeVersion.Version", "v1.29.0"},
		{"4.21", has("security.openshift.io/v1"), "true"},
		{"4.21", has("route.openshift.io/v1/Route"), "true"},
		{"4.21", has("v1/Pod"), "true"},
		{"4.21", has("policy/v1/PodDisruptionBudget"), "true"},
		{"4.21", has("apiextensions.k8s.io/v1"), "true"},
		{"4.21", has("autoscaling/v2"), "true"},
		{"4.21", has("x.io/v1"), "true"},
		{"4.21", has("shop.io/v2/Cart"), "true"},
		{"4.21", has("policy/v1beta1"), "false"},
		{"4.21", has("extensions/v1beta1"), "false"},
		{"4.11", has("batch/v1beta1/CronJob"), "true"},
		{"4.12", has("batch/v1beta1"), "false"},
		{"4.21", `getHostByName "localhost"`, ""},
		{"4.21", `lookup "v1" "Secret" "shop" "s"`, "map[]"},
	} {
		inTree(t, map[string]string{
			"Chart.yaml": chartFile("shop"), "values.yaml": "m: {own: 0, a: 0}", "a.yaml": "\uFEFFm: {a: 1, b: 1}\r\n", "b.yaml": "m: {b: 2}",
			"crds/cart.yaml":     "---\nspec: {group: shop.io, names: {kind: Cart}, versions: [{name: v2}]}",
			"templates/pod.yaml": podNamed(`"={{ ` + test.expression + ` }}"`),
		})
		if w := auditWith(t, workload.Options{Paths: []string{"."}, Namespace: "shop", OpenShift: test.release, Chart: chart}).Workloads; len(w) != 1 || w[0].Name != "="+test.want {
			t.Errorf("on %s, %s gives %+v, want %s", test.release, test.expression, w, test.want)
		}
	}
}

func TestAChartThatFailsSaysWhy(t *testing.T) {
	for message, files := range map[string]map[string]string{
		"execution error at (shop/templates/a.yaml:1:3): name a host": {"c/templates/a.yaml": `{{ required "name a host" .Values.host }}`},
		"YAML parse error on shop/templates/a.yaml":                   {"c/templates/a.yaml": "a: ["},
		"missing property 'host'":                                     {"c/values.schema.json": `{"required": ["host"]}`},
		"at '/key': the value does not match pattern":                 {"c/values.yaml": "key: hush", "c/values.schema.json": `{"properties": {"key": {"pattern": "^a"}}}`},
		"helm dependency build c":                                     {"c/Chart.yaml": chartFile("shop") + "dependencies: [{name: db}]"},
		"incompatible with Kubernetes v1.34.0":                        {"c/Chart.yaml": chartFile("shop") + "kubeVersion: <1.20.0"},
		"library charts are not installable":                          {"c/Chart.yaml": chartFile("shop") + "type: library"},
	} {
		if files["c/Chart.yaml"] == "" {
			files["c/Chart.yaml"] = chartFile("shop")
		}
		inTree(t, files)
		result := auditPaths(t, workload.Chart{}, "c")
		wantNotice(t, result.Notices, report.Error, message)
		if out, err := result.Manifests(); err == nil {
			t.Errorf("%s: got %s", message, out.YAML)
		}
	}
}

func TestAFailureToRenderQuotesNoValue(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  a: "
	for _, test := range []struct{ kustomization, template, set, want string }{
		{"resources: [templates/a.yaml]", secret + "*hush", "", "names no anchor"},
		{"patches: [{patch: 'stringData: {a: hush}'}]", "", "", "unable to parse"},
		{"secretGenerator: [{name: s, literals: [hush]}]", "", "", "NAME=VALUE"},
		{"", secret + "{{ .Values.a }}", "a=*hush", "names no anchor"},
		{"", secret + "{{ `{{hush}}` }}", "a=b", "invalid map key"},
		{"", "{{ range .Values.a }}{{ end }}", "a=hush", "at <.Values.a>: range can't iterate"},
		{"", "", "a=b,hush", "has no value"},
	} {
		files, chart := map[string]string{"templates/a.yaml": test.template, "kustomization.yaml": test.kustomization}, workload.Chart{}
		if test.set != "" {
			files["Chart.yaml"], chart.Set = chartFile("c"), []string{test.set}
		}
		inTree(t, files)
		if notice := wantNotice(t, auditPaths(t, chart, ".").Notices, report.Error, test.want); strings.Contains(notice.Message, "hush") {
			t.Error(notice.Message)
		}
	}
}

func TestRenderingFetchesAndRunsNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer server.Close()
	t.Setenv("PATH", "") // kustomize would then miss git, and say so
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'URL'}"
	for _, kustomization := range []string{
		"resources: ['URL']", "Resources: ['URL']", "bases: ['URL/repo.git//base']", "resources: [../base]", "components: ['git::URL/a/b']",
		"resources: ['git@127.0.0.1:a/b.git']", "resources: ['file:///a/b']", "crds: ['URL']", "configurations: ['URL']", "openapi: {path: 'URL'}",
		"patches: [{path: 'URL'}]", "patchesStrategicMerge: ['URL']", "patchesJson6902: [{path: 'URL', target: {name: a}}]", "replacements: [{path: 'URL'}]",
		"configMapGenerator: [{name: c, files: ['a=URL']}]", "secretGenerator: [{name: c, env: 'URL'}]",
		"transformers: ['URL']", "transformers: [plugin.yaml]", "transformers: [../plugins]", `transformers: ["` + plugin + `"]`,
	} {
		files := map[string]string{
			"o/kustomization.yaml": kustomization, "base/kustomization.yaml": "resources: ['URL']",
			"o/plugin.yaml": plugin, "plugins/kustomization.yaml": "resources: [p.yaml]", "plugins/p.yaml": plugin,
		}
		for name := range files {
			files[name] = strings.ReplaceAll(files[name], "URL", server.URL+"/x")
		}
		inTree(t, files)
		wantNotice(t, auditPaths(t, workload.Chart{}, "o").Notices, report.Error, "nothing is fetched here; if you trust it, run: kustomize build o |")
	}
	inTree(t, map[string]string{
		"helm/kustomization.yaml": "helmCharts: [{name: db, repo: '" + server.URL + "'}]",
		"exec/kustomization.yaml": "transformers: [f.yaml]",
		"exec/f.yaml":             "{apiVersion: v1, kind: F, metadata: {name: f, annotations: {config.kubernetes.io/function: 'exec: {path: ./f}'}}}",
		"chart/Chart.yaml":        chartFile("shop"), "chart/templates/pod.yaml": rootPod,
		"chart/values.schema.json": `{"$ref": "` + server.URL + `/schema.json"}`,
	})
	result := auditPaths(t, workload.Chart{}, "helm", "exec", "chart")
	wantNotice(t, result.Notices, report.Error, "kustomize build --enable-helm helm")
	wantNotice(t, result.Notices, report.Error, "kustomize build --enable-alpha-plugins --enable-exec exec")
	if wantNotice(t, result.Notices, report.Warning, "not checked against its schema"); len(result.Workloads) != 1 {
		t.Errorf("got %s", places(result))
	}
}

func TestAGeneratorsLiteralsStayOutOfTheReport(t *testing.T) {
	inTree(t, map[string]string{"kustomization.yaml": "secretGenerator: [{name: s, literals: [a=hush, hush]}]"})
	if notice := wantNotice(t, auditPaths(t, workload.Chart{}, ".").Notices, report.Error, "NAME=VALUE"); strings.Contains(notice.Message, "hush") {
		t.Error(notice.Message)
	}
}

func TestARepositoryIsReadAsItIsDeployed(t *testing.T) {
	inTree(t, map[string]string{
		"base/kustomization.yaml": "resources: [pod.yaml]", "base/pod.yaml": rootPod,
		"dev/kustomization.yml":     "{resources: [../base], namePrefix: dev-, commonAnnotations: {docs: 'https://example.com'}}",
		"prod/kustomization.yaml":   "{resources: [../base], namePrefix: prod-, patches: [{path: patch.yaml}]}",
		"prod/patch.yaml":           "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {hostPID: true}}",
		"prod/stale.yaml":           podNamed("stale"),
		"remote/kustomization.yaml": "resources: [pod.yaml, 'file:///a/b']", "remote/pod.yaml": podNamed("local"),
		"shop/Chart.yaml": chartFile("shop"), "shop/templates/pod.yaml": podNamed("{{ .Chart.Name }}"),
		"library/Chart.yaml":  chartFile("library") + "type: library",
		"umbrella/Chart.yaml": chartFile("umbrella") + "dependencies: [{name: db}]",
	})
	result := auditPaths(t, workload.Chart{}, ".")
	if got := places(result); got != "dev-web@base/pod.yaml:2 prod-web@base/pod.yaml:2 stale@prod/stale.yaml:1 local@remote/pod.yaml:1 shop@shop/templates/pod.yaml:2" {
		t.Errorf("got %s", got)
	}
	for _, unseen := range []string{"kustomize cannot build remote", "Helm cannot render umbrella"} {
		if notice := wantNotice(t, result.Notices, report.Warning, unseen); notice.Kind != report.NotChecked {
			t.Errorf("got %+v", notice)
		}
	}
	if _, err := result.Manifests(); err == nil || len(result.Unread()) != 2 {
		t.Errorf("a part of it is patched; unread: %+v", result.Unread())
	}

	result = auditPaths(t, workload.Chart{}, "prod/")
	if notice := wantNotice(t, result.Notices, report.Warning, "does not use it"); places(result) != "prod-web@base/pod.yaml:2" || filepath.Base(notice.Location.File) != "stale.yaml" {
		t.Errorf("got %s, and %+v", places(result), notice)
	}
}

func TestAPatchNamesAnObjectAsItsOverlaySeesIt(t *testing.T) {
	inTree(t, map[string]string{
		"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": withPod("runAsUser: 1001"),
		"a/kustomization.yaml":    "{resources: [../base], namePrefix: a-, namespace: a}",
		"b/kustomization.yaml":    "{resources: [../base], nameSuffix: -b}",
		"prod/kustomization.yaml": "resources: [../a, ../b]\nnamePrefix: prod-\nnamespace: prod\n",
	})
	patch := emitted(t, auditPaths(t, workload.Chart{}, "prod").Patch)
	for name, text := range map[string]string{"prod/openshift.yaml": string(patch.YAML), "prod/kustomization.yaml": readFile(t, "prod/kustomization.yaml") + "patches: [{path: openshift.yaml}]"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if after := auditPaths(t, workload.Chart{}, "prod"); len(after.Workloads) != 2 || !after.Workloads[0].Admitted || !after.Workloads[1].Admitted {
		t.Errorf("%s\nleaves %+v\n%+v", patch.YAML, after.Workloads, after.Notices)
	}
}
