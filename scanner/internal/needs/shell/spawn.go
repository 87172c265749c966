package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// spawn gives a new shell, which inherits only the environment.
func (sh *shell) spawn(file string) *shell {
	child := &shell{
		session: sh.session, user: sh.user, dir: sh.dir, umask: sh.umask, depth: sh.depth, vars: map[string]variable{},
		openEnv: sh.openEnv, limit: sh.ceiling(), serviceLimit: sh.serviceLimit, stakes: fatal, outer: sh.atStake(), here: sh.here,
		stdin: sh.stdin, stdout: sh.stdout, silenced: sh.silenced, funcs: map[string]function{}, options: map[string]bool{},
	}
	for name, value := range sh.environment() {
		child.export(name, value)
	}
	switch name := path.Base(sh.resolve(file)); {
	case name == "dash":
		child.dialect = dash
	case name == "sh" || name == "ash" || strings.HasPrefix(name, "busybox"):
		child.dialect = ash
	}
	child.set("OPTIND", "1")
	if !child.vars["HOSTNAME"].declared {
		child.export("HOSTNAME", someWord)
	}
	return child
}

func (sh *shell) startShell(file string, args []string) status {
	child := sh.spawn(file)
	operands := child.setOptions(args[1:])
	child.name, child.params = args[0], operands
	var s *script
	switch {
	case child.options["noexec"] || child.options["version"]:
		return presumed
	case len(operands) == 0 || child.options["stdin"]:
		s = sh.parse("", sh.stdin.all())
	case child.options["command"]:
		if s, child.params = sh.parse("", operands[0]), nil; len(operands) > 1 {
			child.name, child.params = operands[1], operands[2:]
		}
	default:
		child.name, child.params = operands[0], operands[1:]
		var result status
		if s, result = sh.loadScript(operands); s == nil {
			return result
		}
	}
	if child.outer == ignored && slices.Contains(child.params, "start") {
		// It starts a service, which the container is there for.
		child.outer, child.limit = fatal, min(child.limit, startup.Likely)
	}
	if strings.HasPrefix(s.path, "/etc/init.d/") && slices.Contains(child.params, "start") && child.outer >= checked {
		child.serviceLimit = min(child.limit, startup.Likely)
	}
	if s.path != "" {
		key := strings.Join(append([]string{sh.user.uid, s.path}, child.params...), "\x00")
		if slices.Contains(sh.running[:max(0, len(sh.running)-1)], key) {
			return presumed
		}
		sh.running = append(sh.running, key)
		defer func() { sh.running = sh.running[:len(sh.running)-1] }()
	}
	if child.options["login"] {
		child.sourceAtStart("/etc/profile")
	}
	if v := child.vars["BASH_ENV"]; child.dialect == bash && len(v.values) > 0 {
		child.sourceAtStart(v.values[0])
	}
	result := child.finish(child.evaluate(s))
	sh.guard.worked = sh.guard.worked || child.guard.worked
	return result
}

func (sh *shell) sourceAtStart(file string) {
	sh.condition(swallowed, func() status { return sh.source([]string{".", file}) })
}

// loadScript reads the script that a shell is given; nil if it is not to be evaluated.
func (sh *shell) loadScript(args []string) (*script, status) {
	file := args[0]
	if _, exists := sh.stat(file); exists == text.No {
		file = cmp.Or(sh.findProgram(file), file)
	}
	content, result := sh.readScript(file)
	switch {
	case result.ok == text.No:
		if len(result.causes) == 0 {
			sh.note("the script that is started here is not in the image")
		}
		return nil, result
	case content == unknown:
		sh.unreadable(file, "the script that is started here", sh.atStake() >= checked)
	case !sh.offer(file, args):
		return sh.parse(sh.quotable(file), content), result
	}
	return nil, sh.opaque(args)
}
