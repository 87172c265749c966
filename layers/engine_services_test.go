//go:build services

package layers_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/testimages"
	"github.com/uidready/uidready/testimages/services"
)

// testEngine writes an image of each family to an engine, reads it back, and repairs it there.
func testEngine(t *testing.T, prefix string, engine func(args ...string) string) {
	for _, docker := range []bool{false, true} {
		scratch := t.TempDir()
		name := "localhost/transport-" + strings.ToLower(rand.Text())
		t.Setenv("TMPDIR", scratch)
		write(t, openOne(t, sampleImage(docker).Layout(t), ""), prefix+name)

		src := openOne(t, prefix+name, "")
		checkHolds(t, src.Images[0], "/app", "/conf")
		write(t, amended(t, src), prefix+name+":fixed")
		if user := engine("image", "inspect", "--format", "{{.Config.User}}", name+":fixed"); user != "1001" {
			t.Errorf("the engine has USER %q", user)
		}
		checkContains(t, engine("history", "--no-trunc", name+":fixed"), "repair", "base: "+name)

		pushed := testimages.Registry(t) + "/app:1"
		fixed := openOne(t, prefix+name+":fixed", "")
		write(t, fixed, pushed)
		img := openOne(t, pushed, "").Images[0]
		checkHolds(t, img, "/app", "/added")
		if !slices.Equal(img.Config.Healthcheck, []string{"CMD", "/app"}) {
			t.Errorf("health check = %q", img.Config.Healthcheck)
		}

		_, err := newClient().Open(t.Context(), prefix+name+":absent", "")
		checkSays(t, err, "reading "+prefix+name+":absent")
		check(t, src.Close())
		check(t, fixed.Close())
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

// testLoad gives an engine the archives that we write.
func testLoad(t *testing.T, engine func(args ...string) string) {
	for _, docker := range []bool{false, true} {
		src := amended(t, openOne(t, sampleImage(docker).Layout(t), ""))
		path := t.TempDir() + "/image.tar"
		write(t, src, "docker-archive:"+path+":localhost/written:1")
		engine("load", "--input", path)
		engine("rmi", "localhost/written:1")
	}
}

func TestDockerDaemon(t *testing.T) {
	services.Docker(t)
	program := services.Need(t, "docker")
	docker := func(args ...string) string { return services.Run(t, program, args...) }
	testEngine(t, "docker-daemon:", docker)
	testLoad(t, docker)
	t.Run("socket only", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		testEngine(t, "docker-daemon:", docker)
	})
}

func TestPodmanStorage(t *testing.T) { services.EachPodman(t, testPodmanStorage) }

func testPodmanStorage(t *testing.T) {
	dir := services.ShortTempDir(t)
	podman := func(args ...string) string {
		return services.Run(t, "podman", append([]string{"--storage-driver=vfs", "--root=" + dir + "/root", "--runroot=" + dir + "/run"}, args...)...)
	}
	store := "containers-storage:[vfs@" + dir + "/root+" + dir + "/run]"
	testEngine(t, store, podman)
	testLoad(t, podman)

	podman("manifest", "create", "localhost/list:1")
	for _, arch := range []string{"arm64", "amd64"} {
		image := sampleImage(false)
		image.Arch = arch
		write(t, openOne(t, image.Layout(t), ""), store+"localhost/"+arch)
		podman("manifest", "add", "localhost/list:1", "containers-storage:localhost/"+arch)
	}
	if images := openOne(t, store+"localhost/list:1", "all").Images; len(images) != 2 {
		t.Errorf("read %d of the 2 platforms of a manifest list", len(images))
	}
}

func TestSkopeoReadsWhatWeWrite(t *testing.T) {
	dir, registry := t.TempDir(), services.Registry(t, "")
	old := "docker-archive:" + dir + "/old.tar:app:1"
	services.Run(t, "skopeo", "--insecure-policy", "copy", sampleImage(false).Layout(t), old)
	src := amended(t, openOne(t, old, ""))
	for _, destination := range []string{
		"oci:" + dir + "/layout:1", "oci-archive:" + dir + "/oci.tar:1", "docker-archive:" + dir + "/docker.tar:app:2", "docker://" + registry + "/app:1",
	} {
		write(t, src, destination)
		copied := "oci:" + t.TempDir() + ":copy"
		services.Run(t, "skopeo", "--insecure-policy", "copy", "--src-tls-verify=false", destination, copied)
		checkHolds(t, openOne(t, copied, "").Images[0], "/app", "/added")
	}
}

func TestWriteToAFullDisk(t *testing.T) {
	services.NeedRoot(t)
	dir := t.TempDir()
	services.Run(t, "mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", dir)
	t.Cleanup(func() { check(t, exec.Command("umount", dir).Run()) })
	destinations := occupiedDestinations(t, dir)
	before := contentsOf(t, dir)
	noise := make([]byte, 1<<20)
	rand.Read(noise)
	image := sampleImage(false)
	image.Layers = append(image.Layers, testimages.Step("COPY noise /", member("/noise", string(noise))))
	src := openOne(t, image.Layout(t), "")
	for _, destination := range destinations {
		_, err := newClient().Write(t.Context(), src, destination)
		checkSays(t, err, "no space left")
	}
	if after := contentsOf(t, dir); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
}
