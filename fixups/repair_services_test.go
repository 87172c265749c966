//go:build services

package fixups_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/scanner/trial"
	ti "github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

// tool is the built command.
type tool struct{ path, cache string }

func buildTool(t *testing.T) tool {
	t.Helper()
	built := tool{filepath.Join(t.TempDir(), "uidready"), t.TempDir()}
	services.Run(t, "go", "build", "-o", built.path, "../cmd/uidready")
	return built
}

func (u tool) run(t *testing.T, wantExit int, args ...string) {
	t.Helper()
	cmd := exec.Command(u.path, args...)
	cmd.Env = append(os.Environ(), "UIDREADY_CACHE_DIR="+u.cache)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != wantExit {
		t.Fatalf("uidready %s: %v, want exit %d\n%s", strings.Join(args, " "), err, wantExit, out)
	}
}

// pushCase builds a folder of testdata on Debian, and pushes it to a real registry.
func pushCase(t *testing.T, name string) string {
	t.Helper()
	base := services.Debian(t)
	services.Need(t, "buildah")
	image := services.Registry(t, "") + "/" + name + ":stock"
	services.Run(t, "buildah", "bud", "--layers", "--isolation", "chroot", "--pull-never", "--build-arg", "BASE="+base, "-t", image, filepath.Join("testdata", name))
	t.Cleanup(func() { _ = exec.Command("podman", "untag", image, image).Run() }) // its layers stay as the next build's cache
	services.Run(t, "podman", "push", "--tls-verify=false", image)
	return image
}

var (
	asOpenShift = []string{"--user", "1000680000:0", "--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--image-volume", "ignore"}
	lowPorts    = []string{"--sysctl", "net.ipv4.ip_unprivileged_port_start=0"}
)

// answers starts an image with no network but its loopback, and returns what a probe in it prints.
// That is empty if the container exits first.
func answers(t *testing.T, image string, flags []string, probe ...string) string {
	t.Helper()
	run := append([]string{"run", "-d", "--network", "none", "--hostname", "localhost", "--http-proxy=false", "--tls-verify=false"}, flags...)
	id := services.Run(t, "podman", append(run, image)...)
	defer services.Run(t, "podman", "rm", "-f", "-v", "-t", "0", id)
	var answer []byte
	services.Eventually(func() bool {
		var err error
		if answer, err = exec.Command("podman", append([]string{"exec", id}, probe...)...).Output(); err == nil {
			return true
		}
		answer = nil
		return services.Run(t, "podman", "inspect", "--format", "{{.State.Running}}", id) != "true"
	})
	if answer == nil {
		log, _ := exec.Command("podman", "logs", "--tail", "10", id).CombinedOutput()
		t.Logf("%s with %q:\n%s", image, flags, log)
	}
	return string(answer)
}

func get(port int) []string {
	return []string{"bash", "-c", `exec 3<>/dev/tcp/127.0.0.1/` + strconv.Itoa(port) + ` && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && cat <&3`}
}

// wantCured checks that the source fails under an arbitrary UID, and that its repair works there and as its own user.
func wantCured(t *testing.T, source, fixed string, flags []string, want string, probe ...string) {
	t.Helper()
	t.Cleanup(func() { _ = exec.Command("podman", "rmi", "--no-prune", fixed).Run() })
	arbitrary := append(flags, asOpenShift...)
	if got := answers(t, source, arbitrary, probe...); got != "" {
		t.Errorf("the source works as it is: %s", got)
	}
	for _, flags := range [][]string{arbitrary, nil} {
		if got := answers(t, fixed, flags, probe...); !strings.Contains(got, want) {
			t.Errorf("with %q the repair answers %q, want %q", flags, got, want)
		}
	}
}

func TestNginxIsStoppedRepairedAndServes(t *testing.T) {
	source, uidready := pushCase(t, "nginx"), buildTool(t)
	fixed, digestFile := source+"-uid", filepath.Join(t.TempDir(), "digest")
	flags := []string{"--writable", "/var/lib/nginx", "--writable", "/var/log/nginx", "--writable", "/run/nginx.pid", "--low-ports"}

	uidready.run(t, 1, append([]string{"scan", source}, flags...)...)
	uidready.run(t, 0, append([]string{"fix", source, "--to", fixed, "--digestfile", digestFile}, flags...)...)
	uidready.run(t, 0, append([]string{"scan", fixed}, flags...)...)
	wantCured(t, source, fixed, lowPorts, "200 OK", get(80)...)

	pulled := services.Run(t, "podman", "image", "inspect", "--format", "{{.Digest}}", fixed)
	if written := string(must(os.ReadFile(digestFile))(t)); written != pulled {
		t.Errorf("--digestfile holds %s, and podman pulled %s", written, pulled)
	}
}

