package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// writeLimit bounds the writes that are looked into.
const writeLimit = 2000

// closedWrites returns the writes of the own user's run that this container would be denied.
func (r *Result) closedWrites() []startup.Record {
	if r.closed != nil {
		return slices.Clone(r.closed)
	}
	r.closed = []startup.Record{}
	for _, write := range r.own.Writes[:min(len(r.own.Writes), writeLimit)] {
		need := startup.Need{Op: startup.Write, Path: write.Path, Dir: write.Dir, Fresh: write.Action == watch.Made && pathkind.IsExclusive(write.Path)}
		need.Evidence = report.Evidence{Source: r.own.Name, Text: "wrote " + write.Path}
		if write.Action == watch.Removed {
			need.Op = startup.Replace
		}
		if record, denied := r.ask(need); denied && !pathkind.IsOptional(write.Path) {
			r.closed = append(r.closed, record)
		}
	}
	return slices.Clone(r.closed)
}

// ownWrote returns what the own user's run left at or below a path, or in its place: a temporary file stands for
// those beside it, and a path in this container's HOME for that in the own user's.
func (r *Result) ownWrote(need startup.Record) (names []string) {
	name := need.Path
	if need.InHome {
		name = r.own.Container.Tree.Resolve(path.Join(r.own.Container.Env["HOME"], name)).Path
	}
	for _, write := range r.own.Writes {
		isBeside := need.Fresh && write.Action != watch.Removed && path.Dir(write.Path) == path.Dir(name) && !pathkind.IsShared(path.Dir(name))
		for _, written := range append([]string{write.Path}, write.Inside...) {
			if isBeside || rootfs.Within(written, name) {
				names = append(names, written)
			}
		}
	}
	return names
}

// ownMade reports whether the own user's run left a path under that very name.
func (r *Result) ownMade(name string) bool {
	return slices.ContainsFunc(r.own.Writes, func(w watch.Write) bool {
		return w.Path == name || strings.HasPrefix(name, w.Path) && slices.Contains(w.Inside, name)
	})
}

func (r *Result) isLasting(name string) bool {
	return pathkind.IsLasting(name, r.Container.InVolume(name))
}
