package conffile

import "strings"

func parseLines(text string) ([]*Node, error) {
	var out outline
	for number, line := range logicalLines(text) {
		switch {
		case strings.HasPrefix(line, "</"):
			out.leave()
		case strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">"):
			out.enter(directive(Words(line[1:len(line)-1]), number))
		default:
			if words := Words(line); len(words) > 0 {
				out.add(directive(words, number))
			}
		}
	}
	return out.top, out.err
}
