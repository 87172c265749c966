package startup

import (
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// ObstacleKind is a way in which the kernel refuses a need.
type ObstacleKind int

// The kinds.
const (
	// Unsearchable is a closed directory on the way.
	Unsearchable ObstacleKind = iota
	// Unreadable, Unexecutable and Unwritable are about the needed path itself.
	Unreadable
	Unexecutable
	Unwritable
	// UnreadableInside and UnwritableInside are about the first closed path in a needed tree.
	UnreadableInside
	UnwritableInside
	// ParentUnwritable is the directory in which the needed path cannot be made or removed.
	ParentUnwritable
	// StickyParent lets only the owner replace the needed path.
	StickyParent
	NotOwner
	ReadOnlyFilesystem
	// FileCapability makes execve fail.
	FileCapability
	// LeftInHome is a path in the home of the image's user, which the process looks for under another HOME.
	LeftInHome
)

// Obstacle is one reason why a need is denied.
type Obstacle struct {
	Kind ObstacleKind
	Path string
	// Node is what lies at Path; nil for a missing path on a read-only file system.
	Node *rootfs.Node
}

func resolveFor(tree *rootfs.Tree, op Op, name string) rootfs.Resolution {
	if op == Replace {
		return tree.ResolveParent(name)
	}
	return tree.Resolve(name)
}

// obstacles lists all that stands between an identity and a need, not only the first thing.
func (r *Run) obstacles(tree *rootfs.Tree, id rootfs.Identity, need Need, at rootfs.Resolution) []Obstacle {
	var found []Obstacle
	if at.Node == nil && (need.Op < Write || need.Op == Own) {
		return nil
	}
	for _, dir := range id.Closed(at) {
		found = append(found, Obstacle{Unsearchable, dir.Path, dir.Node})
	}
	inParent := func(kind ObstacleKind) []Obstacle {
		return append(found, Obstacle{kind, at.Parent.Path, at.Parent.Node})
	}
	unless := func(ok bool, kind ObstacleKind) []Obstacle {
		if ok {
			return found
		}
		return append(found, Obstacle{kind, at.Path, at.Node})
	}
	if at.Node == nil || need.Op == Replace {
		switch {
		case !id.Access(at.Parent.Node.Entry).Has(rootfs.Write):
			return inParent(ParentUnwritable)
		case at.Node != nil && at.Parent.Node.Mode&rootfs.Sticky != 0 && !id.MayUnlink(at.Parent.Node.Entry, at.Node.Entry):
			return inParent(StickyParent)
		}
		return found
	}
	has := id.Access(at.Node.Entry)
	switch need.Op {
	case Search:
		return unless(has.Has(rootfs.Execute), Unsearchable)
	case Execute:
		return unless(has.Has(rootfs.Execute), Unexecutable)
	case Own:
		return unless(id.Owns(at.Node.Entry), NotOwner)
	case Read:
		if ok := has.Has(withSearch(rootfs.Read, at.Node)); !ok || !need.Tree {
			return unless(ok, Unreadable)
		}
		return append(found, r.closedInside(tree, id, need, at.Path, UnreadableInside)...)
	case Write:
		if ok := has.Has(withSearch(rootfs.Write, at.Node)); !ok || !need.Tree {
			return unless(ok, Unwritable)
		}
		return append(found, r.closedInside(tree, id, need, at.Path, UnwritableInside)...)
	}
	return found
}

func withSearch(access rootfs.Access, node *rootfs.Node) rootfs.Access {
	if node.Type == rootfs.Dir {
		return access | rootfs.Execute
	}
	return access
}

// closedInside finds the first path below top that grants its owner an access, but not the identity.
func (r *Run) closedInside(tree *rootfs.Tree, id rootfs.Identity, need Need, top string, kind ObstacleKind) []Obstacle {
	access := rootfs.Read
	if kind == UnwritableInside {
		access = rootfs.Write
	}
	var found []Obstacle
	tree.Walk(top, func(name string, node *rootfs.Node) bool {
		want := withSearch(access, node)
		placeholder := node.Type == rootfs.File && node.Size == 0 && strings.HasPrefix(path.Base(name), ".") // such as .gitkeep
		counts := found == nil && node.Type <= rootfs.Dir && !placeholder
		if counts && node.OwnerAccess().Has(want) && !id.Access(node.Entry).Has(want) && !r.isExempt(need, name, node) {
			found = []Obstacle{{kind, name, node}}
		}
		return found == nil
	})
	return found
}

// isExempt reports whether a path in a declared tree is one that must stay closed, such as a .bashrc or a directory on PATH.
// A whole tree that cannot be opened, such as a database's, is likely what the user meant, and counts.
func (r *Run) isExempt(need Need, name string, node *rootfs.Node) bool {
	if need.Basis != Declared {
		return false
	}
	guards := r.Container.Guards()
	frozen := guards.Change(name, node)
	return guards.Write(name, node) != nil && (frozen == nil || !frozen.Below)
}

// addPlatformObstacles adds the refusals that no mode explains.
func (r *Run) addPlatformObstacles(record *Record, at rootfs.Resolution) {
	changes := record.Op == Replace || record.Op == Create && at.Node == nil ||
		record.Op == Write && (at.Node == nil || at.Node.Type <= rootfs.Dir)
	switch {
	case changes && r.Container.ReadOnly(at.Path) && !isMade(at.Node) && !isMade(at.Parent.Node):
		// A volume is the only cure, and it makes the modes of the image moot.
		record.Obstacles = []Obstacle{{ReadOnlyFilesystem, at.Path, at.Node}}
	case record.Op == Execute && at.Node != nil && len(r.Container.Blocking(at.Node.Entry)) > 0:
		record.Obstacles = append(record.Obstacles, Obstacle{FileCapability, at.Path, at.Node})
	}
}
