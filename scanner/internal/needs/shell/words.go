package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// Words are expanded here rather than by package expand, which has no notion of unknown text,
// evaluates unused defaults, and asks the host about users and paths.

// piece is a run of expanded text.
type piece struct {
	text string
	// quoted text is no pattern; loose text is split into fields; a break separates the elements of a list.
	quoted, loose, breaks bool
}

// seen is what the expansions of the current command have met.
type seen struct {
	causes []*process.Cause
	// empty names the first variable that had no value.
	empty string
	// substituted is the status of the last command substitution.
	substituted *status
}

func (s seen) withMissing() []*process.Cause {
	if s.empty == "" || len(s.causes) > 0 {
		return s.causes
	}
	return []*process.Cause{{Kind: process.MissingValue, Variable: s.empty}}
}

type quoting uint8

const (
	unquoted quoting = iota
	inQuotes
	inDocument
)

func (sh *shell) pieces(parts []syntax.WordPart, q quoting) []piece {
	defer sh.ascend()
	if !sh.descend() {
		return []piece{{text: unknown}}
	}
	var all []piece
	for i, part := range parts {
		if sh.Spent {
			return []piece{{text: unknown}}
		}
		start := len(all)
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			if i == 0 && q == unquoted && strings.HasPrefix(value, "~") {
				name, _, _ := strings.Cut(value[1:], "/")
				if home, ok := sh.tilde(name); ok {
					all, value = append(all, piece{text: home, quoted: true}), value[1+len(name):]
				}
			}
			all = append(all, unescape(value, q)...)
		case *syntax.SglQuoted:
			value := part.Value
			if part.Dollar {
				value = escapes(value)
			}
			all = append(all, piece{text: value, quoted: true})
		case *syntax.DblQuoted:
			if all = append(all, sh.pieces(part.Parts, inQuotes)...); len(part.Parts) == 0 {
				all = append(all, piece{quoted: true})
			}
		case *syntax.ParamExp:
			all = append(all, sh.parameter(part, q)...)
		case *syntax.CmdSubst:
			all = append(all, expanded(sh.substitute(part.Stmts), q))
		case *syntax.ArithmExp:
			all = append(all, expanded(sh.arithmetic(part.X), q))
		case *syntax.ProcSubst:
			all = append(all, piece{text: sh.processSubstitution(part), quoted: true})
		case *syntax.ExtGlob:
			all = append(all, piece{text: part.Op.String() + part.Pattern.Value + ")"})
		}
		for _, p := range all[start:] {
			sh.Spend(1 + len(p.text))
		}
	}
	return all
}

func expanded(value string, q quoting) piece {
	return piece{text: value, quoted: q != unquoted, loose: q == unquoted}
}

func (sh *shell) tilde(name string) (home string, ok bool) {
	if value, set := sh.lookup("HOME").get("0"); set && name == "" {
		return value, true
	}
	if name == "" {
		name = sh.User.UID
	}
	entry, found := sh.FindUser(name)
	return entry.Home, found != text.No
}

