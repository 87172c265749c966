package conffile

import (
	"iter"
	"strings"
)

// Words splits a line at blanks. Quotes group, and a word that starts with # ends the line.
func Words(line string) []string {
	var words []string
	for {
		line = strings.TrimLeft(line, blanks)
		if line == "" || line[0] == '#' {
			return words
		}
		var word string
		word, line = cutWord(line, blanks)
		words = append(words, word)
	}
}

const blanks = " \t\r\n"

// cutWord takes the word that text starts with, up to an unquoted byte of stops.
func cutWord(text, stops string) (word, rest string) {
	var b strings.Builder
	var quote byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\' && quote != '\'' && i+1 < len(text) && strings.IndexByte(`"'\ `, text[i+1]) >= 0:
			i++
			b.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(stops, c) >= 0:
			return b.String(), text[i:]
		default:
			b.WriteByte(c)
		}
	}
	return b.String(), ""
}

// logicalLines yields each line that is not blank, with those that a backslash continues it by, and its number.
func logicalLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var joined strings.Builder
		first := 1
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			line = strings.TrimSpace(line)
			isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
			if start, ok := strings.CutSuffix(line, `\`); ok && !isComment && i+1 < len(lines) {
				joined.WriteString(start)
				continue
			}
			joined.WriteString(line)
			if whole := strings.TrimSpace(joined.String()); whole != "" && !yield(first, whole) {
				return
			}
			joined.Reset()
			first = i + 2
		}
	}
}
