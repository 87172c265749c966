// Package conffile reads the common syntaxes of config files into one shape: a tree of directives.
//
// The parsers are lenient. They read other people's images, where a directive that is
// not understood must not hide the ones that are.
package conffile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Node is a directive, a section or an element.
type Node struct {
	Key   string
	Words []string
	// Line counts from 1, and Text is that line as written.
	Line     int
	Text     string
	Children []*Node
}

// Syntax names a way of writing a config file.
type Syntax string

// The syntaxes.
const (
	// Nginx has words up to a semicolon, and blocks in braces.
	Nginx Syntax = "nginx"
	// Lines has one directive a line, and blocks in <Tags>, as httpd, Redis and HAProxy do.
	Lines Syntax = "lines"
	// Caddy has one directive a line, and blocks in braces below a list of addresses.
	Caddy Syntax = "caddy"
	// INI has a key and a value a line, and [sections]. It reads Java properties and plain TOML too.
	INI Syntax = "ini"
	// YAML reads JSON too.
	YAML Syntax = "yaml"
	// XML gives attributes as children.
	XML Syntax = "xml"
)

const (
	maxDepth = 64
	maxNodes = 100_000
)

var errTooComplex = errors.New("too deeply nested or too large")

var parsers = map[Syntax]func(text string) ([]*Node, error){
	Nginx: parseNginx,
	Lines: parseLines,
	Caddy: parseCaddy,
	INI:   parseINI,
	YAML:  parseYAML,
	XML:   parseXML,
}

// Syntaxes lists the syntaxes by name.
func Syntaxes() []Syntax {
	return slices.Sorted(maps.Keys(parsers))
}

// Parse reads text. With an error, it still returns the nodes that it understood.
func Parse(syntax Syntax, text string) ([]*Node, error) {
	parse, ok := parsers[syntax]
	if !ok {
		return nil, fmt.Errorf("unknown syntax %q", syntax)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("decode text: %w", err)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	nodes, err := parse(text)
	quoteLines(nodes, strings.Split(text, "\n"))
	return nodes, err
}

func quoteLines(nodes []*Node, lines []string) {
	for _, n := range nodes {
		n.Line = min(max(n.Line, 1), len(lines))
		n.Text = strings.TrimSpace(lines[n.Line-1])
		quoteLines(n.Children, lines)
	}
}

// outline collects nodes below the blocks that are open.
type outline struct {
	top   []*Node
	open  []*Node
	count int
	err   error
}

func (o *outline) add(n *Node) {
	if o.count++; o.count > maxNodes || len(o.open) > maxDepth {
		o.err = errTooComplex
	}
	switch {
	case o.err != nil:
	case len(o.open) == 0:
		o.top = append(o.top, n)
	default:
		parent := o.open[len(o.open)-1]
		parent.Children = append(parent.Children, n)
	}
}

func (o *outline) enter(n *Node) {
	o.add(n)
	o.open = append(o.open, n)
}

func (o *outline) leave() {
	if len(o.open) > 0 {
		o.open = o.open[:len(o.open)-1]
	}
}

func directive(words []string, line int) *Node {
	if len(words) == 0 {
		return &Node{Line: line}
	}
	return &Node{Key: words[0], Words: words[1:], Line: line}
}
