package text

import (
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

// Empty says whether s is empty; an unknown part may be.
func Empty(s string) Truth {
	if s != "" && strings.ReplaceAll(s, startup.Unknown, "") == "" {
		return Maybe
	}
	return Is(s == "")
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
