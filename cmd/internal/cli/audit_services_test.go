//go:build services

package cli

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/sampleapp"
	"github.com/uidready/uidready/testimages/services"
)

// TestAuditGuide runs the commands of docs/audit.md in a shell, with kubectl for oc.
func TestAuditGuide(t *testing.T) {
	services.Podman(t)
	services.APIServer(t)
	commands := strings.Join(codeBlocks(t, "audit.md", "sh"), "")
	host := serveShop(t, services.Busybox(t))
	services.Run(t, "kubectl", "create", "namespace", "shop")
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		_, want, _ := strings.Cut(line, "# exits ")
		cmd := exec.Command("sh", "-c", `oc() { kubectl "$@"; }; `+strings.ReplaceAll(line, "quay.io", host))
		if out, _ := cmd.CombinedOutput(); strconv.Itoa(cmd.ProcessState.ExitCode()) != cmp.Or(want, "0") {
			t.Fatalf("%s: %s\n%s", line, cmd.ProcessState, out)
		}
	}
	deployed := reportOf(t, 0, "", "audit", "--cluster", "-n", "shop").Workloads
	if len(deployed) != 3 || slices.ContainsFunc(deployed, func(w report.Workload) bool { return w.Verdict != report.WorkloadReady }) {
		t.Errorf("the cluster has %+v", deployed)
	}
}

// TestSampleApplication takes the way of --emit-patch and --from-report, with real kustomize for the patch and podman for the proof.
func TestSampleApplication(t *testing.T) {
	services.Podman(t)
	host := testimages.Registry(t)
	pushed := sampleapp.Image(services.Busybox(t)).Push(t, host+"/guestbook:1")
	manifests := strings.ReplaceAll(sampleapp.Manifests, sampleapp.Name, pushed)
	t.Chdir(t.TempDir())
	t.Setenv(cacheDirVariable, t.TempDir())
	read := func(name string) string {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	verify := []string{"verify", "--manifests=-", "--engine=podman", "--probe-http=8080/index.html"}

	if w := reportOf(t, 1, manifests, "audit", "-", "--change-uid", "--emit-patch=patch.yaml").Workloads[0]; w.Admitted {
		t.Fatal("it is admitted as it came")
	}

	manifests = services.Kustomize(t, manifests, read("patch.yaml"))
	patched := reportOf(t, 1, manifests, "audit", "-", "-o", "audit.json")
	if w, image := patched.Workloads[0], patched.Images[0]; w.SCC != "restricted-v2" || image.Verdict != report.NotReady {
		t.Fatalf("with the patch: SCC %q, image %s", w.SCC, image.Verdict)
	}
	if trial := reportOf(t, 1, manifests, verify...).Images[0].Trial; trial.Worked || !trial.Runs[0].Worked {
		t.Fatalf("it should crash under the assigned UID alone: %+v", trial)
	}

	fix := reportOf(t, 0, "", "fix", "--from-report=audit.json", "--to-prefix="+host+"/fixed").Images[0].Fix

	manifests = strings.ReplaceAll(manifests, pushed, fix.Destination)
	if w := reportOf(t, 0, manifests, "audit", "-", "-o", "audit.json").Workloads[0]; w.SCC != "restricted-v2" || w.Verdict != report.WorkloadReady {
		t.Fatalf("at the end: %+v", w)
	}
	if trial := reportOf(t, 0, manifests, verify...).Images[0].Trial; !trial.Worked {
		t.Errorf("it does not run: %+v", trial)
	}
}

func TestVerifyGetsTheWholePodOnlyFromManifests(t *testing.T) {
	services.Podman(t)
	image := testimages.Image{User: "1001", Env: []string{"HOME=/tmp"}, Layers: []testimages.Layer{services.Busybox(t)}}.Layout(t)
	manifests := `{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {A: hush-1}}
---
apiVersion: v1
kind: Pod
metadata: {name: job}
spec:
  volumes: [{name: s, secret: {secretName: s}}]
  containers:
  - name: job
    image: "` + image + `"
    command: [sh, -ec, "echo ${A:?} ${B:?}; test -s /s/A"]
    envFrom: [{secretRef: {name: s}}]
    env: [{name: B, value: hush-2}]
    volumeMounts: [{name: s, mountPath: /s}]
`
	t.Chdir(t.TempDir())
	t.Setenv(cacheDirVariable, t.TempDir())
	reportOf(t, 0, manifests, "verify", "--manifests=-", "-o", "verify.json")
	if stored, err := os.ReadFile("verify.json"); err != nil || strings.Contains(string(stored), "hush") {
		t.Errorf("the report is %s, %v", stored, err)
	}
	if got := reportOf(t, 3, "", "verify", "--from-report=verify.json").Images[0]; !strings.Contains(got.Error, "--manifests") ||
		!strings.Contains(got.Error+strings.Join(got.Notes, " "), "A, B, /s/A") {
		t.Errorf("from the report: %+v", got)
	}
}
