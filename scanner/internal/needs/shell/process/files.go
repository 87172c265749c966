package process

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// Abs joins a path to the working directory.
func (p *Process) Abs(name string) string {
	if name == "" {
		return ""
	}
	return startup.Command{Dir: p.Dir}.Abs(name)
}

// Resolve gives a path with its links resolved, or unknown text.
func (p *Process) Resolve(name string) string {
	if name = p.Abs(name); !text.Known(name) || len(name) > rootfs.MaxPath || !p.Spend(len(name)) {
		return unknown
	}
	return p.Run.Resolve(name)
}

// Stat gives what lies at a path by now, links followed.
func (p *Process) Stat(name string) (*rootfs.Entry, text.Truth) { return p.look(name, p.Run.Stat) }

// Lstat is Stat without following the last link.
func (p *Process) Lstat(name string) (*rootfs.Entry, text.Truth) { return p.look(name, p.Run.Lstat) }

func (p *Process) look(name string, stat func(string) (*rootfs.Entry, startup.Presence)) (*rootfs.Entry, text.Truth) {
	if name = p.Abs(name); len(name) > rootfs.MaxPath || !p.Spend(len(name)) {
		return nil, text.Maybe
	}
	entry, presence := stat(name)
	switch {
	case presence == startup.Present:
		return entry, text.Yes
	case presence == startup.Unseen, p.MayBeFilled(name):
		return nil, text.Maybe
	}
	return nil, text.No
}

// IsDir says whether a path is known to be a directory.
func (p *Process) IsDir(name string) bool {
	entry, _ := p.Stat(name)
	return entry != nil && entry.Type == rootfs.Dir
}

// MarkUnseen notes that a program was given a path where it may make files that we do not see.
func (p *Process) MarkUnseen(name string) {
	if name = p.Resolve(name); text.Known(name) && name != "/" && len(p.unseen) < maxCauses && !slices.Contains(p.unseen, name) {
		p.unseen = append(p.unseen, name)
	}
}

// MayBeFilled says whether a program may have made a path unseen.
func (p *Process) MayBeFilled(name string) bool {
	if len(p.unseen) == 0 || name == "" {
		return false
	}
	name = p.Run.Resolve(name)
	return slices.ContainsFunc(p.unseen, func(dir string) bool { return rootfs.Within(name, dir) })
}

// Entries lists a directory, and says whether that is known to be all.
func (p *Process) Entries(dir string) (names []string, complete bool) {
	if !text.Known(p.Abs(dir)) {
		return nil, false
	}
	if p.Run.Can(p.Abs(dir), rootfs.Read) {
		names = p.Run.ReadDir(p.Abs(dir))
	}
	p.Spend(8 * len(names))
	_, other := p.Stat(dir + "/\x00")
	return names, len(names) > 0 || other == text.No
}

// Content gives a file's text, without regard to who may read it.
func (p *Process) Content(name string) string { return text.Bounded(p.wholeText(name)) }

func (p *Process) wholeText(name string) string {
	content, ok := p.Run.ReadFile(p.Abs(name))
	if !ok || !p.Spend(len(content)/8) || text.Binary(content) {
		return unknown
	}
	return content
}

// AttemptExisting does an operation on a path that has to exist.
func (p *Process) AttemptExisting(need startup.Need, effect func()) Status {
	switch _, exists := p.Stat(need.Path); exists {
	case text.No:
		return p.Missing(need.Path)
	case text.Maybe:
		if !text.Known(p.Abs(need.Path)) && p.Impact() >= Ignored {
			p.Note("a path that this line uses could not be worked out")
		}
		return Presumed
	}
	return p.Attempt(need, effect)
}

func (p *Process) Read(name string) (string, Status) {
	if content, ok := p.Pipes[name]; ok {
		return content, Success
	}
	switch name {
	case "-", "/dev/stdin":
		return p.Stdin.All(), Success
	case "/dev/null":
		return "", Success
	}
	result := p.AttemptExisting(startup.Need{Op: startup.Read, Path: name}, nil)
	if result.OK == text.No {
		return "", result
	}
	return p.Content(name), result
}

// InExistingDir says whether a missing path could be made at all, by whomever.
func (p *Process) InExistingDir(name string) Status {
	if name == "" || slices.ContainsFunc(p.unmade, func(c *Cause) bool { return c.temp == p.Resolve(name) }) {
		return p.Missing(name)
	}
	if full := p.Resolve(name); text.Known(full) {
		if _, exists := p.Stat(path.Dir(full)); exists == text.No {
			return p.Missing(name)
		}
	}
	return Success
}

// Open opens a file for writing. What is written is given to fill afterwards.
func (p *Process) Open(name string, appends, noclobber bool) (fill func(written string), result Status) {
	fill = func(string) {}
	full := p.Abs(name)
	if name := platform.SysctlAt(full); name != "" || strings.HasPrefix(full, "/sys/") {
		return fill, p.SetSysctl(name)
	}
	if result = p.InExistingDir(name); result.OK == text.No {
		return fill, result
	}
	_, exists := p.Stat(name)
	old, doubtful := "", p.Ceiling() < startup.Likely
	if exists != text.No && (appends || doubtful) {
		old = p.Content(name)
	}
	// An empty file made in advance would pass the script's test for it, and "set -C" refuses one.
	exclusive := p.Absent[p.Resolve(name)] || noclobber && !appends
	need := startup.Need{Op: startup.Write, Path: name, Fresh: exists == text.No && exclusive}
	opened := false
	result = p.Attempt(need, func() {
		if opened = true; exists != text.Yes {
			p.Run.SetMode(full, 0o666&^p.Umask)
		}
	})
	return func(written string) {
		if appends {
			written = EndLine(old) + written
		}
		if doubtful && exists == text.Yes {
			written = text.Either(old, written)
		}
		if opened && p.Spend(len(written)/8) {
			p.Run.SetContent(full, text.Bounded(written))
		}
	}, result
}

