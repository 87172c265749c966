// Package secrets finds and hides passwords, tokens and keys in text, because reports get shared
// and the cache outlives the right to read an image.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Hidden stands where a secret stood.
const Hidden = "***"

// Mask hides URL passwords, private keys and the values of secret names.
// Quotes, references to variables and the count of lines survive.
func Mask(text string) string { return without(text, find(text)) }

// without puts Hidden in place of each span, and keeps the line breaks that it held.
func without(text string, found []span) string {
	if len(found) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, secret := range found {
		if secret.start >= done {
			masked.WriteString(text[done:secret.start])
			masked.WriteString(Hidden)
			done = secret.start
		}
		if secret.end > done {
			masked.WriteString(strings.Repeat("\n", strings.Count(text[done:secret.end], "\n")))
			done = secret.end
		}
	}
	return masked.String() + text[done:]
}

// Within returns the parts of text that Mask hides, such as the password of a URL.
func Within(text string) []string {
	var parts []string
	for _, secret := range find(text) {
		parts = append(parts, text[secret.start:secret.end])
	}
	return parts
}

type span struct{ start, end int }

// finder goes through a text of any syntax word by word. The text may be hostile, so whatever looks ahead
// either stops at the next thing of its kind or moves the finder past what it has seen.
type finder struct {
	text  string
	at    int
	found []span

	// line is the current one, without its indent and its end.
	line   span
	indent int
	quotes openQuotes
	// previous is the last word, and sinceName counts the words after the last secret name that had no value.
	previous  string
	sinceName int
	command   command
}

// openQuotes tells which kinds of quote the line has had an odd number of.
type openQuotes struct{ single, double bool }

// find returns the secrets in the order of their starts. They may overlap.
func find(text string) []span {
	f := finder{text: text, sinceName: pairDistance}
	for f.startLine(); f.at < len(text); {
		if isWordByte(text[f.at]) {
			f.word()
		} else {
			f.punctuation()
		}
	}
	f.endCommand()
	slices.SortFunc(f.found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return f.found
}

func (f *finder) startLine() {
	line, _, _ := strings.Cut(f.text[f.at:], "\n")
	f.indent = len(line) - len(strings.TrimLeft(line, blanks))
	start := f.at + f.indent
	f.line = span{start, start + len(strings.TrimRight(line[f.indent:], blanks+"\r"))}
	f.quotes = openQuotes{}
}

func (f *finder) word() {
	start := f.at
	f.at += lengthOf(f.text[start:], isWordByte)
	word := f.text[start:f.at]
	lower := strings.ToLower(word)
	if !f.bareSecret(start, lower) {
		f.named(start, lower)
		f.commandWord(start, lower)
	}
	f.previous = lower
}

func (f *finder) punctuation() {
	c := f.text[f.at]
	f.commandPunctuation(c)
	f.at++
	switch c {
	case '\n':
		f.startLine()
	case '\'':
		f.quotes.single = !f.quotes.single
	case '"':
		f.quotes.double = !f.quotes.double
	case ':':
		f.urlPassword()
	case '$':
		f.passwordHash()
	}
}

// hide records a secret and moves past it.
func (f *finder) hide(start, end int) {
	f.found = append(f.found, span{start, end})
	f.at, f.sinceName = end, pairDistance
	if end > f.line.end {
		f.startLine()
	}
}

// rest is the line from a position on.
func (f *finder) rest(at int) string { return f.text[at:max(at, f.line.end)] }

// follows reports whether the text before a position ends in any of the strings.
func (f *finder) follows(at int, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(f.text[:at], ending) })
}

const blanks = " \t"

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' || c == '.' }

// lengthOf counts the bytes at the start of text that belong.
func lengthOf(text string, belongs func(byte) bool) int {
	n := 0
	for n < len(text) && belongs(text[n]) {
		n++
	}
	return n
}

func startsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func holds(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
