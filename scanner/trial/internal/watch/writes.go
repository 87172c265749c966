package watch

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/uidready/uidready/layers/engine"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

const (
	// An engine shows a file only by copying it out, so these bound the copies per look and the size of each.
	copyLimit = 12
	copyBytes = 32 << 20
)

// Detail is how closely a run's writes are looked at.
type Detail int

// The degrees.
const (
	NotAtAll Detail = iota
	// ByName lists what differs at the end, and takes each change for a write.
	ByName
	// Closely also finds what was gone by the end, and tells a write from a change of owner.
	Closely
)

// Action is what a run did to a path.
type Action int

// The actions.
const (
	// Made is a new path in a directory of the image. What lies below it is in Write.Inside.
	Made Action = iota
	// Changed is a file with new content, or a directory in which something came and went.
	Changed
	Removed
	// Touched is a path with no more than a new owner or mode, or one that was opened for writing and left as it was.
	Touched
)

// Write is one change to the file system.
type Write struct {
	Path   string
	Action Action
	Dir    bool
	// Inside holds the paths below a new directory.
	Inside []string
}

// engineMade are the paths that an engine makes or mounts over.
var engineMade = regexp.MustCompile(`^/(dev|proc|sys|run/secrets|run/\.containerenv|\.dockerenv|etc/(hosts|hostname|resolv\.conf|mtab))(/|$)`)

// engineChanged are the directories that hold them.
var engineChanged = []string{"/", "/etc", "/run"}

// collectWrites adds the container's changes to those already recorded.
func (w *watcher) collectWrites(ctx context.Context) error {
	if w.Spec.ReadOnly || w.Writes == NotAtAll {
		return nil
	}
	changes, err := w.container.Diff(ctx)
	if errors.Is(err, sandbox.ErrTooMuch) {
		w.record.miss("too many files changed to list them all")
	} else if err != nil {
		return err
	}
	seen, copies := map[string]*tar.Header{}, 0
	look := func(root string, limit int64) {
		if copies++; copies <= copyLimit {
			// A path that cannot be copied, as one that has just gone, merely stays undescribed.
			_ = w.container.Read(ctx, root, limit, func(name string, header *tar.Header, _ io.Reader) { seen[name] = header })
		}
	}
	known := map[string]int{}
	for i, write := range w.record.Writes {
		known[write.Path] = i
	}
	describe := func(name string) *tar.Header {
		if i, ok := known[name]; ok && w.record.Writes[i].Action != Touched || w.Writes < Closely {
			return nil
		}
		// A copy of the parent shows the siblings too, and whether files came and went beside it.
		if parent := path.Dir(name); seen[name] == nil && seen[parent] == nil && path.Dir(parent) != "/" {
			look(parent, copyBytes)
		}
		if seen[name] == nil {
			look(name, 64<<10)
		}
		if seen[name] == nil && copies > copyLimit && w.Tree.Lookup(name) != nil {
			w.record.miss("too many files changed to tell each write from a change of owner")
		}
		return seen[name]
	}
	for _, write := range classify(w.Tree, changes, describe, func(name string) *tar.Header { return seen[name] }) {
		switch i, ok := known[write.Path]; {
		case !ok:
			w.record.Writes = append(w.record.Writes, write)
		case w.record.Writes[i].Action == Touched:
			w.record.Writes[i] = write
		default:
			inside := slices.Concat(w.record.Writes[i].Inside, write.Inside)
			w.record.Writes[i].Inside = slices.Compact(slices.Sorted(slices.Values(inside)))
		}
	}
	return context.Cause(ctx)
}

// collectScratch looks for directories in which files came and went, which Docker's diff leaves out.
func (w *watcher) collectScratch(ctx context.Context) {
	if w.Spec.ReadOnly || w.Writes < Closely || w.engine.Name != engine.Docker {
		return
	}
	dirs := slices.DeleteFunc(slices.Clone(w.Scratch), func(dir string) bool {
		return slices.Contains(engineChanged, dir) || slices.ContainsFunc(w.record.Writes, func(write Write) bool { return path.Dir(write.Path) == dir })
	})
	for _, dir := range dirs[:min(len(dirs), copyLimit)] {
		_ = w.container.Read(ctx, dir, 4<<10, func(name string, header *tar.Header, _ io.Reader) {
			if name == dir && changeOf(w.Tree.Lookup(dir), header) == Changed {
				w.record.Writes = append(w.record.Writes, Write{Path: dir, Action: Changed, Dir: true})
			}
		})
	}
}

// classify turns a diff, which lists a chown like a write and every directory above a change, into writes.
// describe fetches a path's present state, and peek gives it only if that is at hand; both may return nil.
func classify(tree *rootfs.Tree, changes []sandbox.Change, describe, peek func(string) *tar.Header) []Write {
	kinds, above, reshaped := map[string]byte{}, map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		parent := path.Dir(change.Path)
		above[parent] = true
		reshaped[parent] = reshaped[parent] || change.Kind != sandbox.Modified || engineMade.MatchString(change.Path)
		if !engineMade.MatchString(change.Path) {
			kinds[change.Path] = change.Kind
		}
	}
	var writes []Write
	var parents []string
	made := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		node := tree.Lookup(name)
		top, inside := made[path.Dir(name)]
		switch {
		case inside:
			made[name], writes[top].Dir, writes[top].Inside = top, true, append(writes[top].Inside, name)
		case node == nil && kinds[name] != sandbox.Deleted:
			header := describe(name)
			dir := header != nil && header.Typeflag == tar.TypeDir
			made[name], writes = len(writes), append(writes, Write{Path: name, Action: Made, Dir: dir})
		case node == nil, slices.Contains(engineChanged, name):
		case kinds[name] == sandbox.Deleted:
			writes = append(writes, Write{Path: name, Action: Removed})
		case above[name]:
			parents = append(parents, name)
		default:
			writes = append(writes, Write{Path: name, Action: changeOf(node, describe(name)), Dir: node.Type == rootfs.Dir})
		}
	}
	for _, name := range parents {
		if !reshaped[name] && changeOf(tree.Lookup(name), peek(name)) == Changed {
			writes = append(writes, Write{Path: name, Action: Changed, Dir: true})
		}
	}
	// An engine makes /run or /etc for its own files where the image has none.
	return slices.DeleteFunc(writes, func(w Write) bool { return slices.Contains(engineChanged, w.Path) && len(w.Inside) == 0 })
}

// changeOf tells a write from a chown or chmod, which leave the modification time alone.
func changeOf(before *rootfs.Node, after *tar.Header) Action {
	// Archivers round the time, some up and some down.
	if after != nil && (max(after.ModTime.Unix()-before.ModTime, before.ModTime-after.ModTime.Unix()) > 1 ||
		after.Typeflag == tar.TypeReg && after.Size != before.Size) {
		return Changed
	}
	return Touched
}
