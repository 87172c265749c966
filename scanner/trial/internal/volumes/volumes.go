// Package volumes finds the directories that need a volume when the root file system is read-only.
package volumes

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/report"
)

// Written is a path that the process writes, links resolved.
type Written struct {
	Path string
	// Dir is set for a directory whose entries it makes or changes.
	Dir bool
}

// Choose returns the fewest volumes that cover what is written and hide no more of the image than they must.
// What only a volume over the system's own directories could cover is left out.
func Choose(c *platform.Container, written []Written) []report.Volume {
	lasting := map[string]bool{}
	for _, w := range written {
		if dir, ok := mountPoint(c, w); ok {
			lasting[dir] = lasting[dir] || pathkind.IsLasting(w.Path, c.InVolume(w.Path))
		}
	}
	var chosen []report.Volume
	for _, dir := range slices.Sorted(maps.Keys(lasting)) {
		// An outer volume will do, unless it would hide this directory from a program that expects to find it.
		outer := slices.IndexFunc(chosen, func(v report.Volume) bool { return rootfs.Within(dir, v.Path) })
		if outer >= 0 && c.Tree.Lookup(dir) == nil {
			lasting[chosen[outer].Path] = lasting[chosen[outer].Path] || lasting[dir]
			continue
		}
		chosen = append(chosen, report.Volume{Name: nameFor(dir, chosen), Path: dir})
	}
	for i := range chosen {
		volume := &chosen[i]
		if files := filesIn(c, volume.Path); len(files) > 0 {
			volume.Warnings = append(volume.Warnings, fmt.Sprintf(
				"an emptyDir hides the image's %s: copy what is needed in an init container, or write elsewhere", shorten.List(files, 1)))
		}
		if lasting[volume.Path] {
			volume.Warnings = append(volume.Warnings, "an emptyDir loses this data with the pod: use a persistentVolumeClaim if it should last")
		}
	}
	return chosen
}

func mountPoint(c *platform.Container, w Written) (dir string, ok bool) {
	if c.MountAt(w.Path) != nil {
		return "", false
	}
	for _, temp := range pathkind.Temp.Dirs() {
		if rootfs.Within(w.Path, temp) && c.Tree.Resolve(w.Path).Parent.Path == temp && c.Tree.Lookup(w.Path) == nil || w.Path == temp {
			return temp, true
		}
	}
	if dir = w.Path; !w.Dir {
		dir = path.Dir(dir)
	}
	// A directory that the process makes is best left to it, in a parent that is there to be filled.
	if at := c.Tree.Resolve(dir); at.Node == nil && !pathkind.IsShared(at.Parent.Path) && len(filesIn(c, at.Parent.Path)) == 0 {
		dir = at.Parent.Path
	}
	indispensable := dir == "/" || dir == "/usr" || pathkind.IsShared(dir) && pathkind.InSystem(dir)
	return dir, !pathkind.IsOptional(w.Path) && !indispensable
}

// filesIn lists the files and links of the image that a volume on dir would hide. Empty files hold nothing to miss.
func filesIn(c *platform.Container, dir string) []string {
	var files []string
	c.Tree.Walk(dir, func(name string, node *rootfs.Node) bool {
		if node.Type == rootfs.Symlink || node.Type == rootfs.File && node.Size > 0 {
			files = append(files, name)
		}
		return true
	})
	return files
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameFor makes a volume name that Kubernetes accepts and that no other has.
func nameFor(dir string, taken []report.Volume) string {
	const limit = 56
	stem := notInName.ReplaceAllString(strings.ToLower(dir), "-")
	if stem = strings.Trim(stem[max(0, len(stem)-limit):], "-"); stem == "" {
		stem = "volume"
	}
	name := stem
	for n := 2; slices.ContainsFunc(taken, func(v report.Volume) bool { return v.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// Manifest spells volumes as a pod's volumes and a container's volumeMounts.
func Manifest(chosen []report.Volume) (string, error) {
	type volume struct {
		Name     string   `yaml:"name"`
		EmptyDir struct{} `yaml:"emptyDir"`
	}
	type mount struct {
		Name      string `yaml:"name"`
		MountPath string `yaml:"mountPath"`
	}
	var manifest struct {
		Volumes []volume `yaml:"volumes"`
		Mounts  []mount  `yaml:"volumeMounts"`
	}
	for _, v := range chosen {
		manifest.Volumes, manifest.Mounts = append(manifest.Volumes, volume{Name: v.Name}), append(manifest.Mounts, mount{v.Name, v.Path})
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(manifest), encoder.Close())
	return text.String(), err
}
