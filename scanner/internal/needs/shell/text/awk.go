package text

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// awkRedirect is a print into a named file or a variable, in an action that has no condition but BEGIN or END.
var awkRedirect = regexp.MustCompile(`(?:^|\})\s*(?:BEGIN|END)?\s*\{\s*printf?\b(?:[^"(>;}]|"(?:[^"\\]|\\.)*")*>>?\s*("[^"\\]+"|\w+)\s*[;}]`)

func awk(args []string) Job {
	o := options.Leading(args, "F v f i")
	job := Job{Files: o.After(1), InPlace: o.Value("i") == "inplace", Writes: awkTargets(o.Operand(0), o.Values("v")), Apply: opaque}
	if o.Has("f") {
		job.Files = o.Operands
	}
	rules, understood := parseAwk(o.Operand(0))
	if !understood || !o.Only("F v") {
		return job
	}
	job.Apply = func(input string) (string, Truth) {
		m := &awkMachine{
			vars: map[string]string{"FS": cmp.Or(o.Value("F"), " "), "OFS": " ", "ORS": "\n"}, compiled: map[string]*regexp.Regexp{},
			limit: min(4*MaxSize, (len(input)+512)*(16+len(o.Operand(0))/4)),
		}
		for _, assignment := range o.Values("v") {
			name, value, _ := strings.Cut(assignment, "=")
			m.vars[name] = value
		}
		return m.run(rules, input)
	}
	return job
}

// awkTargets gives the files that a program surely prints to. Variables are those given with -v.
func awkTargets(program string, assignments []string) []string {
	var files []string
	for _, match := range awkRedirect.FindAllStringSubmatch(program[:min(len(program), maxPattern)], -1) {
		if name, quoted := strings.CutPrefix(match[1], `"`); quoted {
			files = append(files, strings.TrimSuffix(name, `"`))
		}
		for _, assignment := range assignments {
			if name, ok := strings.CutPrefix(assignment, match[1]+"="); ok {
				files = append(files, name)
			}
		}
	}
	return files
}

// awkMachine runs a program that has no loops, arrays or functions of its own.
type awkMachine struct {
	vars     map[string]string
	compiled map[string]*regexp.Regexp
	// fields starts with the whole line.
	fields []string
	out    bytes.Buffer
	code   string
	// skips is set by next and exit, and exited by exit alone.
	skips, exited bool
	// doubt is set when a choice for this line rested on unknown text.
	doubt bool
	// work counts the bytes handled. Beyond limit, the output is unknown.
	work, limit int
}

func (m *awkMachine) run(program awkProgram, input string) (string, Truth) {
	m.fields = []string{""}
	program.begin(m)
	for i, line := range Lines(input) {
		if m.exited || m.doubt || m.work > m.limit {
			break
		}
		before := m.out.Len()
		m.skips, m.vars["NR"] = false, strconv.Itoa(i+1)
		m.set("$0", line)
		// A line that is not known spoils only its own output, unless the program remembers things.
		if program.main(m); (m.doubt || line == startup.Unknown) && !program.remembers {
			m.out.Truncate(before)
			m.out.WriteString(startup.Unknown + "\n")
			m.doubt = false
		} else if line == startup.Unknown {
			m.doubt = true
		}
	}
	m.skips = false
	switch program.end(m); {
	case (m.doubt || m.work > m.limit) && program.exits:
		return startup.Unknown, Maybe
	case m.doubt || m.work > m.limit:
		return startup.Unknown, Yes
	}
	return Bounded(m.out.String()), Equal(cmp.Or(m.code, "0"), "0")
}

// get gives a variable, or a field such as "$2".
func (m *awkMachine) get(name string) string {
	index, isField := strings.CutPrefix(name, "$")
	n, err := strconv.Atoi(index)
	switch {
	case !isField:
		return m.vars[name]
	case err == nil && n >= 0 && n < len(m.fields):
		return m.fields[n]
	case err == nil && Known(m.fields[0]):
		return ""
	}
	return startup.Unknown
}

func (m *awkMachine) set(name, value string) {
	m.work += len(value)
	index, isField := strings.CutPrefix(name, "$")
	switch n, err := strconv.Atoi(index); {
	case !isField:
		m.vars[name] = value
	case name == "$0":
		m.fields = append([]string{value}, knownFields(m.split(value))...)
		if m.vars["NF"] = strconv.Itoa(len(m.fields) - 1); !Known(value) {
			m.vars["NF"] = startup.Unknown
		}
	case err != nil || n < 1 || n >= len(m.fields):
		m.doubt = true
	default:
		m.fields[n] = value
		if m.work += len(m.fields) * len(m.vars["OFS"]); m.work <= m.limit {
			m.fields[0] = strings.Join(m.fields[1:], m.vars["OFS"])
		}
	}
}

func (m *awkMachine) split(line string) []string {
	separator := m.vars["FS"]
	switch {
	case separator == " " || line == "":
		return strings.Fields(line)
	case len(separator) == 1:
		return strings.Split(line, separator)
	}
	return m.regexp(separator).Split(line, -1)
}

var noMatch = regexp.MustCompile(`$.`)

func (m *awkMachine) regexp(posix string) *regexp.Regexp {
	if re, compiled := m.compiled[posix]; compiled {
		return re
	}
	re := Regexp(posix, true, false)
	if m.work += 64 * len(posix); re == nil {
		m.doubt = true
		return noMatch
	}
	m.compiled[posix] = re
	return re
}

// decide spells a truth as awk does.
func (m *awkMachine) decide(t Truth) string {
	if m.doubt = m.doubt || t == Maybe; t == Yes {
		return "1"
	}
	return "0"
}

func (m *awkMachine) holds(value string) bool {
	m.doubt = m.doubt || !Known(value)
	return value != "" && value != "0"
}

// compare compares numbers as numbers, and all else as text.
func (m *awkMachine) compare(a, operator, b string) string {
	order := strings.Compare(a, b)
	x, errA := strconv.ParseFloat(strings.TrimSpace(cmp.Or(a, "0")), 64)
	y, errB := strconv.ParseFloat(strings.TrimSpace(b), 64)
	switch {
	case operator == "~" || operator == "!~":
		return m.decide(Is((m.decide(matches(m.regexp(b), a)) == "1") == (operator == "~")))
	case !Known(a, b):
		m.doubt = m.doubt || Equal(a, b) == Maybe || !Among(operator, "== !=")
	case errA == nil && errB == nil:
		order = cmp.Compare(x, y)
	}
	return m.decide(Is(Among(operator, [...]string{"< <= !=", "== <= >=", "> >= !="}[order+1])))
}

// substitute is sub and gsub.
func (m *awkMachine) substitute(posix, with, target string, all bool) {
	value := m.get(target)
	if m.work += len(value) * (1 + len(with)); !Known(value, with) || strings.Contains(with, `\`) || m.work > m.limit {
		m.doubt = true
		return
	}
	count := 0
	edited := m.regexp(posix).ReplaceAllStringFunc(value, func(match string) string {
		if count++; count > 1 && !all {
			return match
		}
		return strings.ReplaceAll(with, "&", match)
	})
	if count > 0 {
		m.set(target, edited)
	}
}
