package heuristics

import (
	"regexp"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
)

const maxLooseDepth = 16

var (
	looseComment = regexp.MustCompile(`^\s*(?:#|;|//|/\*|\*(?:[\s/]|$)|--)|\s(?:#|//|--\s)`)
	looseWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s=,;(){}"']+`)
	looseSection = regexp.MustCompile(`^\[+([^\]]+)\]+$|^([\w-]+):$`)
)

// looseNodes reads a file of unknown syntax as one directive a line: a key, then values, however they are set apart.
// A section starts with "[name]" or "name:", and a block with a brace at the end of a line.
func looseNodes(text string) []*conffile.Node {
	top := &conffile.Node{}
	open := []*conffile.Node{top}
	for number, line := range strings.Split(text, "\n") {
		code := line
		if at := looseComment.FindStringIndex(line); at != nil {
			code = line[:at[0]]
		}
		code = strings.TrimSpace(code)
		if match := looseSection.FindStringSubmatch(code); match != nil {
			section := &conffile.Node{Key: match[1] + match[2]}
			top.Children, open = append(top.Children, section), []*conffile.Node{section}
			continue
		}
		if strings.HasPrefix(code, "}") && len(open) > 1 {
			open = open[:len(open)-1]
		}
		node := looseDirective(code)
		if node == nil {
			continue
		}
		node.Line, node.Text = number+1, strings.TrimSpace(line)
		parent := open[len(open)-1]
		if parent.Children = append(parent.Children, node); strings.HasSuffix(code, "{") && len(open) < maxLooseDepth {
			open = append(open, node)
		}
	}
	return top.Children
}

func looseDirective(code string) *conffile.Node {
	words := looseWord.FindAllString(code, 32)
	if len(words) == 0 {
		return nil
	}
	node := &conffile.Node{Key: words[0]}
	for _, word := range words[1:] {
		if word != ":" && word != "+" && word != "[" && word != "]" {
			node.Words = append(node.Words, strings.Trim(word, `"'`))
		}
	}
	if len(node.Words) == 0 && strings.HasSuffix(code, "=") {
		node.Words = []string{""}
	}
	return node
}
