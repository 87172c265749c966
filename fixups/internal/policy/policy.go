// Package policy decides what a repair may change. An image's own content asks for the changes,
// so every request is judged here, by the place that its links lead to.
package policy

import (
	"cmp"
	"path"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/protect"
)

// Intent says how well a change is justified.
type Intent int

// The intents, from the weakest.
const (
	Guessed  Intent = iota // a warning
	Known                  // an error
	Declared               // --writable
)

// sharedDirs gives the least intent that opens each directory of the whole system.
// Those that hold homes need the user's word: whoever may write there can replace a login file.
var sharedDirs = map[string]Intent{
	"/run": Known, "/var/run": Known, "/run/lock": Known, "/var/lock": Known, "/var/log": Known, "/var/cache": Known,
	"/opt": Known, "/srv": Known, "/mnt": Known, "/media": Known, "/var/opt": Known, "/var/local": Known,
	"/var/mail": Known, "/usr/src": Known,
	"/home": Declared, "/root": Declared, "/usr/local/etc": Declared, "/etc/default": Declared, "/etc/sysconfig": Declared,
}

// Refusal is the reason why a change is not made.
type Refusal = protect.Refusal

func refuse(reason string) *Refusal     { return &Refusal{Reason: reason} }
func refuseTree(reason string) *Refusal { return &Refusal{Reason: reason, Below: true} }

// Image is what the policy knows of an image besides its tree.
type Image struct {
	// Env is as for protect.New.
	Env     []string
	Volumes []string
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
// To the guards, which always hold, it adds what depends on the intent or on a file's content.
type Policy struct {
	*protect.Guards
	tree    *rootfs.Tree
	keys    map[Location]Key
	shared  map[string]Intent
	volumes map[string]bool
}

// New returns the policy for a tree.
func New(tree *rootfs.Tree, image Image) *Policy {
	p := &Policy{Guards: protect.New(tree, image.Env), tree: tree, keys: image.Keys, shared: map[string]Intent{}, volumes: map[string]bool{}}
	for name, least := range sharedDirs {
		resolved := tree.Resolve(name).Path
		p.shared[resolved] = max(p.shared[resolved], least)
	}
	for _, volume := range image.Volumes {
		p.volumes[tree.Resolve(path.Join("/", volume)).Path] = true
	}
	return p
}

// Write says whether group 0 may be given write access to a path. n is nil for one that would be made.
func (p *Policy) Write(name string, n *rootfs.Node, intent Intent) *Refusal {
	if refusal := cmp.Or(p.Guards.Write(name, n), p.strictKey(name, n)); refusal != nil {
		return refusal
	}
	if intent < p.shared[name] {
		return refuseTree("the whole system shares this directory; --writable opens it")
	}
	return nil
}

// Read says whether group 0 may be given read, execute or search access to a path.
func (p *Policy) Read(name string, n *rootfs.Node, intent Intent) *Refusal {
	if refusal := cmp.Or(p.Change(name, n), p.strictKey(name, n)); refusal != nil {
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

// IsShared reports whether a directory belongs to the whole system rather than to one program.
func (p *Policy) IsShared(name string) bool {
	_, shared := p.shared[name]
	return shared || p.IsSystem(name)
}
