package shell

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// fileTool models the programs that make, change and remove files.
func fileTool(name string) tool {
	switch name {
	case "mkdir":
		return (*shell).mkdir
	case "touch", "truncate", "mkfifo":
		return (*shell).touch
	case "mktemp":
		return (*shell).mktemp
	case "tee":
		return (*shell).tee
	case "rm", "rmdir", "unlink":
		return (*shell).rm
	case "cp", "rsync":
		return (*shell).cp
	case "mv":
		return (*shell).mv
	case "ln":
		return (*shell).ln
	case "install":
		return (*shell).install
	case "chmod", "setfacl":
		return (*shell).chmod
	case "chown", "chgrp":
		return (*shell).chown
	case "patch":
		return (*shell).patch
	case "split":
		return (*shell).splitFile
	case "find":
		return (*shell).find
	}
	return nil
}

func (sh *shell) mkdir(args []string) status {
	o := options.Parse(args[1:], "m mode")
	mode := changeMode(0o777&^sh.umask, o.Value("m mode"))
	return each(o.Operands, func(name string) status { return sh.makeDir(name, mode, o.Has("p parents")) })
}

func (sh *shell) touch(args []string) status {
	o := options.Parse(args[1:], "d date r reference t s size m mode")
	if args[0] == "touch" {
		o = options.Parse(args[1:], "d date r reference t")
	}
	return each(o.Operands, func(name string) status {
		entry, exists := sh.stat(name)
		full := sh.abs(name)
		if exists == text.No && o.Has("c no-create") {
			return success
		}
		// The owner may always set a file's times.
		if exists == text.Yes && sh.run.Container.Identity.Owns(entry) && !sh.run.Container.ReadOnly(sh.resolve(name)) {
			return success
		}
		return sh.inExistingDir(name).then(func() status {
			need := startup.Need{Op: startup.Write, Path: name, Dir: sh.isDir(name)}
			need.Fresh = args[0] == "mkfifo" || exists == text.No && sh.absent[sh.resolve(name)] && sh.marksFirstRun(name)
			return sh.attempt(need, func() {
				if exists == text.No && args[0] == "touch" {
					sh.run.SetContent(full, "")
				}
			})
		})
	})
}

var placeholders = regexp.MustCompile(`X{3,}`)

func (sh *shell) mktemp(args []string) status {
	o := options.Parse(args[1:], "p suffix")
	template := cmp.Or(o.Operand(0), "tmp.XXXXXXXXXX")
	if len(o.Operands) == 0 || o.Has("p t tmpdir") {
		template = cmp.Or(o.Value("p tmpdir"), sh.value("TMPDIR"), "/tmp") + "/" + template
	}
	sh.temps++
	dir, base := path.Split(template)
	name := dir + placeholders.ReplaceAllLiteralString(base, fmt.Sprintf("%06d", sh.temps)) + o.Value("suffix")
	full, result := sh.abs(name), success
	if !o.Has("u dry-run") {
		result = sh.attempt(startup.Need{Op: startup.Write, Path: cmp.Or(dir, "."), Dir: true}, func() {
			if o.Has("d directory") {
				sh.run.MakeDir(full)
			} else {
				sh.run.SetContent(full, "")
			}
		})
	}
	// Whatever uses the name depends on this step, so it is given even after a failure.
	if result.ok == text.No && len(result.causes) > 0 && len(sh.unmade) < maxCauses {
		result.causes[0].path, result.causes[0].temp = full, sh.resolve(full)
		sh.unmade = append(sh.unmade, result.causes[0])
	}
	sh.println(name)
	return result
}

func (sh *shell) rm(args []string) status {
	o := options.Parse(args[1:], "")
	return each(o.Operands, func(name string) status {
		entry, exists := sh.lstat(name)
		switch {
		case exists == text.Maybe:
			return presumed
		case exists == text.No && o.Has("f force"):
			return success
		case exists == text.No:
			return sh.missing(name)
		case entry.Type == rootfs.Dir && args[0] != "rmdir" && !o.Has("r R recursive d"):
			return failure
		}
		return sh.remove(name, entry)
	})
}

