package programs

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

var inPlaceSwitch = regexp.MustCompile(`^-[0-9aclnpswW]*i`)

// editor models the calls that edit or render files, wherever the program is installed; nil for any other.
// The files become unknown, so that a server is not judged by settings that it will never see.
func editor(args []string) model {
	name, rest := path.Base(args[0]), args[1:]
	last := args[len(args)-1:]
	switch name {
	case "perl", "ruby":
		if at := slices.IndexFunc(rest, inPlaceSwitch.MatchString); at >= 0 && !slices.ContainsFunc(rest[:at], isScriptName) {
			// Like the program text, an operand that is no file is passed over.
			return edits(options.Parse(rest, "").Operands, proc.replaceIfThere)
		}
	case "yq":
		if o := options.Parse(rest, "o output-format p input-format I indent"); o.Has("i inplace in-place") {
			return edits(last, proc.rewrite)
		}
	case "crudini":
		if o := options.Parse(rest, ""); o.Has("set del merge") && !o.Has("output") {
			return edits(o.Operands[:min(1, len(o.Operands))], proc.rewrite)
		}
	case "xmlstarlet":
		if slices.Contains(rest, "-L") || slices.Contains(rest, "--inplace") {
			return edits(last, proc.writeUnknown)
		}
	case "dos2unix":
		if o := options.Parse(rest, ""); o.Only("q quiet k keepdate f force") {
			return edits(o.Operands, proc.convertLineEnds)
		}
	case "sponge":
		return edits(options.Parse(rest, "").Operands, proc.rewrite)
	case "gomplate", "j2", "jinja2", "envtpl":
		if files := options.Parse(rest, "o out outfile output-file").Values("o out outfile output-file"); len(files) > 0 {
			return edits(files, proc.writeUnknown)
		}
	case "sqlite3":
		return proc.sqlite
	case "dockerize":
		return proc.dockerize
	}
	return nil
}

func isScriptName(arg string) bool { return text.Among(path.Ext(arg), ".pl .rb") }

func edits(files []string, edit func(p proc, name string) status) model {
	return func(p proc, _ []string) status {
		return p.OpaqueOutput().And(process.Each(files, func(name string) status {
			if name == "-" {
				return success
			}
			return edit(p, name)
		}))
	}
}

// writeUnknown writes unknown text into a file.
func (p proc) writeUnknown(name string) status { return p.Write(name, unknown) }

// rewrite is for programs that rename a new file over the old one where they may, and else write into it.
func (p proc) rewrite(name string) status {
	if _, exists := p.Stat(name); exists == text.Yes && p.Run.Can(path.Dir(p.Abs(name)), rootfs.Write) {
		return p.ReplaceFile(name, unknown)
	}
	return p.writeUnknown(name)
}

// replaceIfThere is perl -i, which warns about a file that it cannot edit and still succeeds.
func (p proc) replaceIfThere(name string) status {
	if entry, _ := p.Stat(name); entry != nil && entry.Type == rootfs.File {
		p.Within(min(p.Handling, process.Ignored), func() status { return p.ReplaceFile(name, unknown) })
	}
	return success
}

func (p proc) convertLineEnds(name string) status {
	return p.ReplaceFile(name, strings.ReplaceAll(p.Content(name), "\r\n", "\n"))
}

// dockerize renders each "-template FROM:TO", and starts the command after its flags.
func (p proc) dockerize(args []string) status {
	result := success
	for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		flag, value, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		if !joined && len(args) > 1 && text.Among(flag, "template stdout stderr wait timeout delims wait-retry-interval wait-http-header") {
			args, value = args[1:], args[1]
		}
		if _, to, _ := strings.Cut(value, ":"); flag == "template" && to != "" && !p.IsDir(to) {
			result = result.And(p.writeUnknown(to))
		}
	}
	return result.Then(func() status { return p.launch(args) })
}
