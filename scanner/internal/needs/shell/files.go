package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func (sh *shell) abs(name string) string {
	if name == "" {
		return ""
	}
	return startup.Command{Dir: sh.dir}.Abs(name)
}

func (sh *shell) resolve(name string) string {
	if name = sh.abs(name); !known(name) || len(name) > maxPath || !sh.spend(len(name)) {
		return unknown
	}
	return sh.run.Resolve(name)
}

func (sh *shell) stat(name string) (*rootfs.Entry, text.Truth) { return sh.look(name, sh.run.Stat) }

func (sh *shell) lstat(name string) (*rootfs.Entry, text.Truth) { return sh.look(name, sh.run.Lstat) }

func (sh *shell) look(name string, stat func(string) (*rootfs.Entry, startup.Presence)) (*rootfs.Entry, text.Truth) {
	if name = sh.abs(name); len(name) > maxPath || !sh.spend(len(name)) {
		return nil, text.Maybe
	}
	entry, presence := stat(name)
	switch {
	case presence == startup.Present:
		return entry, text.Yes
	case presence == startup.Unseen, sh.mayBeFilled(name):
		return nil, text.Maybe
	}
	return nil, text.No
}

func (sh *shell) isDir(name string) bool {
	entry, _ := sh.stat(name)
	return entry != nil && entry.Type == rootfs.Dir
}

// hand notes that a program was given a path where it may make files that we do not see.
func (sh *shell) hand(name string) {
	if name = sh.resolve(name); known(name) && name != "/" && len(sh.handed) < maxCauses && !slices.Contains(sh.handed, name) {
		sh.handed = append(sh.handed, name)
	}
}

func (sh *shell) mayBeFilled(name string) bool {
	if len(sh.handed) == 0 || name == "" {
		return false
	}
	name = sh.run.Resolve(name)
	return slices.ContainsFunc(sh.handed, func(dir string) bool { return rootfs.Within(name, dir) })
}

// entries lists a directory, and says whether that is known to be all.
func (sh *shell) entries(dir string) (names []string, complete bool) {
	if !known(sh.abs(dir)) {
		return nil, false
	}
	if sh.run.Can(sh.abs(dir), rootfs.Read) {
		names = sh.run.ReadDir(sh.abs(dir))
	}
	sh.spend(8 * len(names))
	_, other := sh.stat(dir + "/\x00")
	return names, len(names) > 0 || other == text.No
}

// content gives a file's text, without regard to who may read it.
func (sh *shell) content(name string) string {
	content, ok := sh.run.ReadFile(sh.abs(name))
	if !ok || !sh.spend(len(content)/8) || text.Binary(content) {
		return unknown
	}
	return text.Bounded(content)
}

// reach does an operation on a path that has to exist.
func (sh *shell) reach(need startup.Need, effect func()) status {
	switch _, exists := sh.stat(need.Path); exists {
	case text.No:
		return sh.missing(need.Path)
	case text.Maybe:
		return presumed
	}
	return sh.attempt(need, effect)
}

func (sh *shell) read(name string) (string, status) {
	if content, ok := sh.pipes[name]; ok {
		return content, success
	}
	switch name {
	case "-", "/dev/stdin":
		return sh.stdin.all(), success
	case "/dev/null":
		return "", success
	}
	result := sh.reach(startup.Need{Op: startup.Read, Path: name}, nil)
	if result.ok == text.No {
		return "", result
	}
	return sh.content(name), result
}

// inExistingDir says whether a missing path could be made at all, by whomever.
func (sh *shell) inExistingDir(name string) status {
	if name == "" || slices.ContainsFunc(sh.unmade, func(c *cause) bool { return c.temp == sh.resolve(name) }) {
		return sh.missing(name)
	}
	if full := sh.resolve(name); known(full) {
		if _, exists := sh.stat(path.Dir(full)); exists == text.No {
			return sh.missing(name)
		}
	}
	return success
}

