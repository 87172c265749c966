package programs

import (
	"cmp"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func (p proc) curl(args []string) status {
	o := options.Parse(args[1:], "o output output-dir A b c C d D e E F H K m r T u U w x X y Y z")
	files := o.Values("o output")
	if o.Has("output-dir create-dirs") {
		files = nil
	} else if o.Has("O remote-name") {
		return p.OpaqueOutput().And(p.FillDir("."))
	}
	return p.OpaqueOutput().And(process.Each(files, p.writeUnknown))
}

func (p proc) wget(args []string) status {
	o := options.Parse(args[1:], "O output-document P directory-prefix a e i n o t T U w")
	if o.Has("O output-document spider help version V h") {
		return p.OpaqueOutput().And(process.Each(o.Values("O output-document"), p.writeUnknown))
	}
	dir := cmp.Or(o.Value("P directory-prefix"), ".")
	return p.OpaqueOutput().And(p.Attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true}, func() { p.MarkUnseen(dir) }))
}

// writesTo is a program that writes the files named by some options, and otherwise prints.
func writesTo(flags string) model {
	return func(p proc, args []string) status {
		result := p.OpaqueOutput()
		for i, arg := range args {
			flag, name, joined := strings.Cut(arg, "=")
			if !joined && i+1 < len(args) {
				name = args[i+1]
			}
			if text.Among(flag, flags) && name != "" && name != "-" {
				result = result.And(p.Write(name, unknown))
			}
		}
		return result
	}
}
