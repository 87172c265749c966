package layers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/testimages"
)

// containerdSave is what `docker save app:1` writes on an arm64 machine with the containerd store. Its index lists three
// platforms, and manifest.json only the daemon's. change alters the blobs first; it gets each platform's layer.
func containerdSave(t *testing.T, tags string, change func(layerOf func(arch string) string)) string {
	l := newRawLayout(t)
	var platforms []string
	for _, arch := range []string{"amd64", "arm64", "s390x"} {
		platforms = append(platforms, l.platform("linux", arch, ""))
	}
	l.list(l.add("application/vnd.oci.image.index.v1+json", indexOf(platforms...), `"annotations":{"io.containerd.image.name":"docker.io/library/app:1"}`))
	change(func(arch string) string { return l.blobPath(digestOf(gzipOf(layerWith(t, "/"+arch)))) })

	own := layerWith(t, "/arm64")
	members := []testimages.Entry{member("manifest.json",
		fmt.Sprintf(`[{"Config":"blobs/sha256/%s","RepoTags":[%s],"Layers":["blobs/sha256/%s"]}]`, hexOf(configFor("arm64", own)), tags, hexOf(gzipOf(own))))}
	blobs, err := filepath.Glob(filepath.Join(l.dir, "blobs", "sha256", "*"))
	check(t, err)
	for _, file := range append(blobs, filepath.Join(l.dir, "index.json")) {
		content, err := os.ReadFile(file)
		check(t, err)
		members = append(members, member(filepath.ToSlash(strings.TrimPrefix(file, l.dir))[1:], string(content)))
	}
	return "docker-archive:" + tempFile(t, "saved.tar", tarOf(t, members...))
}

func TestDockerSaveGivesEveryPlatformThatItHolds(t *testing.T) {
	for name, c := range map[string]struct{ unsaved, want []string }{
		"all":               {nil, []string{"amd64", "arm64", "s390x"}},
		"one never pulled":  {[]string{"s390x"}, []string{"amd64", "arm64"}},
		"only the daemon's": {[]string{"amd64", "s390x"}, []string{"arm64"}},
	} {
		t.Run(name, func(t *testing.T) {
			archive := containerdSave(t, `"app:1"`, func(layerOf func(string) string) {
				for _, arch := range c.unsaved {
					check(t, os.Remove(layerOf(arch)))
				}
			})
			all := openOne(t, archive+":app:1", "all")
			if len(all.Images) != len(c.want) {
				t.Fatalf("read %d platforms, want %v", len(all.Images), c.want)
			}
			for i, arch := range c.want {
				checkHolds(t, all.Images[i], "/"+arch)
			}
			write(t, all, "oci:"+t.TempDir())
			if first := openOne(t, archive, ""); first.Images[0].Platform != "linux/"+c.want[0] || len(first.OtherPlatforms) != len(c.want)-1 {
				t.Errorf("by default read %s and left %v", first.Images[0].Platform, first.OtherPlatforms)
			}
		})
	}
}

func TestDockerSaveKeepsATagOfOnePlatform(t *testing.T) {
	var got []string
	for _, src := range openAll(t, containerdSave(t, `"app:1","app:arm"`, func(func(string) string) {}), "all") {
		got = append(got, fmt.Sprint(src.Reference[strings.LastIndex(src.Reference, "app:"):], " ", len(src.Images)))
	}
	if want := []string{"app:1 3", "app:arm 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
