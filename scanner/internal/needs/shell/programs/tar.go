package programs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

// maxUstarID is the highest UID that fits the header of the ustar and v7 formats.
const maxUstarID = 1<<21 - 1

func (p proc) tar(args []string) status {
	args = args[1:]
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		// In the old style each letter is an option of its own, and the values follow.
		letters, rest := args[0], args[1:]
		args = nil
		for _, letter := range letters {
			if args = append(args, "-"+string(letter)); strings.ContainsRune("fCHTX", letter) && len(rest) > 0 {
				args, rest = append(args, rest[0]), rest[1:]
			}
		}
		args = append(args, rest...)
	}
	o := options.Parse(args, "f file C directory T files-from X exclude-from exclude strip-components transform owner group mode mtime sort I H format")
	file, dir := cmp.Or(o.Value("f file"), "-"), cmp.Or(o.Value("C directory"), ".")
	if o.Has("c create r u") {
		return p.pack(o, file, dir)
	}
	_, result := p.Read(file)
	if p.Print(unknown); !o.Has("x extract") || o.Has("O to-stdout") {
		return result
	}
	return result.Then(func() status {
		if file != "-" || p.Stdin.Archive == nil || len(o.Operands) > 0 || o.Has("strip-components transform exclude X exclude-from") {
			return p.unpackUnknown(o, dir)
		}
		u := unpacker{p, o, p.Stdin.Archive, dir}
		return process.Each(u.archive.Members, u.unpack)
	})
}

func (p proc) pack(o options.Set, file, dir string) status {
	archive := &process.Archive{Dir: p.Abs(dir), Members: o.Operands}
	result := process.Each(o.Operands, func(member string) status { return p.packMember(o, archive, member) })
	if file != "-" {
		return result.And(p.Write(file, unknown))
	}
	if text.Known(o.Operands...) && !slices.ContainsFunc(o.Operands, path.IsAbs) && len(o.Values("C directory")) < 2 &&
		!o.Has("T files-from X exclude-from transform no-recursion") {
		p.Stdout.Archive = archive
	}
	return result.And(p.OpaqueOutput())
}

// packMember reads a file or a tree, less what is excluded.
func (p proc) packMember(o options.Set, archive *process.Archive, member string) status {
	top := startup.Command{Dir: archive.Dir}.Abs(member)
	need := startup.Need{Op: startup.Read, Path: top, Dir: p.IsDir(top), Tree: !o.Has("exclude no-recursion")}
	if o.Has("X exclude-from exclude-vcs exclude-backups exclude-caches ignore-failed-read") {
		need.Level = startup.Possible
	}
	narrow := (text.Among(o.Value("H format"), "ustar v7") || o.Has("old-archive portability")) && !o.Has("owner owner-map")
	result := p.AttemptExisting(need, nil)
	if !narrow && !o.Has("exclude") {
		return result
	}
	p.Walk(top, func(name string, entry *rootfs.Entry) bool {
		inArchive := path.Clean(member + "/" + strings.TrimPrefix(name, strings.TrimSuffix(top, "/")))
		switch excluded := p.excludes(o.Values("exclude"), member, inArchive); {
		case excluded != text.No:
			archive.Excluded = append(archive.Excluded, inArchive)
			return false
		case narrow && entry.UID > maxUstarID:
			narrow = false
			result = result.And(p.AsRoot("", "packs its own files in a tar format that cannot hold a large UID",
				"give tar --owner=0 --group=0, or --format=pax"))
		case entry.Type <= rootfs.Dir && !need.Tree && !p.Run.Can(name, rootfs.Read):
			result = result.And(p.Attempt(startup.Need{Op: startup.Read, Path: name, Dir: entry.Type == rootfs.Dir, Level: need.Level}, nil))
		}
		return true
	})
	return result
}

