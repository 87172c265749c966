package appcode

import (
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

type tokenKind int

const (
	word tokenKind = iota
	number
	text
	mark
)

type token struct {
	kind tokenKind
	// value is the token itself or, for text, what stands between the quotes.
	value string
	// interpolates is set for text whose placeholders the language fills in.
	interpolates bool
	// spaced is set after white space, which tells a call without parentheses from other things.
	spaced bool
	// continues is set after a backslash that joins two lines.
	continues bool
	// declares is set for a name where it is defined or imported.
	declares bool
	// index is its place among the file's tokens.
	line, column, index int
}

// marks of more than one character, the longest first.
var marks = []string{"===", "!==", "||=", "??=", "//=", "==", "!=", "<=", ">=", "=>", "->", "::", "||", "&&", "??", "?:", "?.", "//", "+=", ".=", "=~", ":="}

// tokenize splits code into tokens and drops its comments. It never fails: what it misreads is only noise to the reader.
func tokenize(language Language, code string) []token {
	var tokens []token
	line, column, gap := 1, 0, ""
	for code != "" {
		t, length := nextToken(language, code, tokens)
		passed := code[:length]
		if t != nil {
			t.line, t.column, t.index, t.spaced, t.continues = line, column, len(tokens), gap != "", gap == `\`
			tokens, gap = append(tokens, *t), ""
		} else if gap != `\` {
			gap = passed
		}
		if column += length; strings.Contains(passed, "\n") {
			line, column = line+strings.Count(passed, "\n"), length-1-strings.LastIndexByte(passed, '\n')
		}
		code = code[length:]
	}
	return tokens
}

// nextToken returns the token that code starts with, or nil for white space and comments, and its length.
func nextToken(language Language, code string, before []token) (*token, int) {
	c := code[0]
	slashComments := language == JavaScript || language == PHP
	switch {
	case c <= ' ' || c == '\\':
		return nil, 1
	case c == '#' && (language != JavaScript || len(before) == 0), slashComments && strings.HasPrefix(code, "//"):
		return nil, lengthTo(code, 0, "\n")
	case slashComments && strings.HasPrefix(code, "/*"):
		return nil, lengthTo(code, 2, "*/")
	case c == '"' || c == '\'' || c == '`':
		return quoted(language, code, "")
	case c == '/' && language != Python && len(before) > 0 && before[len(before)-1].is("(", ",", "=", "=~") && pattern.MatchString(code):
		return &token{kind: text, value: startup.Unknown}, len(pattern.FindString(code))
	case c == '<' && language != Python && language != JavaScript && hereDocument.MatchString(code):
		return hereText(code)
	case isWordByte(c), c == '@' && language == Ruby:
		end := 1
		for end < len(code) && (isWordByte(code[end]) || language == Ruby && (code[end] == '?' || code[end] == '!') && !strings.HasPrefix(code[end:], "!=")) {
			end++
		}
		if language == Python && end <= 2 && end < len(code) && (code[end] == '"' || code[end] == '\'') {
			return quoted(language, code, code[:end])
		}
		if c >= '0' && c <= '9' {
			return &token{kind: number, value: code[:end]}, end
		}
		return &token{kind: word, value: code[:end]}, end
	}
	for _, long := range marks {
		if strings.HasPrefix(code, long) {
			return &token{kind: mark, value: long}, len(long)
		}
	}
	return &token{kind: mark, value: code[:1]}, 1
}

// Regular expressions and here-documents hold brackets and keywords that are no code.
var (
	pattern      = regexp.MustCompile(`^/(?:[^/\\\n]|\\.){1,200}/`)
	hereDocument = regexp.MustCompile(`^<<[<~-]?["']?([A-Z_]+)["']?[^\n]{0,200}\n`)
)

func hereText(code string) (*token, int) {
	start := hereDocument.FindStringSubmatch(code)
	length := len(start[0])
	for line := range strings.Lines(code[length:]) {
		if strings.Trim(line, " \t\r\n;,)") == start[1] {
			length += strings.Index(line, start[1]) + len(start[1])
			break
		}
		length += len(line)
	}
	return &token{kind: text, value: startup.Unknown}, length
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// lengthTo returns the length of code up to and with the first end after from.
func lengthTo(code string, from int, end string) int {
	if at := strings.Index(code[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return len(code)
}

// quoted reads a string literal after its prefix, such as Python's f.
func quoted(language Language, code, prefix string) (*token, int) {
	quote := code[len(prefix) : len(prefix)+1]
	if triple := strings.Repeat(quote, 3); language == Python && strings.HasPrefix(code[len(prefix):], triple) {
		quote = triple
	}
	start := len(prefix) + len(quote)
	t := &token{kind: text}
	switch language {
	case Python:
		t.interpolates = strings.ContainsAny(prefix, "fF")
	case JavaScript:
		t.interpolates = quote == "`"
	default:
		t.interpolates = quote == `"`
	}
	for end := start; end < len(code); end++ {
		switch {
		case code[end] == '\\':
			end++
		case strings.HasPrefix(code[end:], quote):
			t.value = code[start:end]
			return t, end + len(quote)
		case code[end] == '\n' && len(quote) == 1 && quote != "`":
			// A lone quote, as in the text around PHP, must not swallow the file.
			return &token{kind: mark, value: quote}, start
		}
	}
	return &token{kind: mark, value: quote}, start
}
