package programs

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func (p proc) mkdir(args []string) status {
	o := options.Parse(args[1:], "m mode")
	mode := changeMode(0o777&^p.Umask, o.Value("m mode"))
	return process.Each(o.Operands, func(name string) status { return p.MakeDir(name, mode, o.Has("p parents")) })
}

func (p proc) touch(args []string) status {
	o := options.Parse(args[1:], "d date r reference t s size m mode")
	if args[0] == "touch" {
		o = options.Parse(args[1:], "d date r reference t")
	}
	return process.Each(o.Operands, func(name string) status {
		entry, exists := p.Stat(name)
		full := p.Abs(name)
		if exists == text.No && o.Has("c no-create") {
			return success
		}
		if exists == text.Yes && args[0] == "touch" && o.Has("d date r reference t a m") {
			return p.own(name, "sets its times with touch")
		}
		// The owner may always set a file's times.
		if exists == text.Yes && p.Run.Container.Identity.Owns(entry) && !p.Run.Container.ReadOnly(p.Resolve(name)) {
			return success
		}
		return p.InExistingDir(name).Then(func() status {
			need := startup.Need{Op: startup.Write, Path: name, Dir: p.IsDir(name)}
			need.Fresh = args[0] == "mkfifo" || exists == text.No && p.Absent[p.Resolve(name)] && p.MarksFirstRun(name)
			return p.Attempt(need, func() {
				if exists == text.No && args[0] == "touch" {
					p.Run.SetContent(full, "")
				}
			})
		})
	})
}

var placeholders = regexp.MustCompile(`X{3,}`)

func (p proc) mktemp(args []string) status {
	o := options.Parse(args[1:], "p suffix")
	template := cmp.Or(o.Operand(0), "tmp.XXXXXXXXXX")
	if len(o.Operands) == 0 || o.Has("p t tmpdir") {
		template = cmp.Or(o.Value("p tmpdir"), p.Getenv("TMPDIR"), "/tmp") + "/" + template
	}
	p.Temps++
	dir, base := path.Split(template)
	name := dir + placeholders.ReplaceAllLiteralString(base, fmt.Sprintf("%06d", p.Temps)) + o.Value("suffix")
	full, result := p.Abs(name), success
	if !o.Has("u dry-run") {
		result = p.Attempt(startup.Need{Op: startup.Write, Path: cmp.Or(dir, "."), Dir: true}, func() {
			if o.Has("d directory") {
				p.Run.MakeDir(full)
			} else {
				p.Run.SetContent(full, "")
			}
		})
	}
	// Whatever uses the name depends on this step, so it is given even after a failure.
	p.NoteUnmadeTemp(full, result)
	p.Println(name)
	return result
}

func (p proc) rm(args []string) status {
	o := options.Parse(args[1:], "")
	return process.Each(o.Operands, func(name string) status {
		entry, exists := p.Lstat(name)
		switch {
		case exists == text.Maybe:
			return presumed
		case exists == text.No && o.Has("f force"):
			return success
		case exists == text.No:
			return p.Missing(name)
		case entry.Type == rootfs.Dir && args[0] != "rmdir" && !o.Has("r R recursive d"):
			return failure
		}
		return p.remove(name, entry)
	})
}

// remove unlinks a path and what lies below it.
func (p proc) remove(name string, entry *rootfs.Entry) status {
	result := success
	if entry.Type == rootfs.Dir {
		var closed []string
		p.Walk(name, func(inner string, e *rootfs.Entry) bool {
			if e.Type == rootfs.Dir && len(closed) == 0 && !p.Run.Can(p.Abs(inner), rootfs.Write) && len(p.Run.ReadDir(p.Abs(inner))) > 0 {
				closed = append(closed, inner)
			}
			return len(closed) == 0
		})
		result = process.Each(closed, func(dir string) status {
			return p.Attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true, Tree: true}, nil)
		})
	}
	full, sure := p.Abs(name), p.Ceiling() >= startup.Likely
	return result.Then(func() status {
		return p.Attempt(startup.Need{Op: startup.Replace, Path: name}, func() {
			if sure {
				p.Run.Remove(full)
			}
		})
	})
}

// pairs does a step for each source of cp, mv, ln or install, and the path that it goes to.
func (p proc) pairs(o options.Set, intoLinks bool, step func(from, to string) status) status {
	sources, target := o.Operands, o.Value("t target-directory")
	if target == "" {
		if len(sources) < 2 {
			return failure
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	entry, _ := p.Lstat(target)
	isLink := entry != nil && entry.Type == rootfs.Symlink
	into := len(sources) > 1 || o.Has("t target-directory") || p.IsDir(target) && !o.Has("T no-target-directory") && (intoLinks || !isLink)
	return process.Each(sources, func(from string) status {
		if into {
			return step(from, strings.TrimSuffix(target, "/")+"/"+path.Base(from))
		}
		return step(from, target)
	})
}

// makeEntry puts something new at a path, in the place of what is there.
func (p proc) makeEntry(name string, isDir bool, effect func(full string)) status {
	full := p.Abs(name)
	need := startup.Need{Op: startup.Create, Path: name, Dir: isDir, Fresh: true}
	if _, exists := p.Lstat(name); exists == text.Yes {
		need = startup.Need{Op: startup.Replace, Path: name}
	} else if inDir := p.InExistingDir(name); inDir.OK == text.No {
		return inDir
	}
	return p.Attempt(need, func() {
		if p.Run.Resolve(full) != "/" {
			p.Run.Remove(full)
			effect(full)
		}
	})
}

func (p proc) ln(args []string) status {
	o := options.Parse(args[1:], "t target-directory S suffix")
	if len(o.Operands) == 1 && !o.Has("t target-directory") {
		o.Operands = append(o.Operands, ".")
	}
	return p.pairs(o, !o.Has("n no-dereference"), func(from, to string) status {
		if _, exists := p.Lstat(to); exists == text.Yes && !o.Has("f force") {
			return failure
		}
		if !o.Has("s symbolic") || o.Has("r relative") {
			from = p.Abs(from)
		}
		return p.makeEntry(to, false, func(full string) {
			if text.Known(from) && len(from) <= rootfs.MaxPath {
				p.Run.Symlink(full, from)
			} else {
				p.MarkUnseen(full)
			}
		})
	})
}

func (p proc) mv(args []string) status {
	o := options.Parse(args[1:], "t target-directory S suffix")
	return p.pairs(o, true, func(from, to string) status {
		entry, exists := p.Lstat(from)
		if exists == text.No {
			return p.Missing(from)
		}
		source, result := p.Abs(from), presumed
		if exists == text.Yes {
			result = p.Attempt(startup.Need{Op: startup.Replace, Path: from}, nil)
		}
		return result.Then(func() status {
			return p.makeEntry(to, entry != nil && entry.Type == rootfs.Dir, func(full string) {
				p.duplicate(source, full)
				p.Run.Remove(source)
			})
		})
	})
}

// writeUnknown writes unknown text into a file, or to the output for "-".
func (p proc) writeUnknown(name string) status {
	if name == "-" {
		return success
	}
	return p.Write(name, unknown)
}

func (p proc) dos2unix(args []string) status {
	o := options.Parse(args[1:], "")
	if !o.Only("q quiet k keepdate f force") || len(o.Operands) == 0 {
		return p.OpaqueOutput()
	}
	return process.Each(o.Operands, func(name string) status {
		return p.ReplaceFile(name, strings.ReplaceAll(p.Content(name), "\r\n", "\n"))
	})
}
