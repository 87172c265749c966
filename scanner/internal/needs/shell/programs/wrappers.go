package programs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// passing is a wrapper that changes nothing that matters here. Its own operands come before the command.
func passing(valued string, operands int) model {
	return func(p proc, args []string) status {
		return p.launch(options.Leading(args[1:], valued).After(operands))
	}
}

var splitString = regexp.MustCompile(`^(-S|--split-string=?)`)

func (p proc) env(args []string) status {
	if len(args) > 1 && splitString.MatchString(args[1]) {
		line, rest := splitString.ReplaceAllString(args[1], ""), args[2:]
		if line == "" && len(rest) > 0 {
			line, rest = rest[0], rest[1:]
		}
		if strings.ContainsAny(line, `'"\$`) && strings.Contains(line, " ") {
			p.Note("what env -S starts here could not be worked out")
			return p.OpaqueOutput()
		}
		args = slices.Concat(args[:1], strings.Fields(line), rest)
	}
	o := options.Leading(args[1:], "u unset C chdir")
	child, rest := p.child(), o.Operands
	if child.OwnEnv = p.Environ(); o.Has("i ignore-environment") || o.Operand(0) == "-" {
		child.OwnEnv, child.OpenEnv = map[string]string{}, false
	}
	for _, name := range o.Values("u unset") {
		delete(child.OwnEnv, name)
	}
	for ; len(rest) > 0 && (strings.Contains(rest[0], "=") || rest[0] == "-"); rest = rest[1:] {
		if name, value, ok := strings.Cut(rest[0], "="); ok {
			child.OwnEnv[name] = value
			p.Run.NoteValue(name, value)
		}
	}
	if len(rest) == 0 {
		return child.printenv([]string{"printenv"})
	}
	return child.launchIn(o.Value("C chdir"), rest)
}

// launchIn ends a wrapper's process: it enters a directory, if any, and starts the command.
func (p proc) launchIn(dir string, args []string) status {
	return p.Chdir(dir, false).Then(func() status { return p.launch(args) })
}

func (p proc) busybox(args []string) status {
	if len(args) < 2 || strings.HasPrefix(args[1], "-") || args[1] == "busybox" {
		return presumed
	}
	applet, file := args[1:], cmp.Or(p.FindProgram("busybox"), "/bin/busybox")
	if parse.IsShell(applet[0]) {
		return p.Shell.Interpret(p.Process, file, applet)
	}
	if run := p.modelFor("", applet); run != nil {
		return run(p, applet)
	}
	p.Inspect(file, applet)
	return p.Opaque(applet)
}

func (p proc) flock(args []string) status {
	o := options.Leading(args[1:], "w wait timeout E")
	lock, rest := o.Operand(0), o.After(1)
	if len(rest) == 0 {
		return presumed
	}
	if rest[0] == "-c" || rest[0] == "--command" {
		rest = append([]string{"/bin/sh", "-c"}, rest[1:]...)
	}
	return p.Attempt(startup.Need{Op: startup.Create, Path: lock}, nil).Then(func() status { return p.launch(rest) })
}

func (p proc) xargs(args []string) status {
	o := options.Leading(args[1:], "I n L P d s E a max-args max-procs delimiter")
	content, command := p.Stdin.All(), o.Operands
	if o.Has("a") {
		content, _ = p.Read(o.Value("a"))
	}
	items := strings.FieldsFunc(content, func(r rune) bool {
		return r == 0 || !o.Has("0 null") && (r == '\n' || !o.Has("I d") && (r == ' ' || r == '\t'))
	})
	if len(items) > process.MaxFields {
		p.Gap("this command has too many words to be followed")
		items = items[:process.MaxFields]
	}
	if len(command) == 0 {
		return p.Println(strings.Join(items, " "))
	}
	if o.Has("I i replace") {
		placeholder := cmp.Or(o.Value("I replace"), "{}")
		return process.Each(items, func(item string) status { return p.launch(p.fillIn(command, placeholder, item)) })
	}
	if len(items) == 0 && o.Has("r no-run-if-empty") {
		return success
	}
	if n, _ := strconv.Atoi(o.Value("n max-args")); n > 0 {
		result := success
		for batch := range slices.Chunk(items, n) {
			result = result.And(p.launch(slices.Concat(command, batch)))
		}
		return result
	}
	return p.launch(slices.Concat(command, items))
}

func (p proc) fillIn(command []string, placeholder, item string) []string {
	var filled []string
	for _, arg := range command {
		if !p.Spend(len(arg) + len(item)*strings.Count(arg, placeholder)) {
			return nil
		}
		filled = append(filled, strings.ReplaceAll(arg, placeholder, item))
	}
	return filled
}

func (p proc) runParts(args []string) status {
	o := options.Parse(args[1:], "a arg regex u umask")
	dir := strings.TrimSuffix(o.Operand(0), "/")
	valid := text.Regexp(cmp.Or(o.Value("regex"), "^[a-zA-Z0-9_-]+$"), true, false)
	names, _ := p.Entries(dir)
	return process.Each(names, func(name string) status {
		entry, _ := p.Stat(dir + "/" + name)
		switch {
		case valid == nil || !valid.MatchString(name) || entry == nil || entry.Type != rootfs.File:
			return success
		case o.Has("list test"):
			return p.Println(dir + "/" + name)
		case !p.Run.Can(p.Abs(dir+"/"+name), rootfs.Execute):
			return success
		}
		return p.launch(append([]string{dir + "/" + name}, o.Values("a arg")...))
	})
}

func (p proc) service(args []string) status {
	if len(args) < 3 || !text.Among(args[2], "start restart") {
		return p.OpaqueAnswer()
	}
	// The init script gets neither the environment nor the directory of its caller.
	child := p.child()
	child.OwnEnv, child.OpenEnv, child.Dir = map[string]string{"PATH": p.Getenv("PATH")}, false, "/"
	return child.launch([]string{"/etc/init.d/" + path.Base(args[1]), "start"})
}
