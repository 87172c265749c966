package platform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// Mount is a place that is not part of the image's root file system, so that no layer can change it.
type Mount struct {
	// Path has its links resolved.
	Path     string
	ReadOnly bool
	// Opaque is set when nothing is known of what lies there.
	Opaque bool
	// ByPod tells the pod's volumes from the runtime's own mounts.
	ByPod bool
	// FromImage is set when the mount starts as a copy of the image's content, so that a layer does reach it.
	FromImage bool
}

// MountAt returns the innermost mount that covers a resolved path, or nil.
func (c *Container) MountAt(name string) *Mount {
	var innermost *Mount
	for i, mount := range c.mounts {
		if rootfs.Within(name, mount.Path) && (innermost == nil || len(mount.Path) >= len(innermost.Path)) {
			innermost = &c.mounts[i]
		}
	}
	return innermost
}

// ReadOnly reports whether a resolved path lies on a read-only file system.
func (c *Container) ReadOnly(name string) bool {
	if mount := c.MountAt(name); mount != nil {
		return mount.ReadOnly
	}
	return c.Pod.ReadOnlyRoot
}

// InVolume reports whether a path leads to one of the image's VOLUMEs, or below it.
func (c *Container) InVolume(name string) bool {
	name = c.Tree.Resolve(name).Path
	return slices.ContainsFunc(c.Image.Config.Volumes, func(volume string) bool { return rootfs.Within(name, c.Tree.Resolve(volume).Path) })
}

func (c *Container) setFilesystem(t traits) {
	for _, volume := range c.Image.Config.Volumes {
		c.addImageVolume(t, volume)
	}
	if dir := c.Tree.Resolve(c.WorkDir); dir.Node == nil && !dir.Broken {
		c.Tree.Put(dir.Path, &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755}, rootfs.NoLayer)
	}
	c.addRuntimeMounts(t)
	mounts := slices.Clone(c.Pod.Mounts)
	slices.SortStableFunc(mounts, func(a, b report.Mount) int { return cmp.Compare(len(a.Path), len(b.Path)) })
	for _, mount := range mounts {
		c.addPodMount(t, mount)
	}
}

// addImageVolume does what the runtime does for VOLUME. CRI-O mounts nothing but makes a missing
// directory, parents included, for the UID. containerd mounts a copy of what the image has there.
func (c *Container) addImageVolume(t traits, volume string) {
	at := c.Tree.Resolve(volume)
	switch {
	case at.Broken:
	case !t.crio:
		if at.Node == nil {
			c.Tree.Put(at.Path, &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755}, rootfs.NoLayer)
		}
		c.mounts = append(c.mounts, Mount{Path: at.Path, FromImage: true})
	case at.Node == nil:
		made := &rootfs.Entry{Type: rootfs.Dir, Mode: 0o755, UID: c.Identity.UID, GID: c.Identity.Groups[0]}
		for dir := at.Path; len(dir) > len(at.Parent.Path); dir = path.Dir(dir) {
			c.Tree.Put(dir, made, rootfs.NoLayer)
		}
		c.MadeVolumes = append(c.MadeVolumes, at.Path)
	}
}

func (c *Container) addRuntimeMounts(t traits) {
	dir := func(mode uint32) *rootfs.Entry { return &rootfs.Entry{Type: rootfs.Dir, Mode: mode} }
	c.mount(Mount{Path: "/proc", Opaque: true}, dir(0o555))
	c.mount(Mount{Path: "/sys", Opaque: true}, dir(0o555))
	c.mount(Mount{Path: "/dev"}, dir(0o755))
	c.mount(Mount{Path: "/dev/shm"}, dir(0o1777))
	// bash makes up /dev/tcp and /dev/udp.
	for _, name := range []string{"fd", "pts", "mqueue", "tcp", "udp"} {
		c.mount(Mount{Path: "/dev/" + name, Opaque: true}, dir(0o755))
	}
	// The runtime gives the standard streams to the container's user, so logs may be linked to them.
	for name := range strings.FieldsSeq("null zero full random urandom tty ptmx stdin stdout stderr termination-log") {
		c.Tree.Put("/dev/"+name, &rootfs.Entry{Type: rootfs.CharDevice, Mode: 0o666}, rootfs.NoLayer)
	}
	for _, name := range []string{"/etc/hosts", "/etc/hostname", "/etc/resolv.conf"} {
		file := &rootfs.Entry{Mode: 0o644, Size: 1, Kept: []byte(report.UnknownText)}
		c.mount(Mount{Path: name, ReadOnly: c.Pod.ReadOnlyRoot && name != "/etc/hosts"}, file)
	}
	c.addTokenMount()
	if c.InjectedPasswd != "" {
		c.mounts = append(c.mounts, Mount{Path: c.Tree.Resolve(PasswdFile).Path, FromImage: true})
	}
	if t.crio && len(c.Argv) > 0 && (strings.Contains(c.Argv[0], "/sbin/init") || path.Base(c.Argv[0]) == "systemd") {
		for _, name := range []string{"/run", "/run/lock", "/tmp", "/var/log/journal"} {
			c.mount(Mount{Path: name}, dir(0o1777))
		}
	}
}

func (c *Container) addPodMount(t traits, m report.Mount) {
	mount := Mount{Path: m.Path, ByPod: true, ReadOnly: m.ReadOnly || m.Kind == report.MountFiles, Opaque: m.Kind == report.MountOpaque}
	top := &rootfs.Entry{Type: rootfs.Dir, Mode: 0o777}
	fsGroup, hasFSGroup := c.fsGroup(t)
	if hasFSGroup {
		top.GID, top.Mode = fsGroup, top.Mode|rootfs.Setgid
		if m.Kind == report.MountClaim {
			top.Mode &^= 0o002
		}
	}
	root := c.mount(mount, top)
	for _, mounted := range m.Files {
		file := &rootfs.Entry{Mode: cmp.Or(mounted.Mode, 0o644), Kept: []byte(mounted.Text())}
		if file.Size = int64(len(file.Kept)); hasFSGroup {
			file.GID, file.Mode = fsGroup, file.Mode|0o440
		}
		c.Tree.Put(path.Join(root, path.Join("/", mounted.Name)), file, rootfs.NoLayer)
	}
}

// mount covers a path with top and returns the resolved path.
func (c *Container) mount(m Mount, top *rootfs.Entry) string {
	m.Path = c.Tree.Resolve(m.Path).Path
	c.Tree.Remove(m.Path)
	c.Tree.Put(m.Path, top, rootfs.NoLayer)
	c.mounts = append(c.mounts, m)
	return m.Path
}