// EndLine keeps what follows unknown text apart from it.
func EndLine(s string) string {
	if strings.HasSuffix(s, unknown) {
		return s + "\n"
	}
	return s
}

func (p *Process) Write(name, content string) Status {
	fill, result := p.Open(name, false, false)
	fill(content)
	return result
}

// ReplaceFile puts a new file in the place of an old one, as sed -i does.
func (p *Process) ReplaceFile(name, content string) Status {
	entry, _ := p.Stat(name)
	if p.Ceiling() < startup.Likely && strings.TrimSpace(content) != unknown {
		content = text.Either(p.Content(name), content)
	}
	full := p.Abs(name)
	return p.AttemptExisting(startup.Need{Op: startup.Replace, Path: name}, func() {
		p.Run.Remove(full)
		p.Run.SetContent(full, content)
		p.Run.SetMode(full, entry.Mode)
	})
}

// MakeDir makes a directory. Without parents, it fails if the directory exists or its parent does not.
func (p *Process) MakeDir(name string, mode uint32, parents bool) Status {
	_, exists := p.Stat(name)
	if inDir := p.InExistingDir(name); name == "" || !parents && inDir.OK == text.No {
		return inDir
	}
	if exists == text.Yes && !parents {
		return Failure
	}
	full := p.Abs(name)
	fresh := !parents && p.Impact() >= Checked
	if p.Absent[p.Resolve(name)] {
		fresh = p.MarksFirstRun(name)
	}
	return p.Attempt(startup.Need{Op: startup.Create, Path: name, Dir: true, Fresh: fresh}, func() {
		if exists != text.Yes {
			p.Run.SetMode(full, mode)
		}
	})
}

// FillDir makes files of unknown names in a directory.
func (p *Process) FillDir(dir string) Status {
	return p.AttemptExisting(startup.Need{Op: startup.Write, Path: dir, Dir: true}, func() { p.MarkUnseen(dir) })
}

// Walk visits a path and what lies below it, and says whether the budget was enough.
func (p *Process) Walk(top string, visit func(name string, entry *rootfs.Entry) (descend bool)) bool {
	const maxVisits = 20000
	root, visits := p.Resolve(top), 0
	if !text.Known(root) {
		return false
	}
	p.Run.Walk(root, func(name string, entry *rootfs.Entry) bool {
		if visits++; visits > maxVisits || !p.Spend(8) {
			return false
		}
		if name == root {
			return visit(top, entry)
		}
		return visit(strings.TrimSuffix(top, "/")+strings.TrimPrefix(name, strings.TrimSuffix(root, "/")), entry)
	})
	if visits > maxVisits {
		p.Gap("this command visits too many files to be followed to its end")
	}
	return visits <= maxVisits
}

// Chdir enters a directory, if one is given. A physical one has its links resolved.
func (p *Process) Chdir(dir string, physical bool) Status {
	if dir == "" {
		return Success
	}
	result := p.AttemptExisting(startup.Need{Op: startup.Search, Path: dir, Dir: true}, nil)
	if result.HasNeed() && p.Impact() == Ignored && !p.Silenced {
		// All that follows depends on it.
		for _, c := range result.Causes {
			c.ceiling = min(c.ceiling, startup.Likely)
		}
		p.Blame(result.Causes)
		result = Success
	}
	switch {
	case result.OK == text.No && p.Handling < Ignored:
	case result.OK == text.No:
		// What follows was meant for that directory, and tells nothing about this one.
		p.Dir = "/" + unknown
	case physical && text.Known(dir):
		p.Dir = p.Resolve(dir)
	case strings.HasPrefix(dir, unknown) || len(p.Abs(dir)) > rootfs.MaxPath:
		p.Dir = "/" + unknown
	default:
		p.Dir = path.Clean(p.Abs(dir))
	}
	return result
}

// IsNowhere says whether a path in an unknown directory is missing whichever that is, since nothing has its name.
// Scripts ask a program for its data directory, and look there to tell the first start.
func (p *Process) IsNowhere(name string) bool {
	const maxSearches = 8
	base := path.Base(name)
	if !strings.HasPrefix(name, unknown+"/") || !text.Known(base) || base == "." || base == ".." || p.Started > 0 || len(p.unseen) > 0 ||
		len(p.Run.Container.Pod.Mounts) > 0 || p.searches == maxSearches {
		return false
	}
	nowhere := !p.madeUnseen[base]
	p.searches++
	p.Run.Walk("/", func(other string, _ *rootfs.Entry) bool {
		nowhere = nowhere && path.Base(other) != base
		return nowhere
	})
	return nowhere
}
