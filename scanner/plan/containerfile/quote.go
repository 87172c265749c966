package containerfile

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/uidready/uidready/scanner/shellquote"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func allPlain(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !plainWord.MatchString(word) })
}

// escape is the character with which a Containerfile continues a line and quotes another.
type escape rune

const backslash escape = '\\'

// run spells a command. One with a name that a line cannot hold takes the JSON form, which no shell reads.
func run(words ...string) string {
	line := strings.Join(words, " ")
	switch {
	case !utf8.ValidString(line):
		return inexpressible(words)
	case !printable(line) || strings.Contains(line, "<<"):
		return "RUN " + jsonArray(words)
	}
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = shellquote.Join(word)
		}
	}
	return "RUN " + strings.Join(quoted, " ")
}

// write spells the command that gives a file its one line of text.
func write(name, text string) string {
	line := strings.TrimSuffix(text, "\n")
	if plainWord.MatchString(name) && plainWord.MatchString(line) {
		return run("echo", line) + " > " + name
	}
	return run("sh", "-c", `printf %s "$1" >"$2"`, "sh", text, name)
}

// instruction spells ENV, USER and the like, whose arguments a builder unquotes and expands.
func (e escape) instruction(keyword, prefix, value string) string {
	switch {
	case !printable(prefix+value) || prefix != "" && !plainWord.MatchString(prefix):
		return inexpressible([]string{keyword, prefix + value})
	case !plainWord.MatchString(value):
		value = `"` + e.quote(value) + `"`
	}
	return keyword + " " + prefix + value
}

func (e escape) copy(flags, source, destination string) string {
	words := []string{source, destination}
	switch {
	case allPlain(words) && !strings.HasPrefix(source, "--"):
		return "COPY " + flags + " " + source + " " + destination
	case !printable(source + destination):
		return inexpressible([]string{"COPY", source, destination})
	}
	return "COPY " + flags + " " + jsonArray([]string{e.quote(source), e.quote(destination)})
}

// quote keeps a builder from expanding text.
func (e escape) quote(text string) string {
	c := string(e)
	return strings.NewReplacer(c, c+c, `"`, c+`"`, `$`, c+`$`).Replace(text)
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

const cannotSpell = "# A Containerfile cannot spell this: "

func inexpressible(words []string) string {
	return cannotSpell + strconv.QuoteToASCII(strings.Join(words, " "))
}

// comment keeps a name from an image inside its line.
func comment(before, name, after string) string {
	if !plainWord.MatchString(name) {
		name = strconv.QuoteToASCII(name)
	}
	return "# " + before + name + after
}