// excludes says whether a pattern matches a name, or what follows one of its slashes.
func (p proc) excludes(patterns []string, member, name string) text.Truth {
	if member == "." || strings.HasPrefix(member, "./") {
		name = "./" + name
	}
	none := text.Yes
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		for _, glob := range patterns {
			none = both(none, p.Match(strings.TrimSuffix(glob, "/"), name, 0).Not())
		}
	}
	return none.Not()
}

// unpackUnknown extracts an archive whose members are not known. They may all lie in directories further down.
func (p proc) unpackUnknown(o options.Set, dir string) status {
	full := p.Resolve(dir)
	if full == "/" {
		return presumed
	}
	// It may have a member ".". A shared parent cannot be opened to let the process make that itself.
	mayHoldTop := len(o.Operands) == 0 && !o.Has("no-overwrite-dir strip-components") && p.restoresDirs(o)
	if mayHoldTop && !pathkind.IsShared(path.Dir(full)) {
		p.MustMakeItself(full)
	}
	if mayHoldTop && p.Run.Can(full, rootfs.Write) && !pathkind.IsShared(full) {
		p.restoreDir(dir, startup.Possible)
	}
	return p.FillDir(dir)
}

// restoresDirs says whether tar fails if it cannot set the mode and times of a directory that is there. BusyBox lets that pass.
func (p proc) restoresDirs(o options.Set) bool {
	return !o.Has("k keep-old-files skip-old-files") && !p.isApplet("tar")
}

func (p proc) restoreDir(dir string, level startup.Level) status {
	return p.AttemptExisting(startup.Need{
		Op: startup.Own, Path: dir, Level: level, Why: "unpacks an archive over it, which sets its mode and times",
		Advice: "give tar --skip-old-files, or unpack into a directory that the process makes",
	}, nil)
}

// unpacker extracts an archive that another tar has just made.
type unpacker struct {
	p       proc
	options options.Set
	archive *process.Archive
	dir     string
}

func (u unpacker) unpack(member string) status {
	p, from, to := u.p, u.archive.Dir+"/"+member, u.dir+"/"+member
	source, _ := p.Lstat(from)
	_, taken := p.Lstat(to)
	switch {
	case source == nil || p.Spent || slices.Contains(u.archive.Excluded, path.Clean(member)):
		return presumed
	case taken == text.Maybe:
		return p.FillDir(u.dir)
	case source.Type == rootfs.Dir && p.IsDir(to):
		names, _ := p.Entries(from)
		return process.Each(names, func(name string) status { return u.unpack(member + "/" + name) }).Then(func() status { return u.restore(to) })
	case taken == text.Yes && u.options.Has("k keep-old-files skip-old-files"):
		return presumed
	}
	return p.MakeDir(path.Dir(to), 0o755, true).Then(func() status {
		return p.makeEntry(to, source.Type == rootfs.Dir, func(full string) {
			if source.Type == rootfs.Symlink {
				p.Run.Symlink(full, source.Link)
				return
			}
			p.duplicate(from, full)
			for _, name := range u.archive.Excluded {
				if rest, below := strings.CutPrefix(name, path.Clean(member)+"/"); below && p.Spend(len(name)) {
					p.Run.Remove(full + "/" + rest)
				}
			}
		})
	})
}

// touchesKeptDirs matches the releases of GNU tar that set a directory's mode in spite of --no-overwrite-dir.
var touchesKeptDirs = regexp.MustCompile(`(?m)^Package: tar\n(?:.+\n)*?Version: 1\.3[345]`)

// restore sets the mode and times of a directory that was there before.
func (u unpacker) restore(dir string) status {
	p, level := u.p, startup.Certain
	entry, _ := p.Stat(dir)
	if entry == nil || !p.restoresDirs(u.options) {
		return success
	}
	if p.Run.Container.Identity.Owns(entry) {
		p.MustMakeItself(p.Resolve(dir))
		return success
	}
	// With -m only the mode is set, if it differs.
	if u.options.Has("m touch") || u.options.Has("no-overwrite-dir") && !touchesKeptDirs.MatchString(p.Content("/var/lib/dpkg/status")) {
		level = startup.Possible
	}
	return p.restoreDir(dir, level)
}
