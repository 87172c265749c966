package conffile

import "strings"

func parseNginx(text string) ([]*Node, error) {
	var (
		out         outline
		words       []string
		line, first = 1, 1
	)
	for text != "" && out.err == nil {
		if len(words) == 0 {
			first = line
		}
		rest := text[1:]
		switch text[0] {
		case ' ', '\t', '\r', '\n':
		case '#':
			_, rest, _ = strings.Cut(text, "\n")
		case ';':
			if len(words) > 0 {
				out.add(directive(words, first))
			}
			words = nil
		case '{':
			out.enter(directive(words, first))
			words = nil
		case '}':
			out.leave()
			words = nil
		default:
			var word string
			word, rest = cutNginxWord(text)
			words = append(words, word)
		}
		line += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
	if len(words) > 0 {
		out.add(directive(words, first))
	}
	return out.top, out.err
}

// cutNginxWord differs from a shell: a quote counts only at the start of a word, and ${name} opens no block.
func cutNginxWord(text string) (word, rest string) {
	if text[0] == '"' || text[0] == '\'' {
		return cutWord(text, blanks+";{)")
	}
	for i := 1; i < len(text); i++ {
		c := text[i]
		if text[i-1] != '\\' && (strings.IndexByte(blanks+";", c) >= 0 || c == '{' && text[i-1] != '$') {
			return text[:i], text[i:]
		}
	}
	return text, ""
}
