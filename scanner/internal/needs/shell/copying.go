package shell

import (
	"cmp"
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

// duplicate makes the missing path to a copy of from, as far as that is known.
func (sh *shell) duplicate(from, to string) {
	if _, exists := sh.stat(from); exists == text.Yes && sh.walk(from, func(name string, _ *rootfs.Entry) bool { return sh.spend(statementCost + 2*(len(name)+len(to))) }) {
		sh.run.Copy(from, to)
		return
	}
	sh.hand(to)
}

// copier holds the options of one cp.
type copier struct {
	sh                                   *shell
	recursive, keeps, replaces, preserve bool
	// denials counts those of one source, which soon tell nothing new.
	denials int
}

func (sh *shell) cp(args []string) status {
	o := options.Parse(args[1:], "t target-directory S suffix")
	c := copier{sh: sh, recursive: o.Has("r R recursive a archive"), keeps: o.Has("n no-clobber ignore-existing u update"),
		replaces: o.Has("f force remove-destination"), preserve: o.Has("p preserve a archive")}
	if args[0] == "rsync" {
		o = options.Parse(args[1:], "e rsh exclude include exclude-from f filter")
		if len(o.Operands) != 2 || strings.Contains(o.Operands[1], ":") {
			return presumed
		}
		if strings.HasSuffix(o.Operands[0], "/") {
			o.Operands[0] += "."
		}
		c.replaces = true
		return sh.pairs(options.Set{Operands: o.Operands}, true, c.copy)
	}
	return sh.pairs(o, true, c.copy)
}

func (c *copier) copy(from, to string) status {
	sh := c.sh
	source, exists := sh.stat(from)
	target, taken := sh.stat(to)
	switch {
	case exists == text.No:
		return sh.missing(from)
	case sh.spent || c.denials > 3:
		return presumed
	case taken == text.Yes && c.keeps && target.Type != rootfs.Dir:
		return success
	case exists == text.Maybe || source.Type != rootfs.Dir:
		return c.copyFile(from, to)
	case !c.recursive:
		return failure
	}
	result := sh.attempt(startup.Need{Op: startup.Read, Path: from, Dir: true, Tree: taken != text.Yes}, nil)
	if taken != text.Yes {
		full := sh.abs(from)
		return result.then(func() status { return sh.makeEntry(to, true, func(target string) { sh.duplicate(full, target) }) })
	}
	names, complete := sh.entries(from)
	if !complete {
		return sh.fillDir(to)
	}
	result = result.and(each(names, func(name string) status {
		if entry, _ := sh.lstat(from + "/" + name); entry != nil && entry.Type == rootfs.Symlink {
			return sh.makeEntry(to+"/"+name, false, func(full string) { sh.run.Symlink(full, entry.Link) })
		}
		return c.copy(from+"/"+name, to+"/"+name)
	}))
	return result.then(func() status { return c.preserveTimes(to) })
}

func (c *copier) copyFile(from, to string) status {
	sh, before := c.sh, len(c.sh.causes)
	defer func() { c.denials += len(sh.causes) - before }()
	_, taken := sh.stat(to)
	source := sh.abs(from)
	if !known(from) && !known(to) && sh.isDir(path.Dir(to)) {
		return sh.attempt(startup.Need{Op: startup.Write, Path: path.Dir(to), Dir: true, Level: startup.Likely}, nil)
	}
	result := sh.reach(startup.Need{Op: startup.Read, Path: from}, nil)
	return result.then(func() status {
		switch {
		case taken == text.Yes && c.replaces && !sh.run.Can(sh.abs(to), rootfs.Write) && sh.run.Can(path.Dir(sh.abs(to)), rootfs.Write):
			return sh.makeEntry(to, false, func(full string) { sh.duplicate(source, full) })
		case taken == text.Yes:
			return sh.write(to, sh.content(from)).then(func() status { return c.preserveTimes(to) })
		}
		full := sh.abs(to)
		return sh.inExistingDir(to).then(func() status {
			need := startup.Need{Op: startup.Write, Path: to, Fresh: c.keeps || c.preserve || sh.absent[sh.resolve(to)]}
			return sh.attempt(need, func() {
				if entry, _ := sh.stat(source); entry != nil && entry.Type == rootfs.File {
					sh.run.Remove(full)
					sh.duplicate(source, full)
				}
			})
		})
	})
}

// preserveTimes is what -p does to a target that was there before. Only busybox lets its failure pass.
func (c *copier) preserveTimes(to string) status {
	if !c.preserve || c.sh.isApplet("cp") {
		return success
	}
	return c.sh.own(to, "copies times and modes onto it")
}

func (sh *shell) isApplet(name string) bool {
	return strings.HasPrefix(path.Base(sh.resolve(sh.findProgram(name))), "busybox")
}

func (sh *shell) install(args []string) status {
	o := options.Parse(args[1:], "m mode o owner g group t target-directory S suffix")
	mode := changeMode(0o755, o.Value("m mode"))
	giveAway := func(name string) func() status {
		return func() status { return sh.giveAway(o.Value("o owner"), o.Value("g group"), []string{name}, false) }
	}
	if o.Has("d directory") {
		return each(o.Operands, func(name string) status {
			result := sh.makeDir(name, mode, true)
			// It leaves the mode of a directory alone that has the right one already.
			if entry, _ := sh.stat(name); entry != nil && entry.Mode != mode {
				result = result.and(sh.own(name, "sets its mode with install -d"))
			}
			return result.then(giveAway(name))
		})
	}
	return sh.pairs(o, true, func(from, to string) status {
		content, result := sh.read(from)
		if o.Has("D") {
			result = result.and(sh.makeDir(path.Dir(to), 0o755, true))
		}
		return result.then(func() status {
			return sh.makeEntry(to, false, func(full string) {
				sh.run.SetContent(full, content)
				sh.run.SetMode(full, mode)
			})
		}).then(giveAway(to))
	})
}

// archiver models the programs that pack, unpack, fetch or generate files whose content cannot be known.
func archiver(name string) tool {
	switch name {
	case "tar":
		return (*shell).tar
	case "gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz":
		return (*shell).compress
	case "unzip":
		return func(sh *shell, args []string) status {
			o := options.Parse(args[1:], "d P")
			_, result := sh.read(o.Operand(0))
			if o.Has("l p t") {
				return result.and(sh.opaqueOutput(nil))
			}
			dir := cmp.Or(o.Value("d"), ".")
			return result.and(sh.makeDir(dir, 0o755, true)).then(func() status { return sh.fillDir(dir) })
		}
	case "curl":
		return (*shell).curl
	case "wget":
		return (*shell).wget
	case "openssl":
		return writesTo("-out -keyout")
	case "dd":
		return writesTo("of")
	}
	return nil
}

// writesTo is a program that writes the files named by some options, and otherwise prints.
func writesTo(flags string) tool {
	return func(sh *shell, args []string) status {
		result := sh.opaqueOutput(nil)
		for i, arg := range args {
			flag, name, joined := strings.Cut(arg, "=")
			if !joined && i+1 < len(args) {
				name = args[i+1]
			}
			if among(flag, flags) && name != "" && name != "-" {
				result = result.and(sh.write(name, unknown))
			}
		}
		return result
	}
}

func (sh *shell) tar(args []string) status {
	args = args[1:]
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		// In the old style each letter is an option of its own, and the values follow.
		letters, rest := args[0], args[1:]
		args = nil
		for _, letter := range letters {
			if args = append(args, "-"+string(letter)); strings.ContainsRune("fC", letter) && len(rest) > 0 {
				args, rest = append(args, rest[0]), rest[1:]
			}
		}
		args = append(args, rest...)
	}
	o := options.Parse(args, "f file C directory T X exclude strip-components owner group I")
	archive, dir := cmp.Or(o.Value("f file"), "-"), cmp.Or(o.Value("C directory"), ".")
	if !o.Has("c create r u") {
		_, result := sh.read(archive)
		if sh.print(unknown); !o.Has("x extract") || o.Has("O to-stdout") {
			return result
		}
		// The archive may hold only paths in directories further down.
		return result.then(func() status {
			if sh.resolve(dir) == "/" {
				return presumed
			}
			// GNU tar sets the times and mode of ".", which only its owner may. A shared parent cannot be opened for that.
			whole := len(o.Operands) == 0 && !o.Has("no-overwrite-dir strip-components k keep-old-files skip-old-files")
			if full := sh.resolve(dir); whole && !pathkind.IsShared(path.Dir(full)) && !sh.isApplet("tar") {
				sh.mustMakeItself(full)
			}
			return sh.fillDir(dir)
		})
	}
	result := each(o.Operands, func(name string) status {
		if !path.IsAbs(name) {
			name = dir + "/" + name
		}
		return sh.reach(startup.Need{Op: startup.Read, Path: name, Dir: sh.isDir(name), Tree: !o.Has("exclude X")}, nil)
	})
	if archive == "-" {
		return result.and(sh.opaqueOutput(nil))
	}
	return result.and(sh.write(archive, unknown))
}

func (sh *shell) compress(args []string) status {
	o := options.Parse(args[1:], "S suffix")
	sh.print(unknown)
	return each(o.Operands, func(name string) status {
		_, result := sh.read(name)
		if o.Has("c stdout t test l list") || name == "-" {
			return result
		}
		return result.then(func() status { return sh.fillDir(path.Dir(name)) })
	})
}
