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

// runnable leaves out the init containers that a report withheld.
func runnable(all []report.InitContainer) []report.InitContainer {
	return slices.DeleteFunc(slices.Clone(all), func(c report.InitContainer) bool { return c.Image == "" })
}

// runInit runs a pod's init containers one after another, each as the pod's run is to be: as its own user, or under the pod's UID.
func (t *trial) runInit(ctx context.Context, pod report.Pod, own bool) (volumeFiles, error) {
	files := volumeFiles{}
	for _, container := range runnable(pod.Init) {
		if err := t.runInitContainer(ctx, container, pod, own, files); err != nil {
			return nil, fmt.Errorf("init container %s: %w", container.Name, err)
		}
	}
	return files, nil
}

// runInitContainer starts from the files in the volumes, and updates them.
func (t *trial) runInitContainer(ctx context.Context, container report.InitContainer, pod report.Pod, own bool, files volumeFiles) error {
	image, err := t.open(ctx, container.Image)
	if err != nil {
		return err
	}
	initPod := container.Pod
	if uid := initPod.UID; ptr.Equal(uid, t.scan.Pod.UID) || uid != nil && *uid >= t.options.engine.IDs {
		initPod.UID = pod.UID // which may be a stand-in
	}
	initPod.FSGroup, initPod.Groups = pod.FSGroup, pod.Groups
	s, err := t.stage(ctx, image, initPod, own, files)
	if err != nil {
		return err
	}
	user := s.name
	s.name, s.plan.Baseline, s.plan.Writes, s.plan.ToTheEnd = "init container "+container.Name, nil, watch.NotAtAll, true
	// Read-only places take volumes of the engine, which cannot be copied with their owners. The result for its image covers them.
	s.plan.Spec.ReadOnly, s.plan.Spec.ReadOnlyDirs, s.plan.Spec.Image.Config.Volumes = false, nil, nil
	mounts := slices.DeleteFunc(slices.Clone(initPod.Mounts), func(m report.Mount) bool { return m.Volume == "" || m.ReadOnly })
	for _, mount := range mounts {
		s.plan.Keep = append(s.plan.Keep, s.container.Tree.Resolve(mount.Path).Path)
	}
	runs, err := t.run(ctx, s)
	if err != nil {
		return err
	}
	if run := runs[0]; !run.Completed() {
		return &initFailed{container.Name, user, t.masker.Mask(run.Outcome())}
	}
	for i, mount := range mounts {
		files.replace(placeOf(mount), s.container, s.plan.Keep[i], runs[0].Kept)
	}
	return nil
}

// inMount reports whether a path belongs to the mount at top, and not to one inside that.
func inMount(c *platform.Container, name, top string) bool {
	mount := c.MountAt(name)
	return mount != nil && mount.Path == top
}

// isFilled reports whether an init container that is run can write to a volume.
func isFilled(pod report.Pod, volume string) bool {
	return volume != "" && slices.ContainsFunc(pod.Init, func(c report.InitContainer) bool {
		return slices.ContainsFunc(c.Pod.Mounts, func(m report.Mount) bool { return m.Volume == volume && !m.ReadOnly })
	})
}

func placeOf(mount report.Mount) string { return path.Join("/", mount.Volume, mount.SubPath) }

// replace takes in all that now lies at a place, which c had mounted at top.
func (v volumeFiles) replace(place string, c *platform.Container, top string, entries map[string]*rootfs.Entry) {
	for name := range v {
		if rootfs.Within(name, place) {
			delete(v, name)
		}
	}
	for name, entry := range entries {
		if inMount(c, name, top) {
			v[path.Join(place, strings.TrimPrefix(name, top))] = entry
		}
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
			if target := top + strings.TrimPrefix(name, place); inMount(c, target, top) {
				c.Tree.Put(target, v[name], rootfs.NoLayer)
			}
		}
	}
}
