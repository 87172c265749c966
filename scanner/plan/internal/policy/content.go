package policy

import (
	"path"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

// Kind says how much harm it does to make a path writable.
type Kind int

// The kinds, from the most harmless.
const (
	Data Kind = iota
	Config
	Code
)

// KindOf classes one file or directory by its name and mode.
func KindOf(name string, n *rootfs.Node) Kind {
	var kind pathkind.Kind
	switch n.Type {
	case rootfs.Dir:
		kind = pathkind.OfDir(name)
	case rootfs.File:
		kind = pathkind.OfFile(name)
	default:
		return Data
	}
	isProgram := n.Type == rootfs.File && n.Mode&0o111 != 0 && !kind.Transient()
	switch {
	case kind == pathkind.Code || isProgram || n.Child("__init__.py") != nil:
		return Code
	case kind == pathkind.Config || kind == pathkind.Secret || pathkind.OfPlace(name) == pathkind.Config:
		return Config
	}
	return Data
}

// IsState reports whether a directory is a customary place for what a program writes.
func (p *Policy) IsState(name string) bool {
	parent := path.Dir(name)
	isProgramsOwn := pathkind.IsShared(parent) && pathkind.ScopeOf(parent) != pathkind.Temp && pathkind.OfPlace(name).Written()
	return pathkind.OfDir(name).Written() || p.volumes[name] || isProgramsOwn
}

// IsCache reports whether a directory holds what the program generates, which may well look like code.
func IsCache(name string) bool {
	return pathkind.OfDir(name) == pathkind.Cache || pathkind.OfPlace(name) == pathkind.Cache
}
