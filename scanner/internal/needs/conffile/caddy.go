package conffile

import "strings"

// parseCaddy gives the top-level blocks of a Caddyfile or Corefile the keys that the syntax leaves out:
// "options" for the block with no name, "snippet" for a (name), and "site" for a list of addresses.
func parseCaddy(text string) ([]*Node, error) {
	var out outline
	var addresses []string
	for number, line := range logicalLines(text) {
		words := Words(line)
		if len(words) == 0 {
			continue
		}
		last := words[len(words)-1]
		opens := last == "{"
		if opens {
			words = words[:len(words)-1]
		}
		switch {
		case strings.HasPrefix(line, "}"):
			out.leave()
		case len(out.open) == 0 && strings.HasSuffix(last, ","):
			addresses = append(addresses, words...)
		case len(out.open) == 0 && (opens || words[0] != "import"):
			// A lone site needs no braces, so this opens a block either way.
			out.enter(caddyBlock(append(addresses, words...), number))
			addresses = nil
		case opens:
			out.enter(directive(words, number))
		default:
			out.add(directive(words, number))
		}
	}
	return out.top, out.err
}

func caddyBlock(words []string, line int) *Node {
	switch {
	case len(words) == 0:
		return &Node{Key: "options", Line: line}
	case strings.HasPrefix(words[0], "("), strings.HasPrefix(words[0], "&("):
		return &Node{Key: "snippet", Words: words, Line: line}
	}
	addresses := strings.Fields(strings.ReplaceAll(strings.Join(words, " "), ",", " "))
	return &Node{Key: "site", Words: addresses, Line: line}
}
