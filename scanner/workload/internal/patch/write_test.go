package patch

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

func TestKustomizeAppliesWhatACureAdds(t *testing.T) {
	const pod = `{spec: {volumes: [{name: a, emptyDir: {}}], initContainers: [{name: gone, image: x}],
  containers: [{name: main, image: app, env: [{name: KEY, value: hush}], volumeMounts: [{name: a, mountPath: /a}]}, {name: side, image: side}]}}`
	for _, kind := range []string{"apiVersion: apps/v1, kind: Deployment", "apiVersion: argoproj.io/v1alpha1, kind: Rollout"} {
		t.Chdir(t.TempDir())
		// read writes a file, and returns the workload at path.
		read := func(name, text, path string) *manifest.Workload {
			inv := manifest.NewInventory("shop", scc.Release{Major: 4, Minor: 21})
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := inv.Read(t.Context(), manifest.Input{Paths: []string{path}}); err != nil || len(inv.Workloads) != 1 {
				t.Fatal(err, inv.Notices)
			}
			return inv.Workloads[0]
		}
		w := read("web.yaml", "{"+kind+", metadata: {name: web}, spec: {template: "+pod+"}}", "web.yaml")
		want := w.Template.DeepCopy()
		spec, main := &want.Spec, &want.Spec.Containers[0]
		want.Annotations, spec.InitContainers, main.Image = map[string]string{"a": "b"}, nil, "fixed"
		spec.SecurityContext = &corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}}}
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
		main.VolumeMounts = append(main.VolumeMounts, corev1.VolumeMount{Name: "tmp", MountPath: "/tmp"})
		main.Env = append(main.Env, corev1.EnvVar{Name: "HOME", Value: "/tmp"})

		text, err := (&Patch{Workload: w, Template: want}).YAML()
		if err != nil || strings.Contains(string(text), "hush") {
			t.Fatalf("got %s, %v", text, err)
		}
		read("patch.yaml", string(text), "web.yaml")
		got := read("kustomization.yaml", "{resources: [web.yaml], patches: [{path: patch.yaml}]}", ".")
		if !equality.Semantic.DeepEqual(&got.Template, want) {
			t.Errorf("%s\ngives %+v", text, got.Template)
		}
	}
}
