package manifest

import (
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

func read(t testing.TB, stdin string, paths ...string) *Inventory {
	t.Helper()
	if paths == nil {
		paths = []string{"-"}
	}
	inv := NewInventory("shop", scc.Release{Major: 4, Minor: 21})
	if err := inv.Read(t.Context(), Input{Paths: paths, Stdin: strings.NewReader(stdin)}); err != nil {
		t.Fatal(err)
	}
	return inv
}

type change func(*corev1.PodTemplateSpec)

func dropUser(pod *corev1.PodTemplateSpec) { pod.Spec.Containers[0].SecurityContext.RunAsUser = nil }

// rewrite changes the workloads named web, and checks that each workload of the result is as it should be.
func rewrite(t *testing.T, inv *Inventory, f change) string {
	t.Helper()
	var changes []Change
	var want []*corev1.PodTemplateSpec
	for _, w := range inv.Workloads {
		template := w.Template.DeepCopy()
		if want = append(want, template); w.Name == "web" {
			f(template)
			changes = append(changes, Change{w, template})
		}
	}
	out, err := inv.Write(changes)
	if err != nil || inv.Unread != nil || len(changes) == 0 {
		t.Fatalf("%d changes: %v %+v", len(changes), err, inv.Notices)
	}
	again := read(t, string(out))
	if again.Unread != nil || len(again.Workloads) != len(want) {
		t.Fatalf("%+v in\n%s", again.Notices, out)
	}
	for i, w := range again.Workloads {
		if !equality.Semantic.DeepEqual(&w.Template, want[i]) {
			t.Errorf("%s is wrong in\n%s", w, out)
		}
	}
	return string(out)
}

// sides cuts a diff into what was and what is.
func sides(diff string) (before, after string) {
	for line := range strings.Lines(strings.TrimPrefix(diff, "\n")) {
		if line[0] != '>' {
			before += strings.TrimPrefix(line, "<")
		}
		if line[0] != '<' {
			after += strings.TrimPrefix(line, ">")
		}
	}
	return before, after
}

const podHead = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n"

func TestOnlyTheChangeShows(t *testing.T) {
	for name, test := range map[string]struct {
		change change
		diff   string
	}{
		"comments, quotes and old YAML": {dropUser, `
kind:   Secret   # odd
apiVersion: v1
stringData: {a: hush}

---
# Source: shop/templates/web.yaml
` + podHead + `spec:
  unknown: 'kept' # why
  enableServiceLinks: no
  volumes:
  - name: s
    secret: {defaultMode: 0644}
  containers:
  # the only one
  - name: main
    image: "app:1"
    args: ["yes", '1']
    securityContext:
<      runAsUser: 0
      runAsNonRoot: yes
---
`},
		"layout": {dropUser, podHead + `spec:

    containers:
        -   securityContext:
                # why root
<                runAsUser: 0
                privileged:   true

            image: app
            args:
            - >-
              a long
              line
        # more to come
...
`},
		"the key with the dash": {func(pod *corev1.PodTemplateSpec) { pod.Spec.Containers[0].SecurityContext = nil }, podHead + `spec:
  containers:
<    - securityContext:
<        runAsUser: 0
      # pinned
<      image: app
>    - image: app
`},
		"a document in braces": {dropUser, `
# Source: shop/templates/web.yaml
<--- {apiVersion: v1, kind: Pod, metadata: {name: web, labels: }, spec: {containers: [{image: app, securityContext: {runAsUser: 0}}]}}
>---
>{apiVersion: v1, kind: Pod, metadata: {name: web, labels: null}, spec: {containers: [{image: app, securityContext: {}}]}}
`},
		"additions": {func(pod *corev1.PodTemplateSpec) {
			pod.Annotations = map[string]string{"a": "yes"}
			pod.Spec.Containers[0].Image = "new:1"
			pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "on", Image: "side"})
			pod.Spec.SecurityContext = &corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "net.x", Value: "0"}}}
			pod.Spec.Volumes = []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
		}, `
apiVersion: v1
kind: Pod
metadata:
  name: web
>  annotations:
>    a: "yes"
spec:
  securityContext:
>    sysctls:
>    - name: net.x
>      value: "0"
  containers:
  - name: main
<    image: 'app:1' # pinned
>    image: 'new:1' # pinned
>  - name: "on"
>    image: side
>  volumes:
>  - name: tmp
>    emptyDir: {}
`},
		"an anchor": {dropUser, podHead + `spec:
  containers:
  - image: &image app
<    securityContext: &root {runAsUser: 0, privileged: true}
>    securityContext: {privileged: true}
  - image: *image
<    securityContext: *root
>    securityContext: {runAsUser: 0, privileged: true}
`},
		"an alias and a merge key": {dropUser, podHead + `spec:
  initContainers:
  - &first
    image: app
    securityContext: {runAsUser: 0, privileged: true}
  containers:
<  - <<: *first
>  - image: app
>    securityContext: {privileged: true}
    name: main
  - <<: *first
`},
		"a key that hides another": {dropUser, podHead + `spec:
  securityContext: &pod {runAsUser: 1}
  containers:
  - image: app
<    securityContext: {<<: *pod, runAsUser: 2, runAsUser: 3}
>    securityContext: {}
`},
		"a removed anchor": {func(pod *corev1.PodTemplateSpec) { pod.Spec.InitContainers = pod.Spec.InitContainers[1:] }, podHead + `spec:
  initContainers:
<  - {name: chown, image: &image app}
  - {name: wait, image: app, unknown: 1}
  containers:
<  - image: *image
>  - image: app
`},
		"items that share a pod": {dropUser, `
apiVersion: v1
kind: PodList
items:
- metadata: {name: other}
  spec: &pod
    containers: [{image: app, securityContext: {runAsUser: 0}}]
- metadata: {name: web}
<  spec: *pod
>  spec:
>    containers: [{image: app, securityContext: {}}]
`},
		"JSON": {dropUser, `
{"apiVersion": "v1",   "kind": "Service"}
{
	"kind": "Pod",
	"apiVersion": "v1",
	"metadata": {
		"name": "web"
	},
	"spec": {
		"unknown": 1.0,
		"containers": [
			{
				"image": "yes",
<				"securityContext": {"runAsUser": 0}
>				"securityContext": {}
			}
		]
	}
}
`},
	} {
		for _, end := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				before, after := sides(strings.ReplaceAll(test.diff[strings.IndexFunc(test.diff, func(r rune) bool { return r != '\n' }):], "\n", end))
				if got := rewrite(t, read(t, before), test.change); got != after {
					t.Errorf("got\n%s\nwant\n%s", got, after)
				}
			})
		}
	}
}

