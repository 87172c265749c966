package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const (
	maxLaunches = 24 // programs that start one another
	systemDirs  = "/bin /sbin /usr/bin /usr/sbin"
)

// Launch starts a program from a process.
func Launch(from *process.Process, args []string) process.Status { return proc{from}.launch(args) }

// NotRun deals with a command that failed before it could start. A program that never starts does not do its work.
func NotRun(from *process.Process, args []string, result process.Status) process.Status {
	if len(args) > 0 && from.Impact() >= process.Ignored && !IsUtility(args[0]) {
		for _, c := range result.Causes {
			c.Raise(from.ProgramLevel())
		}
	}
	return result
}

func (p proc) launch(args []string) status {
	if len(args) == 0 {
		return success
	}
	p.Depth++
	defer func() { p.Depth-- }()
	if p.Depth > maxLaunches || !p.Spend(process.StatementCost+len(args)) {
		p.Gap("programs start one another too deeply to be followed here")
		return presumed
	}
	if args[0] == unknown && len(args) > 1 && p.FindProgram(args[1]) != "" && text.Known(args[1]) {
		// An unknown word before a program is a wrapper or nothing.
		args = args[1:]
	}
	name := path.Base(args[0])
	file, passedOver := p.Search(args[0])
	if passedOver != "" && text.Known(passedOver) {
		p.noteShadowed(passedOver)
	}
	run := p.modelFor(file, args)
	result := success
	switch {
	case file != "" && text.Known(file):
		result = p.execute(file, run == nil)
	case run == nil:
		return p.notStarted(args[0], file)
	}
	return result.Then(func() status {
		if run != nil {
			return run(p, append([]string{name}, args[1:]...))
		}
		return p.startFile(file, args)
	})
}

// noteShadowed notes a program that is closed to the process, although another of its name comes later in PATH.
// crun picks the first while it is still root, and another Python lacks the packages of the first.
func (p proc) noteShadowed(file string) {
	need := startup.Need{Op: startup.Execute, Path: file, Level: startup.Possible}
	if p.Depth == 1 && p.Run.Container.CRIO() || strings.HasPrefix(path.Base(file), "python") {
		need.Level = startup.Likely
	}
	if entry, _ := p.Stat(file); entry != nil && entry.Mode&0o111 != 0 {
		p.Attempt(need, nil)
	}
}

func (p proc) notStarted(name, file string) status {
	if causes := p.WhyMissing(name); len(causes) > 0 {
		return failure.Because(causes...)
	}
	if file == "" && p.Impact() < process.Ignored {
		return status{OK: text.No, Code: process.NotFound}
	}
	if p.Impact() >= process.Checked && file == "" {
		p.Note("the program that is started here is not in the image")
	} else if p.Impact() >= process.Checked {
		p.Note("the program that is started here could not be worked out")
	}
	return p.OpaqueOutput()
}

// execute does what the kernel does to start a file. A program that is there to do work is missed even if nobody checks.
func (p proc) execute(file string, doesWork bool) status {
	result := p.Attempt(startup.Need{Op: startup.Execute, Path: file}, nil)
	content, _ := p.Run.ReadBytes(p.Abs(file))
	if loader, isELF := startup.ELFInterpreter(content); isELF && strings.HasPrefix(loader, "/") {
		result = result.And(p.Attempt(startup.Need{Op: startup.Execute, Path: loader}, nil))
	} else if strings.HasPrefix(string(content[:min(2, len(content))]), "#!") {
		result = result.And(p.Attempt(startup.Need{Op: startup.Read, Path: file}, nil))
	}
	if doesWork && p.Impact() == process.Ignored {
		for _, c := range result.Causes {
			c.Raise(startup.Likely)
		}
	}
	return result
}

// startFile follows a program for which there is no model: a shell, a script, or a binary.
func (p proc) startFile(file string, args []string) status {
	content := p.ScriptText(file)
	line, _, _ := strings.Cut(content, "\n")
	line, _, _ = strings.Cut(line, "\r")
	line, isScript := strings.CutPrefix(line, "#!")
	interpreter := strings.Fields(line[:min(len(line), process.MaxQuote)])
	switch {
	case !isScript && parse.IsShell(args[0]):
		return p.Shell.Interpret(p.Process, file, args)
	case content == unknown:
		kept, _ := p.Run.ReadBytes(p.Abs(file))
		if _, compiled := startup.ELFInterpreter(kept); !p.Inspect(file, args) && !compiled {
			p.Unreadable(file, "the program that is started here", p.Impact() >= process.Checked)
		}
		return p.Opaque(args)
	case !isScript || len(interpreter) == 0:
		// A shell runs a file without #! itself.
		interpreter = []string{"/bin/sh"}
	}
	if !slices.ContainsFunc(interpreter, parse.IsShell) && p.Inspect(file, args) {
		return p.Opaque(args)
	}
	return p.launch(slices.Concat(interpreter, []string{file}, args[1:]))
}
