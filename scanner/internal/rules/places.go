package rules

import (
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
)

// holdsFiles reports whether a directory has files of its own, which whoever may write it could replace.
func holdsFiles(dir *rootfs.Node) bool {
	return slices.ContainsFunc(dir.Names(), func(name string) bool {
		child := dir.Child(name)
		return child.Type != rootfs.Dir && child.Size > 0
	})
}
