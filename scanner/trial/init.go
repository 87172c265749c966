package trial

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// volumeFiles holds what init containers left in a pod's volumes, by the volume's name joined to the path in it.
type volumeFiles map[string]*rootfs.Entry

// initFailed says that a pod's start ended before the container's.
type initFailed struct{ name, user, outcome string }

func (e *initFailed) Error() string {
	return fmt.Sprintf("the init container %s %s in the %s, so the container never started", e.name, e.outcome, e.user)
}

// runInit runs a pod's init containers one after another, each as the pod's run is to be: as its own user, or under the pod's UID.
func (t *trial) runInit(ctx context.Context, pod report.Pod, own bool) (volumeFiles, error) {
	files := volumeFiles{}
	for _, container := range pod.Init {
		if container.Image == "" {
			continue // withheld
		}
		image, err := t.open(ctx, container.Image)
		if err != nil {
			return nil, fmt.Errorf("init container %s: %w", container.Name, err)
		}
		initPod := container.Pod
		if uid := initPod.UID; ptr.Equal(uid, t.scan.Pod.UID) || uid != nil && *uid >= t.options.engine.IDs {
			initPod.UID = pod.UID // which may be a stand-in
		}
		initPod.FSGroup, initPod.Groups = pod.FSGroup, pod.Groups
		s, err := t.stage(ctx, image, initPod, own, files)
		if err != nil {
			return nil, fmt.Errorf("init container %s: %w", container.Name, err)
		}
		user := s.name
		s.name, s.plan.Baseline, s.plan.Writes, s.plan.ToTheEnd = "init container "+container.Name, nil, watch.NotAtAll, true
		mounts := slices.DeleteFunc(slices.Clone(initPod.Mounts), func(m report.Mount) bool { return m.Volume == "" || m.ReadOnly })
		for _, mount := range mounts {
			s.plan.Keep = append(s.plan.Keep, s.container.Tree.Resolve(mount.Path).Path)
		}
		runs, err := t.run(ctx, s)
		if err != nil {
			return nil, err
		}
		if run := runs[0]; !run.Completed() {
			return nil, &initFailed{container.Name, user, t.masker.Mask(run.Outcome())}
		}
		for i, mount := range mounts {
			files.replace(placeOf(mount), runs[0].Kept[i])
		}
	}
	return files, nil
}

func placeOf(mount report.Mount) string { return path.Join("/", mount.Volume, mount.SubPath) }

// replace takes in all that now lies at a place, by the path below it.
func (v volumeFiles) replace(place string, entries map[string]*rootfs.Entry) {
	for name := range v {
		if rootfs.Within(name, place) {
			delete(v, name)
		}
	}
	for name, entry := range entries {
		v[path.Join(place, name)] = entry
	}
}

// fill lays the files into the volumes of a container.
func (v volumeFiles) fill(c *platform.Container) {
	for _, mount := range c.Pod.Mounts {
		top, place := c.Tree.Resolve(mount.Path).Path, placeOf(mount)
		var names []string
		for name := range v {
			if mount.Volume != "" && rootfs.Within(name, place) {
				names = append(names, name)
			}
		}
		// A directory comes before what lies in it.
		slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		for _, name := range names {
			if target := top + strings.TrimPrefix(name, place); c.MountAt(target).Path == top {
				c.Tree.Put(target, v[name], rootfs.NoLayer)
			}
		}
	}
}
