package recipes

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

var shellShebang = regexp.MustCompile(`^#!.*\b(?:ba|da|a|k|z)?sh\b`)

// recognise returns a reading of the command or nil if no match fits it.
func (r *recipe) recognise(run *startup.Run, cmd startup.Command) *reading {
	if len(cmd.Args) == 0 {
		return nil
	}
	for _, m := range r.matches {
		if !m.names(cmd.Args[0]) && !m.names(cmd.Path) {
			continue
		}
		before, own := []string(nil), cmd.Args[1:]
		if m.after != nil {
			at := m.namingArgument(own)
			if at < 0 {
				continue
			}
			before, own = own[:at], own[at+1:]
		}
		e := &reading{recipe: r, run: run, cmd: cmd}
		var more []string
		for _, options := range e.evaluate(r.moreArgs) {
			more = append(more, conffile.Words(options.text)...)
		}
		e.line = r.flags.parse(before, append(more, own...))
		if e.allows(m.guard) && m.fitsFile(run, cmd.Path) {
			return e
		}
	}
	return nil
}

// recogniseUse is recognise for an import or a call of a library.
func (r *recipe) recogniseUse(run *startup.Run, cmd startup.Command, env func() map[string]string) *reading {
	name, isCall := strings.CutSuffix(cmd.Args[0], startup.Called)
	isPartOf := func(module string) bool {
		rest, ok := strings.CutPrefix(name, module)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '/')
	}
	for _, m := range r.matches {
		if isCall && slices.ContainsFunc(m.calls, func(glob string) bool { return matchesGlob(glob, name) }) ||
			!isCall && slices.ContainsFunc(m.imports, isPartOf) {
			e := &reading{recipe: r, run: run, cmd: cmd, line: r.flags.parse(nil, cmd.Args[1:])}
			if e.cmd.Env, e.cmd.Args = env(), []string{name}; e.allows(m.guard) {
				return e
			}
		}
	}
	return nil
}

func (m match) names(program string) bool {
	return slices.ContainsFunc(m.programs, func(glob string) bool { return matchesGlob(glob, path.Base(program)) })
}

// namingArgument finds an argument such as "/usr/bin/gunicorn", or the end of a pair such as "-m gunicorn".
func (m match) namingArgument(args []string) int {
	for i := range args {
		pair := " " + strings.Join(args[max(i-1, 0):i+1], " ")
		ends := func(after string) bool {
			return strings.HasSuffix(pair, " "+after) || strings.HasSuffix(pair, "/"+after)
		}
		if slices.ContainsFunc(m.after, ends) {
			return i
		}
	}
	return -1
}

// fitsFile passes over a shell script that only shares the program's name: following it leads to the real one.
func (m match) fitsFile(run *startup.Run, program string) bool {
	return m.script && path.Base(path.Dir(program)) != "init.d" || !isShellScript(run, program)
}

func isShellScript(run *startup.Run, program string) bool {
	content, _ := run.ReadBytes(program)
	return shellShebang.Match(content)
}

// matchesGlob takes a malformed pattern, which can come from an image, as matching nothing.
func matchesGlob(glob, name string) bool {
	ok, _ := path.Match(glob, name)
	return ok
}
