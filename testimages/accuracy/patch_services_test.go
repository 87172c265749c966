//go:build services

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/uidready/uidready/testimages/services"
)

// TestTheDiffCures takes a few Containerfiles through the patch step: a RUN, flags on a COPY, and an image without a shell.
func TestTheDiffCures(t *testing.T) {
	services.Debian(t) // "make bases" builds the BusyBox base with it
	services.Need(t, "buildah")
	tool := filepath.Join(t.TempDir(), "uidready")
	services.Run(t, "go", "build", "-o", tool, "../../cmd/uidready")
	t.Setenv("UIDREADY_CACHE_DIR", t.TempDir())
	// A storage of its own leaves nothing behind, and buildah searches all of a storage for each step.
	dir := services.ShortTempDir(t)
	base := filepath.Join(dir, "base.tar")
	services.Run(t, "podman", "save", "-o", base, "localhost/corpus-busybox")
	const storage = "[storage]\ndriver = \"overlay\"\ngraphroot = \"%[1]s/root\"\nrunroot = \"%[1]s/run\"\n[storage.options.overlay]\nskip_mount_home = \"true\"\n"
	t.Setenv("CONTAINERS_STORAGE_CONF", services.WriteTemp(t, "storage.conf", fmt.Sprintf(storage, dir)))
	t.Setenv("CONTAINERS_CONF", services.WriteTemp(t, "containers.conf", fmt.Sprintf("[engine]\nruntime = \"runc\"\nlock_type = \"file\"\ntmp_dir = %q\n", dir+"/tmp")))
	services.Run(t, "podman", "load", "-i", base)
	for builder, only := range map[string][]string{
		"buildah":  {"volume-then-seed", "scratch-no-shell-anywhere"},
		"buildkit": {"s2i-like", "scratch-with-builder"},
	} {
		t.Run(builder, func(t *testing.T) {
			if builder == "buildkit" {
				services.Docker(t)
				// A newer client reaches BuildKit only through its buildx plugin. Debian's needs none.
				if exec.Command("docker", "buildx", "version").Run() != nil {
					t.Setenv("PATH", "/usr/bin:"+os.Getenv("PATH"))
				}
				services.Run(t, "docker", "load", "-i", base)
			}
			s := settings{tool: tool, store: t.TempDir(), steps: []string{"patch"}, only: only, builder: builder}
			if got, err := s.run("testdata/styles"); err != nil || got.patched != len(only) {
				t.Errorf("%s: %v", got.patchSummary(), err)
			}
		})
	}
}
