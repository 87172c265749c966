package secrets

import "strings"

// value hides the value that starts at a position, for the name that starts at name.
func (f *finder) value(name, at int) {
	rest := f.rest(at)
	// YAML's anchors and tags, and the scheme of an Authorization header, come before the value itself.
	if first, _, found := strings.Cut(rest[:min(len(rest), 64)], " "); found && f.follows(at, ": ") &&
		(startsWith(first, "&", "!") && lengthOf(first[1:], isWordByte) == len(first)-1 || isScheme(first)) {
		at = f.skipBlanks(at + len(first))
		rest = f.rest(at)
	}
	switch {
	case rest == "" || f.quotedValue(at):
	case len(rest) <= 2 && startsWith(rest, "|", ">") && f.follows(at, ": "):
		f.block()
	case isSyntax(rest), rest[0] == '#' && !f.follows(at, "="), isCall(rest):
	case f.opensLine(name) && f.restOfLine(name, at), f.restOfFlag(name, at):
	default:
		word := strings.TrimRight(rest[:wordLength(rest)], ",")
		if slash := strings.LastIndexByte(word, '/'); slash > 0 && len(word)-slash <= 2 && f.follows(name, "/") {
			word = word[:slash] // the end of sed's s/old/new/g
		}
		f.literal(at, at+len(word))
	}
}

func isScheme(word string) bool {
	return strings.EqualFold(word, "bearer") || strings.EqualFold(word, "basic") || strings.EqualFold(word, "token")
}

// isSyntax spots what opens a reference, a template, a structure or a pattern, and so no secret.
func isSyntax(value string) bool {
	if value[0] == '&' {
		return strings.HasPrefix(value, "&&") || lengthOf(value[1:], isWordByte) == len(value)-1 // or a lone YAML anchor
	}
	return isReference(value) || startsWith(value, "{", "[", "(", "=", "*)", ".*", ".+", `\(`, "<", ">", "|", ";")
}

func isReference(value string) bool {
	return startsWith(value, "$", "`", "{{", "<%", "%s", "%(", "--")
}

// isCall spots code such as os.environ["KEY"].
func isCall(value string) bool {
	after := value[lengthOf(value, isWordByte):]
	return startsWith(after, "(", "[") &&
		(strings.IndexByte(")]};,([{:", after[len(after)-1]) >= 0 || strings.ContainsAny(after[:min(len(after), 64)], ` "'`))
}

// wordLength measures a value without quotes, up to what ends one in a shell or in code.
func wordLength(text string) int {
	for i := 0; i < len(text); i++ {
		switch c, next := text[i], text[i+1:]; {
		case c == '\\' && next != "" && strings.IndexByte(`n"' `, next[0]) < 0:
			i++
		case c == '$' && startsWith(next, "(", "{"), c == '&' && (next == "" || startsWith(next, "&", " ")),
			strings.IndexByte(" \t\"'`;|()<>{}[]\\", c) >= 0:
			return i
		}
	}
	return len(text)
}

// restOfLine hides the value of a line that is one setting. In a config file that may hold blanks and punctuation.
func (f *finder) restOfLine(name, at int) bool {
	value, _, _ := strings.Cut(f.rest(at), " #")
	value = strings.TrimRight(value, blanks+",;")
	mayBeShell := f.follows(at, "=") && !strings.ContainsAny(f.text[name:at], " .") || !strings.ContainsAny(f.text[name:at], "=:")
	if value == "" || holds(value, "$(", "${", "`") || mayBeShell && strings.ContainsAny(value, blanks+`"'`) || isPartOfMore(value) {
		return false
	}
	f.literal(at, at+len(value))
	return true
}

// restOfFlag hides the value of a flag that is quoted together with it, as in "--password=two words".
func (f *finder) restOfFlag(name, at int) bool {
	if f.text[name] != '-' || !f.follows(name, ` "`, `["`, ` '`) {
		return false
	}
	value, _, closed := strings.Cut(f.rest(at), f.text[name-1:name])
	return closed && !holds(value, " -", "$", "`", `\`) && f.literal(at, at+len(value))
}

// isPartOfMore reports whether a line's end continues on the next line, or closes what an earlier one opened.
func isPartOfMore(text string) bool {
	last := text[len(text)-1]
	if i := strings.IndexByte(")]}", last); i >= 0 && strings.Count(text, ")]}"[i:i+1]) > strings.Count(text, "([{"[i:i+1]) {
		return true
	}
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(text, quote)%2 == 1 && holds(text+" ", quote+" ", quote+")", quote+";") {
			return true
		}
	}
	return strings.IndexByte(`([{\`, last) >= 0
}

// block hides the lines of a YAML block scalar.
func (f *finder) block() {
	start, end, at := 0, 0, f.line.end
	for line := range strings.Lines(f.text[at:]) {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, blanks))
		if content != "" && indent <= f.indent {
			break
		}
		if content != "" {
			if end = at + indent + len(content); start == 0 {
				start = at + indent
			}
		}
		at += len(line)
	}
	if start > 0 && end > start {
		f.hide(start, end)
	}
}

// quotedValue reports whether a quote stands at a position, and hides what it encloses.
func (f *finder) quotedValue(at int) bool {
	rest := f.rest(at)
	if len(rest) > 1 && strings.IndexByte("bru$", rest[0]) >= 0 && startsWith(rest[1:], `"`, `'`) {
		rest = rest[1:]
	}
	for _, quote := range []string{`"""`, `'''`, `\"`, `"`, `'`} {
		inside, found := strings.CutPrefix(rest, quote)
		if !found {
			continue
		}
		// In grep "password=" "$file", the quote closes a string.
		if f.isOpen(quote, at) && (inside == "" || !isAlphanumeric(inside[0])) {
			return true
		}
		start := f.position(inside)
		length := quotedLength(inside, quote)
		if length < 0 {
			f.literal(start, start+wordLength(inside))
		} else if f.enclosed(start, inside[:length], quote) {
			f.at += len(quote)
		}
		return true
	}
	return false
}

// isOpen reports whether a string in this kind of quote is open at a position ahead.
func (f *finder) isOpen(quote string, at int) bool {
	open := quote == `"` && f.quotes.double || quote == `'` && f.quotes.single
	return open != (len(quote) == 1 && strings.Count(f.text[min(f.at, at):at], quote)%2 == 1)
}

func quotedLength(text, quote string) int {
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return i
		}
		if text[i] == '\\' && quote != `'` {
			i++
		}
	}
	return -1
}

// enclosed hides the content of a string, and reports whether it hid all of it.
func (f *finder) enclosed(start int, content, quote string) bool {
	length := len(content)
	if quote != `'` {
		// A command within must stay, and may hold quotes of its own.
		for _, opener := range []string{"$(", "`"} {
			if i := strings.Index(content[:length], opener); i >= 0 && !isEscaped(content, i) && holds(content[i+1:], " ", "`") {
				length = i
			}
		}
	} else if startsWith(content, "$") && !startsWith(content, "${", "$(") && content != strings.ToUpper(content) {
		f.hide(start, start+length) // Between single quotes a dollar sign is only a character.
		return true
	}
	return f.literal(start, start+length) && length == len(content)
}

func isEscaped(text string, at int) bool { return at > 0 && text[at-1] == '\\' }

// literal hides a value unless it is public or refers to another.
func (f *finder) literal(start, end int) bool {
	value := f.text[start:end]
	if isReference(value) || isPublic(value) {
		return false
	}
	f.hide(start, end)
	return true
}
