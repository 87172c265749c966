package text

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const awkTerm = `(?:\$\d+|\$NF|NR|\d+|"[^"\\]*")`

var (
	// awkProgram is the one shape that start scripts mostly use: an optional condition, and a print of fields.
	awkProgram = regexp.MustCompile(`^\s*(?:/((?:[^/\\]|\\.)+)/|(` + awkTerm + `)\s*([=!]=)\s*(` + awkTerm + `))?\s*` +
		`\{\s*print\b((?:\s*(?:` + awkTerm + `|,))*)\s*;?\s*(exit)?\s*;?\s*\}\s*$`)
	// awkRedirect is a print into a named file or a variable, in an action that has no condition but BEGIN or END.
	awkRedirect = regexp.MustCompile(`(?:^|\})\s*(?:BEGIN|END)?\s*\{\s*printf?\b(?:[^"(>;}]|"(?:[^"\\]|\\.)*")*>>?\s*("[^"\\]+"|\w+)\s*[;}]`)
	awkItem     = regexp.MustCompile(awkTerm + `|,`)
)

func awk(args []string) Job {
	o := options.Leading(args, "F v f i")
	job := Job{Files: o.After(1), InPlace: o.Value("i") == "inplace", Apply: opaque}
	if o.Has("f") {
		job.Files = o.Operands
	}
	job.Writes = awkTargets(o.Operand(0), o.Values("v"))
	parts := awkProgram.FindStringSubmatch(o.Operand(0))
	if parts == nil || !o.Only("F") {
		return job
	}
	filter, left, operator, right, printed, stops := Regexp(parts[1], true, false), parts[2], parts[3], parts[4], parts[5], parts[6] != ""
	split := awkSplitter(o.Value("F"))
	items := awkItem.FindAllString(printed, -1)
	if len(items) == 0 {
		items = []string{"$0"}
	}
	if filter == nil || split == nil || len(items) > maxCommands {
		return job
	}
	job.Apply = func(input string) (string, Truth) {
		if !startup.Known(input) {
			return startup.Unknown, Yes
		}
		var out strings.Builder
		for i, line := range Lines(input) {
			record := awkRecord{i + 1, append([]string{line}, split(line)...)}
			if !filter.MatchString(line) || operator != "" && (record.value(left) == record.value(right)) != (operator == "==") {
				continue
			}
			for _, item := range items {
				out.WriteString(record.value(item))
			}
			out.WriteByte('\n')
			if stops || out.Len() > MaxSize {
				break
			}
		}
		return Bounded(out.String()), Yes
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

func awkSplitter(separator string) func(string) []string {
	if separator == "" || separator == " " {
		return strings.Fields
	}
	if len(separator) == 1 {
		separator = regexp.QuoteMeta(separator)
	}
	re := Regexp(separator, true, false)
	if re == nil {
		return nil
	}
	return func(line string) []string { return re.Split(line, -1) }
}

type awkRecord struct {
	number int
	fields []string
}

func (r awkRecord) value(term string) string {
	switch {
	case term == ",":
		return " "
	case term == "NR":
		return strconv.Itoa(r.number)
	case term == "$NF":
		return r.fields[len(r.fields)-1]
	case term[0] != '$':
		return strings.Trim(term, `"`)
	}
	if n, err := strconv.Atoi(term[1:]); err == nil && n < len(r.fields) {
		return r.fields[n]
	}
	return ""
}
