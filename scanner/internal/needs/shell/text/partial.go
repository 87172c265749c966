package text

import (
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// Ends gives the known text before the first and after the last unknown part of s.
func Ends(s string) (prefix, suffix string) {
	prefix, _, found := strings.Cut(s, startup.Unknown)
	if !found {
		return s, s
	}
	return prefix, s[strings.LastIndex(s, startup.Unknown)+len(startup.Unknown):]
}

// Empty says whether s is empty. An unknown part may be, and so may the blanks that separate such parts.
func Empty(s string) Truth {
	if !Known(s) && strings.TrimSpace(strings.ReplaceAll(s, startup.Unknown, "")) == "" {
		return Maybe
	}
	return Is(s == "")
}

// mayMatch says whether re can match a line that starts with prefix and goes on in an unknown way.
func mayMatch(re *regexp.Regexp, prefix string) bool {
	parsed, err := resyntax.Parse(re.String(), resyntax.Perl)
	if err != nil {
		return true
	}
	prog, err := resyntax.Compile(parsed.Simplify())
	if err != nil || prog.StartCond()&resyntax.EmptyBeginText == 0 {
		return true
	}
	runes, tried := []rune(prefix[:min(len(prefix), maxCommands)]), map[[2]int]bool{}
	var alive func(pc uint32, at int) bool
	alive = func(pc uint32, at int) bool {
		state, inst := [2]int{int(pc), at}, &prog.Inst[pc]
		if tried[state] || at == len(runes) {
			return !tried[state]
		}
		switch tried[state] = true; inst.Op {
		case resyntax.InstMatch, resyntax.InstFail:
			return inst.Op == resyntax.InstMatch
		case resyntax.InstAlt, resyntax.InstAltMatch:
			return alive(inst.Out, at) || alive(inst.Arg, at)
		case resyntax.InstCapture, resyntax.InstEmptyWidth, resyntax.InstNop:
			return alive(inst.Out, at)
		}
		return inst.MatchRune(runes[at]) && alive(inst.Out, at+1)
	}
	return alive(uint32(prog.Start), 0)
}

// matches says whether re matches a line, as far as that is known.
func matches(re *regexp.Regexp, line string) Truth {
	prefix, _ := Ends(line)
	switch {
	case Known(line):
		return Is(re.MatchString(line))
	case re.MatchString(line) && re.MatchString(strings.ReplaceAll(line, startup.Unknown, "")) && line != startup.Unknown:
		return Yes
	case mayMatch(re, prefix):
		return Maybe
	}
	return No
}

// knownFields makes the fields of a line end with the first that is not known, since that may hold separators.
func knownFields(fields []string) []string {
	if i := slices.IndexFunc(fields, func(field string) bool { return !Known(field) }); i >= 0 {
		prefix, _ := Ends(fields[i])
		return append(fields[:i:i], prefix+startup.Unknown)
	}
	return fields
}

// Equal compares two texts as far as they are known.
func Equal(a, b string) Truth {
	if !startup.Known(a) {
		a, b = b, a
	}
	if startup.Known(b) {
		return Is(a == b)
	}
	aStart, aEnd := Ends(a)
	bStart, bEnd := Ends(b)
	fits := strings.HasPrefix(aStart, bStart) || !startup.Known(a) && strings.HasPrefix(bStart, aStart)
	if fits && (strings.HasSuffix(aEnd, bEnd) || !startup.Known(a) && strings.HasSuffix(bEnd, aEnd)) {
		return Maybe
	}
	return No
}

// Either gives a text that stands for a or b. It keeps the lines and words that both share, and never part of a word.
func Either(a, b string) string {
	if a == b {
		return a
	}
	aLines, bLines := strings.Split(a, "\n"), strings.Split(b, "\n")
	if len(aLines) != len(bLines) {
		return strings.Join(EitherList(aLines, bLines), "\n")
	}
	for i, line := range aLines {
		aLines[i] = strings.Join(EitherList(strings.Split(line, " "), strings.Split(bLines[i], " ")), " ")
	}
	return strings.Join(aLines, "\n")
}

// EitherList gives a list that stands for a or b: their common start and end, with one unknown item between.
func EitherList(a, b []string) []string {
	shorter := min(len(a), len(b))
	start, end := 0, 0
	for start < shorter && a[start] == b[start] {
		start++
	}
	if start == len(a) && start == len(b) {
		return a
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return append(append(a[:start:start], startup.Unknown), a[len(a)-end:]...)
}

// Bounded gives s, or unknown text if it is too long to keep.
func Bounded(s string) string {
	if len(s) > MaxSize {
		return startup.Unknown
	}
	return s
}

// Binary says whether content is something other than text.
func Binary(content string) bool {
	first, _, _ := strings.Cut(content, "\n")
	return strings.ContainsRune(first, 0) || strings.HasPrefix(first, "\x7f") || !utf8.ValidString(first)
}

// Known says whether no text has an unknown part.
func Known(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(s string) bool { return !startup.Known(s) })
}
