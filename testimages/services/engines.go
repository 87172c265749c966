package services

import (
	"fmt"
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

const storageConf = `[storage]
driver = "overlay"
graphroot = "%[1]s/root"
runroot = "%[1]s/run"
[storage.options.overlay]
skip_mount_home = "true"
`

// EmptyStorage gives podman and buildah a storage of the test's own, and returns its directory.
// That leaves nothing behind, and each of their calls is slower for every image that a storage holds.
func EmptyStorage(t testing.TB) string {
	t.Helper()
	dir := ShortTempDir(t)
	t.Setenv("CONTAINERS_STORAGE_CONF", WriteTemp(t, "storage.conf", fmt.Sprintf(storageConf, dir)))
	t.Setenv("CONTAINERS_CONF", WriteTemp(t, "containers.conf", containersConf+fmt.Sprintf("lock_type = \"file\"\ntmp_dir = %q\n", dir+"/tmp")))
	return dir
}

// podman5Conf goes over any other containers.conf, and keeps a podman in a prefix apart from the machine's.
const podman5Conf = `[engine]
lock_type = "file"
cgroup_manager = "cgroupfs"
events_logger = "none"
conmon_path = ["%[1]s/bin/conmon"]
helper_binaries_dir = ["%[1]s/lib/podman", "%[1]s/libexec/podman"]
tmp_dir = "%[2]s/tmp"
[network]
network_config_dir = "%[2]s/networks"
`

// Podman5 is Podman with podman 5 first on PATH, and an empty storage. It follows the link podman5 that .ci/install makes.
func Podman5(t testing.TB) {
	t.Helper()
	Podman(t)
	program, err := filepath.EvalSymlinks(Need(t, "podman5"))
	if err != nil {
		t.Fatal(err)
	}
	dir := EmptyStorage(t)
	if err := os.Symlink(program, filepath.Join(dir, "podman")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("CONTAINERS_CONF_OVERRIDE", WriteTemp(t, "override.conf", fmt.Sprintf(podman5Conf, filepath.Dir(filepath.Dir(program)), dir)))
	if version := Run(t, "podman", "--version"); !strings.Contains(version, " 5.") {
		t.Fatalf("podman5 is %s", version)
	}
}

// EachPodman runs a test under the machine's podman and under podman 5.
func EachPodman(t *testing.T, test func(t *testing.T)) {
	t.Run("podman", func(t *testing.T) { Podman(t); test(t) })
	t.Run("podman5", func(t *testing.T) { Podman5(t); test(t) })
}

// EachEngine is EachPodman, and runs the test under Docker too. engine is the client's name.
func EachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	EachPodman(t, func(t *testing.T) { test(t, "podman") })
	t.Run("docker", func(t *testing.T) { Docker(t); test(t, "docker") })
}

// ShortTempDir is t.TempDir with a path that is short enough for a socket.
func ShortTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "engine")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// Docker starts a private Docker daemon with no networking and points DOCKER_HOST at it.
func Docker(t testing.TB) {
	t.Helper()
	Need(t, "docker")
	NeedRoot(t)
	dir := ShortTempDir(t)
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
