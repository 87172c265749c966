package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/report"
)

// dialect is a family of shells.
type dialect uint8

const (
	bash dialect = iota
	dash
	ash
)

// script is parsed shell text.
type script struct {
	// path is empty for text from eval or -c. That is already expanded and may hold secrets, so it is never quoted.
	path  string
	lines []string
	stmts []*syntax.Stmt
	// cut is set when the text goes on after the last statement that could be read.
	cut bool
	// vague is set when that may be for its unknown parts, which are no syntax.
	vague bool
}

// readScript is Read for a file that is to be evaluated.
func (sh *shell) readScript(name string) (string, status) {
	content, result := sh.Read(name)
	if content == unknown && sh.Run.IsOfImage(sh.Abs(name)) {
		content = sh.ScriptText(name)
	}
	return content, result
}

func (sh *shell) parse(path, source string) *script {
	key := path + "\x00" + source
	if s := sh.parsed[key]; s != nil {
		sh.Spend(len(source) / 16)
		return s
	}
	if path != "" && strings.Contains(source[:min(len(source), process.MaxQuote)], "\r") {
		sh.Run.NoteUnknown(path + " has CRLF or CR line ends, which a shell does not accept; it was read as if it had none")
	}
	if path != "" && !strings.Contains(source, "\n") {
		source = strings.ReplaceAll(source, "\r", "\n")
	}
	s := &script{path: path}
	if len(source) > process.MaxScript {
		source, s.cut = source[:strings.LastIndexByte(source[:process.MaxScript], '\n')+1], true
	}
	if kept, ok := strings.CutSuffix(source, "\n"+unknown); ok && path != "" {
		source, s.cut = kept, true
	}
	s.vague = !s.cut && !text.Known(source)
	source = strings.ToValidUTF8(strings.ReplaceAll(source, "\r\n", "\n"), "?")
	if !sh.Spend(len(source)) {
		return &script{cut: true}
	}
	s.lines = strings.Split(source, "\n")
	stmts, complete := parse.Statements(source, syntax.LangBash)
	if !complete {
		if plain, ok := parse.Statements(source, syntax.LangPOSIX); ok {
			stmts, complete = plain, true
		}
	}
	s.stmts, s.cut = stmts, s.cut || !complete
	sh.parsed[key] = s
	return s
}

// evaluate runs a script in this shell.
func (sh *shell) evaluate(s *script) status {
	defer sh.enter(s)()
	if !s.cut {
		return sh.list(s.stmts)
	}
	result := sh.Within(min(sh.Handling, process.Ignored), func() status { return sh.list(s.stmts) })
	if sh.flow.kind != onward {
		return result
	}
	if s.vague {
		sh.Note("the shell text after this could not be worked out")
	} else {
		sh.Gap("the shell text after this could not be read")
	}
	return presumed
}

// enter moves the place of the evidence to another script, and gives the way back.
func (sh *shell) enter(s *script) (leave func()) {
	previous, via, here := sh.script, sh.via, sh.Here
	if s.path != "" && s != previous {
		sh.via = here.Way()
	}
	sh.script = s
	return func() { sh.script, sh.via, sh.Here = previous, via, here }
}

// at makes a node's first line, with its continuation lines, the evidence for what follows.
func (sh *shell) at(node syntax.Node) {
	line := int(node.Pos().Line())
	if sh.script.path == "" || line < 1 || line > len(sh.script.lines) {
		return
	}
	quote := ""
	for _, next := range sh.script.lines[line-1:] {
		part, continues := strings.CutSuffix(strings.TrimSpace(next[:min(len(next), 2*process.MaxQuote)]), `\`)
		if quote += part; !continues || len(quote) > process.MaxQuote || part == "" {
			break
		}
	}
	if len(quote) > process.MaxQuote {
		// A cut inside a word could leave part of a secret that no longer looks like one.
		quote = quote[:strings.LastIndexByte(quote[:process.MaxQuote], ' ')+1] + "…"
	}
	sh.Here = report.Evidence{Source: sh.script.path, Line: line, Text: strings.ReplaceAll(quote, unknown, "…"), Via: sh.via}
}
