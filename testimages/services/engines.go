package services

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidready/uidready/testimages"
)

// containersConf suits small machines: crun refuses hybrid cgroups, and podman's default ulimits may exceed the hard ones.
const containersConf = `[containers]
default_ulimits = ["nofile=16384:16384", "nproc=4096:4096"]
[engine]
runtime = "runc"
`

// Podman makes rootful podman usable for the test and its children. It uses the machine's storage.
func Podman(t testing.TB) {
	t.Helper()
	Need(t, "podman")
	Need(t, "runc")
	NeedRoot(t)
	t.Setenv("CONTAINERS_CONF", WriteTemp(t, "containers.conf", containersConf))
}

// Docker starts a private Docker daemon with no networking and points DOCKER_HOST at it.
func Docker(t testing.TB) {
	t.Helper()
	Need(t, "docker")
	NeedRoot(t)
	// The path of a socket must be short, which that of t.TempDir is not.
	dir, err := os.MkdirTemp("", "dockerd")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	host := "unix://" + filepath.Join(dir, "docker.sock")
	t.Setenv("DOCKER_HOST", host)
	Serve(t, func() bool { return exec.Command("docker", "info").Run() == nil },
		"dockerd", "--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false", "-H", host,
		"--data-root", filepath.Join(dir, "data"), "--exec-root", filepath.Join(dir, "run"), "--pidfile", filepath.Join(dir, "pid"))
}

// Busybox returns a layer that really runs, made from the machine's static busybox.
func Busybox(t testing.TB) testimages.Layer {
	t.Helper()
	binary, err := os.ReadFile(Need(t, "busybox"))
	if err != nil {
		t.Fatal(err)
	}
	return testimages.Busybox(binary, strings.Fields(Run(t, "busybox", "--list")))
}

// Debian returns the name of a minimal Debian image in podman's storage, which "make bases" builds.
func Debian(t testing.TB) string {
	t.Helper()
	const name = "localhost/corpus-debian"
	Podman(t)
	if exec.Command("podman", "image", "exists", name).Run() != nil {
		Unavailable(t, name+` is missing: run "make bases"`)
	}
	return name
}
