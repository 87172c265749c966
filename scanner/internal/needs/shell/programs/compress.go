package programs

import (
	"cmp"
	"path"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
)

func (p proc) compress(args []string) status {
	o := options.Parse(args[1:], "S suffix")
	p.Print(unknown)
	return process.Each(o.Operands, func(name string) status {
		_, result := p.Read(name)
		if o.Has("c stdout t test l list") || name == "-" || strings.HasSuffix(args[0], "cat") {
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
