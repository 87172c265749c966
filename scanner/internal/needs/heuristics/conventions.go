package heuristics

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

// readConventions adds the places that a program uses when no setting names another.
func (p *program) readConventions(hints []hint) {
	if own := p.run.Container.Own; own.UID != 0 && own.Name != "" {
		p.accounts = append(p.accounts, own.Name)
	}
	for _, name := range slices.Concat(p.names, p.accounts) {
		for _, parent := range []string{"/var/lib", "/var/log", "/var/cache", "/var/spool", "/run"} {
			dir := path.Join(parent, name)
			hints = append(hints, hint{dir, report.Evidence{Source: dir, Text: "is named after " + name}})
		}
	}
	// What the settings placed is fixed now: one default must not displace the next.
	placed := maps.Clone(p.placed)
	for _, h := range hints {
		p.readHint(h, placed)
	}
	p.readCompiledFiles(placed)
	if !p.placed[stateRole] {
		p.readOwnDirectories()
	}
}

// readHint weighs a directory by whether it was handed to an account, and whether the binary spells it out.
func (p *program) readHint(h hint, placed map[role]bool) {
	role := roleOfPath(h.dir)
	entry, presence := p.run.Stat(h.dir)
	if presence != startup.Present || entry.Type != rootfs.Dir || role == noRole || pathkind.IsShared(p.run.Resolve(h.dir)) {
		return
	}
	if rootfs.Within(p.run.Resolve(h.dir), "/run") {
		role = pidRole
	}
	if placed[role] || role == cacheRole && placed[stateRole] {
		return
	}
	mention, isWorkDir := p.mentionOf(h.dir), p.run.Resolve(h.dir) == p.run.Resolve(p.cmd.Dir)
	if mention == "" && !isWorkDir && p.isNative() && !p.isHandedOver(entry) {
		return
	}
	basis := startup.Prepared
	if p.isStateDir(h.dir) {
		basis = startup.StateDir
	}
	p.suggest(basis, h.dir, true, h.evidence)
	// A file that came with the package is as often read as written.
	if mention != "" && (p.run.IsDir(mention) || !p.holdsFiles(mention)) {
		p.suggest(startup.Default, h.dir, true, report.Evidence{Source: p.cmd.Path, Text: "has the default " + mention})
	}
	if h.evidence.Line > 0 && !p.isNative() {
		p.suggest(startup.Default, h.dir, true, h.evidence) // its unit stands in for a binary that could be searched
	}
	if isWorkDir {
		p.suggest(startup.Prepared, h.dir, true, report.Evidence{Source: "WORKDIR", Text: p.cmd.Dir})
	}
}

// isStateDir reports whether a directory lies where lasting data belongs, and is named after the program.
func (p *program) isStateDir(dir string) bool {
	return roleOfPath(dir) == stateRole && p.isNamedAfter(dir)
}

// mentionOf returns a compiled-in path at or below a directory, or "".
func (p *program) mentionOf(dir string) string {
	for _, mention := range p.compiledPaths() {
		rest, ok := strings.CutPrefix(mention, dir)
		if !ok {
			rest, ok = strings.CutPrefix(mention, "/var"+dir)
		}
		if ok && !strings.HasPrefix(rest, ".") { // /run/a.pid is not in /run/a
			return mention
		}
	}
	return ""
}

// readCompiledFiles adds the program's default pid and log files. Many programs go on without them.
func (p *program) readCompiledFiles(placed map[role]bool) {
	for _, mention := range p.compiledPaths() {
		role := roleOfPath(mention)
		if (role == pidRole || role == logRole) && path.Ext(mention) != "" && !placed[role] && p.isNamedAfter(mention) {
			evidence := report.Evidence{Source: p.cmd.Path, Text: "has the default " + mention}
			p.suggest(startup.Default, mention, false, evidence)
		}
	}
}

// readOwnDirectories looks near the program for an empty directory that the build handed to the image's user.
// Nobody does that for a directory that is only read.
func (p *program) readOwnDirectories() {
	own := p.run.Container.Own
	whose := "was handed to the image's user, " + p.run.Container.Image.Config.User
	if own.UID == 0 {
		whose = "lies where the program works"
	}
	var candidates []string
	for _, parent := range []string{"/", p.cmd.Dir, path.Dir(p.cmd.Path), path.Dir(path.Dir(p.cmd.Path))} {
		candidates = append(candidates, p.run.Glob(path.Join(parent, "*"))...)
	}
	for _, dir := range append(candidates, p.cmd.Dir) {
		entry, presence := p.run.Lstat(dir)
		role := roleOfKey(splitWords(path.Base(dir)))
		if presence != startup.Present || entry.Type != rootfs.Dir || entry.UID != own.UID || own.UID == 0 && pathkind.IsShared(dir) || p.holdsFiles(dir) {
			continue
		}
		evidence := report.Evidence{Source: dir, Text: "is empty, and " + whose}
		if role != noRole && role != inputRole && !p.placed[role] || dir == p.cmd.Dir {
			basis := startup.Prepared
			if own.UID == 0 && dir != p.cmd.Dir {
				basis = startup.Loss // root owns what nobody handed to it
			}
			p.suggest(basis, dir, true, evidence)
		}
	}
}
