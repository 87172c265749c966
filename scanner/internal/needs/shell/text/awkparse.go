package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A program is parsed into functions of the machine.
type (
	awkAction     func(*awkMachine)
	awkExpression func(*awkMachine) string
)

type awkProgram struct {
	begin, main, end awkAction
	// remembers is set when one line can affect what becomes of the next, and exits when the program gives an exit code.
	remembers, exits bool
}

// awkToken has no division, so a slash always starts a regular expression.
var awkToken = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|/(?:[^/\\\n]|\\.)+/|\w+|[=!<>]=|!~|&&|\|\||#.*|[^ \t]`)

type awkParser struct {
	awkProgram
	tokens []string
	failed bool
}

func parseAwk(source string) (program awkProgram, understood bool) {
	if len(source) > maxPattern || !Known(source) {
		return awkProgram{}, false
	}
	p := &awkParser{tokens: slices.DeleteFunc(awkToken.FindAllString(source, -1), func(token string) bool { return token[0] == '#' })}
	var begin, main, end []awkAction
	for p.skipEnds(); len(p.tokens) > 0 && !p.failed; p.skipEnds() {
		switch {
		case p.accept("BEGIN"):
			remembers := p.remembers
			begin, p.remembers = append(begin, p.statement()), remembers
		case p.accept("END"):
			end, p.remembers = append(end, p.statement()), true
		case p.peek() == "{":
			main = append(main, p.statement())
		default:
			condition, action := p.expression(), printing(nil)
			if p.peek() == "{" {
				action = p.statement()
			}
			main = append(main, conditional(condition, action, sequence(nil)))
		}
	}
	p.begin, p.main, p.end = sequence(begin), sequence(main), sequence(end)
	return p.awkProgram, !p.failed
}

func (p *awkParser) peek() string {
	if len(p.tokens) == 0 || p.failed {
		return "}"
	}
	return p.tokens[0]
}

func (p *awkParser) next() string {
	token := p.peek()
	p.failed, p.tokens = p.failed || len(p.tokens) == 0, p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *awkParser) accept(token string) bool { return p.peek() == token && p.next() == token }

func (p *awkParser) expect(token string) { p.failed = !p.accept(token) || p.failed }

func (p *awkParser) skipEnds() {
	for Among(p.peek(), "; \n") {
		p.next()
	}
}

func sequence(actions []awkAction) awkAction {
	return func(m *awkMachine) {
		for _, action := range actions {
			if m.work += 16; !m.skips {
				action(m)
			}
		}
	}
}

func conditional(condition awkExpression, then, otherwise awkAction) awkAction {
	return func(m *awkMachine) {
		if m.holds(condition(m)) {
			then(m)
		} else {
			otherwise(m)
		}
	}
}

func printing(items []awkExpression) awkAction {
	if len(items) == 0 {
		items = []awkExpression{func(m *awkMachine) string { return m.get("$0") }}
	}
	return func(m *awkMachine) {
		for i, item := range items {
			printed := item(m) + m.vars["OFS"]
			if i == len(items)-1 {
				printed = item(m) + m.vars["ORS"]
			}
			if m.work += len(printed); m.work <= m.limit {
				m.out.WriteString(printed)
			}
		}
	}
}

func (p *awkParser) statement() awkAction {
	switch {
	case p.accept("{"):
		var actions []awkAction
		for p.skipEnds(); p.peek() != "}"; p.skipEnds() {
			actions = append(actions, p.statement())
		}
		p.expect("}")
		return sequence(actions)
	case p.accept("if"):
		p.expect("(")
		condition := p.expression()
		p.expect(")")
		p.accept("\n")
		then, otherwise := p.statement(), sequence(nil)
		if p.skipEnds(); p.accept("else") {
			otherwise = p.statement()
		}
		return conditional(condition, then, otherwise)
	case p.accept("print"):
		var items []awkExpression
		for more := !Among(p.peek(), "; } \n"); more; more = p.accept(",") {
			items = append(items, p.concatenation())
		}
		return printing(items)
	case p.accept("next"):
		return func(m *awkMachine) { m.skips = true }
	case p.accept("exit"):
		code := func(m *awkMachine) string { return m.code }
		if p.remembers = true; !Among(p.peek(), "; } \n") {
			code, p.exits = p.expression(), true
		}
		return func(m *awkMachine) { m.code, m.skips, m.exited = code(m), true, true }
	case Among(p.peek(), "sub gsub"):
		return p.substitution(p.next() == "gsub")
	}
	target := p.target()
	p.expect("=")
	value := p.expression()
	return func(m *awkMachine) { m.set(target(m), value(m)) }
}

