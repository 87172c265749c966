package text

import (
	"regexp"
	"strconv"
	"strings"
)

const maxCommands = 64

type sedAddress struct {
	pattern *regexp.Regexp
	line    int
	last    bool
}

type sedCommand struct {
	from, to                *sedAddress
	pattern                 *regexp.Regexp
	block                   []*sedCommand
	text                    string
	name                    byte
	negated, global, prints bool
	// recase changes the letter case of the whole replacement.
	recase func(string) string
}

// sedParser reads the commands that need no hold space and no jumps.
type sedParser struct {
	rest             string
	previous         *regexp.Regexp
	count            int
	extended, failed bool
}

// take consumes the leading characters that are in set.
func (p *sedParser) take(set string) string {
	rest := strings.TrimLeft(p.rest, set)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *sedParser) next() byte {
	if p.rest == "" {
		p.failed = true
		return 0
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *sedParser) commands() []*sedCommand {
	var all []*sedCommand
	for p.take(" \t\n;"); p.rest != "" && p.rest[0] != '}' && !p.failed; p.take(" \t\n;") {
		if p.count++; p.count > maxCommands {
			p.failed = true
		}
		all = append(all, p.command())
	}
	return all
}

func (p *sedParser) command() *sedCommand {
	c := &sedCommand{from: p.address()}
	if p.take(",") != "" {
		c.to = p.address()
		p.failed = p.failed || c.from == nil || c.to == nil
	}
	c.negated = strings.Contains(p.take(" !"), "!")
	switch c.name = p.next(); c.name {
	case '{':
		c.block = p.commands()
		p.next()
	case 's':
		delimiter := p.next()
		pattern := p.until(delimiter)
		p.replacement(c, p.until(delimiter))
		flags := p.take("gpiI")
		c.pattern = p.regexp(pattern, strings.ContainsAny(flags, "iI"))
		c.global, c.prints = strings.Contains(flags, "g"), strings.Contains(flags, "p")
	case 'a', 'i', 'c':
		p.take(" \\\n")
		p.rest += "\n"
		c.text = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\\`, `\`, `\`, "").Replace(p.until('\n'))
	case '#':
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	case 'd', 'p', 'q':
	default:
		p.failed = true
	}
	return c
}

func (p *sedParser) address() *sedAddress {
	if number := p.take("0123456789"); number != "" {
		line, _ := strconv.Atoi(number)
		return &sedAddress{line: line}
	}
	if p.take("$") != "" {
		return &sedAddress{last: true}
	}
	if p.take(`\`) != "" || strings.HasPrefix(p.rest, "/") {
		pattern := p.until(p.next())
		return &sedAddress{pattern: p.regexp(pattern, p.take("I") != "")}
	}
	return nil
}

// until consumes the text up to an unescaped delimiter, and the delimiter.
func (p *sedParser) until(delimiter byte) string {
	var out []byte
	for c := p.next(); c != delimiter && !p.failed; c = p.next() {
		if c == '\\' {
			if c = p.next(); c != delimiter {
				out = append(out, '\\')
			}
		}
		out = append(out, c)
	}
	return string(out)
}

func (p *sedParser) regexp(posix string, ignoreCase bool) *regexp.Regexp {
	if posix != "" {
		p.previous = Regexp(posix, p.extended, ignoreCase)
	}
	p.failed = p.failed || p.previous == nil
	return p.previous
}

var replacementPart = regexp.MustCompile(`(?s)\\.|[&$]`)

// replacement reads the second part of an s command. Of the escapes for letter case, only a leading \L or \U is followed.
func (p *sedParser) replacement(c *sedCommand, text string) {
	if rest, ok := strings.CutPrefix(text, `\L`); ok {
		text, c.recase = rest, strings.ToLower
	} else if rest, ok := strings.CutPrefix(text, `\U`); ok {
		text, c.recase = rest, strings.ToUpper
	}
	for _, part := range replacementPart.FindAllString(text, -1) {
		p.failed = p.failed || strings.ContainsAny(part, "LUluE")
	}
	c.text = template(text)
}

// template turns the replacement of an s command into one for Regexp.Expand.
func template(replacement string) string {
	return replacementPart.ReplaceAllStringFunc(replacement, func(part string) string {
		switch last := part[len(part)-1]; {
		case part == "&":
			return "${0}"
		case last == '$':
			return "$$"
		case last >= '0' && last <= '9':
			return "${" + part[1:] + "}"
		case last == 'n':
			return "\n"
		case last == 't':
			return "\t"
		}
		return part[1:]
	})
}
