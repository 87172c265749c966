package scanner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

// List describes what a directory of the image holds, or one file, with the access that the process gets.
// It shows the image alone, without what the runtime adds.
func List(ctx context.Context, image *layers.Snapshot, options Options, path string, recursive bool) ([]report.PathInfo, error) {
	container, err := platform.Setup(ctx, image, options.Profile, options.Pod)
	if err != nil {
		return nil, err
	}
	tree := container.Image.Tree
	top := tree.Resolve(cmp.Or(path, "/"))
	if !top.Node.IsDir() {
		top = tree.ResolveParent(path)
	}
	if top.Node == nil {
		return nil, fmt.Errorf("%q is not in the image; %s is the nearest directory that is", path, top.Parent.Path)
	}
	infos := []report.PathInfo{}
	tree.Walk(top.Path, func(name string, node *rootfs.Node) bool {
		if name != top.Path || node.Type != rootfs.Dir {
			infos = append(infos, describe(container, name, node))
		}
		return recursive || name == top.Path
	})
	return infos, nil
}

var typeNames = map[rootfs.Type]string{rootfs.File: "file", rootfs.Dir: "dir", rootfs.Symlink: "symlink"}

func describe(container *platform.Container, name string, node *rootfs.Node) report.PathInfo {
	return report.PathInfo{
		Path: name, Type: cmp.Or(typeNames[node.Type], "other"), Mode: fmt.Sprintf("%04o", node.Mode), UID: node.UID, GID: node.GID,
		Access: container.Image.Tree.Access(container.Identity, name).String(),
		State:  container.Accounts.Describe(node.Entry), Target: node.Link, Size: node.Size, Layer: node.Layer + 1,
	}
}
