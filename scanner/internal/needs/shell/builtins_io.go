package shell

import (
	"cmp"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

func (sh *shell) echo(args []string) status {
	args, end, interprets := args[1:], "\n", sh.dialect == dash
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		args, interprets = args[1:], interprets || strings.Contains(args[0], "e")
	}
	line := strings.Join(args, " ")
	if interprets {
		line = escapes(line)
	}
	sh.Print(line + end)
	return success
}

var (
	conversion = regexp.MustCompile(`%[-+ #0-9.*]*.`)
	hugeWidth  = regexp.MustCompile(`[0-9]{4}`)
)

func (sh *shell) printf(args []string) status {
	o := options.Leading(args[1:], "v")
	format, rest := o.Operand(0), o.After(1)
	var out strings.Builder
	for more := true; more && sh.Spend(len(format)); {
		before, done := len(rest), 0
		for _, at := range conversion.FindAllStringIndex(format, -1) {
			spec, arg := format[at[0]:at[1]], ""
			if spec != "%%" && len(rest) > 0 {
				arg, rest = rest[0], rest[1:]
			}
			out.WriteString(escapes(format[done:at[0]]) + convert(spec, arg))
			done = at[1]
			sh.Spend(process.StatementCost)
		}
		out.WriteString(escapes(format[done:]))
		more = len(rest) > 0 && len(rest) < before
	}
	if o.Has("v") {
		sh.set(o.Value("v"), out.String())
	} else {
		sh.Print(out.String())
	}
	return success
}

func convert(spec, arg string) string {
	if spec == "%q" {
		return quote(arg)
	}
	if hugeWidth.MatchString(spec) || !text.Known(arg) && spec != "%s" && spec != "%b" {
		return unknown
	}
	out, _, err := expand.Format(&expand.Config{}, spec, []string{arg})
	if err != nil {
		return unknown
	}
	return out
}

func (sh *shell) readBuiltin(args []string) status {
	o := options.Leading(args[1:], "a d n N p t u")
	delimiter := "\n"
	if o.Has("d") {
		delimiter = (o.Value("d") + "\x00")[:1]
	}
	line, rest, ended := strings.Cut(sh.Stdin.Rest, delimiter)
	result := status{OK: text.Is(ended)}
	if o.Has("n N u") || line == unknown || !ended && !text.Known(line) {
		line, result = unknown, undecided
	}
	sh.Stdin.Rest = rest
	sh.Spend(4 * len(line))
	names, separators := o.Operands, sh.separators()
	if o.Has("a") {
		var fields []string
		for _, field := range split([]piece{{text: line, loose: true}}, separators) {
			fields = append(fields, flatten(field, nil))
		}
		sh.store(o.Value("a"), array(fields))
		return result
	}
	if len(names) == 0 {
		names, separators = []string{"REPLY"}, ""
	}
	blanks := strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[strings.ContainsRune(" \t\n", r)] }, separators)
	for i, name := range names {
		line = strings.Trim(line, blanks)
		value := line
		if end := strings.IndexAny(line, separators); end >= 0 && i < len(names)-1 {
			value, line = line[:end], line[end+1:]
		} else if text.Known(line) {
			line = ""
		} else {
			line = unknown
		}
		sh.set(name, value)
	}
	return result
}

func (sh *shell) mapfile(args []string) status {
	o := options.Leading(args[1:], "d n O s u C c")
	content := sh.Stdin.All()
	if o.Has("d") {
		content = strings.ReplaceAll(content, (o.Value("d") + "\x00")[:1], "\n")
	}
	lines := text.Lines(content)
	if !o.Only("t d") || len(lines) > process.MaxFields {
		lines = []string{unknown}
	}
	sh.store(cmp.Or(o.Operand(0), "MAPFILE"), array(lines))
	return success
}
