package conffile

import "strings"

// maxContinued bounds how long a value may grow by continuation lines.
const maxContinued = 16 << 10

// parseINI gives each key its whole value as one word.
func parseINI(text string) ([]*Node, error) {
	var out outline
	var continued *Node
	raw := strings.Split(text, "\n")
	for number, line := range logicalLines(text) {
		if line[0] == '#' || line[0] == ';' {
			continue
		}
		indented := strings.IndexAny(raw[number-1], " \t") == 0
		node := continued
		switch {
		case continued != nil && indented:
			node.Words[0] = strings.TrimSpace(node.Words[0] + " " + withoutComment(line))
		case line[0] == '[':
			name, _, _ := strings.Cut(strings.TrimLeft(line, "["), "]")
			out.leave()
			out.enter(&Node{Key: strings.TrimSpace(name), Line: number})
			continued = nil
			continue
		default:
			key, value := cutKey(line)
			node = &Node{Key: key, Words: []string{iniValue(value)}, Line: number}
			out.add(node)
		}
		// Many files indent every key, so only a value that is plainly unfinished goes on below.
		value := node.Words[0]
		unfinished := node == continued || strings.HasSuffix(value, ",") || !indented && strings.HasSuffix(line, "=")
		if continued = nil; unfinished && len(value) < maxContinued {
			continued = node
		}
	}
	return out.top, out.err
}

func cutKey(line string) (key, value string) {
	end := strings.IndexAny(line, "=: \t")
	if end < 0 {
		return line, ""
	}
	value = strings.TrimSpace(line[end:])
	if strings.HasPrefix(value, "=") || strings.HasPrefix(value, ":") {
		value = value[1:]
	}
	return line[:end], strings.TrimSpace(value)
}

func iniValue(value string) string {
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		inside, after, closed := strings.Cut(value[1:], value[:1])
		if closed && withoutComment(strings.TrimSpace(after)) == "" {
			return inside
		}
	}
	return withoutComment(value)
}

func withoutComment(value string) string {
	for i := range len(value) {
		if (value[i] == '#' || value[i] == ';') && (i == 0 || value[i-1] == ' ' || value[i-1] == '\t') {
			return strings.TrimSpace(value[:i])
		}
	}
	return value
}
