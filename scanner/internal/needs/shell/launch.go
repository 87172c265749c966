package shell

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const (
	notFound    = 127
	defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	systemDirs  = "/bin /sbin /usr/bin /usr/sbin"
	shellNames  = "sh bash dash ash ksh mksh zsh"
)

// findProgram searches PATH. It prefers a file that the process may run; "" means that there is none.
func (sh *shell) findProgram(name string) string {
	file, _ := sh.search(name)
	return file
}

// search is findProgram that also gives an earlier file of that name, which was passed over.
func (sh *shell) search(name string) (file, passedOver string) {
	dirs := []string{""}
	if !strings.Contains(name, "/") {
		dirs = strings.Split(cmp.Or(sh.value("PATH"), defaultPath), ":")
	}
	fallback := ""
	for _, dir := range dirs {
		candidate := name
		if !strings.Contains(name, "/") {
			candidate = cmp.Or(dir, ".") + "/" + name
		}
		switch entry, exists := sh.stat(candidate); {
		case exists == text.Maybe:
			fallback = cmp.Or(fallback, unknown)
		case exists == text.No || entry.Type != rootfs.File:
		case sh.run.Can(sh.abs(candidate), rootfs.Execute):
			return candidate, fallback
		case fallback == "" || fallback == unknown:
			fallback = candidate
		}
	}
	return fallback, ""
}

// model gives the tool that stands for a program. A file of the image's own that only shares its name has none.
func (sh *shell) model(name, file string) tool {
	if name == "setuser" && (file == "" || strings.Contains(sh.content(file), "os.setuid(")) {
		return (*shell).gosu // the Python script of Phusion's base image
	}
	if run := wrapper(name); run != nil && (file == "" || !strings.HasPrefix(sh.content(file), "#!")) {
		return run
	}
	if file != "" && known(file) && !among(path.Dir(sh.abs(file)), systemDirs) && !strings.HasPrefix(path.Base(sh.resolve(file)), "busybox") {
		if path.Dir(file) != "/usr/local/bin" || strings.HasPrefix(sh.content(file), "#!") {
			return nil
		}
	}
	return utility(name)
}

// isProgram says whether a command starts something that does work of its own.
func (sh *shell) isProgram(args []string) bool {
	_, isFunction := sh.funcs[args[0]]
	name := path.Base(args[0])
	return !isFunction && builtin(name) == nil && utility(name) == nil && editor(args) == nil || name == "exec" && len(args) > 1
}

// launch starts a program.
func (sh *shell) launch(args []string) status {
	if len(args) == 0 {
		return success
	}
	sh.depth++
	defer func() { sh.depth-- }()
	if sh.depth > maxLaunches || !sh.spend(statementCost+len(args)) {
		sh.gap("programs start one another too deeply to be followed here")
		return presumed
	}
	if args[0] == unknown && len(args) > 1 && sh.findProgram(args[1]) != "" && known(args[1]) {
		// An unknown word before a program is a wrapper or nothing.
		args = args[1:]
	}
	name := path.Base(args[0])
	file, passedOver := sh.search(args[0])
	if passedOver != "" && known(passedOver) {
		sh.passOver(passedOver)
	}
	run := sh.model(name, file)
	if run == nil {
		run = editor(args)
	}
	if name == "rsync" && slices.Contains(args, "--daemon") {
		run = nil // a server, not a copy
	}
	result := success
	switch {
	case file != "" && known(file):
		result = sh.execute(file, run == nil)
	case run == nil:
		return sh.notStarted(args[0], file)
	}
	return result.then(func() status {
		if run != nil {
			return run(sh, append([]string{name}, args[1:]...))
		}
		return sh.startFile(file, args)
	})
}

// passOver notes a program that is closed to the process, although another of its name comes later in PATH.
// crun picks the first while it is still root, and another Python lacks the packages of the first.
func (sh *shell) passOver(file string) {
	need := startup.Need{Op: startup.Execute, Path: file, Level: startup.Possible}
	if sh.depth == 1 && sh.run.Container.CRIO() || strings.HasPrefix(path.Base(file), "python") {
		need.Level = startup.Likely
	}
	if entry, _ := sh.stat(file); entry != nil && entry.Mode&0o111 != 0 {
		sh.attempt(need, nil)
	}
}

