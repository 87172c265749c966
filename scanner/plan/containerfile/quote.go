package containerfile

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func allPlain(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !plainWord.MatchString(word) })
}

// run spells a command. One with an unusual name takes the JSON form, which no shell reads.
func run(words ...string) string {
	if allPlain(words) {
		return "RUN " + strings.Join(words, " ")
	}
	if !utf8.ValidString(strings.Join(words, " ")) {
		return inexpressible(words)
	}
	return "RUN " + jsonArray(words)
}

// instruction spells ENV, USER and the like, whose arguments a builder unquotes and expands.
func instruction(keyword, prefix, value string) string {
	switch {
	case !printable(prefix+value) || prefix != "" && !plainWord.MatchString(prefix):
		return inexpressible([]string{keyword, prefix + value})
	case !plainWord.MatchString(value):
		value = `"` + escapeExpansion(value) + `"`
	}
	return keyword + " " + prefix + value
}

func copyInstruction(flags, source, destination string) string {
	words := []string{source, destination}
	switch {
	case allPlain(words) && !strings.HasPrefix(source, "--"):
		return "COPY " + flags + " " + source + " " + destination
	case !printable(source + destination):
		return inexpressible([]string{"COPY", source, destination})
	}
	return "COPY " + flags + " " + jsonArray([]string{escapeExpansion(source), escapeExpansion(destination)})
}

func escapeExpansion(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`).Replace(text)
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func jsonArray(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		text, _ := json.Marshal(word) // a string always marshals
		quoted[i] = string(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func inexpressible(words []string) string {
	return "# A Containerfile cannot spell this: " + strconv.QuoteToASCII(strings.Join(words, " "))
}

// comment keeps a name from an image inside its line.
func comment(before, name, after string) string {
	if !plainWord.MatchString(name) {
		name = strconv.QuoteToASCII(name)
	}
	return "# " + before + name + after
}
