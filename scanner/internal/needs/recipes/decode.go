package recipes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// decodeFile reads the recipes of one file, a YAML document each.
func decodeFile(file string, content []byte) ([]*recipe, error) {
	var recipes []*recipe
	documents := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return recipes, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		top := document.Content[0]
		if top.ShortTag() == "!!null" {
			continue
		}
		d := decoder{file: file, recipe: &recipe{place: fmt.Sprintf("%s:%d", file, top.Line), vars: map[string]*value{}}}
		if d.top(top); d.err != nil {
			return nil, d.err
		}
		recipes = append(recipes, d.recipe)
	}
}

func (d *decoder) top(node *yaml.Node) {
	r := d.recipe
	d.mapping(node, fields{
		"name":      into(&r.name, d.text),
		"match":     into(&r.matches, listOf(d.match)),
		"runtime":   into(&r.runtime, d.boolean),
		"flags":     func(n *yaml.Node) { r.flags.valued = append(r.flags.valued, listOf(d.glob)(n)...) },
		"switches":  func(n *yaml.Node) { r.flags.switches = append(r.flags.switches, listOf(d.glob)(n)...) },
		"more-args": into(&r.moreArgs, d.value),
		"classpath": into(&r.classpath, d.value),
		"skip":      into(&r.skip, listOf(d.condition)),
		"setup":     into(&r.setup, listOf(d.condition)),
		"vars":      d.vars,
		"config":    into(&r.configs, listOf(d.config)),
		"needs":     into(&r.steps, listOf(d.step)),
	})
	if r.name == "" || len(r.matches) == 0 {
		d.fail(node, `a recipe needs a "name" and a "match"`)
	}
	d.checkVariables()
}

func (d *decoder) match(node *yaml.Node) (m match) {
	d.mapping(node, d.guard(&m.guard), fields{
		"programs": into(&m.programs, listOf(d.baseName)),
		"imports":  into(&m.imports, listOf(d.text)),
		"calls":    into(&m.calls, listOf(d.glob)),
		"after":    into(&m.after, listOf(d.text)),
		"script":   into(&m.script, d.boolean),
	})
	if len(m.programs)+len(m.imports)+len(m.calls) == 0 {
		d.fail(node, `a match needs "programs", "imports" or "calls"`)
	}
	return m
}

func (d *decoder) glob(node *yaml.Node) string {
	if _, err := path.Match(d.text(node), ""); err != nil {
		d.fail(node, "%q: %v", node.Value, err)
	}
	return node.Value
}

func (d *decoder) baseName(node *yaml.Node) string {
	if strings.Contains(d.glob(node), "/") {
		d.fail(node, "give the name without its directory: %q", path.Base(node.Value))
	}
	return node.Value
}

func (d *decoder) keys(node *yaml.Node) []string { return strings.Split(d.glob(node), "|") }

func (d *decoder) config(node *yaml.Node) config {
	c := config{level: startup.Certain, inDirectory: "*"}
	d.mapping(node, d.guard(&c.guard), fields{
		"file":         into(&c.file, d.value),
		"text":         into(&c.text, d.value),
		"syntax":       into(&c.syntax, d.syntax),
		"in-directory": into(&c.inDirectory, d.baseName),
		"optional":     into(&c.optional, d.boolean),
		"level":        into(&c.level, d.level),
		"conditions":   into(&c.blocks, listOf(d.conditionalBlock)),
		"include": func(n *yaml.Node) {
			d.pairs(n, func(key, files *yaml.Node) { c.includes = append(c.includes, include{d.keys(key), d.value(files)}) })
		},
		"variables": func(n *yaml.Node) {
			d.mapping(n, fields{"pattern": into(&c.variable, d.pattern), "value": into(&c.lookup, d.value)})
			if c.variable == nil || c.variable.NumSubexp() == 0 || c.lookup == nil {
				d.fail(n, `"variables" needs a "pattern" with a group for the name, and a "value"`)
			}
		},
	})
	if (c.file == nil) == (c.text == nil) || c.syntax == "" {
		d.fail(node, `a config needs a "syntax", and either "file" or "text"`)
	}
	return c
}

func (d *decoder) syntax(node *yaml.Node) conffile.Syntax {
	var names []string
	for _, syntax := range conffile.Syntaxes() {
		names = append(names, string(syntax))
	}
	return conffile.Syntax(names[d.oneOf(node, "syntax", names)])
}

func (d *decoder) level(node *yaml.Node) startup.Level {
	levels := []string{startup.Tolerated: "tolerated", startup.Possible: "possible", startup.Likely: "likely", startup.Certain: "certain"}
	return startup.Level(d.oneOf(node, "level", levels))
}

func (d *decoder) conditionalBlock(node *yaml.Node) (b conditionalBlock) {
	d.mapping(node, fields{"block": into(&b.key, d.text), "pick": into(&b.pick, d.pattern), "among": into(&b.among, d.value)})
	if b.key == "" {
		d.fail(node, `a condition needs a "block"`)
	}
	return b
}

func (d *decoder) step(node *yaml.Node) step {
	s := step{level: startup.Certain}
	verbs := fields{}
	for _, action := range actionNames() {
		verbs[action] = func(n *yaml.Node) {
			if s.action != "" {
				d.fail(n, "%q and %q stand in one need: give each its own", s.action, action)
			}
			s.action, s.subject = action, d.value(n)
		}
	}
	d.mapping(node, verbs, d.guard(&s.guard), d.filter(&s.filter), fields{
		"needs":      into(&s.steps, listOf(d.step)),
		"section":    into(&s.section, d.keys),
		"for":        into(&s.each, d.value),
		"level":      into(&s.level, d.level),
		"tree":       into(&s.tree, d.boolean),
		"fresh":      into(&s.fresh, d.boolean),
		"edits":      into(&s.edits, d.boolean),
		"capability": into(&s.capability, d.text),
		"port":       into(&s.port, d.value),
		"dir":        into(&s.dir, d.value),
		"env":        into(&s.env, d.value),
		"content":    into(&s.content, d.value),
		"why":        into(&s.why, d.value),
		"advice":     into(&s.advice, d.value),
		"set-env":    into(&s.setEnv, d.value),
		"edit":       into(&s.edit, d.value),
		"remove":     into(&s.remove, d.value),
	})
	if (s.action == "") == (len(s.steps) == 0) {
		d.fail(node, `a need has either "needs" of its own or one of %s`, strings.Join(actionNames(), ", "))
	}
	return s
}
