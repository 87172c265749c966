package containerfile

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
)

// pathsWidth is how much of a line the paths of one command may fill.
const pathsWidth = 100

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
		for paths := b.paths[at]; len(paths) > 0; {
			n := 1
			for n < len(paths) && len(strings.Join(paths[:n+1], " ")) <= pathsWidth {
				n++
			}
			lines, paths = append(lines, run(slices.Concat(command, paths[:n])...)), paths[n:]
		}
	}
	return lines
}

// script gathers the commands that carry out edits, as root.
type script struct {
	escape escape
	// root stands before each path, where the edits are prepared outside the image.
	root string

	removals, dirs, files, owners, modes batches
	additions                            []string
}

func newScript(tree *rootfs.Tree, edits []plan.Edit, e escape) *script {
	s := &script{escape: e}
	trees := wholeTrees(tree, edits)
	for _, edit := range edits {
		if mode := trees[edit.Path]; mode != "" {
			s.addTree(edit.Path, mode)
		} else if !isBelow(edit.Path, trees) {
			s.add(edit, tree)
		}
	}
	return s
}

func (s *script) addTree(top, mode string) {
	s.owners.add(s.root+top, "chgrp", "-R", "0")
	s.modes.add(s.root+top, "chmod", "-R", mode)
}

func (s *script) add(edit plan.Edit, tree *rootfs.Tree) {
	name, old, now := s.root+edit.Path, edit.Before, edit.After
	if replaces(edit) {
		s.removals.add(name, "rm", "-rf")
		old = nil
	}
	switch {
	case now == nil:
		return
	case edit.File != nil:
		s.additions = append(s.additions, s.escape.copy(ownerAndMode(now), filepath.ToSlash(edit.File.Host), name))
		return
	case now.Type == rootfs.Symlink:
		s.additions = append(s.additions, run("ln", "-s", "--", now.Link, name))
		return
	case edit.Text != "":
		s.additions = append(s.additions, write(name, edit.Text))
	case old == nil && now.Type == rootfs.Dir:
		s.dirs.add(name, "mkdir", "-p")
	case old == nil:
		s.files.add(name, "touch")
	}
	if old == nil {
		old = &rootfs.Node{Entry: &rootfs.Entry{}}
		if parent := tree.Lookup(path.Dir(edit.Path)); parent != nil && parent.Mode&rootfs.Setgid != 0 {
			old.GID = parent.GID
		}
	}
	s.setMetadata(name, old, now)
}

// replaces reports whether an edit takes away what the image has at its path.
func replaces(edit plan.Edit) bool {
	old, now := edit.Before, edit.After
	return old != nil && (now == nil || old.Type != now.Type || old.Link != now.Link)
}

func ownerAndMode(n *rootfs.Node) string {
	return fmt.Sprintf("--chown=%d:%d --chmod=%o", n.UID, n.GID, n.Mode)
}

func (s *script) setMetadata(name string, old, now *rootfs.Node) {
	// Any chown strips a file capability, so the image needs no setcap to lose one. It strips setuid too.
	chowns := old.UID != now.UID || old.Xattrs[rootfs.CapabilityXattr] != now.Xattrs[rootfs.CapabilityXattr]
	switch {
	case chowns:
		s.owners.add(name, "chown", fmt.Sprintf("%d:%d", now.UID, now.GID))
	case old.GID != now.GID:
		s.owners.add(name, "chgrp", fmt.Sprint(now.GID))
	}
	if old.Mode != now.Mode || (chowns || old.GID != now.GID) && now.Type == rootfs.File && now.Mode > 0o777 {
		s.modes.add(name, "chmod", fmt.Sprintf("%04o", now.Mode))
	}
}

func (s *script) commands() []string {
	return slices.Concat(s.removals.lines(), s.dirs.lines(), s.files.lines(), s.additions, s.owners.lines(), s.modes.lines())
}

// lines chains neighbouring shell commands, so that a build ships each file once.
func (s *script) lines() []string {
	const maxLine = 32 << 10 // well below the kernel's limit on one argument, which a shell line is
	var joined []string
	chained := 0
	for _, line := range s.commands() {
		isShell := line[:4] == "RUN " && line[4] != '['
		if isShell && chained > 0 && chained+len(line) < maxLine {
			joined[len(joined)-1] += " " + string(s.escape)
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

// runsIn reports whether an image has the shell and the programs that the script takes.
func (s *script) runsIn(tree *rootfs.Tree, searchPath []string) bool {
	return tree.Resolve("/bin/sh").Node != nil && !slices.ContainsFunc(s.commands(), func(line string) bool {
		command, isRun := strings.CutPrefix(line, "RUN ")
		program := strings.Trim(strings.Fields(command)[0], `[",`)
		return isRun && program != "echo" && !slices.ContainsFunc(searchPath, func(dir string) bool { return tree.Resolve(path.Join(dir, program)).Node != nil })
	})
}

// treeModes are the arguments of chmod -R that are tried on a tree, with the group's bits that each leaves on a node.
var treeModes = []struct {
	argument string
	group    func(n *rootfs.Node) uint32
}{
	{"g=u", func(n *rootfs.Node) uint32 { return n.Mode & 0o700 >> 3 }},
	{"g+rX", func(n *rootfs.Node) uint32 { return n.Mode&0o070 | 0o040 | searchBit(n) }},
	{"g+rwX", func(n *rootfs.Node) uint32 { return n.Mode&0o070 | 0o060 | searchBit(n) }},
}

func searchBit(n *rootfs.Node) uint32 {
	if n.Type == rootfs.Dir || n.Mode&0o111 != 0 {
		return 0o010
	}
	return 0
}

// wholeTrees returns the tops of the changed trees on which "chgrp -R 0" and a "chmod -R" give exactly the plan, each with that mode.
func wholeTrees(tree *rootfs.Tree, edits []plan.Edit) map[string]string {
	byPath := map[string]plan.Edit{}
	for _, edit := range edits {
		byPath[edit.Path] = edit
	}
	tops := map[string]string{}
	for _, edit := range edits {
		if edit.After == nil || len(edit.After.Names()) == 0 {
			continue
		}
		for _, mode := range treeModes {
			whole, changes, nodes := tops[edit.Path] == "" && !isBelow(edit.Path, tops), 0, 0
			tree.Walk(edit.Path, func(name string, now *rootfs.Node) bool {
				old := now
				nodes++
				if change, changed := byPath[name]; changed {
					old, changes = change.Before, changes+1
					whole = whole && old != nil && change.File == nil && change.Text == "" && old.Type == now.Type && now.Type != rootfs.Symlink
				}
				whole = whole && (now.Type == rootfs.Symlink || isRegrouped(old, now, mode.group(old)))
				return whole
			})
			// A build ships again all that -R touches, which a few changes in a large tree are not worth.
			const few = 12
			if whole && changes > min(few, nodes/2) {
				tops[edit.Path] = mode.argument
			}
		}
	}
	return tops
}

func isBelow(name string, tops map[string]string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if tops[path.Dir(name)] != "" {
			return true
		}
	}
	return false
}

func isRegrouped(old, now *rootfs.Node, groupBits uint32) bool {
	privileged := now.Type == rootfs.File && (now.Mode > 0o777 || now.Xattrs[rootfs.CapabilityXattr] != "")
	return !privileged && now.GID == 0 && now.UID == old.UID && now.Mode == old.Mode&^0o070|groupBits
}
