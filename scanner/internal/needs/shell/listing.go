package shell

import (
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// This file serves the scripts that put settings in the place of placeholders throughout a tree.

// listMatches is grep -l.
func (sh *shell) listMatches(tops []string, list *text.Listing) status {
	var names, paths []string
	complete := true
	result := each(tops, func(top string) status {
		_, listed := sh.entries(top)
		complete = sh.walk(top, func(name string, entry *rootfs.Entry) bool {
			matches := func(glob string) bool { return sh.match(glob, path.Base(name)) != text.No }
			if entry.Type == rootfs.Dir {
				return list.Recursive && !slices.ContainsFunc(list.ExcludeDirs, matches)
			}
			wanted := (len(list.Include) == 0 || slices.ContainsFunc(list.Include, matches)) && !slices.ContainsFunc(list.Exclude, matches)
			if wanted && entry.Type == rootfs.File && sh.run.Can(sh.abs(name), rootfs.Read) {
				names, paths = append(names, name), append(paths, sh.abs(name))
			}
			return false
		}) && listed && complete
		return sh.reach(startup.Need{Op: startup.Read, Path: top, Dir: sh.isDir(top)}, nil)
	})
	contents, found := sh.run.ReadMany(paths), false
	for i, name := range names {
		content, ok := contents[paths[i]]
		// A search must leave work for the rest of the script.
		ok = ok && sh.budget > maxWork/32 && sh.spend(len(content)/32)
		if ok && list.Pattern.Match(content) {
			sh.print(name + list.End)
			found = true
		} else if !ok || !known(string(content)) {
			complete = false
		}
	}
	if !complete {
		sh.print(unknown + list.End)
	}
	if !complete && !found {
		return result.and(undecided)
	}
	return result.and(status{ok: text.Is(found)})
}

// readToEdit is read for sed -i. Fetching a file may take a pass over its layer, so of a whole tree only the first are.
func (sh *shell) readToEdit(name string) (string, status) {
	const maxFetches, maxSize = 24, 256 << 10
	if entry, _ := sh.stat(name); entry != nil && entry.Kept == nil && entry.Size > 0 {
		if sh.fetches++; sh.fetches > maxFetches || entry.Size > maxSize {
			return unknown, sh.reach(startup.Need{Op: startup.Read, Path: name}, nil)
		}
	}
	return sh.read(name)
}
