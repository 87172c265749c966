package text

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

var inPlaceSuffix = regexp.MustCompile(`^(-[nrEsuz]*i).+`)

func sed(args []string) Job {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = inPlaceSuffix.ReplaceAllString(arg, "$1")
	}
	o := options.Parse(args, "e expression f file l")
	job := Job{Files: o.Operands, InPlace: o.Has("i in-place"), Apply: opaque}
	script := strings.Join(o.Values("e expression"), "\n")
	if !o.Has("e expression f file") {
		script, job.Files = o.Operand(0), o.After(1)
	}
	parser := sedParser{rest: script, extended: o.Has("E r regexp-extended")}
	commands := parser.commands()
	if parser.failed || parser.rest != "" || o.Has("f file z null-data") {
		return job
	}
	job.Apply = func(input string) (string, Truth) {
		editor := sedEditor{quiet: o.Has("n quiet silent"), inRange: map[*sedCommand]bool{}}
		return editor.edit(commands, input), Yes
	}
	return job
}

type sedEditor struct {
	quiet         bool
	inRange       map[*sedCommand]bool
	out           strings.Builder
	line, after   string
	number        int
	last, stopped bool
}

func (e *sedEditor) edit(commands []*sedCommand, input string) string {
	lines := Lines(input)
	for i, line := range lines {
		e.line, e.after, e.number, e.last = line, "", i+1, i+1 == len(lines)
		// Nothing can be said of what becomes of an unknown line.
		if line == startup.Unknown || e.apply(commands) && !e.quiet {
			e.out.WriteString(e.line + "\n")
		}
		e.out.WriteString(e.after)
		if e.stopped || e.out.Len() > MaxSize {
			break
		}
	}
	return Bounded(e.out.String())
}

// apply runs commands on the current line, and says whether the line is still there.
func (e *sedEditor) apply(commands []*sedCommand) bool {
	for _, c := range commands {
		if e.stopped || e.selects(c) == c.negated {
			continue
		}
		switch c.name {
		case '{':
			if !e.apply(c.block) {
				return false
			}
		case 's':
			e.substitute(c)
		case 'p':
			e.out.WriteString(e.line + "\n")
		case 'i':
			e.out.WriteString(c.text + "\n")
		case 'a':
			e.after += c.text + "\n"
		case 'c':
			if !e.inRange[c] {
				e.out.WriteString(c.text + "\n")
			}
			return false
		case 'd':
			return false
		case 'q':
			e.stopped = true
		}
	}
	return true
}

func (e *sedEditor) selects(c *sedCommand) bool {
	switch {
	case c.from == nil:
		return true
	case c.to == nil:
		return e.at(c.from)
	case e.inRange[c] || e.number == 1 && *c.from == sedAddress{}:
		e.inRange[c] = !e.at(c.to)
		return true
	}
	e.inRange[c] = e.at(c.from)
	return e.inRange[c]
}

func (e *sedEditor) at(a *sedAddress) bool {
	if a.pattern != nil {
		return a.pattern.MatchString(e.line)
	}
	return a.line == e.number || a.last && e.last
}

func (e *sedEditor) substitute(c *sedCommand) {
	count := 1
	if c.global {
		count = -1
	}
	matches := c.pattern.FindAllStringSubmatchIndex(e.line, count)
	var out []byte
	done := 0
	for _, m := range matches {
		if len(out)+(m[1]-m[0])*strings.Count(c.text, "${") > MaxSize {
			e.line = startup.Unknown
			return
		}
		replaced := string(c.pattern.ExpandString(nil, c.text, e.line, m))
		if c.recase != nil {
			replaced = c.recase(replaced)
		}
		out = append(append(out, e.line[done:m[0]]...), replaced...)
		done = m[1]
	}
	e.line = string(out) + e.line[done:]
	if c.prints && len(matches) > 0 {
		e.out.WriteString(e.line + "\n")
	}
}
