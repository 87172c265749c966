package heuristics

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
)

func FuzzLooseNodes(f *testing.F) {
	f.Add("[main]\nlog = \"/var/log/a\" # note\noptions {\n  listen-on port 53 { any; };\n}\nserver:\n  port: 80\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		var check func(nodes []*conffile.Node, depth int)
		check = func(nodes []*conffile.Node, depth int) {
			for _, node := range nodes {
				if depth > maxLooseDepth+1 || node.Line > len(lines) || node.Line > 0 && !strings.Contains(lines[node.Line-1], node.Text) {
					t.Fatalf("%+v at depth %d is not from its line, or too deep", node, depth)
				}
				check(node.Children, depth+1)
			}
		}
		check(looseNodes(text), 0)
	})
}