// open opens a file for writing. What is written is given to fill afterwards.
func (sh *shell) open(name string, appends bool) (fill func(written string), result status) {
	fill = func(string) {}
	full := sh.abs(name)
	if strings.HasPrefix(full, "/proc/sys/") || strings.HasPrefix(full, "/sys/") {
		return fill, sh.asRoot("SYS_ADMIN", "changes a setting of the kernel", setSysctlInPod)
	}
	if result = sh.inExistingDir(name); result.ok == text.No {
		return fill, result
	}
	_, exists := sh.stat(name)
	old, doubtful := "", sh.ceiling() < startup.Likely
	if exists != text.No && (appends || doubtful) {
		old = sh.content(name)
	}
	// An empty file made in advance would pass the script's test for it, and "set -C" refuses one.
	exclusive := sh.absent[sh.resolve(name)] || sh.options["noclobber"] && !appends
	need := startup.Need{Op: startup.Write, Path: name, Fresh: exists == text.No && exclusive}
	opened := false
	result = sh.attempt(need, func() {
		if opened = true; exists != text.Yes {
			sh.run.SetMode(full, 0o666&^sh.umask)
		}
	})
	return func(written string) {
		if appends {
			written = endLine(old) + written
		}
		if doubtful && exists == text.Yes {
			written = text.Either(old, written)
		}
		if opened && sh.spend(len(written)/8) {
			sh.run.SetContent(full, text.Bounded(written))
		}
	}, result
}

// endLine keeps what follows unknown text apart from it.
func endLine(s string) string {
	if strings.HasSuffix(s, unknown) {
		return s + "\n"
	}
	return s
}

func (sh *shell) write(name, content string) status {
	fill, result := sh.open(name, false)
	fill(content)
	return result
}

// replaceFile puts a new file in the place of an old one, as sed -i does.
func (sh *shell) replaceFile(name, content string) status {
	entry, _ := sh.stat(name)
	if sh.ceiling() < startup.Likely && strings.TrimSpace(content) != unknown {
		content = text.Either(sh.content(name), content)
	}
	full := sh.abs(name)
	return sh.reach(startup.Need{Op: startup.Replace, Path: name}, func() {
		sh.run.Remove(full)
		sh.run.SetContent(full, content)
		sh.run.SetMode(full, entry.Mode)
	})
}

// makeDir makes a directory. Without parents, it fails if the directory exists or its parent does not.
func (sh *shell) makeDir(name string, mode uint32, parents bool) status {
	_, exists := sh.stat(name)
	if inDir := sh.inExistingDir(name); name == "" || !parents && inDir.ok == text.No {
		return inDir
	}
	if exists == text.Yes && !parents {
		return failure
	}
	full := sh.abs(name)
	fresh := !parents && sh.atStake() >= checked
	if sh.absent[sh.resolve(name)] {
		fresh = sh.marksFirstRun(name)
	}
	return sh.attempt(startup.Need{Op: startup.Create, Path: name, Dir: true, Fresh: fresh}, func() {
		if exists != text.Yes {
			sh.run.SetMode(full, mode)
		}
	})
}

// fillDir makes files of unknown names in a directory.
func (sh *shell) fillDir(dir string) status {
	return sh.reach(startup.Need{Op: startup.Write, Path: dir, Dir: true}, func() { sh.hand(dir) })
}

// walk visits a path and what lies below it, and says whether the budget was enough.
func (sh *shell) walk(top string, visit func(name string, entry *rootfs.Entry) (descend bool)) bool {
	const maxVisits = 20000
	root, visits := sh.resolve(top), 0
	if !known(root) {
		return false
	}
	sh.run.Walk(root, func(name string, entry *rootfs.Entry) bool {
		if visits++; visits > maxVisits || !sh.spend(8) {
			return false
		}
		if name == root {
			return visit(top, entry)
		}
		return visit(strings.TrimSuffix(top, "/")+strings.TrimPrefix(name, strings.TrimSuffix(root, "/")), entry)
	})
	if visits > maxVisits {
		sh.gap("this command visits too many files to be followed to its end")
	}
	return visits <= maxVisits
}

// each does a step for every operand, as programs do that go on after an error.
func each(operands []string, step func(string) status) status {
	result := success
	for _, operand := range operands {
		result = result.and(step(operand))
	}
	return result
}

// then does the next step unless this one failed.
func (s status) then(next func() status) status {
	if s.ok == text.No {
		return s
	}
	return s.and(next())
}
