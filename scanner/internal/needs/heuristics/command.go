package heuristics

import (
	"maps"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// readFlags reads "--key=value", "--key value", "key=value" and bare values.
func (p *program) readFlags(args []string) {
	for i := 0; i < len(args); i++ {
		key, value, joined := strings.Cut(args[i], "=")
		switch isFlag := strings.HasPrefix(key, "-"); {
		case joined:
		case isFlag && i+1 < len(args) && (!strings.HasPrefix(args[i+1], "-") || args[i+1] == "-"):
			i++
			value = args[i]
		case isFlag && len(key) > 2 && key[1] != '-' && strings.ContainsAny(key[2:3], "/:0123456789"):
			key, value = key[:2], key[2:] // -p80
		case isFlag:
			continue
		default:
			key, value = "", key
		}
		if strings.HasPrefix(key, "-D") && joined {
			key = key[2:] // a Java property
		}
		if key = splitWords(key); key == "u" {
			key = "user"
		} else if key == "o" {
			key = "output"
		}
		p.gather(setting{key: key, values: []string{value}, origin: fromFlag, level: startup.Likely, mayInclude: true})
	}
}

// runtimeVariables belong to the system or a runtime, which writes there only now and then.
var runtimeVariables = anyWord(`path pwd oldpwd shell ld pip npm yarn uv poetry gem bundle go gomod cargo rustup maven gradle python
	pythonpycacheprefix xdg composer nvm conda`)

// readEnvironment reads the variables. Nothing ties one to the program, so its name has to say much.
func (p *program) readEnvironment() {
	imageEnv := p.run.Container.Env
	for _, name := range slices.Sorted(maps.Keys(p.cmd.Env)) {
		key, value := splitWords(name), p.cmd.Env[name]
		first, rest, _ := strings.Cut(key, " ")
		s := setting{key: key, values: []string{value}, origin: fromVariable, level: startup.Likely}
		s.evidence = report.Evidence{Source: "ENV", Text: name + "=" + value}
		if slices.ContainsFunc(p.names, func(own string) bool { return slices.Contains(strings.Fields(splitWords(own)), first) }) {
			s.key, s.mayInclude = rest, true
		}
		if imageEnv[name] != value || p.isPrivate(name) {
			s.evidence.Text = name // its value comes from a script or from the user, and may not be quoted
		}
		if name == "HOME" || runtimeVariables.MatchString(first) || userKey.MatchString(s.key) {
			continue
		}
		p.gather(s)
	}
}

func (p *program) isPrivate(name string) bool {
	return slices.ContainsFunc(p.run.Container.Pod.Env, func(v report.EnvVar) bool { return v.Name == name && v.Private })
}
