package secrets

import "strings"

// pairDistance is how many words after a secret name the word "value" no longer belongs to it,
// as it does in <name>password</name><value>.
const pairDistance = 3

// named hides the value of the word at start, if that is a secret name.
func (f *finder) named(start int, lower string) {
	word := f.text[start:f.at]
	f.sinceName++
	if before, _, found := strings.Cut(word, "-"); found && f.follows(start, "${") && IsName(before) {
		f.defaultValue(start + len(before))
		return
	}
	if isName(word, lower) {
		f.sinceName = 0
		f.redirectedTo(lower)
	} else if lower != "value" || f.sinceName >= pairDistance {
		return
	}
	switch rest := f.rest(f.at); {
	case f.follows(start, "${"):
		f.defaultValue(f.at)
	case f.follows(start, "$"):
		// PHP and Perl assign so. A shell only compares, and mostly behind a quote.
		if after, assigns := strings.CutPrefix(strings.TrimLeft(rest, blanks), "="); assigns {
			f.quotedValue(f.skipBlanks(f.position(after)))
		}
	case f.follows(start, "<") && strings.HasPrefix(rest, ">"):
		f.element(f.at + 1)
	default:
		f.setting(start, lower)
	}
}

// position is where a tail of the line starts.
func (f *finder) position(tail string) int { return f.line.end - len(tail) }

func (f *finder) skipBlanks(at int) int {
	return at + lengthOf(f.rest(at), func(c byte) bool { return c == ' ' || c == '\t' })
}

// defaultValue handles what follows NAME in ${NAME:-secret}, ${NAME=secret} and Spring's ${NAME:secret}.
func (f *finder) defaultValue(at int) {
	rest := f.rest(at)
	switch {
	case startsWith(rest, ":-", ":="):
		at += 2
	case startsWith(rest, "-", "="), len(rest) > 1 && rest[0] == ':' && rest[1] >= 'A':
		at++
	default:
		return
	}
	if !f.quotedValue(at) {
		f.literal(at, at+lengthOf(f.rest(at), func(c byte) bool { return strings.IndexByte(`{}"'`, c) < 0 && c != '$' }))
	}
}

// element handles <password>secret</password>.
func (f *finder) element(at int) {
	closer := "</"
	if rest, found := strings.CutPrefix(f.rest(at), "<![CDATA["); found {
		at, closer = f.position(rest), "]]>"
	}
	end := at + lengthOf(f.rest(at), func(c byte) bool { return c != '<' && c != closer[0] })
	if strings.HasPrefix(f.rest(end), closer) {
		f.literal(at, end)
	}
}

// setting handles a name that a separator or a blank sets apart from its value.
func (f *finder) setting(start int, lower string) {
	nameEnd := f.at
	closed := nameEnd + lengthOf(f.rest(nameEnd), func(c byte) bool { return strings.IndexByte(`\"']`, c) >= 0 })
	sign := f.skipBlanks(closed)
	rest := f.rest(sign)
	after := func(signLength int) int { return f.skipBlanks(sign + signLength) }
	isFlag := lower[0] == '-'
	switch {
	case rest == "":
	case startsWith(rest, "=>", ":="):
		f.value(start, after(2))
	case startsWith(rest, "==", "||", "??"):
		f.quotedValue(after(2 + lengthOf(rest[2:], func(c byte) bool { return c == '=' })))
	case rest[0] == '=' && sign == nameEnd && after(1) > sign+1 && !f.opensLine(start):
		// A shell's empty value, with a command after it.
	case rest[0] == '=':
		f.value(start, after(1))
	case rest[0] == ':' && (after(1) > sign+1 || closed > nameEnd || lower == "pass"):
		if !f.follows(start, "/") { // as in "/etc/passwd: No such file"
			f.value(start, after(1))
		}
	case rest[0] == ',' && closed > nameEnd:
		if at := after(1); !isFlag && f.follows(start, `("`, `('`) || isFlag && !startsWith(f.rest(at), `"-`, `'-`) {
			f.quotedValue(at)
		}
	case sign == closed || rest[0] == '-' || rest[0] == '#':
	case isFlag || closed == nameEnd && f.isDirective(start, sign, lower):
		f.value(start, sign)
	}
}

// isDirective reports whether a name and the word at value are a setting although only a blank is between them.
func (f *finder) isDirective(start, value int, lower string) bool {
	rest := f.rest(value)
	switch {
	case f.follows(start, "ENV ", "ARG ", "config set ", "/:"), lower == "password" && (rest[0] == '\'' || startsWith(f.rest(f.line.start), "machine ")):
		return true
	case f.follows(start, `"`, `'`):
		return startsWith(rest[wordLength(rest):], f.text[start-1:start])
	}
	return start == f.line.start && (rest[0] == '"' || rest[0] == '\'' || strings.TrimLeft(rest[wordLength(rest):], blanks+";") == "" ||
		strings.Contains(rest, " #"))
}

// opensLine reports whether nothing but a list's dash, a comment sign or "export" stands before a name.
func (f *finder) opensLine(start int) bool {
	before := f.text[min(f.line.start, start):start]
	return before == "" || before == "- " || before == "# " || before == "#" || before == "export "
}