func (sh *shell) notStarted(name, file string) status {
	if causes := sh.whyMissing(name); len(causes) > 0 {
		return failure.because(causes...)
	}
	if file == "" && sh.atStake() < ignored {
		return status{ok: text.No, code: notFound}
	}
	if sh.atStake() >= checked && file == "" {
		sh.note("the program that is started here is not in the image")
	} else if sh.atStake() >= checked {
		sh.note("the program that is started here could not be worked out")
	}
	return sh.opaqueOutput(nil)
}

// execute does what the kernel does to start a file. A program that is there to do work is missed even if nobody checks.
func (sh *shell) execute(file string, doesWork bool) status {
	result := sh.attempt(startup.Need{Op: startup.Execute, Path: file}, nil)
	content, _ := sh.run.ReadBytes(sh.abs(file))
	if loader, isELF := startup.ELFInterpreter(content); isELF && strings.HasPrefix(loader, "/") {
		result = result.and(sh.attempt(startup.Need{Op: startup.Execute, Path: loader}, nil))
	} else if strings.HasPrefix(string(content[:min(2, len(content))]), "#!") {
		result = result.and(sh.attempt(startup.Need{Op: startup.Read, Path: file}, nil))
	}
	if doesWork && sh.atStake() == ignored {
		for _, c := range result.causes {
			c.raise(startup.Likely)
		}
	}
	return result
}

// startFile follows a program for which there is no model: a shell, a script, or a binary.
func (sh *shell) startFile(file string, args []string) status {
	content := sh.program(file)
	line, _, _ := strings.Cut(content, "\n")
	line, _, _ = strings.Cut(line, "\r")
	line, isScript := strings.CutPrefix(line, "#!")
	interpreter := strings.Fields(line[:min(len(line), maxQuote)])
	switch {
	case !isScript && among(path.Base(args[0]), shellNames):
		return sh.startShell(file, args)
	case content == unknown:
		kept, _ := sh.run.ReadBytes(sh.abs(file))
		if _, compiled := startup.ELFInterpreter(kept); !sh.offer(file, args) && !compiled {
			sh.unreadable(file, "the program that is started here", sh.atStake() >= checked)
		}
		return sh.opaque(args)
	case !isScript || len(interpreter) == 0:
		// A shell runs a file without #! itself.
		interpreter = []string{"/bin/sh"}
	}
	if !slices.ContainsFunc(interpreter, func(word string) bool { return among(path.Base(word), shellNames) }) && sh.offer(file, args) {
		return sh.opaque(args)
	}
	return sh.launch(slices.Concat(interpreter, []string{file}, args[1:]))
}

// offer shows a program to the other sources of evidence, and says whether they know all about it.
func (sh *shell) offer(file string, args []string) bool {
	sh.spend(50 * statementCost)
	level := sh.programLevel()
	if sh.atStake() == ignored && len(args) > 1 && args[1] == "config" {
		level = min(level, startup.Possible) // as with git config, the script goes on without the setting
	}
	if slices.Contains(args, "start") {
		level = max(level, sh.serviceLimit) // an init script is there to start this, however it treats the status
	}
	return sh.run.Inspect(startup.Command{
		Args: args, Path: sh.resolve(file), Env: sh.environment(), Dir: sh.dir, Origin: sh.here, Level: level, Depth: sh.depth,
	})
}

// opaque is the end of a program that is not followed any further.
func (sh *shell) opaque(args []string) status {
	sh.guard.worked, sh.startedProgram = true, true
	sh.dependOn(slices.Concat(args, slices.Collect(maps.Values(sh.environment()))))
	sh.handOver(args[1:])
	return sh.opaqueOutput(nil)
}

// handOver notes the paths among a program's arguments at which it may make something.
func (sh *shell) handOver(args []string) {
	for _, arg := range args {
		name := arg[strings.LastIndexByte(arg, '=')+1:]
		if !strings.HasPrefix(name, "/") || among(name, "/tmp /var/tmp") || len(sh.whyMissing(name)) > 0 {
			continue
		}
		if _, exists := sh.stat(name); exists == text.No && sh.run.Can(path.Dir(name), rootfs.Write) || sh.isDir(name) && sh.run.Can(name, rootfs.Write) {
			sh.hand(name)
		}
	}
}
