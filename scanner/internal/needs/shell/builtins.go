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
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/programs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// builtinFunc models a builtin. Its name is args[0].
type builtinFunc func(sh *shell, args []string) status

func always(result status) builtinFunc { return func(*shell, []string) status { return result } }

func builtin(name string) builtinFunc {
	switch name {
	case ":", "alias", "unalias", "disown", "times":
		return always(success)
	case "wait", "ulimit", "jobs":
		return func(sh *shell, _ []string) status { return sh.OpaqueOutput() }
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
	case "compgen":
		return (*shell).compgen
	case "type", "hash":
		return (*shell).describe
	case "true", "false":
		return func(sh *shell, args []string) status {
			result := status{OK: text.Is(args[0] == "true")}
			if !sh.guard.passed {
				result.Causes = sh.ownReasons()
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
		return func(sh *shell, _ []string) status { return sh.Println(sh.Dir) }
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
		sh.assignUnchecked(a)
		sh.export(a.Name.Value, sh.Value(a.Name.Value))
	}
	defer func() { maps.Copy(sh.vars, hidden) }()
	defer func() { sh.lastArgument = args[len(args)-1] }()
	if f, ok := sh.funcs[args[0]]; ok {
		return sh.callFunction(f, args)
	}
	return sh.builtinOrLaunch(args)
}

func (sh *shell) builtinOrLaunch(args []string) status {
	if run := builtin(args[0]); run != nil {
		return run(sh, args)
	}
	return programs.Launch(&sh.Process, args)
}

func (sh *shell) commandBuiltin(args []string) status {
	o := options.Leading(args[1:], "")
	switch {
	case len(o.Operands) == 0:
		return success
	case o.Has("v V"):
		return sh.describe(args)
	case len(args) > maxNesting:
		sh.Gap("this command has too many words to be followed")
		return undecided
	}
	return sh.builtinOrLaunch(o.Operands)
}

// describe is type, hash, command -v and the program which.
func (sh *shell) describe(args []string) status {
	o := options.Leading(args[1:], "")
	return process.Each(o.Operands, func(name string) status {
		_, isFunction := sh.funcs[name]
		kind, where := "function", name
		if args[0] == "which" || o.Has("P") || !isFunction && builtin(name) == nil {
			if kind, where = "file", sh.FindProgram(name); !text.Known(where) {
				sh.Println(unknown)
				return undecided
			}
			if where == "" || !sh.Run.Can(sh.Abs(where), rootfs.Execute) {
				return failure
			}
		} else if !isFunction {
			kind = "builtin"
		}
		switch {
		case args[0] == "hash":
			return success
		case o.Has("t"):
			return sh.Println(kind)
		case args[0] == "type" && !o.Has("p P"):
			return sh.Println(name + " is " + where)
		}
		return sh.Println(where)
	})
}

func (sh *shell) source(args []string) status {
	if len(args) < 2 || args[0] == "source" && sh.dialect == dash {
		return failure
	}
	name := args[1]
	if !strings.Contains(name, "/") {
		if found := sh.FindProgram(name); found != "" && text.Known(found) {
			name = found
		}
	}
	at := sh.Handling
	if sh.dialect != bash {
		at = process.Fatal
	}
	var content string
	result := sh.Within(at, func() (result status) {
		content, result = sh.readScript(name)
		return result
	})
	if result.OK == text.No {
		return result
	}
	if content == unknown {
		sh.Unreadable(name, "the file that is sourced here", false)
		sh.OpenEnv = sh.OpenEnv || text.Known(name) && !sh.MayBeFilled(sh.Abs(name))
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
	entry, _ := sh.Stat(name)
	if original := sh.Run.Container.Tree.Resolve(sh.Abs(name)).Node; entry == nil || original == nil || string(original.Kept) != string(entry.Kept) {
		return ""
	}
	if strings.Contains(name, "..") {
		return sh.Resolve(name)
	}
	return path.Clean(sh.Abs(name))
}

func (sh *shell) eval(args []string) status {
	return sh.evaluate(sh.parse("", strings.Join(args[1:], " ")))
}

func (sh *shell) exec(args []string) status {
	o := options.Leading(args[1:], "a")
	if len(o.Operands) == 0 {
		return success
	}
	result := sh.Within(process.Fatal, func() status { return programs.Launch(&sh.Process, o.Operands) })
	sh.flow.kind = replaced
	return result
}

func (sh *shell) leave(args []string) status {
	result := sh.last
	if len(args) > 1 {
		result = statusOf(args[1]).Because(sh.seen.causes...)
	}
	if args[0] == "return" && len(sh.frames) > 0 {
		sh.flow.kind = returning
		return result.Because(sh.ownReasons()...)
	}
	sh.flow.kind = exiting
	return result.Because(sh.reasons()...)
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
		sh.dirs = append(slices.Clip(sh.dirs), sh.Dir)
	case dir == "-":
		dir = sh.Value("OLDPWD")
	case len(o.Operands) == 0:
		dir = sh.Value("HOME")
	}
	sh.set("OLDPWD", sh.Dir)
	return sh.Chdir(dir, o.Has("P"))
}

func statusOf(code string) status {
	n, err := strconv.Atoi(code)
	if err != nil {
		return presumed
	}
	return status{OK: text.Is(n&0xff == 0), Code: n & 0xff}
}
