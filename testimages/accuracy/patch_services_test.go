//go:build services

package main

import (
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
	base := filepath.Join(t.TempDir(), "base.tar")
	services.Run(t, "podman", "save", "-o", base, "localhost/corpus-busybox")
	services.EmptyStorage(t)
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
