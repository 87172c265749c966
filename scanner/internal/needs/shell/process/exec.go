package process

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
)

const (
	// NotFound is the exit code for a missing program.
	NotFound = 127
	// MaxScript bounds the text of one script.
	MaxScript = 400 << 10
)

// FindProgram searches PATH. It prefers a file that the process may run; "" means that there is none.
func (p *Process) FindProgram(name string) string {
	file, _ := p.Search(name)
	return file
}

// Search is FindProgram that also gives an earlier file of that name, which was passed over.
func (p *Process) Search(name string) (file, passedOver string) {
	dirs := []string{""}
	if !strings.Contains(name, "/") {
		dirs = strings.Split(cmp.Or(p.Getenv("PATH"), platform.DefaultPath), ":")
	}
	fallback := ""
	for _, dir := range dirs {
		candidate := name
		if !strings.Contains(name, "/") {
			candidate = cmp.Or(dir, ".") + "/" + name
		}
		switch entry, exists := p.Stat(candidate); {
		case exists == text.Maybe:
			fallback = cmp.Or(fallback, unknown)
		case exists == text.No || entry.Type != rootfs.File:
		case p.Run.Can(p.Abs(candidate), rootfs.Execute):
			return candidate, fallback
		case fallback == "" || fallback == unknown:
			fallback = candidate
		}
	}
	return fallback, ""
}

// Inspect shows a program to the other sources of evidence, and says whether they know all about it.
func (p *Process) Inspect(file string, args []string) bool {
	p.Spend(50 * StatementCost)
	level := p.ProgramLevel()
	if slices.Contains(args, "start") {
		level = max(level, p.ServiceLimit) // an init script is there to start this, however it treats the status
	}
	before := len(p.Run.Records())
	defer func() { p.dependOnConfig(p.Run.Records()[before:]) }()
	return p.Run.Inspect(startup.Command{
		Args: args, Path: p.Resolve(file), Env: p.Environ(), Dir: p.Dir, Origin: p.Here, Level: level, Depth: p.Depth,
	})
}

// Opaque is the end of a program that is not followed any further.
func (p *Process) Opaque(args []string) Status {
	p.Started, p.StartedProgram = p.Started+1, true
	p.dependOn(slices.Concat(args, slices.Collect(maps.Values(p.Environ()))))
	p.markArgumentsUnseen(args[1:])
	return p.OpaqueOutput()
}

// markArgumentsUnseen notes the paths among a program's arguments at which it may make something.
func (p *Process) markArgumentsUnseen(args []string) {
	for _, arg := range args {
		name := arg[strings.LastIndexByte(arg, '=')+1:]
		if !strings.HasPrefix(name, "/") || pathkind.ScopeOf(name) == pathkind.Temp || len(p.WhyMissing(name)) > 0 {
			continue
		}
		if _, exists := p.Stat(name); exists == text.No && p.Run.Can(path.Dir(name), rootfs.Write) || p.IsDir(name) && p.Run.Can(name, rootfs.Write) {
			p.MarkUnseen(name)
		}
	}
}

// ScriptText is Content for a file that may be a script. Of a long one, parse takes the start, as an archive often follows it.
func (p *Process) ScriptText(name string) string {
	content := p.wholeText(name)
	return content[:min(len(content), MaxScript+1)]
}

// Unreadable notes code whose text is unknown. What a mount or the start itself provides is a gap only if the start hangs on it.
func (p *Process) Unreadable(name, what string, essential bool) {
	if what += " could not be read"; essential || p.Run.IsOfImage(p.Abs(name)) {
		p.Gap(what)
	} else {
		p.Note(what)
	}
}