func unescape(s string, q quoting) []piece {
	special := map[quoting]string{inQuotes: "$`\\\"", inDocument: "$`\\"}[q]
	var all []piece
	for {
		before, after, found := strings.Cut(s, `\`)
		if !found || after == "" {
			return append(all, piece{text: s, quoted: q != unquoted})
		}
		if q != unquoted && !strings.Contains(special, after[:1]) {
			before += `\`
		}
		all, s = append(all, piece{text: before, quoted: q != unquoted}, piece{text: after[:1], quoted: true}), after[1:]
	}
}

// escapes interprets the backslash sequences of $'…' and echo -e.
func escapes(s string) string {
	out, _, err := expand.Format(&expand.Config{}, s, nil)
	if err != nil {
		return unknown
	}
	return out
}

func flatten(pieces []piece, protect func(string) string) string {
	var out strings.Builder
	for _, p := range pieces {
		switch {
		case p.breaks:
			out.WriteByte(' ')
		case p.quoted && protect != nil:
			out.WriteString(protect(p.text))
		default:
			out.WriteString(p.text)
		}
	}
	return text.Bounded(out.String())
}

func quoteGlob(s string) string { return pattern.QuoteMeta(s, 0) }

// literal expands a word to one string, as for an assignment.
func (sh *shell) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return flatten(sh.pieces(word.Parts, unquoted), nil)
}

func (sh *shell) pattern(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return flatten(sh.pieces(word.Parts, unquoted), quoteGlob)
}

func (sh *shell) separators() string {
	if ifs, set := sh.lookup("IFS").get("0"); set && text.Known(ifs) {
		return ifs[:min(len(ifs), process.MaxQuote)]
	}
	return " \t\n"
}

// fields expands words to arguments. A failure inside them does not fail the command.
func (sh *shell) fields(words []*syntax.Word) []string {
	previous := sh.Handling
	sh.Handling = min(previous, process.Ignored)
	defer func() { sh.Handling = previous }()
	var all []string
	for _, word := range words {
		for _, w := range sh.braces(word) {
			for _, field := range split(sh.pieces(w.Parts, unquoted), sh.separators()) {
				if all = append(all, sh.globField(field)...); len(all) > process.MaxFields {
					sh.Gap("this command has too many words to be followed")
					return append(all[:process.MaxFields], unknown)
				}
			}
		}
	}
	return all
}

func (sh *shell) braces(word *syntax.Word) []*syntax.Word {
	const maxBraces = 16
	opened := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opened += strings.Count(lit.Value, "{")
		}
	}
	copied := *word
	if sh.dialect == bash && opened > maxBraces {
		sh.Gap("a word here has too many braces to be expanded")
	}
	if sh.dialect != bash || opened == 0 || opened > maxBraces || !syntax.SplitBraces(&copied) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	for w, err := range expand.BracesSeq(&expand.Config{}, &copied) {
		if err != nil || len(words) == process.MaxRounds || !sh.Spend(process.StatementCost+len(w.Parts)) {
			return append(words, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: unknown}}})
		}
		words = append(words, w)
	}
	return words
}

func split(pieces []piece, separators string) [][]piece {
	var fields [][]piece
	var current []piece
	end := func() {
		if len(current) > 0 {
			fields, current = append(fields, current), nil
		}
	}
	for _, p := range pieces {
		switch {
		case p.breaks:
			end()
		case p.loose:
			for rest := p.text; rest != "" && len(fields) <= process.MaxFields; {
				i := strings.IndexAny(rest, separators)
				if i < 0 {
					current = append(current, piece{text: rest})
					break
				}
				if i > 0 || len(current) == 0 && !strings.Contains(" \t\n", rest[:1]) {
					current = append(current, piece{text: rest[:i]})
				}
				end()
				rest = rest[i+1:]
			}
		case p.text != "" || p.quoted:
			current = append(current, p)
		}
	}
	end()
	return fields
}

// substitute gives the output of a command substitution.
func (sh *shell) substitute(stmts []*syntax.Stmt) string {
	child := sh.subshell()
	child.Stdout = &process.Output{}
	if sh.dialect != dash && !sh.options["inherit_errexit"] {
		delete(child.options, "errexit")
	}
	if len(stmts) == 1 && stmts[0].Cmd == nil && len(stmts[0].Redirs) == 1 && stmts[0].Redirs[0].Op == syntax.RdrIn {
		content, result := child.Read(child.literal(stmts[0].Redirs[0].Word))
		sh.seen.substituted = &result
		return strings.TrimRight(content, "\n")
	}
	result := child.finish(child.list(stmts))
	sh.seen.substituted = &result
	if result.OK == text.No {
		sh.seen.causes = append(slices.Clip(sh.seen.causes), result.Causes...)
	}
	return strings.TrimRight(child.Stdout.String(), "\n")
}

func (sh *shell) processSubstitution(p *syntax.ProcSubst) string {
	child := sh.subshell()
	child.Stdin, child.Stdout, child.ParentHandling = &process.Input{Rest: unknown}, &process.Output{}, min(child.ParentHandling, process.Ignored)
	child.finish(child.list(p.Stmts))
	if p.Op == syntax.CmdOut {
		return "/dev/stdout"
	}
	name := "/dev/fd/" + strconv.Itoa(63+len(sh.Pipes))
	sh.Pipes[name] = child.Stdout.String()
	return name
}
