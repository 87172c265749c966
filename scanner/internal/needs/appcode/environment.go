package appcode

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// This file knows the ways in which code reads and sets its environment.

func isEnvironment(name string) bool {
	return slices.Contains([]string{"os.environ", "environ", "process.env", "ENV", "$ENV", "$_ENV", "$_SERVER"}, name)
}

func (r *reader) environment(name string) value {
	if !startup.Known(name) {
		return unknown
	}
	text, set := r.cmd.Env[name]
	if name == "HOME" {
		text = r.run.Home(r.cmd)
	}
	if own, ok := r.exported[name]; ok {
		return value{text: own, decided: true}
	}
	if !set && r.run.Container.Pod.MoreEnv {
		return unknown
	}
	if r.noteDatabase(name, textValue(text), r.peek(-1).index); set && r.records {
		r.result.Variables = append(r.result.Variables, name)
	}
	return value{text: text, unset: !set, decided: true}
}

// exportDefault sets a variable that the environment lacks.
func (a *application) exportDefault(name, text string) {
	if a.cmd.Env[name] == "" {
		a.exported[name] = text
	}
}

var (
	loadsDotenv = regexp.MustCompile(`(?i)dotenv|\benv_file\b`)
	dotenvLine  = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=`)
)

// addDotenv adds the names in a .env file. Their values stay unknown, as they are often secrets.
func (a *application) addDotenv() {
	for _, dir := range []string{a.root, a.cmd.Dir} {
		text, _ := a.run.ReadFile(path.Join(dir, ".env"))
		if !a.run.Handle(len(text)) {
			return
		}
		for _, line := range dotenvLine.FindAllStringSubmatch(text, -1) {
			a.exportDefault(line[1], startup.Unknown)
		}
	}
}

// destructuresEnvironment reads "const { NAME = default } = process.env", if that lies ahead.
func (r *reader) destructuresEnvironment() bool {
	if r.language != JavaScript || !r.peek(0).is("const", "let", "var") || !r.peek(1).is("{") {
		return false
	}
	open := r.peek(1).index
	end := r.partner[open]
	if r.spell(span{end + 1, end + 5}) != "=process.env" || r.token(end+5).is(".") {
		return false
	}
	for from := open + 1; from < end; {
		to := r.outermost(span{from, end}, ",")
		v, equals := r.environment(r.token(from).value), r.outermost(span{from, to}, "=")
		if v.unset && equals < to {
			v = r.evaluate(r.in(span{equals + 1, to}))
			v.decided = true
		}
		r.bind(r.token(equals-1).value, v, from)
		from = to + 1
	}
	r.at = min(r.at+end+6-open, len(r.tokens))
	return true
}

// setting gives a field of Pydantic's settings the variable of its name. One with a prefix may be meant, too.
func (r *reader) setting(field token, fallback value) value {
	if class := r.owner[field.index]; class.keyword != "class" || !strings.Contains(r.spell(class.head), "BaseSettings") {
		return fallback
	}
	name := strings.ToUpper(field.value)
	if v := r.environment(name); !v.unset {
		return v
	}
	for _, env := range []map[string]string{r.cmd.Env, r.exported} {
		for other := range env {
			if strings.HasSuffix("_"+strings.ToUpper(other), "_"+name) {
				return unknown
			}
		}
	}
	return fallback
}
