package recipes

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (d *decoder) value(node *yaml.Node) *value {
	v := &value{}
	switch node.Kind {
	case yaml.SequenceNode:
		v.first = listOf(d.value)(node)
	case yaml.MappingNode:
		d.mapping(node, d.guard(&v.guard), d.filter(&v.filter), fields{
			"value": into(&v.first, listOf(d.value)),
			"all":   into(&v.all, listOf(d.value)),
		})
		if (v.first == nil) == (v.all == nil) {
			d.fail(node, `expected either "value" or "all"`)
		}
	default:
		v.template = d.template(node, d.text(node))
	}
	return v
}

func (d *decoder) guard(g *guard) fields {
	return fields{"if": into(&g.when, listOf(d.condition)), "unless": into(&g.unless, listOf(d.condition))}
}

func (d *decoder) filter(f *filter) fields {
	return fields{"except": into(&f.except, d.wholePattern), "pick": into(&f.pick, d.pattern), "in": into(&f.in, d.value)}
}

func (d *decoder) condition(node *yaml.Node) condition {
	subject, expression, compares := strings.Cut(d.text(node), " is ")
	c := condition{template: d.template(node, subject)}
	if compares {
		c.is = d.compileWhole(node, expression)
	}
	if len(c.template) != 1 || c.template[0].name == "" {
		d.fail(node, `a condition reads "$(...)" or "$(...) is PATTERN", not %q`, node.Value)
	}
	return c
}

func (d *decoder) template(node *yaml.Node, text string) template {
	parsed, err := parseTemplate(text)
	if err != nil {
		d.fail(node, "%q: %v", text, err)
	}
	parsed.references(func(p piece) { d.reference(node, p) })
	return parsed
}

// reference checks a reference, and learns from it which flags the program has.
func (d *decoder) reference(node *yaml.Node, p piece) {
	if len(p.args) == 0 {
		d.uses = append(d.uses, use{name: p.name, by: d.defining, node: node})
		return
	}
	switch r := d.recipe; {
	case functions[p.name] == nil:
		d.failUnknown(node, "function", p.name, slices.Collect(maps.Keys(functions)))
	case p.name == "flag":
		r.flags.valued = append(r.flags.valued, p.args[0].literals()...)
	case p.name == "has":
		r.flags.switches = append(r.flags.switches, p.args[0].literals()...)
	case p.name == "built":
		r.usesBuild = true
	}
}

func (d *decoder) vars(node *yaml.Node) {
	d.pairs(node, func(key, definition *yaml.Node) {
		if givenVariables[key.Value] != nil {
			d.fail(key, "$(%s) is built in: choose another name", key.Value)
		}
		d.defining = key.Value
		d.recipe.vars[key.Value] = d.value(definition)
	})
	d.defining = ""
}

// checkVariables refuses a variable that is not defined, or defined by itself.
func (d *decoder) checkVariables() {
	known := slices.AppendSeq(slices.Collect(maps.Keys(givenVariables)), maps.Keys(d.recipe.vars))
	for _, u := range d.uses {
		switch {
		case slices.Contains(known, u.name):
		case functions[u.name] != nil:
			d.fail(u.node, "$(%s) needs an argument", u.name)
		default:
			d.failUnknown(u.node, "variable", u.name, known)
		}
		if u.by != "" && d.leadsTo(u.name, u.by, map[string]bool{}) {
			d.fail(u.node, "the variable %q is defined by itself", u.by)
		}
	}
}

func (d *decoder) leadsTo(from, to string, seen map[string]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(d.uses, func(u use) bool { return u.by == from && d.leadsTo(u.name, to, seen) })
}
