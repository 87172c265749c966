package shell

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// tool models a builtin or a program. Its name is args[0].
type tool func(sh *shell, args []string) status

func always(result status) tool { return func(*shell, []string) status { return result } }

func builtin(name string) tool {
	switch name {
	case ":", "alias", "unalias", "disown", "times":
		return always(success)
	case "wait", "ulimit", "jobs":
		return (*shell).opaqueOutput
	case ".", "source":
		return (*shell).source
	case "trap":
		return (*shell).trap
	case "eval":
		return (*shell).eval
	case "exec":
		return (*shell).exec
	case "exit", "return":
		return (*shell).leave
	case "break", "continue":
		return (*shell).leaveLoop
	case "cd", "pushd", "popd":
		return (*shell).cd
	case "set":
		return (*shell).setBuiltin
	case "shopt":
		return (*shell).shopt
	case "shift":
		return (*shell).shift
	case "unset":
		return (*shell).unsetBuiltin
	case "export", "local", "readonly", "declare", "typeset":
		return (*shell).declareWords
	case "umask":
		return (*shell).setUmask
	case "read":
		return (*shell).readBuiltin
	case "mapfile", "readarray":
		return (*shell).mapfile
	case "getopts":
		return (*shell).getopts
	case "command", "builtin":
		return (*shell).commandBuiltin
	case "type", "hash":
		return (*shell).describe
	}
	return builtinOrProgram(name)
}

func builtinOrProgram(name string) tool {
	switch name {
	case "true", "false":
		return func(sh *shell, args []string) status {
			result := status{ok: text.Is(args[0] == "true")}
			if !sh.guard.passed {
				result.causes = sh.ownReasons()
			}
			return result
		}
	case "[", "test":
		return (*shell).test
	case "echo":
		return (*shell).echo
	case "printf":
		return (*shell).printf
	case "pwd":
		return func(sh *shell, _ []string) status { return sh.println(sh.dir) }
	case "kill":
		return always(undecided)
	}
	return nil
}

// simple runs a command whose words are expanded.
func (sh *shell) simple(assigns []*syntax.Assign, args []string) status {
	if len(args) == 0 {
		for _, a := range assigns {
			sh.assign(a)
		}
		if sh.seen.substituted != nil {
			return *sh.seen.substituted
		}
		return success
	}
	hidden := map[string]variable{}
	for _, a := range assigns {
		hidden[a.Name.Value] = sh.vars[a.Name.Value]
		sh.within(min(sh.stakes, ignored), func() status {
			sh.assign(a)
			return success
		})
		sh.export(a.Name.Value, sh.value(a.Name.Value))
	}
	defer func() { maps.Copy(sh.vars, hidden) }()
	if f, ok := sh.funcs[args[0]]; ok {
		return sh.callFunction(f, args)
	}
	return sh.builtinOrLaunch(args)
}

func (sh *shell) builtinOrLaunch(args []string) status {
	if run := builtin(args[0]); run != nil {
		return run(sh, args)
	}
	return sh.launch(args)
}

func (sh *shell) commandBuiltin(args []string) status {
	o := options.Leading(args[1:], "")
	switch {
	case len(o.Operands) == 0:
		return success
	case o.Has("v V"):
		return sh.describe(args)
	case len(args) > maxNesting:
		sh.gap("this command has too many words to be followed")
		return undecided
	}
	return sh.builtinOrLaunch(o.Operands)
}

// describe is type, which and command -v.
func (sh *shell) describe(args []string) status {
	o := options.Leading(args[1:], "")
	return each(o.Operands, func(name string) status {
		_, isFunction := sh.funcs[name]
		kind, where := "function", name
		if args[0] == "which" || o.Has("P") || !isFunction && builtin(name) == nil {
			if kind, where = "file", sh.findProgram(name); !known(where) {
				sh.println(unknown)
				return undecided
			}
			if where == "" || !sh.run.Can(sh.abs(where), rootfs.Execute) {
				return failure
			}
		} else if !isFunction {
			kind = "builtin"
		}
		switch {
		case args[0] == "hash":
			return success
		case o.Has("t"):
			return sh.println(kind)
		case args[0] == "type" && !o.Has("p P"):
			return sh.println(name + " is " + where)
		}
		return sh.println(where)
	})
}

