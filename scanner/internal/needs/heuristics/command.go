package heuristics

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// switchFlag matches the flags that take no value, so that what follows is an operand.
var switchFlag = regexp.MustCompile(`^--?(?:no|skip|disable|enable|with|without|ignore|use)-`)

// readFlags reads "--key=value", "--key value", "key=value" and bare values.
func (p *program) readFlags(args []string) {
	for i := 0; i < len(args); i++ {
		key, value, joined := strings.Cut(args[i], "=")
		switch isFlag := strings.HasPrefix(key, "-"); {
		case joined:
		case switchFlag.MatchString(key):
			continue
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
		p.gather(setting{key: key, values: []string{value}, origin: fromFlag, isOwn: true, mayBeOperand: !joined && i == len(args)-1})
	}
}

// runtimeVariables belong to the system or a runtime, which writes there only now and then.
var runtimeVariables = anyWord(`path pwd oldpwd shell ld pip npm yarn uv poetry gem bundle go gomod cargo rustup maven gradle python
	pythonpycacheprefix xdg composer nvm conda`)

// readEnvironment reads the variables. One that starts with the program's name is its own, as are those that it is known to read.
func (p *program) readEnvironment(known ...string) {
	imageEnv := p.run.Container.Env
	for _, name := range slices.Sorted(maps.Keys(p.cmd.Env)) {
		key, value := splitWords(name), p.cmd.Env[name]
		first, rest, _ := strings.Cut(key, " ")
		s := setting{key: key, values: []string{value}, variable: name, origin: fromVariable}
		s.evidence = report.Evidence{Source: "ENV", Text: name + "=" + value}
		if slices.ContainsFunc(p.names, func(own string) bool { return slices.Contains(strings.Fields(splitWords(own)), first) }) {
			s.key, s.isOwn = rest, true
		}
		s.isOwn = s.isOwn || slices.Contains(known, name)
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
