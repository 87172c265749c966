// Package policy decides what a repair may change. An image's own content asks for the changes,
// so every request is judged here, by the place that its links lead to.
package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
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

// leastIntent gives what it takes to open a directory of the whole system. /run takes a guess,
// since a pid file must not be made ahead.
var leastIntent = map[pathkind.Scope]Intent{pathkind.Runtime: Guessed, pathkind.Shared: Known, pathkind.Logins: Declared}

// Refusal is the reason why a change is not made.
type Refusal = protect.Refusal

func refuse(reason string) *Refusal     { return &Refusal{Reason: reason} }
func refuseTree(reason string) *Refusal { return &Refusal{Reason: reason, Below: true} }

// Image is what the policy knows of an image besides its tree.
type Image struct {
	Volumes []string
	// Homes are the values of HOME for the image's own user and in its pods.
	Homes []string
	// Secrets holds what the files that were looked into turned out to hold.
	Secrets map[rootfs.Location]Secret
}

// Policy judges paths of one image. Every path given to it must have its links resolved.
// To the guards, which always hold, it adds what depends on the intent or on a file's content.
type Policy struct {
	*protect.Guards
	tree    *rootfs.Tree
	secrets map[rootfs.Location]Secret
	homes   map[string]bool
	shared  map[string]Intent
	volumes map[string]bool
}

// New returns the policy for a tree.
func New(tree *rootfs.Tree, guards *protect.Guards, image Image) *Policy {
	p := &Policy{
		Guards: guards, tree: tree, secrets: image.Secrets,
		homes: map[string]bool{}, shared: map[string]Intent{}, volumes: map[string]bool{},
	}
	for scope, least := range leastIntent {
		for _, name := range scope.Dirs() {
			resolved := tree.Resolve(name).Path
			p.shared[resolved] = max(p.shared[resolved], least)
		}
	}
	for _, volume := range image.Volumes {
		p.volumes[tree.Resolve(volume).Path] = true
	}
	for _, home := range image.Homes {
		if r := tree.Resolve(home); p.suitsAsHome(home, r) {
			p.homes[r.Path] = true
		}
	}
	return p
}

// noHomes are what distributions give to accounts that are meant to have no home.
var noHomes = []string{"/nonexistent", "/dev/null", "/var/empty", "/none"}

func (p *Policy) suitsAsHome(home string, r rootfs.Resolution) bool {
	return path.IsAbs(home) && !strings.ContainsAny(home, ":\r\n") && !slices.Contains(noHomes, home) && !r.Broken &&
		(r.Node == nil || r.Node.Type == rootfs.Dir) && !p.IsSystem(r.Path) && protect.Storable(r.Path) == nil
}

// IsHome reports whether a directory is the HOME of the image or of a pod, and a place that can be one.
func (p *Policy) IsHome(name string) bool { return p.homes[name] }

// HomeOf returns the nearest home that is or holds a path, or "". The homes of other accounts count too.
func (p *Policy) HomeOf(name string) string {
	for ; name != "/"; name = path.Dir(name) {
		if p.homes[name] || name == "/root" || path.Dir(name) == "/home" {
			return name
		}
	}
	return ""
}

// HoldsLogins reports whether replacing something in a directory could change how root or another account logs in.
func (p *Policy) HoldsLogins(name string) bool { return p.shared[name] == Declared }

// IsVolume reports whether a directory is a VOLUME.
func (p *Policy) IsVolume(name string) bool { return p.volumes[name] }

// Write says whether group 0 may be given write access to a path. n is nil for one that would be made.
func (p *Policy) Write(name string, n *rootfs.Node, intent Intent) *Refusal {
	guard := p.NeededWrite
	if intent == Guessed {
		guard = p.Guards.Write
	}
	if refusal := cmp.Or(guard(name, n), p.strictKey(name, n)); refusal != nil {
		return refusal
	}
	if intent == Guessed && pathkind.InLibrary(name) && !p.homes[name] {
		return refuseTree("it lies among installed code, and the process is not known to write it")
	}
	if intent < p.shared[name] && !p.homes[name] {
		return refuseTree("the whole system shares this directory; --writable opens it")
	}
	return nil
}

// Read says whether group 0 may be given read, execute or search access to a path.
func (p *Policy) Read(name string, n *rootfs.Node, intent Intent) *Refusal {
	if refusal := cmp.Or(p.Change(name, n), p.strictKey(name, n)); refusal != nil {
		return refusal
	}
	if intent > Guessed || p.homes[name] {
		return nil
	}
	if n.Type == rootfs.File && n.Size > 0 && !RootGroupAccess(n.Entry).Has(rootfs.Read) {
		// Whatever its name: no list of the names of secrets is complete.
		return refuse("its mode closes it to others, and this finding does not show that the process uses it")
	}
	if intent < p.shared[name] {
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
