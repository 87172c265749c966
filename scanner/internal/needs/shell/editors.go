package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

var inPlaceSwitch = regexp.MustCompile(`^-[0-9aclnpswW]*i`)

// editor models the calls that edit or render files, wherever the program is installed; nil for any other.
// The files become unknown, so that a server is not judged by settings that it will never see.
func editor(args []string) tool {
	name, rest := path.Base(args[0]), args[1:]
	last := args[len(args)-1:]
	switch name {
	case "perl", "ruby":
		if at := slices.IndexFunc(rest, inPlaceSwitch.MatchString); at >= 0 && !slices.ContainsFunc(rest[:at], isScriptName) {
			// Like the program text, an operand that is no file is passed over.
			return edits(options.Parse(rest, "").Operands, (*shell).replaceIfThere)
		}
	case "yq":
		if o := options.Parse(rest, "o output-format p input-format I indent"); o.Has("i inplace in-place") {
			return edits(last, (*shell).rewrite)
		}
	case "crudini":
		if o := options.Parse(rest, ""); o.Has("set del merge") && !o.Has("output") {
			return edits(o.Operands[:min(1, len(o.Operands))], (*shell).rewrite)
		}
	case "xmlstarlet":
		if slices.Contains(rest, "-L") || slices.Contains(rest, "--inplace") {
			return edits(last, (*shell).scribble)
		}
	case "dos2unix":
		if o := options.Parse(rest, ""); o.Only("q quiet k keepdate f force") {
			return edits(o.Operands, (*shell).convertLineEnds)
		}
	case "sponge":
		return edits(options.Parse(rest, "").Operands, (*shell).rewrite)
	case "htpasswd":
		if o := options.Parse(rest, "C r"); !o.Has("n v") {
			return edits(o.Operands[:min(1, len(o.Operands))], (*shell).scribble)
		}
	case "keytool":
		changes := func(arg string) bool { return among(arg, "-import -importcert -genkey -genkeypair -delete") }
		if at := slices.Index(rest, "-keystore"); at >= 0 && at+1 < len(rest) && slices.ContainsFunc(rest, changes) {
			return edits(rest[at+1:at+2], (*shell).scribble)
		}
	case "gomplate", "j2", "jinja2", "envtpl":
		if files := options.Parse(rest, "o out outfile output-file").Values("o out outfile output-file"); len(files) > 0 {
			return edits(files, (*shell).scribble)
		}
	case "sqlite3":
		return (*shell).sqlite
	case "dockerize":
		return (*shell).dockerize
	}
	return nil
}

func isScriptName(arg string) bool { return among(path.Ext(arg), ".pl .rb") }

func edits(files []string, edit func(sh *shell, name string) status) tool {
	return func(sh *shell, _ []string) status {
		return sh.opaqueOutput(nil).and(each(files, func(name string) status {
			if name == "-" {
				return success
			}
			return edit(sh, name)
		}))
	}
}

// scribble writes unknown text into a file.
func (sh *shell) scribble(name string) status { return sh.write(name, unknown) }

// rewrite is for programs that rename a new file over the old one where they may, and else write into it.
func (sh *shell) rewrite(name string) status {
	if _, exists := sh.stat(name); exists == text.Yes && sh.run.Can(path.Dir(sh.abs(name)), rootfs.Write) {
		return sh.replaceFile(name, unknown)
	}
	return sh.scribble(name)
}

// replaceIfThere is perl -i, which warns about a file that it cannot edit and still succeeds.
func (sh *shell) replaceIfThere(name string) status {
	if entry, _ := sh.stat(name); entry != nil && entry.Type == rootfs.File {
		sh.within(min(sh.stakes, ignored), func() status { return sh.replaceFile(name, unknown) })
	}
	return success
}

func (sh *shell) convertLineEnds(name string) status {
	return sh.replaceFile(name, strings.ReplaceAll(sh.content(name), "\r\n", "\n"))
}

// dockerize renders each "-template FROM:TO", and starts the command after its flags.
func (sh *shell) dockerize(args []string) status {
	result := success
	for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		flag, value, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		if !joined && len(args) > 1 && among(flag, "template stdout stderr wait timeout delims wait-retry-interval wait-http-header") {
			args, value = args[1:], args[1]
		}
		if _, to, _ := strings.Cut(value, ":"); flag == "template" && to != "" && !sh.isDir(to) {
			result = result.and(sh.scribble(to))
		}
	}
	return result.then(func() status { return sh.launch(args) })
}

func (sh *shell) curl(args []string) status {
	o := options.Parse(args[1:], "o output output-dir A b c C d D e E F H K m r T u U w x X y Y z")
	files := o.Values("o output")
	if o.Has("output-dir create-dirs") {
		files = nil
	} else if o.Has("O remote-name") {
		return sh.opaqueOutput(nil).and(sh.fillDir("."))
	}
	return edits(files, (*shell).scribble)(sh, nil)
}

func (sh *shell) wget(args []string) status {
	o := options.Parse(args[1:], "O output-document P directory-prefix a e i n o t T U w")
	if o.Has("O output-document spider help version V h") {
		return edits(o.Values("O output-document"), (*shell).scribble)(sh, nil)
	}
	dir := cmp.Or(o.Value("P directory-prefix"), ".")
	return sh.opaqueOutput(nil).and(sh.attempt(startup.Need{Op: startup.Write, Path: dir, Dir: true}, func() { sh.hand(dir) }))
}
