package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func (sh *shell) opaqueOutput([]string) status {
	sh.print(unknown)
	return presumed
}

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
	sh.print(line + end)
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
	for more := true; more && sh.spend(len(format)); {
		before, done := len(rest), 0
		for _, at := range conversion.FindAllStringIndex(format, -1) {
			spec, arg := format[at[0]:at[1]], ""
			if spec != "%%" && len(rest) > 0 {
				arg, rest = rest[0], rest[1:]
			}
			out.WriteString(escapes(format[done:at[0]]) + convert(spec, arg))
			done = at[1]
			sh.spend(statementCost)
		}
		out.WriteString(escapes(format[done:]))
		more = len(rest) > 0 && len(rest) < before
	}
	if o.Has("v") {
		sh.set(o.Value("v"), out.String())
	} else {
		sh.print(out.String())
	}
	return success
}

func convert(spec, arg string) string {
	if spec == "%q" {
		return quote(arg)
	}
	if hugeWidth.MatchString(spec) || !known(arg) && spec != "%s" && spec != "%b" {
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
	line, rest, ended := strings.Cut(sh.stdin.rest, delimiter)
	result := status{ok: text.Is(ended)}
	if o.Has("n N u") || line == unknown || !ended && !known(line) {
		line, result = unknown, undecided
	}
	sh.stdin.rest = rest
	sh.spend(4 * len(line))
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
		} else if known(line) {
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
	lines := text.Lines(sh.stdin.all())
	if !o.Only("t") || len(lines) > maxFields {
		lines = []string{unknown}
	}
	sh.store(cmp.Or(o.Operand(0), "MAPFILE"), array(lines))
	return success
}

// filter runs one of the programs of package text.
func (sh *shell) filter(args []string) status {
	job := text.Filters[args[0]](args[1:])
	weight := 1 + len(strings.Join(args, ""))/32
	apply := func(content string) (string, text.Truth) {
		if !sh.spend(patternCost*len(args) + len(content)*weight/2) {
			return unknown, text.Maybe
		}
		return job.Apply(content)
	}
	if job.List != nil {
		return sh.listMatches(job.Files, job.List)
	}
	if job.InPlace {
		return each(job.Files, func(name string) status {
			content, result := sh.readToEdit(name)
			edited, _ := apply(content)
			return result.then(func() status { return sh.replaceFile(name, edited) })
		})
	}
	if len(job.Files) == 0 {
		job.Files = []string{"-"}
	}
	content := ""
	result := each(job.Files, func(name string) status {
		more, result := sh.read(name)
		content = text.Bounded(endLine(content) + more)
		sh.spend(len(content) / 16)
		return result
	})
	result = result.and(each(job.Writes, sh.scribble))
	out, ok := apply(content)
	if job.Output != "" {
		return result.and(sh.write(job.Output, out))
	}
	sh.print(out)
	return result.and(status{ok: ok})
}

func (sh *shell) tee(args []string) status {
	o := options.Parse(args[1:], "")
	content := sh.stdin.all()
	sh.print(content)
	// tee goes on copying after a failure, and a server never ends for that to show.
	if content == unknown && len(sh.run.Container.Image.Config.ExposedPorts) > 0 {
		sh = sh.subshell()
		sh.limit = min(sh.limit, startup.Possible)
	}
	return each(o.Operands, func(name string) status {
		fill, result := sh.open(name, o.Has("a append"))
		fill(content)
		return result
	})
}

var reference = regexp.MustCompile(`\$(\{[A-Za-z_]\w*\}|[A-Za-z_]\w*)`)

func (sh *shell) envsubst(args []string) status {
	nameOf := func(ref string) string { return strings.Trim(ref, "${}") }
	list := strings.Join(args[1:], " ")
	var listed []string
	for _, ref := range reference.FindAllString(list, maxFields) {
		listed = append(listed, nameOf(ref))
	}
	sh.print(reference.ReplaceAllStringFunc(sh.stdin.all(), func(ref string) string {
		v := sh.lookup(nameOf(ref))
		value, set := v.get("0")
		switch {
		case !sh.spend(len(value) + len(listed)):
			return unknown
		// A list that is not known is, as a rule, that of the variables that are set.
		case list != "" && !slices.Contains(listed, nameOf(ref)) && (known(list) || !set || !v.exported):
			return ref
		case v.declared && !v.exported:
			return ""
		}
		return value
	}))
	return success
}
