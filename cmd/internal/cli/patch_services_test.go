//go:build services

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/uidready/uidready/testimages/services"
)

// deployTree moves to a copy of testdata/deploy.txtar, gives Helm a home of its own, and returns the path of docs/examples.
func deployTree(t *testing.T) (examples string) {
	examples, _ = filepath.Abs("../../../docs/examples")
	archive, err := txtar.ParseFile("testdata/deploy.txtar")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	if err := txtar.Write(archive, "."); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", cacheDirVariable} {
		t.Setenv(name, t.TempDir())
	}
	return examples
}

func TestRenderingAgreesWithThePrograms(t *testing.T) {
	deployTree(t)
	// With this grant nothing needs a cure, so patch shows the rendering alone.
	ours := func(args ...string) string {
		return services.Run(t, "uidready", append([]string{"patch", "--openshift=4.21", "granted.yaml"}, args...)...)
	}
	granted, _ := os.ReadFile("granted.yaml")
	same := func(got, want string) {
		t.Helper()
		words := func(text string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(text, "---", "")), " ")
		}
		if words(got) != words(string(granted)+want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	values := []string{"--namespace=shop", "--values=prod.yaml", "--set=tags.extra=true,orders.replicas=3"}
	for _, helm := range []string{"helm3", "helm4"} {
		services.Run(t, helm, "package", "chart")
		for _, chart := range []string{"chart", "shop-1.0.0.tgz"} {
			same(ours(append(values, chart, "--release-name=r")...),
				services.Run(t, helm, append(values, "template", "r", chart, "--kube-version=1.34.0", "--api-versions=security.openshift.io/v1")...))
		}
	}
	same(ours("overlay"), services.Run(t, "kustomize", "build", "overlay"))
}

func TestHelmInstallsThroughPatch(t *testing.T) {
	services.APIServer(t)
	examples := deployTree(t)
	for helm, renderer := range map[string][]string{
		"helm3": {"--post-renderer=uidready", "--post-renderer-args=patch", "--post-renderer-args=-"},
		"helm4": {"--post-renderer=uidready"},
	} {
		t.Run(helm, func(t *testing.T) {
			t.Setenv("HELM_DATA_HOME", t.TempDir()) // Helm 3 cannot read a plugin of Helm 4
			if helm == "helm4" {
				services.Run(t, helm, "plugin", "install", filepath.Join(examples, "helm-plugin"))
			}
			services.Run(t, helm, append(renderer, "install", "r", "chart", "--namespace", helm, "--create-namespace", "--post-renderer-args=--namespace="+helm)...)
			if w := reportOf(t, 0, "", "audit", "--cluster", "--namespace", helm).Workloads; len(w) != 2 {
				t.Errorf("got %+v", w)
			}
			// This is what the manual says of hooks, and of messages.
			hooks := services.Run(t, helm, "get", "hooks", "r", "--namespace", helm)
			if cured := !strings.Contains(hooks, "runAsUser"); cured != (helm == "helm4") || !strings.Contains(hooks, "r-backup") {
				t.Errorf("the hooks are\n%s", hooks)
			}
			out, err := exec.Command(helm, append(renderer, "template", "r", "chart", "--set=uid=root")...).CombinedOutput()
			if err == nil || strings.Contains(string(out), "runAsUser must be of type") != (helm == "helm3") {
				t.Errorf("of manifests that cannot be read: %v\n%s", err, out)
			}
		})
	}
}

func TestKustomizeRunsPatchAsAFunction(t *testing.T) {
	function, err := os.ReadFile(filepath.Join(deployTree(t), "kustomize-function.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	kustomization := "{resources: [overlay], transformers: [function.yaml]}"
	for name, text := range map[string][]byte{"function.yaml": function, "kustomization.yaml": []byte(kustomization)} {
		if err := os.WriteFile(name, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	built := services.Run(t, "kustomize", "build", "--enable-alpha-plugins", "--enable-exec", ".")
	if w := reportOf(t, 0, built, "audit", "-").Workloads; len(w) != 1 || w[0].Name != "prod-web" {
		t.Errorf("got %+v from\n%s", w, built)
	}
}
