package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

const (
	maxScript = 400 << 10
	maxQuote  = 240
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

// program is content for a file that may be a script. Of a long one, parse takes the start, as an archive often follows it.
func (sh *shell) program(name string) string {
	content, ok := sh.run.ReadFile(sh.abs(name))
	if !ok || !sh.spend(len(content)/8) || text.Binary(content) {
		return unknown
	}
	return content[:min(len(content), maxScript+1)]
}

// readScript is read for a file that is to be evaluated.
func (sh *shell) readScript(name string) (string, status) {
	content, result := sh.read(name)
	if content == unknown && sh.run.IsOfImage(sh.abs(name)) {
		content = sh.program(name)
	}
	return content, result
}

// unreadable notes code whose text is unknown. What a mount or the start itself provides is a gap only if the start hangs on it.
func (sh *shell) unreadable(name, what string, essential bool) {
	if what += " could not be read"; essential || sh.run.IsOfImage(sh.abs(name)) {
		sh.gap(what)
	} else {
		sh.note(what)
	}
}

func (sh *shell) parse(path, source string) *script {
	key := path + "\x00" + source
	if s := sh.scripts[key]; s != nil {
		sh.spend(len(source) / 16)
		return s
	}
	if path != "" && strings.Contains(source[:min(len(source), maxQuote)], "\r") {
		sh.run.NoteUnknown(path + " has CRLF or CR line ends, which a shell does not accept; it was read as if it had none")
	}
	if path != "" && !strings.Contains(source, "\n") {
		source = strings.ReplaceAll(source, "\r", "\n")
	}
	s := &script{path: path}
	if len(source) > maxScript {
		source, s.cut = source[:strings.LastIndexByte(source[:maxScript], '\n')+1], true
	}
	if kept, ok := strings.CutSuffix(source, "\n"+unknown); ok && path != "" {
		source, s.cut = kept, true
	}
	s.vague = !s.cut && !known(source)
	source = strings.ToValidUTF8(strings.ReplaceAll(source, "\r\n", "\n"), "?")
	if !sh.spend(len(source)) {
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
	sh.scripts[key] = s
	return s
}

// evaluate runs a script in this shell.
func (sh *shell) evaluate(s *script) status {
	defer sh.enter(s)()
	if !s.cut {
		return sh.list(s.stmts)
	}
	result := sh.within(min(sh.stakes, ignored), func() status { return sh.list(s.stmts) })
	if sh.flow.kind != onward {
		return result
	}
	if s.vague {
		sh.note("the shell text after this could not be worked out")
	} else {
		sh.gap("the shell text after this could not be read")
	}
	return presumed
}

// enter moves the place of the evidence to another script, and gives the way back.
func (sh *shell) enter(s *script) (leave func()) {
	previous, via, here := sh.script, sh.via, sh.here
	if s.path != "" && s != previous {
		sh.via = append(slices.Clip(here.Via), startup.Place(here))
	}
	sh.script = s
	return func() { sh.script, sh.via, sh.here = previous, via, here }
}

// at makes a node's first line, with its continuation lines, the evidence for what follows.
func (sh *shell) at(node syntax.Node) {
	line := int(node.Pos().Line())
	if sh.script.path == "" || line < 1 || line > len(sh.script.lines) {
		return
	}
	quote := ""
	for _, next := range sh.script.lines[line-1:] {
		part, continues := strings.CutSuffix(strings.TrimSpace(next[:min(len(next), 2*maxQuote)]), `\`)
		if quote += part; !continues || len(quote) > maxQuote || part == "" {
			break
		}
	}
	if len(quote) > maxQuote {
		// A cut inside a word could leave part of a secret that no longer looks like one.
		quote = quote[:strings.LastIndexByte(quote[:maxQuote], ' ')+1] + "…"
	}
	sh.here = report.Evidence{Source: sh.script.path, Line: line, Text: strings.ReplaceAll(quote, unknown, "…"), Via: sh.via}
}

// input is a stream that is being read.
type input struct{ rest string }

func (in *input) all() string {
	content := in.rest
	in.rest = ""
	return content
}

// output is a stream that is being written.
type output struct {
	written   []byte
	discarded bool
}

func (out *output) String() string { return text.Bounded(string(out.written)) }

func (sh *shell) print(s string) {
	if sh.spend(len(s)/4) && len(sh.stdout.written) <= text.MaxSize {
		sh.stdout.written = append(sh.stdout.written, s...)
	}
}

func (sh *shell) println(s string) status {
	sh.print(s + "\n")
	return success
}