func TestTextKeepsItsMeaning(t *testing.T) {
	for _, value := range []string{">\n      a\n        b\n      c\n", "|2\n       a\n      b\n", "|+\n      a \n\n", ">-\n\n      a\n      b\n"} {
		// The anchor has the library write the whole container.
		for _, anchor := range []string{"", "&c\n    "} {
			rewrite(t, read(t, podHead+"spec:\n  containers:\n  - "+anchor+"securityContext: {runAsUser: 0, runAsGroup: }\n    image: app\n    workingDir: "+value), dropUser)
		}
	}
}

func TestEveryEndOfALine(t *testing.T) {
	for _, end := range []string{"\r", "\u0085", "\u2028"} {
		rewrite(t, read(t, strings.ReplaceAll(podHead+"spec:\n  containers:\n  - image: app\n    securityContext:\n      runAsUser: 0\n", "\n", end)), dropUser)
	}
}

func TestFilesBecomeOneStream(t *testing.T) {
	t.Chdir(t.TempDir())
	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web"},"spec":{"containers":[{"image":"app","securityContext":{"runAsUser":0}}]}}`
	const service = "apiVersion: v1\nkind: Service"
	for name, text := range map[string]string{"a.json": pod + pod, "b.yaml": service, "c.yaml": "---\n" + service, "package.json": `{"name": "x"}`} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cured := strings.Replace(pod, `"runAsUser":0`, "", 1)
	if got, want := rewrite(t, read(t, "", "."), dropUser), "---\n"+strings.Join([]string{cured, cured, service, service}, "\n---\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func FuzzWrite(f *testing.F) {
	f.Add(podHead + "spec:\n  containers:\n  - &a\n    image: a # b\n    env: [{name: a}]\n  -\n    <<: *a\n    args:\n    - |\n      x\n  volumes:\n")
	f.Add("kind: PodList\napiVersion: v1\nitems:\n- ? metadata\n  : name: web\n  spec:\n    containers:\n      - image: a\n...\n" + podHead)
	f.Add("kind: X\napiVersion: a.b/v1\nmetadata:\n  name: web\nspec:\n- - containers:\n    - image: a\n")
	f.Fuzz(func(t *testing.T, text string) {
		inv := read(t, text)
		if inv.Unread != nil || !slices.ContainsFunc(inv.Workloads, func(w *Workload) bool { return w.Name == "web" }) {
			return
		}
		rewrite(t, inv, func(pod *corev1.PodTemplateSpec) {
			pod.Spec.Containers[0].Image, pod.Spec.Containers[0].Env = "new", nil
			pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: "tmp"})
		})
	})
}
