package programs

import (
	"path"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// duplicate makes the missing path to a copy of from, as far as that is known.
func (p proc) duplicate(from, to string) {
	if _, exists := p.Stat(from); exists == text.Yes && p.Walk(from, func(name string, _ *rootfs.Entry) bool { return p.Spend(process.StatementCost + 2*(len(name)+len(to))) }) {
		p.Run.Copy(from, to)
		return
	}
	p.MarkUnseen(to)
}

// copier holds the options of one cp.
type copier struct {
	p                                    proc
	recursive, keeps, replaces, preserve bool
	// denials counts those of one source, which soon tell nothing new.
	denials int
}

func (p proc) cp(args []string) status {
	o := options.Parse(args[1:], "t target-directory S suffix")
	c := copier{p: p, recursive: o.Has("r R recursive a archive"), keeps: o.Has("n no-clobber u update"),
		replaces: o.Has("f force remove-destination"), preserve: o.Has("p preserve a archive")}
	return p.pairs(o, true, c.copy)
}

func (c *copier) copy(from, to string) status {
	p := c.p
	source, exists := p.Stat(from)
	target, taken := p.Stat(to)
	switch {
	case exists == text.No:
		return p.Missing(from)
	case p.Spent || c.denials > 3:
		return presumed
	case taken == text.Yes && c.keeps && target.Type != rootfs.Dir:
		return success
	case exists == text.Maybe || source.Type != rootfs.Dir:
		return c.copyFile(from, to)
	case !c.recursive:
		return failure
	}
	result := p.Attempt(startup.Need{Op: startup.Read, Path: from, Dir: true, Tree: taken != text.Yes}, nil)
	if taken != text.Yes {
		full := p.Abs(from)
		return result.Then(func() status { return p.makeEntry(to, true, func(target string) { p.duplicate(full, target) }) })
	}
	names, complete := p.Entries(from)
	if !complete {
		return p.FillDir(to)
	}
	result = result.And(process.Each(names, func(name string) status {
		if entry, _ := p.Lstat(from + "/" + name); entry != nil && entry.Type == rootfs.Symlink {
			return p.makeEntry(to+"/"+name, false, func(full string) { p.Run.Symlink(full, entry.Link) })
		}
		return c.copy(from+"/"+name, to+"/"+name)
	}))
	return result.Then(func() status { return c.preserveTimes(to) })
}

func (c *copier) copyFile(from, to string) status {
	p, before := c.p, c.p.Denials()
	defer func() { c.denials += p.Denials() - before }()
	_, taken := p.Stat(to)
	source := p.Abs(from)
	if !text.Known(from) && !text.Known(to) && p.IsDir(path.Dir(to)) {
		return p.Attempt(startup.Need{Op: startup.Write, Path: path.Dir(to), Dir: true, Level: startup.Likely}, nil)
	}
	result := p.AttemptExisting(startup.Need{Op: startup.Read, Path: from}, nil)
	return result.Then(func() status {
		switch {
		case taken == text.Yes && c.replaces && !p.Run.Can(p.Abs(to), rootfs.Write) && p.Run.Can(path.Dir(p.Abs(to)), rootfs.Write):
			return p.makeEntry(to, false, func(full string) { p.duplicate(source, full) })
		case taken == text.Yes:
			return p.Write(to, p.Content(from)).Then(func() status { return c.preserveTimes(to) })
		}
		full := p.Abs(to)
		return p.InExistingDir(to).Then(func() status {
			need := startup.Need{Op: startup.Write, Path: to, Fresh: c.keeps || c.preserve || p.Absent[p.Resolve(to)]}
			return p.Attempt(need, func() {
				if entry, _ := p.Stat(source); entry != nil && entry.Type == rootfs.File {
					p.Run.Remove(full)
					p.duplicate(source, full)
				}
			})
		})
	})
}

// preserveTimes is what -p does to a target that was there before. Only busybox lets its failure pass.
func (c *copier) preserveTimes(to string) status {
	if !c.preserve || c.p.isApplet("cp") {
		return success
	}
	return c.p.own(to, "copies times and modes onto it")
}

func (p proc) isApplet(name string) bool {
	return strings.HasPrefix(path.Base(p.Resolve(p.FindProgram(name))), "busybox")
}

func (p proc) install(args []string) status {
	o := options.Parse(args[1:], "m mode o owner g group t target-directory S suffix")
	mode := changeMode(0o755, o.Value("m mode"))
	giveAway := func(name string) func() status {
		return func() status { return p.changeOwner(o.Value("o owner"), o.Value("g group"), []string{name}, false) }
	}
	if o.Has("d directory") {
		return process.Each(o.Operands, func(name string) status {
			result := p.MakeDir(name, mode, true)
			// It leaves the mode of a directory alone that has the right one already.
			if entry, _ := p.Stat(name); entry != nil && entry.Mode != mode {
				result = result.And(p.own(name, "sets its mode with install -d"))
			}
			return result.Then(giveAway(name))
		})
	}
	return p.pairs(o, true, func(from, to string) status {
		content, result := p.Read(from)
		if o.Has("D") {
			result = result.And(p.MakeDir(path.Dir(to), 0o755, true))
		}
		return result.Then(func() status {
			return p.makeEntry(to, false, func(full string) {
				p.Run.SetContent(full, content)
				p.Run.SetMode(full, mode)
			})
		}).Then(giveAway(to))
	})
}
