// Package containerfile spells a plan as the lines that make the same changes in a build.
package containerfile

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
)

// pathsPerLine keeps a command well below the kernel's limit on one argument, which a shell line is.
const pathsPerLine = 24

// Lines returns the instructions to append to the image's Containerfile. imageUser is the USER that it ends with.
func Lines(p *plan.Plan, edits []plan.Edit, settings []plan.Setting, imageUser string) []string {
	lines := steps(p.Tree, edits)
	asRoot := len(lines) > 0 && !slices.Contains([]string{"", "0", "root", "0:0", "root:root"}, imageUser)
	if asRoot {
		lines = slices.Insert(lines, 0, "USER 0")
	}
	lines = append(warnings(p, edits), lines...)
	user := ""
	if asRoot {
		user = imageUser
	}
	for _, setting := range settings {
		if setting.Name == "" {
			user = setting.After
		} else {
			lines = append(lines, instruction("ENV", setting.Name+"=", setting.After))
		}
	}
	if user != "" {
		lines = append(lines, instruction("USER", "", user))
	}
	return lines
}

// volumesAbove returns the volumes that hold a changed path. Some builders discard what a RUN does there.
func volumesAbove(p *plan.Plan, edits []plan.Edit) []string {
	return slices.DeleteFunc(slices.Clone(p.Config.Volumes), func(volume string) bool {
		top := p.Tree.Resolve(volume).Path
		return !slices.ContainsFunc(edits, func(edit plan.Edit) bool { return rootfs.Within(edit.Path, top) })
	})
}

func warnings(p *plan.Plan, edits []plan.Edit) []string {
	var lines []string
	for _, volume := range volumesAbove(p, edits) {
		lines = append(lines, comment("Warning: a builder may discard what a RUN changes below VOLUME ", volume, "."),
			"# Put these lines before that VOLUME line. If the base image has it, use uidready fix in their place.")
	}
	if len(edits) > 0 && p.Tree.Resolve("/bin/sh").Node == nil {
		lines = append(lines, "# Warning: the image has no shell to RUN these lines; make the changes in a build stage.")
	}
	for _, edit := range edits {
		if edit.After != nil && edit.After.Xattrs[rootfs.CapabilityXattr] != "" {
			lines = append(lines, comment("Warning: chown strips the file capability of ", edit.Path, "; set it again with setcap."))
		}
	}
	return lines
}

// batches gathers the paths that share a command, in the order in which the commands first come up.
type batches struct {
	commands [][]string
	paths    [][]string
}

func (b *batches) add(name string, command ...string) {
	at := slices.IndexFunc(b.commands, func(known []string) bool { return slices.Equal(known, command) })
	if at < 0 {
		at = len(b.commands)
		b.commands, b.paths = append(b.commands, command), append(b.paths, nil)
	}
	b.paths[at] = append(b.paths[at], name)
}

func (b *batches) lines() []string {
	var lines []string
	for at, command := range b.commands {
		for paths := range slices.Chunk(b.paths[at], pathsPerLine) {
			lines = append(lines, run(slices.Concat(command, paths)...))
		}
	}
	return lines
}

