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

// passing is a wrapper that changes nothing that matters here. Its own operands come before the command.
func passing(valued string, operands int) tool {
	return func(sh *shell, args []string) status {
		return sh.launch(options.Leading(args[1:], valued).After(operands))
	}
}

// wrapper models the programs that start another, wherever they are installed.
func wrapper(name string) tool {
	switch {
	case strings.HasPrefix(name, "tini-"), strings.HasPrefix(name, "dumb-init_"):
		return passing("p e r rewrite", 0)
	case strings.HasPrefix(name, "gosu-"):
		return (*shell).gosu
	}
	switch name {
	case "tini", "dumb-init", "docker-init", "catatonit":
		return passing("p e r rewrite", 0)
	case "nohup", "setsid", "eatmydata", "unbuffer", "chronic", "prlimit", "numactl":
		return passing("", 0)
	case "nice", "ionice", "stdbuf", "time":
		return passing("n adjustment c class classdata i o e f format", 0)
	case "timeout", "taskset":
		return passing("s signal k kill-after", 1)
	case "env":
		return (*shell).env
	case "busybox":
		return (*shell).busybox
	case "flock":
		return (*shell).flock
	case "xargs":
		return (*shell).xargs
	}
	return switcher(name)
}

var splitString = regexp.MustCompile(`^(-S|--split-string=?)`)

func (sh *shell) env(args []string) status {
	if len(args) > 1 && splitString.MatchString(args[1]) {
		line, rest := splitString.ReplaceAllString(args[1], ""), args[2:]
		if line == "" && len(rest) > 0 {
			line, rest = rest[0], rest[1:]
		}
		if strings.ContainsAny(line, `'"\$`) && strings.Contains(line, " ") {
			sh.note("what env -S starts here could not be worked out")
			return sh.opaqueOutput(nil)
		}
		args = slices.Concat(args[:1], strings.Fields(line), rest)
	}
	o := options.Leading(args[1:], "u unset C chdir")
	child, rest := sh.subshell(), o.Operands
	if o.Has("i ignore-environment") || o.Operand(0) == "-" {
		child.vars, child.openEnv = map[string]variable{}, false
	}
	for _, name := range o.Values("u unset") {
		child.unset(name)
	}
	for ; len(rest) > 0 && (strings.Contains(rest[0], "=") || rest[0] == "-"); rest = rest[1:] {
		if name, value, ok := strings.Cut(rest[0], "="); ok {
			child.export(name, value)
		}
	}
	if len(rest) == 0 {
		return child.printenv([]string{"printenv"})
	}
	return child.launchIn(o.Value("C chdir"), rest)
}

// launchIn ends a wrapper's process: it enters a directory, if any, and starts the command.
func (sh *shell) launchIn(dir string, args []string) status {
	return sh.cd([]string{"cd", "--", dir}).then(func() status { return sh.launch(args) })
}

func (sh *shell) busybox(args []string) status {
	if len(args) < 2 || strings.HasPrefix(args[1], "-") || args[1] == "busybox" {
		return presumed
	}
	applet, file := args[1:], cmp.Or(sh.findProgram("busybox"), "/bin/busybox")
	if among(applet[0], shellNames) {
		return sh.startShell(file, applet)
	}
	if run := sh.model(applet[0], ""); run != nil {
		return run(sh, applet)
	}
	sh.offer(file, applet)
	return sh.opaque(applet)
}

func (sh *shell) flock(args []string) status {
	o := options.Leading(args[1:], "w wait timeout E")
	lock, rest := o.Operand(0), o.After(1)
	if len(rest) == 0 {
		return presumed
	}
	if rest[0] == "-c" || rest[0] == "--command" {
		rest = append([]string{"/bin/sh", "-c"}, rest[1:]...)
	}
	return sh.attempt(startup.Need{Op: startup.Create, Path: lock}, nil).then(func() status { return sh.launch(rest) })
}

func (sh *shell) xargs(args []string) status {
	o := options.Leading(args[1:], "I n L P d s E a max-args max-procs delimiter")
	content, command := sh.stdin.all(), o.Operands
	items := strings.FieldsFunc(content, func(r rune) bool {
		return r == 0 || !o.Has("0 null") && (r == '\n' || !o.Has("I d") && (r == ' ' || r == '\t'))
	})
	if len(items) > maxFields {
		sh.gap("this command has too many words to be followed")
		items = items[:maxFields]
	}
	if len(command) == 0 {
		return sh.println(strings.Join(items, " "))
	}
	if o.Has("I i replace") {
		placeholder := cmp.Or(o.Value("I replace"), "{}")
		return each(items, func(item string) status { return sh.launch(sh.fillIn(command, placeholder, item)) })
	}
	if len(items) == 0 && o.Has("r no-run-if-empty") {
		return success
	}
	return sh.launch(slices.Concat(command, items))
}

func (sh *shell) fillIn(command []string, placeholder, item string) []string {
	var filled []string
	for _, arg := range command {
		if !sh.spend(len(arg) + len(item)*strings.Count(arg, placeholder)) {
			return nil
		}
		filled = append(filled, strings.ReplaceAll(arg, placeholder, item))
	}
	return filled
}

func (sh *shell) runParts(args []string) status {
	o := options.Parse(args[1:], "a arg regex u umask")
	dir := strings.TrimSuffix(o.Operand(0), "/")
	valid := text.Regexp(cmp.Or(o.Value("regex"), "^[a-zA-Z0-9_-]+$"), true, false)
	names, _ := sh.entries(dir)
	return each(names, func(name string) status {
		entry, _ := sh.stat(dir + "/" + name)
		switch {
		case valid == nil || !valid.MatchString(name) || entry == nil || entry.Type != rootfs.File:
			return success
		case o.Has("list test"):
			return sh.println(dir + "/" + name)
		case !sh.run.Can(sh.abs(dir+"/"+name), rootfs.Execute):
			return success
		}
		return sh.launch(append([]string{dir + "/" + name}, o.Values("a arg")...))
	})
}

func (sh *shell) service(args []string) status {
	if len(args) < 3 || !among(args[2], "start restart") {
		sh.print(unknown)
		return undecided
	}
	// The init script gets neither the environment nor the directory of its caller.
	child := sh.subshell()
	child.vars, child.openEnv, child.dir = map[string]variable{}, false, "/"
	child.export("PATH", sh.value("PATH"))
	return child.launch([]string{"/etc/init.d/" + path.Base(args[1]), "start"})
}
