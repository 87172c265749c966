package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

func (p proc) tar(args []string) status {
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
		_, result := p.Read(archive)
		if p.Print(unknown); !o.Has("x extract") || o.Has("O to-stdout") {
			return result
		}
		// The archive may hold only paths in directories further down.
		return result.Then(func() status {
			if p.Resolve(dir) == "/" {
				return presumed
			}
			// GNU tar sets the times and mode of ".", which only its owner may. A shared parent cannot be opened for that.
			whole := len(o.Operands) == 0 && !o.Has("no-overwrite-dir strip-components k keep-old-files skip-old-files")
			if full := p.Resolve(dir); whole && !pathkind.IsShared(path.Dir(full)) && !p.isApplet("tar") {
				p.MustMakeItself(full)
			}
			return p.FillDir(dir)
		})
	}
	result := process.Each(o.Operands, func(name string) status {
		if !path.IsAbs(name) {
			name = dir + "/" + name
		}
		return p.AttemptExisting(startup.Need{Op: startup.Read, Path: name, Dir: p.IsDir(name), Tree: !o.Has("exclude X")}, nil)
	})
	if archive == "-" {
		return result.And(p.OpaqueOutput())
	}
	return result.And(p.Write(archive, unknown))
}

func (p proc) compress(args []string) status {
	o := options.Parse(args[1:], "S suffix")
	p.Print(unknown)
	return process.Each(o.Operands, func(name string) status {
		_, result := p.Read(name)
		if o.Has("c stdout t test l list") || name == "-" {
			return result
		}
		return result.Then(func() status { return p.FillDir(path.Dir(name)) })
	})
}

func (p proc) unzip(args []string) status {
	o := options.Parse(args[1:], "d P")
	_, result := p.Read(o.Operand(0))
	if o.Has("l p t") {
		return result.And(p.OpaqueOutput())
	}
	dir := cmp.Or(o.Value("d"), ".")
	return result.And(p.MakeDir(dir, 0o755, true)).Then(func() status { return p.FillDir(dir) })
}
