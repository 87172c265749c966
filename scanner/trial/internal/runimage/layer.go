package runimage

import (
	"bytes"
	"context"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/layers/tarlayer"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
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

// writeLayer returns the layer that turns the image into the tree that c's process sees. extra holds more files by path.
func writeLayer(ctx context.Context, c *platform.Container, extra map[string]*rootfs.Entry) ([]byte, error) {
	changes := differences(c, c.Image.As(rootfs.ContainersStorage).Tree)
	for name, content := range networkFiles {
		if at := c.Tree.Resolve(name).Path; changes[at].Entry != nil && !c.MountAt(at).ByPod {
			changes[at] = tarlayer.Change{Entry: &rootfs.Entry{Mode: 0o644, Kept: []byte(content)}}
		}
	}
	for name, entry := range extra {
		changes[name] = tarlayer.Change{Entry: entry}
	}
	var layer bytes.Buffer
	err := tarlayer.Write(ctx, &layer, c.Tree, changes)
	return layer.Bytes(), err
}

// differences returns the directories that differ from base and the files that the platform provides. A mount hides what it covers.
func differences(c *platform.Container, base *rootfs.Tree) map[string]tarlayer.Change {
	changes := map[string]tarlayer.Change{}
	c.Tree.Walk("/", func(name string, node *rootfs.Node) bool {
		old, mount := base.Lookup(name), c.MountAt(name)
		mounted := mount != nil && !mount.FromImage
		switch {
		case name == "/":
		case old == node, byEngine(name):
			return false
		case node.Type != rootfs.Dir && node.Layer == rootfs.NoLayer:
			entry := *node.Entry
			if string(entry.Kept) == report.UnknownText {
				entry.Kept = nil
			}
			if mounted && mount.ReadOnly && mount.Path == name {
				entry.Mode &^= 0o222 // an engine cannot mount one file without the host
			}
			changes[name] = tarlayer.Change{Entry: &entry}
		case node.Type != rootfs.Dir:
		case old == nil || mounted || old.Type != rootfs.Dir || old.Mode != node.Mode || old.UID != node.UID || old.GID != node.GID:
			changes[name] = tarlayer.Change{Entry: node.Entry, Opaque: mounted && mount.Path == name && old.IsDir()}
		}
		return true
	})
	if passwd := c.Tree.Resolve(platform.PasswdFile); c.InjectedPasswd != "" {
		changes[passwd.Path] = tarlayer.Change{Entry: passwd.Node.Entry}
	}
	return changes
}
