package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// Interpret is part of process.Shell. The new shell inherits only the environment.
func (sh *shell) Interpret(parent *process.Process, file string, args []string) status {
	child := newShell(*parent.Fork(), sh.scripts, parent.Environ())
	defer func() { parent.Started = child.Started }()
	if args[0] == "which" {
		return child.describe(args)
	}
	if run := builtin(args[0]); run != nil {
		return run(child, args)
	}
	child.Serving = false
	switch name := path.Base(sh.Resolve(file)); {
	case name == "dash":
		child.dialect = dash
	case name == "sh" || name == "ash" || strings.HasPrefix(name, "busybox"):
		child.dialect = ash
	}
	sh.Spend(len(sh.funcs))
	for name, f := range sh.funcs {
		if f.exported && child.dialect == bash {
			child.funcs[name] = f
		}
	}
	child.set("OPTIND", "1")
	child.set("IFS", " \t\n")
	if !child.vars["HOSTNAME"].declared {
		child.export("HOSTNAME", process.SomeWord)
	}
	return child.start(args)
}

// start runs a new shell with its command line.
func (sh *shell) start(args []string) status {
	operands := sh.setOptions(args[1:])
	sh.name, sh.params = args[0], operands
	var s *script
	switch {
	case sh.options["noexec"] || sh.options["version"]:
		return presumed
	case len(operands) == 0 || sh.options["stdin"]:
		s = sh.parse("", sh.Stdin.All())
	case sh.options["command"]:
		if s, sh.params = sh.parse("", operands[0]), nil; len(operands) > 1 {
			sh.name, sh.params = operands[1], operands[2:]
		}
	default:
		sh.name, sh.params = operands[0], operands[1:]
		var result status
		if s, result = sh.loadScript(operands); s == nil {
			return result
		}
	}
	if sh.ParentHandling == process.Ignored && slices.Contains(sh.params, "start") {
		// It starts a service, which the container is there for.
		sh.ParentHandling, sh.Limit = process.Fatal, min(sh.Limit, startup.Likely)
	}
	if strings.HasPrefix(s.path, "/etc/init.d/") && slices.Contains(sh.params, "start") && sh.ParentHandling >= process.Checked {
		sh.ServiceLimit = min(sh.Limit, startup.Likely)
	}
	if s.path != "" {
		key := strings.Join(append([]string{sh.User.UID, s.path}, sh.params...), "\x00")
		if slices.Contains(sh.running[:max(0, len(sh.running)-1)], key) {
			return presumed
		}
		sh.running = append(sh.running, key)
		defer func() { sh.running = sh.running[:len(sh.running)-1] }()
	}
	if sh.options["login"] {
		sh.sourceAtStart("/etc/profile")
	}
	if v := sh.vars["BASH_ENV"]; sh.dialect == bash && len(v.values) > 0 {
		sh.sourceAtStart(v.values[0])
	}
	return sh.finish(sh.evaluate(s))
}

func (sh *shell) sourceAtStart(file string) {
	sh.condition(process.Swallowed, func() status { return sh.source([]string{".", file}) })
}

// loadScript reads the script that a shell is given; nil if it is not to be evaluated.
func (sh *shell) loadScript(args []string) (*script, status) {
	file := args[0]
	if _, exists := sh.Stat(file); exists == text.No {
		file = cmp.Or(sh.FindProgram(file), file)
	}
	content, result := sh.readScript(file)
	switch {
	case result.OK == text.No:
		if len(result.Causes) == 0 {
			sh.Note("the script that is started here is not in the image")
		}
		return nil, result
	case content == unknown:
		sh.Unreadable(file, "the script that is started here", sh.Impact() >= process.Checked)
	case !sh.Inspect(file, args):
		return sh.parse(sh.quotable(file), content), result
	}
	return nil, sh.Opaque(args)
}
