// Package policy decides what a repair may change. An image's own content asks for the changes,
// so every request is judged here, by the place that its links lead to.
package policy

import (
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// Intent says how well a change is justified.
type Intent int

// The intents, from the weakest.
const (
	Guessed  Intent = iota // a warning
	Known                  // an error
	Declared               // --writable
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

// Image is what the policy knows of an image besides its tree.
type Image struct {
	// Env holds the variables of the image, and of each pod that runs it, by name.
	Env     map[string][]string
	Volumes []string
	// LibraryDirs are those that the loader's configuration names.
	LibraryDirs []string
	// Keys holds the files whose content is known to be a private key.
	Keys map[Location]Key
}

// Location is where a file's content is stored. The names of a hard link share it.
type Location struct {
	Layer int
	Index int32
}

// LocationOf returns the location of a file of the image.
func LocationOf(n *rootfs.Node) Location { return Location{n.Layer, n.Index} }

// Policy judges paths of one image. Every path given to it must have its links resolved.
type Policy struct {
	tree *rootfs.Tree
	keys map[Location]Key
	etc  string
	// guarded holds the tops of trees in which nothing becomes writable.
	guarded map[string]guard
	// sealed holds directories that stay closed although what lies in them may be opened.
	sealed map[string]*Refusal
	// shared holds directories of the whole system, with the least intent that opens each.
	shared map[string]Intent
	// searched holds the directories that the image adds to PATH or to the library path.
	searched map[string]bool
	// hashes holds the files that password hashes and sudo rules lie in.
	hashes  map[string]bool
	volumes map[string]bool
	// clusters holds the data directories that PostgreSQL will use.
	clusters map[string]bool
}

// Write says whether group 0 may be given write access to a path. n is nil for one that would be made.
func (p *Policy) Write(name string, n *rootfs.Node, intent Intent) *Refusal {
	if refusal := p.touch(name, n); refusal != nil {
		return refusal
	}
	if g, found := p.guardOf(name); found {
		return refuseTree(g.reason)
	}
	if refusal := p.sealed[name]; refusal != nil {
		return refusal
	}
	if least, found := p.shared[name]; found && intent < least {
		return refuseTree("the whole system shares this directory; --writable opens it")
	}
	if p.searched[path.Dir(name)] && n != nil && n.Type == rootfs.File && isProgram(name, n) {
		return refuse("it is a program or library on the search path")
	}
	return p.strictAboutWrite(name, n)
}

// Read says whether group 0 may be given read, execute or search access to a path.
func (p *Policy) Read(name string, n *rootfs.Node, intent Intent) *Refusal {
	if refusal := p.touch(name, n); refusal != nil {
		return refusal
	}
	if intent > Guessed {
		return nil
	}
	if _, found := p.shared[name]; found {
		return refuseTree("the whole system shares this directory, and the process is not known to need it")
	}
	if p.IsSecret(name, n) {
		return refuseTree("it may hold a secret, and the process is not known to need it")
	}
	return nil
}

// touch refuses what must stay exactly as it is.
func (p *Policy) touch(name string, n *rootfs.Node) *Refusal {
	if refusal := Storable(name); refusal != nil {
		return refusal
	}
	switch {
	case p.holdsHashes(name):
		return refuseTree("it holds password hashes or rules for becoming root")
	case n == nil:
	case n.Type == rootfs.CharDevice || n.Type == rootfs.BlockDevice:
		return refuse("it is a device")
	case n.Type == rootfs.File && n.Mode&(rootfs.Setuid|rootfs.Setgid) != 0:
		return refuse("it is setuid or setgid")
	case n.Xattrs["system.posix_acl_access"] != "":
		return refuse("it has an ACL, whose other entries would change with the group's bits")
	}
	return p.strictAboutGroup(name, n)
}

// Handover says whether a path may get another owner, who could then change its mode at will.
func (p *Policy) Handover(name string, n *rootfs.Node) bool {
	if g, found := p.guardOf(name); found && g.critical {
		return false
	}
	if refusal := p.sealed[name]; refusal != nil && !p.searched[name] {
		return false
	}
	return p.strictAboutWrite(name, n) == nil
}

// Storable refuses a path that a layer cannot set.
func Storable(name string) *Refusal {
	const maxName, maxPath = 255, 4095
	if name == "/" {
		return refuseTree("it is the root directory")
	}
	if len(name) > maxPath || strings.ContainsRune(name, 0) {
		return refuseTree("it is not a valid path")
	}
	for part := range strings.SplitSeq(name, "/") {
		switch {
		case strings.HasPrefix(part, ".wh."):
			return refuseTree(`in a layer, a name that starts with ".wh." deletes a file`)
		case len(part) > maxName:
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

// IsShared reports whether a directory belongs to the whole system rather than to one program.
func (p *Policy) IsShared(name string) bool {
	_, shared := p.shared[name]
	return shared || p.IsSystem(name)
}

// IsSystem reports whether a directory is part of the system's frame, which nothing opens.
func (p *Policy) IsSystem(name string) bool {
	_, guarded := p.guardOf(name)
	return guarded || p.sealed[name] != nil && p.sealed[name].Below
}

// IsCritical reports whether a path decides who may log in or what runs as root.
func (p *Policy) IsCritical(name string) bool {
	g, found := p.guardOf(name)
	return found && g.critical
}

// IsSearched reports whether a directory is on PATH or the library path.
func (p *Policy) IsSearched(name string) bool { return p.searched[name] }