func steps(tree *rootfs.Tree, edits []plan.Edit) []string {
	var removals, dirs, files, owners, modes batches
	var additions []string
	trees := wholeTrees(tree, edits)
	for _, edit := range edits {
		old, now := edit.Before, edit.After
		if old != nil && (now == nil || old.Type != now.Type || old.Link != now.Link) {
			removals.add(edit.Path, "rm", "-rf")
			old = nil
		}
		switch {
		case now == nil:
			continue
		case trees[edit.Path]:
			owners.add(edit.Path, "chgrp", "-R", "0")
			modes.add(edit.Path, "chmod", "-R", "g=u")
			continue
		case isBelow(edit.Path, trees):
			continue
		case edit.File != nil:
			flags := fmt.Sprintf("--chown=%d:%d --chmod=%o", now.UID, now.GID, now.Mode)
			additions = append(additions, copyInstruction(flags, filepath.ToSlash(edit.File.Host), edit.Path))
			continue
		case now.Type == rootfs.Symlink:
			additions = append(additions, run("ln", "-s", "--", now.Link, edit.Path))
			continue
		case edit.Text != "":
			additions = append(additions, run("sh", "-c", `printf %s "$1" >"$2"`, "sh", edit.Text, edit.Path))
		case old == nil && now.Type == rootfs.Dir:
			dirs.add(edit.Path, "mkdir", "-p")
		case old == nil:
			files.add(edit.Path, "touch")
		}
		setMetadata(&owners, &modes, edit.Path, old, now)
	}
	return joinRuns(slices.Concat(removals.lines(), dirs.lines(), files.lines(), additions, owners.lines(), modes.lines()))
}

func setMetadata(owners, modes *batches, name string, old, now *rootfs.Node) {
	if old == nil {
		old = &rootfs.Node{Entry: &rootfs.Entry{}}
	}
	// Any chown strips a file capability, so the image needs no setcap to lose one.
	dropsCapability := old.Xattrs[rootfs.CapabilityXattr] != now.Xattrs[rootfs.CapabilityXattr]
	switch {
	case old.UID != now.UID || dropsCapability:
		owners.add(name, "chown", fmt.Sprintf("%d:%d", now.UID, now.GID))
	case old.GID != now.GID:
		owners.add(name, "chgrp", fmt.Sprint(now.GID))
	}
	if old.Mode != now.Mode || dropsCapability && now.Mode > 0o777 {
		modes.add(name, "chmod", fmt.Sprintf("%04o", now.Mode))
	}
}

// wholeTrees returns the tops of the changed trees on which "chgrp -R 0" and "chmod -R g=u" give exactly the plan.
func wholeTrees(tree *rootfs.Tree, edits []plan.Edit) map[string]bool {
	byPath := map[string]plan.Edit{}
	for _, edit := range edits {
		byPath[edit.Path] = edit
	}
	tops := map[string]bool{}
	for _, edit := range edits {
		if edit.After == nil || len(edit.After.Names()) == 0 || isBelow(edit.Path, tops) {
			continue
		}
		whole := true
		tree.Walk(edit.Path, func(name string, now *rootfs.Node) bool {
			old := now
			if change, changed := byPath[name]; changed {
				old = change.Before
				whole = whole && old != nil && change.File == nil && change.Text == "" && old.Type == now.Type && now.Type != rootfs.Symlink
			}
			whole = whole && (now.Type == rootfs.Symlink || isGroupAsOwner(old, now))
			return whole
		})
		tops[edit.Path] = whole
	}
	return tops
}

func isBelow(name string, tops map[string]bool) bool {
	for ; name != "/"; name = path.Dir(name) {
		if tops[path.Dir(name)] {
			return true
		}
	}
	return false
}

func isGroupAsOwner(old, now *rootfs.Node) bool {
	privileged := now.Type == rootfs.File && (now.Mode > 0o777 || now.Xattrs[rootfs.CapabilityXattr] != "")
	return !privileged && now.GID == 0 && now.UID == old.UID && now.Mode == old.Mode&^0o070|old.Mode&0o700>>3
}

// joinRuns chains neighbouring shell commands, so that a build ships each file once.
func joinRuns(lines []string) []string {
	const maxLine = 32 << 10
	var joined []string
	chained := 0
	for _, line := range lines {
		isShell := line[:4] == "RUN " && line[4] != '['
		if isShell && chained > 0 && chained+len(line) < maxLine {
			joined[len(joined)-1] += ` \`
			line = " && " + line[4:]
		} else {
			chained = 0
		}
		if isShell {
			chained += len(line)
		}
		joined = append(joined, line)
	}
	return joined
}