// remove unlinks a path and what lies below it.
func (sh *shell) remove(name string, entry *rootfs.Entry) status {
	result := success
	if entry.Type == rootfs.Dir {
		var closed []string
		sh.walk(name, func(inner string, e *rootfs.Entry) bool {
			if e.Type == rootfs.Dir && len(closed) == 0 && !sh.run.Can(sh.abs(inner), rootfs.Write) && len(sh.run.ReadDir(sh.abs(inner))) > 0 {
				closed = append(closed, inner)
			}
			return len(closed) == 0
		})
		result = each(closed, func(dir string) status {
			return sh.attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true, Tree: true}, nil)
		})
	}
	full, sure := sh.abs(name), sh.ceiling() >= startup.Likely
	return result.then(func() status {
		return sh.attempt(startup.Need{Op: startup.Replace, Path: name}, func() {
			if sure {
				sh.run.Remove(full)
			}
		})
	})
}

// pairs does a step for each source of cp, mv, ln or install, and the path that it goes to.
func (sh *shell) pairs(o options.Set, intoLinks bool, step func(from, to string) status) status {
	sources, target := o.Operands, o.Value("t target-directory")
	if target == "" {
		if len(sources) < 2 {
			return failure
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	entry, _ := sh.lstat(target)
	isLink := entry != nil && entry.Type == rootfs.Symlink
	into := len(sources) > 1 || o.Has("t target-directory") || sh.isDir(target) && !o.Has("T no-target-directory") && (intoLinks || !isLink)
	return each(sources, func(from string) status {
		if into {
			return step(from, strings.TrimSuffix(target, "/")+"/"+path.Base(from))
		}
		return step(from, target)
	})
}

// makeEntry puts something new at a path, in the place of what is there.
func (sh *shell) makeEntry(name string, isDir bool, effect func(full string)) status {
	full := sh.abs(name)
	need := startup.Need{Op: startup.Create, Path: name, Dir: isDir, Fresh: true}
	if _, exists := sh.lstat(name); exists == text.Yes {
		need = startup.Need{Op: startup.Replace, Path: name}
	} else if inDir := sh.inExistingDir(name); inDir.ok == text.No {
		return inDir
	}
	return sh.attempt(need, func() {
		if sh.run.Resolve(full) != "/" {
			sh.run.Remove(full)
			effect(full)
		}
	})
}

func (sh *shell) ln(args []string) status {
	o := options.Parse(args[1:], "t target-directory S suffix")
	if len(o.Operands) == 1 && !o.Has("t target-directory") {
		o.Operands = append(o.Operands, ".")
	}
	return sh.pairs(o, !o.Has("n no-dereference"), func(from, to string) status {
		if _, exists := sh.lstat(to); exists == text.Yes && !o.Has("f force") {
			return failure
		}
		if !o.Has("s symbolic") || o.Has("r relative") {
			from = sh.abs(from)
		}
		return sh.makeEntry(to, false, func(full string) {
			if known(from) && len(from) <= maxPath {
				sh.run.Symlink(full, from)
			} else {
				sh.hand(full)
			}
		})
	})
}

func (sh *shell) mv(args []string) status {
	o := options.Parse(args[1:], "t target-directory S suffix")
	return sh.pairs(o, true, func(from, to string) status {
		entry, exists := sh.lstat(from)
		if exists == text.No {
			return sh.missing(from)
		}
		source, result := sh.abs(from), presumed
		if exists == text.Yes {
			result = sh.attempt(startup.Need{Op: startup.Replace, Path: from}, nil)
		}
		return result.then(func() status {
			return sh.makeEntry(to, entry != nil && entry.Type == rootfs.Dir, func(full string) {
				sh.duplicate(source, full)
				sh.run.Remove(source)
			})
		})
	})
}
