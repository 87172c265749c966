package startup

import (
	"fmt"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// Presence says whether a path exists.
type Presence int

// The answers.
const (
	Absent Presence = iota
	Present
	// Unseen is the answer for an unknown path, or one on a volume that we cannot look into.
	Unseen
)

// maxGlobMatches bounds one expansion of a pattern.
const maxGlobMatches = 2000

// Stat returns what lies at an absolute path by now, links followed, whatever the process may search.
func (r *Run) Stat(name string) (*rootfs.Entry, Presence) {
	return r.presence(name, r.tree.Resolve(name))
}

// Lstat is Stat without following the last link.
func (r *Run) Lstat(name string) (*rootfs.Entry, Presence) {
	return r.presence(name, r.tree.ResolveParent(name))
}

func (r *Run) presence(name string, at rootfs.Resolution) (*rootfs.Entry, Presence) {
	mount := r.Container.MountAt(at.Path)
	switch {
	case !Known(name), at.Node == nil && mount != nil && mount.Opaque:
		return nil, Unseen
	case at.Node == nil || name == "":
		return nil, Absent
	}
	return at.Node.Entry, Present
}

// Exists reports whether a path is known to be there.
func (r *Run) Exists(name string) bool {
	_, presence := r.Stat(name)
	return presence == Present
}

// IsDir reports whether a path is known to be a directory.
func (r *Run) IsDir(name string) bool {
	e, presence := r.Stat(name)
	return presence == Present && e.Type == rootfs.Dir
}

// Resolve returns an absolute path with its links resolved. It need not exist.
func (r *Run) Resolve(name string) string { return r.tree.Resolve(name).Path }

// Can reports whether the process has an access to an existing path, as test -r, -w and -x do.
func (r *Run) Can(name string, access rootfs.Access) bool {
	at := r.tree.Resolve(name)
	if at.Node != nil && at.Node.Type <= rootfs.Dir && access.Has(rootfs.Write) && r.Container.ReadOnly(at.Path) {
		return false
	}
	return at.Node != nil && r.tree.Access(r.Container.Identity, name).Has(access)
}

// ReadBytes returns what is kept of a file. Of an ELF file that is a stub: see ELFInterpreter.
// It reports false for what is no file or has unknown content. A file may still hold Unknown in places,
// and a script that was not kept to its end ends in it.
func (r *Run) ReadBytes(name string) ([]byte, bool) {
	node := r.tree.Resolve(name).Node
	if !Known(name) || node == nil || node.Type != rootfs.File {
		return nil, false
	}
	content, err := r.Container.Image.Content(r.ctx, node)
	r.seen.Files[name] = content
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("read %s: %w", name, err)
	}
	return content, err == nil && string(content) != Unknown
}

// ReadFile is ReadBytes as text. A byte order mark is gone; carriage returns are not.
func (r *Run) ReadFile(name string) (string, bool) {
	content, ok := r.ReadBytes(name)
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return string(text), ok && err == nil
}

// ReadDir returns the sorted names in a directory.
func (r *Run) ReadDir(name string) []string {
	if node := r.tree.Resolve(name).Node; node != nil && Known(name) {
		return node.Names()
	}
	return nil
}

// Walk visits a path, links resolved, and what lies below it.
func (r *Run) Walk(name string, visit func(path string, e *rootfs.Entry) (descend bool)) {
	r.tree.Walk(r.Resolve(name), func(name string, node *rootfs.Node) bool { return visit(name, node.Entry) })
}

// Glob returns the sorted paths that match an absolute shell pattern.
func (r *Run) Glob(pattern string) []string {
	matches := []string{"/"}
	for part := range strings.SplitSeq(path.Clean(pattern), "/") {
		var next []string
		for _, dir := range matches {
			if !strings.ContainsAny(part, "*?[") {
				if _, presence := r.Lstat(path.Join(dir, part)); presence == Present {
					next = append(next, path.Join(dir, part))
				}
				continue
			}
			names := r.ReadDir(dir)
			if !r.Handle(len(names) * 16) {
				return nil
			}
			for _, name := range names {
				hidden := name[0] == '.' && part[0] != '.'
				if ok, _ := path.Match(strings.ReplaceAll(part, "[!", "[^"), name); ok && !hidden {
					next = append(next, path.Join(dir, name))
				}
			}
			if len(next) > maxGlobMatches {
				r.NoteGap(report.Evidence{}, "too many files match "+pattern)
				next = next[:maxGlobMatches]
				break
			}
		}
		matches = next
	}
	return matches
}
