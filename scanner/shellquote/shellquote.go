// Package shellquote spells the commands that we suggest, so that a name in one stays a name.
package shellquote

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plainFlag needs no quotes, although syntax.Quote takes --flag=value for an assignment.
var plainFlag = regexp.MustCompile(`^--[a-z=-]*$`)

// Join returns one line from which a shell reads these words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

func quote(word string) string {
	if plainFlag.MatchString(word) {
		return word
	}
	if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err == nil {
		return quoted
	}
	// Only Bash's $'...' can spell a control character. A shell without it would end the string at a \'.
	parts := strings.Split(strings.ReplaceAll(word, "\x00", ""), "'")
	for i, part := range parts {
		parts[i], _ = syntax.Quote(part, syntax.LangBash) // It fails only on a NUL, which no argument can hold.
	}
	return strings.Join(parts, `\'`)
}
