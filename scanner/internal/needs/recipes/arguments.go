package recipes

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// flagTable holds the patterns of the flags that a recipe mentions.
type flagTable struct {
	valued, switches []string
}

// commandLine is a program's arguments, sorted into flags and operands.
type commandLine struct {
	words    []string
	flags    []flag
	operands []string
	// open is set when an unknown argument could be any flag.
	open bool
}

type flag struct {
	name, value string
}

// parse reads the usual spellings: --name value, --name=value, -n value, -nvalue and -abn value.
// Of the arguments before the program's own, which are an interpreter's, only those like -Dname=value count.
func (t flagTable) parse(before, own []string) commandLine {
	line := commandLine{words: own}
	for _, word := range before {
		if name, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(name, "-") {
			line.flags = append(line.flags, flag{name, value})
		}
	}
	for rest := own; len(rest) > 0; {
		word := rest[0]
		switch rest = rest[1:]; {
		case word == "--":
			line.operands, rest = append(line.operands, rest...), nil
		case len(word) < 2 || word[0] != '-':
			line.operands = append(line.operands, word)
			line.open = line.open || strings.HasPrefix(word, startup.Unknown)
		default:
			var flags []flag
			flags, rest = t.cutFlags(word, rest)
			line.flags = append(line.flags, flags...)
		}
	}
	return line
}

// cutFlags reads one word that starts with a dash, and takes a value from rest if it needs one.
func (t flagTable) cutFlags(word string, rest []string) ([]flag, []string) {
	name, value, joined := word, "", false
	if end := strings.IndexAny(word, "= "); end >= 0 {
		name, value, joined = word[:end], word[end+1:], true
	}
	long := word[1] == '-'
	if !long && len(word) > 2 && !t.knows(name) && t.knows(word[:2]) {
		return t.cutShortFlags(word, rest)
	}
	// A long flag's value may be optional, as Redis's --save is.
	if !joined && t.takesValue(name) && len(rest) > 0 && (!long || !strings.HasPrefix(rest[0], "--")) {
		value, rest = rest[0], rest[1:]
	}
	return []flag{{name, value}}, rest
}

func (t flagTable) cutShortFlags(word string, rest []string) ([]flag, []string) {
	var flags []flag
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		switch {
		case !t.takesValue(name):
			flags = append(flags, flag{name: name})
		case i+1 < len(word) || len(rest) == 0:
			return append(flags, flag{name, strings.TrimPrefix(word[i+1:], "=")}), rest
		default:
			return append(flags, flag{name, rest[0]}), rest[1:]
		}
	}
	return flags, rest
}

func (t flagTable) takesValue(name string) bool { return isFlag(t.valued, name) }

func (t flagTable) knows(name string) bool { return isFlag(t.valued, name) || isFlag(t.switches, name) }

// isFlag matches a long flag as it does a directive, and a short one exactly.
func isFlag(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if strings.HasPrefix(pattern, "--") {
			return matchesGlob(foldKey(pattern), foldKey(name))
		}
		return pattern == name || !strings.Contains(pattern, "?") && matchesGlob(pattern, name)
	})
}

// quoteWords joins words so that both a shell and conffile.Words split them as they were.
func quoteWords(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'\\#$&|;<>()*?`") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
