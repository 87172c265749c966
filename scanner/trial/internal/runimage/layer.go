package runimage

import (
	"archive/tar"
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

// networkFiles say nothing of the host, as those that podman would make do.
var networkFiles = map[string]string{
	"/etc/hosts":       "127.0.0.1\tlocalhost\n::1\tlocalhost\n127.0.0.1\t" + sandbox.Hostname + "\n",
	"/etc/hostname":    sandbox.Hostname + "\n",
	"/etc/resolv.conf": "nameserver 127.0.0.1\n",
}

func byEngine(name string) bool {
	return rootfs.Within(name, "/proc") || rootfs.Within(name, "/sys") || rootfs.Within(name, "/dev")
}

// writeLayer returns the layer that turns base into the tree that c's process sees.
func writeLayer(c *platform.Container, base *rootfs.Tree, extra map[string]*rootfs.Entry) ([]byte, error) {
	entries := differences(c, base)
	for name, content := range networkFiles {
		if at := c.Tree.Resolve(name).Path; entries[at] != nil && !c.MountAt(at).ByPod {
			entries[at] = &rootfs.Entry{Mode: 0o644, Kept: []byte(content)}
		}
	}
	maps.Copy(entries, extra)
	// An engine gives a directory that the layer merely implies to root, with mode 0755.
	for _, name := range slices.Collect(maps.Keys(entries)) {
		for dir := path.Dir(name); entries[dir] == nil && dir != "/"; dir = path.Dir(dir) {
			if node := c.Tree.Lookup(dir); node != nil {
				entries[dir] = node.Entry
			}
		}
	}

	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := writeEntry(archive, name, entries[name]); err != nil {
			return nil, fmt.Errorf("stage %q: %w", name, err)
		}
	}
	err := archive.Close()
	return layer.Bytes(), err
}

// differences returns the directories that differ from base, the files that the platform provides,
// and a whiteout for what each mount hides.
func differences(c *platform.Container, base *rootfs.Tree) map[string]*rootfs.Entry {
	entries := map[string]*rootfs.Entry{}
	c.Tree.Walk("/", func(name string, node *rootfs.Node) bool {
		old := base.Lookup(name)
		switch {
		case name == "/":
		case old == node, byEngine(name):
			return false
		case node.Type == rootfs.File && node.Layer == rootfs.NoLayer:
			entries[name] = node.Entry
		case node.Type == rootfs.Dir:
			mount := c.MountAt(name)
			if mount != nil && mount.Path == name && !mount.FromImage && old != nil && old.Type == rootfs.Dir {
				entries[name+"/.wh..wh..opq"] = &rootfs.Entry{}
			}
			if old == nil || mount != nil && !mount.FromImage || old.Type != rootfs.Dir || old.Mode != node.Mode || old.UID != node.UID || old.GID != node.GID {
				entries[name] = node.Entry
			}
		}
		return true
	})
	if passwd := c.Tree.Resolve(platform.PasswdFile); c.InjectedPasswd != "" {
		entries[passwd.Path] = passwd.Node.Entry
	}
	return entries
}

func writeEntry(archive *tar.Writer, name string, e *rootfs.Entry) error {
	content := e.Kept
	if string(content) == platform.UnknownValue {
		content = nil
	}
	header := &tar.Header{
		Name: name[1:], Mode: int64(e.Mode), Uid: int(e.UID), Gid: int(e.GID), Size: int64(len(content)),
		ModTime: time.Unix(e.ModTime, 0), Format: tar.FormatPAX, PAXRecords: map[string]string{},
	}
	if e.Type == rootfs.Dir {
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
	}
	for attribute, value := range e.Xattrs {
		header.PAXRecords["SCHILY.xattr."+attribute] = value
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := archive.Write(content)
	return err
}
