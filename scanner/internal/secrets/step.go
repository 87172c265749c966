package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
)

// Omitted stands where a report leaves text out.
const Omitted = "…"

// maxStep bounds the text that is parsed for each finding.
const maxStep = 64 << 10

var (
	// fileCommands take nothing but paths, modes and accounts.
	fileCommands = strings.Fields("chgrp chmod chown cp install ln mkdir mv setcap setfacl touch")
	// shellPrefix is what a builder puts before a command: the build arguments, and a SHELL with its options.
	shellPrefix = regexp.MustCompile(`^(?:\|\d+ (?s:.*?) )??(?:\S*/)?(?:ba|da|a|z)?sh(?: -\S+| pipefail| errexit| nounset)* -\w*c `)
	runOptions  = regexp.MustCompile(`^(?:--\S+ )+`)
	plainWord   = regexp.MustCompile(`^[\w./*+-]+$`)
)

// Step returns of a build step only what touches a path. Whatever else it holds may be a login.
func Step(step, name string) string {
	step = strings.TrimSpace(step[:min(len(step), maxStep)])
	firstLine, _, _ := strings.Cut(step, "\n")
	switch words := strings.Fields(firstLine); {
	case len(words) == 0:
		return ""
	case words[0] == "RUN", strings.HasPrefix(step, "|"), shellPrefix.MatchString(step):
		return "RUN " + touching(strings.TrimSpace(strings.TrimPrefix(step, "RUN")), name)
	case words[0] == "COPY", words[0] == "ADD", words[0] == "WORKDIR", words[0] == "VOLUME":
		// A stored report has the body of a heredoc on the same line.
		if at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "<<") }); at >= 0 {
			words = append(words[:at], Omitted)
		}
		for i, word := range words {
			if strings.Contains(word, "://") || strings.ContainsAny(word, "@?") {
				words[i] = Omitted
			}
		}
		return strings.Join(words, " ")
	}
	return touching(step, name)
}

// touching returns the commands of a script that name a path, or the name of its only command.
func touching(script, name string) string {
	script = shellPrefix.ReplaceAllString(runOptions.ReplaceAllString(script, ""), "")
	stmts, complete := parse.Statements(script, syntax.LangBash)
	var commands []string
	var only *syntax.CallExpr
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if stmt, ok := node.(*syntax.Stmt); ok {
				if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
					commands, only = append(commands, shownCommand(call, stmt.Redirs, name)), call
				}
			}
			_, isWord := node.(*syntax.Word) // what a substitution runs is part of a value
			return !isWord
		})
	}
	switch {
	case !complete || len(commands) == 0:
		commands = append(commands, Omitted)
	case len(commands) == 1 && commands[0] == Omitted && len(only.Args) == 1:
		return programOf(only)
	case len(commands) == 1 && commands[0] == Omitted:
		return joinShown([]string{programOf(only), Omitted}, " ")
	}
	return joinShown(commands, " && ")
}

// shownCommand returns a file command whole, and of any other only the program and the words that name the path.
func shownCommand(call *syntax.CallExpr, redirects []*syntax.Redirect, name string) string {
	shown, touches := []string{programOf(call)}, false
	isFileCommand := slices.Contains(fileCommands, path.Base(shown[0]))
	for _, word := range call.Args[min(1, len(call.Args)):] {
		text := spellWord(word.Parts)
		switch matches := namesPath(text, name); {
		case isFileCommand:
			// A variable or the working directory may be the path.
			touches = touches || matches || text == "." || strings.Contains(text, "$")
		case matches && shown[0] != "echo" && shown[0] != "printf":
			touches = true
		default:
			text = Omitted
		}
		shown = append(shown, text)
	}
	for _, redirect := range redirects {
		if text := spellWord(redirect.Word.Parts); (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) && namesPath(text, name) {
			shown, touches = append(shown, redirect.Op.String(), text), true
		}
	}
	if !touches {
		return Omitted
	}
	return joinShown(shown, " ")
}

func programOf(call *syntax.CallExpr) string {
	if len(call.Args) == 0 || !plainWord.MatchString(call.Args[0].Lit()) {
		return Omitted
	}
	return call.Args[0].Lit()
}

// spellWord gives a word without its quotes, defaults and substitutions.
func spellWord(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(spellWord(part.Parts))
		case *syntax.ParamExp:
			if part.Param != nil {
				text.WriteString("${" + part.Param.Value + "}")
			}
		default:
			text.WriteString(Omitted)
		}
	}
	return text.String()
}

// namesPath reports whether a word is the path, a directory above it or something in it. The working directory is not known.
func namesPath(word, name string) bool {
	word, _, _ = strings.Cut(word, "{")
	if !plainWord.MatchString(word) {
		return false
	}
	word, _, _ = strings.Cut(word, "*")
	if word = path.Clean(word); path.IsAbs(word) {
		return strings.HasPrefix(name+"/", word+"/") || strings.HasPrefix(word, name+"/")
	}
	return strings.Contains(name+"/", "/"+word+"/")
}

func joinShown(parts []string, separator string) string {
	return strings.Join(slices.CompactFunc(parts, func(a, b string) bool { return a == Omitted && b == Omitted }), separator)
}