func TestSetEnvCuresPostgres(t *testing.T) {
	source := pushCase(t, "postgres")
	buildTool(t).run(t, 0, "fix", source, "--to", source+"-uid", "--set-env", "PGDATA=/var/lib/postgresql/data/pgdata")
	wantCured(t, source, source+"-uid", nil, "42", "psql", "-h", "127.0.0.1", "-U", "postgres", "-Atc", "select 6*7")
}

func TestCopyCuresSupervisor(t *testing.T) {
	source := pushCase(t, "supervisor")
	buildTool(t).run(t, 0, "fix", source, "--to", source+"-uid", "--copy", "testdata/supervisor/any-user.conf:/etc/supervisor/conf.d/web.conf")
	wantCured(t, source, source+"-uid", nil, "200 OK", get(8000)...)
}

// The lines of a plan, given to a builder, must leave nothing for another repair to do.
func TestContainerfileMakesTheSameChanges(t *testing.T) {
	services.Podman(t)
	services.Need(t, "buildah")
	img := app(ti.Dir("data", 0o750).Owned(0, ti.AppID), ti.File("old $(file)", 0o644, "x"),
		ti.File("data/line\nbreak", 0o600, "x"), ti.File("data/'; <<EOF \\", 0o640, "x").Owned(7, 7))
	img.Layers[0], img.User, img.Env = services.Busybox(t), "app", nil
	pod := writable("/data", "/new dir/$x", "/run/a.pid")
	options := fixups.Options{Env: []string{`A=$B "c" \`}, Remove: []string{"/old $(file)"}}
	source := img.Push(t, ti.Registry(t)+"/hostile:1")
	planned := must(tryRepair(t, source, options, pod))(t)

	base := services.Run(t, "podman", "pull", "-q", "--tls-verify=false", source)
	file := services.WriteTemp(t, "Containerfile", "FROM "+base+"\n"+strings.Join(planned.Images[0].Fix.Containerfile, "\n")+"\n")
	name := "localhost/uidready-test-" + base[:12]
	t.Cleanup(func() { _ = exec.Command("podman", "rmi", name, base).Run() })
	services.Run(t, "buildah", "bud", "--isolation", "chroot", "--pull-never", "-t", name, filepath.Dir(file))
	if left := must(tryRepair(t, "containers-storage:"+name, options, pod))(t).Images[0].Fix.Changes; len(left) > 0 {
		t.Errorf("after\n%s\nthere remains %v", strings.Join(planned.Images[0].Fix.Containerfile, "\n"), left)
	}
}

func TestVerifyRepairsWhatNoScanSees(t *testing.T) { services.EachEngine(t, testVerifyRepairs) }

func testVerifyRepairs(t *testing.T, engine string) {
	img := app(ti.Dir("app", 0o755), ti.Dir("app/a", 0o755), ti.Dir("app/b", 0o755), ti.Dir("app/unused", 0o755))
	img.Layers[0], img.User = services.Busybox(t), "0"
	img.Cmd = []string{"awk", `BEGIN { d = "/ap" "p/"; print 1 > (d "a/x"); print 2 > (d "b/y") }`}
	source := img.Layout(t)
	if changes := must(tryRepair(t, source, fixups.Options{}))(t).Images[0].Fix.Changes; len(changes) > 0 {
		t.Fatalf("a scan alone asks for %v", changes)
	}
	fixed := must(tryRepair(t, source, fixups.Options{Verify: &trial.Options{Engine: engine}}))(t)
	fixed.wantNoErrors(t)
	fixed.wantLayer(t, "app/ 755 0:0", "app/a/ 775 0:0", "app/b/ 775 0:0")
	if runs := fixed.Images[0].Trial; runs == nil || !runs.Worked {
		t.Errorf("the result was not seen to work: %+v", runs)
	}
}

// An image shares its output with the tracer, so it can print what looks like a denied call.
func TestAForgedTraceOpensNothingThatMustStayClosed(t *testing.T) {
	services.Podman(t)
	script := `[ "$(id -u)" != 0 ] || exit 0` + "\n"
	for _, call := range []string{"write /etc/passwd", "write /etc/ld.so.preload", "write /usr/bin", "read /etc/shadow", "write /app"} {
		action, name, _ := strings.Cut(call, " ")
		script += fmt.Sprintf(`printf '\036uidready\t%d\t"%s"\t"sh"\t"open"\t"EACCES"\t"%s"\n'`+"\n", len(script), action, name)
	}
	img := app(ti.Dir("app", 0o755), ti.Dir("etc", 0o755), ti.File("etc/shadow", 0o600, "x"), ti.File("start", 0o755, "#!/bin/sh\n"+script+"exit 1\n"))
	img.Layers[0], img.User, img.Cmd = services.Busybox(t), "0", []string{"/start"}
	fixed := must(tryRepair(t, img.Layout(t), fixups.Options{Verify: &trial.Options{Engine: "podman"}}))(t)
	fixed.wantLayer(t, "app/ 775 0:0")
	fixed.wantNote(t, "/etc/shadow: not opened")
}