func (sh *shell) source(args []string) status {
	if len(args) < 2 || args[0] == "source" && sh.dialect == dash {
		return failure
	}
	name := args[1]
	if !strings.Contains(name, "/") {
		if found := sh.findProgram(name); found != "" && known(found) {
			name = found
		}
	}
	at := sh.stakes
	if sh.dialect != bash {
		at = fatal
	}
	var content string
	result := sh.within(at, func() (result status) {
		content, result = sh.readScript(name)
		return result
	})
	if result.ok == text.No {
		return result
	}
	if content == unknown {
		sh.unreadable(name, "the file that is sourced here", false)
		sh.openEnv = sh.openEnv || known(name) && !sh.mayBeFilled(sh.abs(name))
		return presumed
	}
	if len(args) > 2 {
		params := sh.params
		sh.params = args[2:]
		defer func() { sh.params = params }()
	}
	return sh.call("source", func() status { return sh.evaluate(sh.parse(sh.quotable(name), content)) })
}

// quotable gives the path under which a script may be quoted. One that was made at the start holds expanded text, so it has none.
func (sh *shell) quotable(name string) string {
	entry, _ := sh.stat(name)
	if original := sh.run.Container.Tree.Resolve(sh.abs(name)).Node; entry == nil || original == nil || string(original.Kept) != string(entry.Kept) {
		return ""
	}
	if strings.Contains(name, "..") {
		return sh.resolve(name)
	}
	return path.Clean(sh.abs(name))
}

func (sh *shell) eval(args []string) status {
	return sh.evaluate(sh.parse("", strings.Join(args[1:], " ")))
}

func (sh *shell) exec(args []string) status {
	o := options.Leading(args[1:], "a")
	if len(o.Operands) == 0 {
		return success
	}
	result := sh.within(fatal, func() status { return sh.launch(o.Operands) })
	sh.flow.kind = replaced
	return result
}

func (sh *shell) leave(args []string) status {
	result := sh.last
	if len(args) > 1 {
		result = statusOf(args[1]).because(sh.seen.causes...)
	}
	if args[0] == "return" && len(sh.frames) > 0 {
		sh.flow.kind = returning
		return result.because(sh.ownReasons()...)
	}
	sh.flow.kind = exiting
	return result.because(sh.guard.reasons()...)
}

func (sh *shell) leaveLoop(args []string) status {
	n, _ := strconv.Atoi(args[len(args)-1])
	switch {
	case args[0] == "break":
		sh.flow = flow{kind: breaking, loops: max(n-1, 0)}
	case n > 1:
		sh.flow = flow{kind: breaking, loops: n - 2, resumes: true}
	default:
		sh.flow = flow{kind: continuing}
	}
	return success
}

func (sh *shell) cd(args []string) status {
	o := options.Leading(args[1:], "")
	dir := o.Operand(0)
	switch {
	case args[0] == "popd" && len(sh.dirs) > 0:
		dir, sh.dirs = sh.dirs[len(sh.dirs)-1], sh.dirs[:len(sh.dirs)-1]
	case args[0] == "pushd":
		sh.dirs = append(slices.Clip(sh.dirs), sh.dir)
	case dir == "-":
		dir = sh.value("OLDPWD")
	case len(o.Operands) == 0:
		dir = sh.value("HOME")
	}
	if dir == "" {
		return success
	}
	result := sh.reach(startup.Need{Op: startup.Search, Path: dir, Dir: true}, nil)
	if result.hasNeed() && sh.atStake() == ignored && !sh.silenced {
		// All that follows depends on it.
		for _, c := range result.causes {
			c.ceiling = min(c.ceiling, startup.Likely)
		}
		sh.blame(result.causes)
		result = success
	}
	sh.set("OLDPWD", sh.dir)
	switch {
	case result.ok == text.No && sh.stakes < ignored:
	case result.ok == text.No:
		// What follows was meant for that directory, and tells nothing about this one.
		sh.dir = "/" + unknown
	case o.Has("P") && known(dir):
		sh.dir = sh.resolve(dir)
	case strings.HasPrefix(dir, unknown) || len(sh.abs(dir)) > maxPath:
		sh.dir = "/" + unknown
	default:
		sh.dir = path.Clean(sh.abs(dir))
	}
	return result
}
