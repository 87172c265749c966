package recipes

import (
	"slices"

	"github.com/uidready/uidready/scanner/internal/needs/jvm"
)

// application opens the recipe's class path when it is first asked for.
func (e *reading) application() *jvm.Application {
	if e.opened == nil {
		home := lastText(e.account([][]result{plain("home")}))
		e.opened = jvm.Open(e.run, e.cmd, nil, nil, home) // for a class path that asks about itself
		e.opened = jvm.Open(e.run, e.cmd, texts(e.evaluate(e.recipe.classpath)), slices.Concat(e.line.words, e.cmd.Args[1:]), home)
	}
	return e.opened
}

// fromApplication makes a result of a setting. One that a file gave may be overridden from where we cannot see.
func (e *reading) fromApplication(s jvm.Setting) result {
	e.doubt = e.doubt || s.Evidence.Source != "" && (e.application().Incomplete || e.line.open || e.run.Container.Pod.MoreEnv)
	return result{text: s.Value, evidence: s.Evidence}
}

func (e *reading) properties(args [][]result) []result {
	var found []result
	for _, key := range texts(args[0]) {
		if s, _ := e.application().Property(key); s.Value != "" {
			found = append(found, e.fromApplication(s))
		}
	}
	return found
}

func (e *reading) libraries(args [][]result) []result {
	return slices.DeleteFunc(plain(e.application().Libraries...), func(library result) bool {
		return !slices.ContainsFunc(args[0], func(pattern result) bool { return matchesGlob(pattern.text, library.text) })
	})
}

func (e *reading) logFiles(args [][]result) []result {
	var found []result
	for _, file := range e.application().LogFiles() {
		if file.Required == (lastText(args[0]) == "required") {
			found = append(found, e.fromApplication(file.Setting))
		}
	}
	return found
}