func (p *awkParser) substitution(all bool) awkAction {
	p.expect("(")
	posix, target := p.pattern(), constant("$0")
	p.expect(",")
	with := p.concatenation()
	if p.accept(",") {
		target = p.target()
	}
	p.expect(")")
	return func(m *awkMachine) { m.substitute(posix(m), with(m), target(m), all) }
}

// target is a place that is assigned to.
func (p *awkParser) target() awkExpression {
	p.remembers = p.remembers || p.peek() != "$"
	return p.place()
}

var awkName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// awkUnsupported are the words of the language that could be taken for variables.
const awkUnsupported = "printf getline for while do in delete function length RS FNR FILENAME ENVIRON IGNORECASE"

// place gives the name of a variable or field.
func (p *awkParser) place() awkExpression {
	if p.accept("$") {
		index := p.operand()
		return func(m *awkMachine) string { return "$" + index(m) }
	}
	name := p.next()
	p.failed = p.failed || !awkName.MatchString(name) || Among(name, awkUnsupported) || p.peek() == "("
	return constant(name)
}

func constant(value string) awkExpression { return func(*awkMachine) string { return value } }

func (p *awkParser) expression() awkExpression {
	left := p.conjunction()
	if !p.accept("||") {
		return left
	}
	right := p.expression()
	return func(m *awkMachine) string { return m.decide(Is(m.holds(left(m)) || m.holds(right(m)))) }
}

func (p *awkParser) conjunction() awkExpression {
	left := p.comparison()
	if !p.accept("&&") {
		return left
	}
	right := p.conjunction()
	return func(m *awkMachine) string { return m.decide(Is(m.holds(left(m)) && m.holds(right(m)))) }
}

func (p *awkParser) comparison() awkExpression {
	left := p.concatenation()
	if !Among(p.peek(), "== != < <= > >= ~ !~") {
		return left
	}
	operator, right := p.next(), p.pattern()
	return func(m *awkMachine) string { return m.compare(left(m), operator, right(m)) }
}

// pattern is an expression in a place where /…/ stands for itself, and not for a match with the line.
func (p *awkParser) pattern() awkExpression {
	if token := p.peek(); token[0] == '/' && len(token) > 1 {
		return constant(p.next()[1 : len(token)-1])
	}
	return p.concatenation()
}

var awkOperandStart = regexp.MustCompile(`^[\w"$(]`)

func (p *awkParser) concatenation() awkExpression {
	left := p.operand()
	if !awkOperandStart.MatchString(p.peek()) || p.peek() == "else" {
		return left
	}
	right := p.concatenation()
	return func(m *awkMachine) string {
		joined := Bounded(left(m) + right(m))
		m.work += len(joined)
		return joined
	}
}

var awkFunctions = map[string]func(string) string{"tolower": strings.ToLower, "toupper": strings.ToUpper}

func (p *awkParser) operand() awkExpression {
	switch token := p.peek(); {
	case p.accept("!"):
		inner := p.operand()
		return func(m *awkMachine) string { return m.decide(Is(!m.holds(inner(m)))) }
	case p.accept("("):
		inner := p.expression()
		p.expect(")")
		return inner
	case awkFunctions[token] != nil:
		function, argument := awkFunctions[p.next()], p.operand()
		return func(m *awkMachine) string { return function(argument(m)) }
	case token[0] == '/' && len(token) > 1:
		posix := p.pattern()
		return func(m *awkMachine) string { return m.compare(m.get("$0"), "~", posix(m)) }
	case token[0] == '"':
		value, err := strconv.Unquote(p.next())
		p.failed = p.failed || err != nil
		return constant(value)
	case IsNumber(token):
		return constant(p.next())
	}
	name := p.place()
	return func(m *awkMachine) string { return m.get(name(m)) }
}
