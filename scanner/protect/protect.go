// Package protect knows the places of an image that must not be opened to group 0: the system's frame, account, login
// and cron files, programs and libraries, and files whose programs refuse loose modes.
package protect

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

// Refusal is the reason why a change is not made.
type Refusal struct {
	// Reason completes the sentence "PATH was left alone: ...".
	Reason string
	// Below is set when the reason holds for everything below the path too.
	Below bool
}

func refuse(reason string) *Refusal     { return &Refusal{Reason: reason} }
func refuseTree(reason string) *Refusal { return &Refusal{Reason: reason, Below: true} }

// Guards judge the paths of one tree. Every path given to them must have its links resolved,
// and the node is nil for one that would be made.
type Guards struct {
	tree *rootfs.Tree
	etc  string
	// guarded holds the tops of trees in which nothing becomes writable.
	guarded map[string]guard
	// sealed holds directories that stay closed although what lies in them may be opened.
	sealed map[string]*Refusal
	// searched holds the directories that the image adds to PATH or to the library path.
	searched map[string]bool
	// hashes holds the files that password hashes and sudo rules lie in.
	hashes map[string]bool
	// clusters holds the data directories that PostgreSQL will use.
	clusters map[string]bool
}

var sharedLibrary = regexp.MustCompile(`\.so(\.\d+)*$`)

// Write refuses a path that group 0 must never be able to write.
func (g *Guards) Write(name string, n *rootfs.Node) *Refusal {
	if refusal := g.Change(name, n); refusal != nil {
		return refusal
	}
	if why, found := g.guardOf(name); found {
		return refuseTree(why.reason)
	}
	if refusal := g.sealed[name]; refusal != nil {
		return refusal
	}
	if g.searched[path.Dir(name)] && n != nil && n.Type == rootfs.File && (n.Mode&0o111 != 0 || sharedLibrary.MatchString(name)) {
		return refuse("it is a program or library on the search path")
	}
	return g.strictAboutWrite(name, n)
}

// NeededWrite is Write for one path that the process is known to write. It also allows a data file inside a package.
func (g *Guards) NeededWrite(name string, n *rootfs.Node) *Refusal {
	isPlainFile := n == nil || n.Type == rootfs.File && n.Mode&0o111 == 0
	if why, _ := g.guardOf(name); why == programsGuard && isPlainFile && pathkind.IsPackageData(name) {
		return cmp.Or(g.Change(name, n), g.strictAboutWrite(name, n))
	}
	return g.Write(name, n)
}

// Change refuses a path whose group and mode must stay exactly as they are.
func (g *Guards) Change(name string, n *rootfs.Node) *Refusal {
	if refusal := Storable(name); refusal != nil {
		return refusal
	}
	switch {
	case g.holdsHashes(name):
		return refuseTree("it holds password hashes or rules for becoming root")
	case n == nil:
	case n.Type == rootfs.CharDevice || n.Type == rootfs.BlockDevice:
		return refuse("it is a device")
	case n.Type == rootfs.File && n.Mode&(rootfs.Setuid|rootfs.Setgid) != 0:
		return refuse("it is setuid or setgid")
	case n.Xattrs["system.posix_acl_access"] != "":
		return refuse("it has an ACL, whose other entries would change with the group's bits")
	}
	return g.strictAboutGroup(name, n)
}

// Handover says whether a path may get another owner, who could then change its mode at will.
func (g *Guards) Handover(name string, n *rootfs.Node) bool {
	if why, found := g.guardOf(name); found && why.critical {
		return false
	}
	if refusal := g.sealed[name]; refusal != nil && !g.searched[name] {
		return false
	}
	return g.strictAboutWrite(name, n) == nil
}

// Storable refuses a path that a layer cannot set.
func Storable(name string) *Refusal {
	if name == "/" {
		return refuseTree("it is the root directory")
	}
	if len(name) >= rootfs.MaxPath || strings.ContainsRune(name, 0) {
		return refuseTree("it is not a valid path")
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case strings.HasPrefix(part, ".wh."):
			return refuseTree(`in a layer, a name that starts with ".wh." deletes a file`)
		case len(part) > rootfs.MaxName:
			return refuseTree("it is not a valid path")
		}
	}
	for _, mount := range []string{"/proc", "/sys", "/dev"} {
		if rootfs.Within(name, mount) {
			return refuseTree("the runtime mounts its own file system there")
		}
	}
	return nil
}

// IsSystem reports whether a directory is part of the system's frame, which nothing opens.
func (g *Guards) IsSystem(name string) bool {
	_, guarded := g.guardOf(name)
	return guarded || g.sealed[name] != nil && g.sealed[name].Below
}

// IsCritical reports whether a path decides who may log in or what runs as root.
func (g *Guards) IsCritical(name string) bool {
	why, found := g.guardOf(name)
	return found && why.critical
}

// IsSearched reports whether a directory is on PATH or the library path.
func (g *Guards) IsSearched(name string) bool { return g.searched[name] }
