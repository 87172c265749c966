package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// partial makes a job of a filter that copes with unknown parts in its input, and understands only some options.
func partial(o options.Set, understood string, filter func(input string) string) Job {
	return Job{Files: o.Operands, Apply: func(input string) (string, Truth) {
		if !o.Only(understood) || input == startup.Unknown {
			return startup.Unknown, Yes
		}
		return filter(input), Yes
	}}
}

// whole is partial for a filter that needs all of its input.
func whole(o options.Set, understood string, filter func(input string) string) Job {
	return partial(o, understood, func(input string) string {
		if !Known(input) {
			return startup.Unknown
		}
		return filter(input)
	})
}

func cat(args []string) Job {
	o := options.Parse(args, "")
	if !o.Only("u s") {
		return Job{Files: o.Operands, Apply: opaque}
	}
	return Job{Files: o.Operands, Apply: func(input string) (string, Truth) { return input, Yes }}
}

var shortCount = regexp.MustCompile(`^-\d+$`)

// countOptions reads the options of head and tail, where -5 stands for -n 5.
func countOptions(args []string) (o options.Set, count string) {
	if len(args) > 0 && shortCount.MatchString(args[0]) {
		args = append([]string{"-n", args[0][1:]}, args[1:]...)
	}
	o = options.Parse(args, "n lines c bytes pid s")
	if !o.Has("n lines") {
		return o, "10"
	}
	return o, o.Value("n lines")
}

func head(args []string) Job {
	o, count := countOptions(args)
	return whole(o, "n lines q", func(input string) string {
		n, err := strconv.Atoi(count)
		if err != nil || n < 0 {
			return startup.Unknown
		}
		lines := Lines(input)
		return Join(lines[:min(n, len(lines))])
	})
}

func tail(args []string) Job {
	o, count := countOptions(args)
	job := whole(o, "n lines q", func(input string) string {
		n, err := strconv.Atoi(count)
		lines := Lines(input)
		switch {
		case err != nil || n < 0:
			return startup.Unknown
		case count[0] == '+':
			return Join(lines[min(max(n-1, 0), len(lines)):])
		}
		return Join(lines[max(len(lines)-n, 0):])
	})
	if o.Has("F retry") {
		job.Files = nil // it waits for files that it cannot open
	}
	return job
}

func sortLines(args []string) Job {
	o := options.Parse(args, "k key t field-separator o output T S")
	job := partial(o, "V n r u z o output", func(input string) string {
		lines := Lines(input)
		if o.Has("z") {
			lines = strings.FieldsFunc(input, func(r rune) bool { return r == 0 })
		}
		slices.Sort(lines)
		if o.Has("V n") {
			slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(padNumbers(a), padNumbers(b)) })
		}
		if o.Has("r") {
			slices.Reverse(lines)
		}
		if o.Has("u") {
			lines = slices.Compact(lines)
		}
		if o.Has("z") {
			return strings.Join(append(lines, ""), "\x00")
		}
		return Join(lines)
	})
	job.Output = o.Value("o output")
	return job
}

var digits = regexp.MustCompile(`\d+`)

func padNumbers(s string) string {
	return digits.ReplaceAllStringFunc(s, func(n string) string { return strings.Repeat("0", max(0, 10-len(n))) + n })
}

func uniq(args []string) Job {
	o := options.Parse(args, "f s w")
	job := partial(o, "", func(input string) string { return Join(slices.Compact(Lines(input))) })
	job.Files, job.Output = o.Operands[:min(1, len(o.Operands))], o.Operand(1)
	return job
}

func wc(args []string) Job {
	o := options.Parse(args, "")
	return whole(o, "l w c", func(input string) string {
		if len(o.Operands) > 0 || len(o.Values("l w c")) != 1 {
			return startup.Unknown
		}
		n := len(input)
		if o.Has("l") {
			n = strings.Count(input, "\n")
		} else if o.Has("w") {
			n = len(strings.Fields(input))
		}
		return strconv.Itoa(n) + "\n"
	})
}

func cut(args []string) Job {
	o := options.Parse(args, "d delimiter f fields c b")
	return partial(o, "d delimiter f fields c b s", func(input string) string {
		chosen := ranges(o.Value("f fields c b"))
		separator := o.Value("d delimiter")
		if separator == "" && o.Has("f fields") {
			separator = "\t"
		}
		if chosen == nil || !startup.Known(separator) {
			return startup.Unknown
		}
		var out []string
		for _, line := range Lines(input) {
			fields := knownFields(strings.Split(line, separator))
			// What lies beyond an unknown field is unknown.
			if !Known(line) && slices.ContainsFunc(chosen, func(r [2]int) bool { return r[0] > len(fields) || len(fields) == 1 }) {
				out = append(out, startup.Unknown)
				continue
			}
			if !strings.Contains(line, separator) {
				if !o.Has("s") {
					out = append(out, line)
				}
				continue
			}
			var kept []string
			for i, field := range fields {
				if slices.ContainsFunc(chosen, func(r [2]int) bool { return r[0] <= i+1 && i+1 <= r[1] }) {
					kept = append(kept, field)
				}
			}
			out = append(out, strings.Join(kept, separator))
		}
		return Join(out)
	})
}

// ranges reads a list such as "1,3-"; nil if it is none.
func ranges(list string) [][2]int {
	var all [][2]int
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if item == "" || strings.Trim(item, "0123456789-") != "" || len(all) > maxCommands {
			return nil
		}
		first, _ := strconv.Atoi(from)
		last, err := strconv.Atoi(to)
		if !isRange {
			last = first
		} else if err != nil {
			last = MaxSize
		}
		all = append(all, [2]int{first, last})
	}
	return all
}

var trNames = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\0`, "\x00", `\\`, `\`, "[:upper:]", "A-Z", "[:lower:]", "a-z",
	"[:digit:]", "0-9", "[:alpha:]", "A-Za-z", "[:alnum:]", "0-9A-Za-z", "[:space:]", " \t\n\r\v\f", "[:blank:]", " \t")

func trSet(spec string) []rune {
	in := []rune(trNames.Replace(spec))
	var set []rune
	for i := 0; i < len(in) && len(set) < maxPattern; i++ {
		set = append(set, in[i])
		if i+2 < len(in) && in[i+1] == '-' {
			for r := in[i] + 1; r <= min(in[i+2], 0xff); r++ {
				set = append(set, r)
			}
			i += 2
		}
	}
	return set
}

func tr(args []string) Job {
	o := options.Leading(args, "")
	from, to := trSet(o.Operand(0)), trSet(o.Operand(1))
	job := partial(o, "d s", func(input string) string {
		if !startup.Known(o.Operand(0) + o.Operand(1)) {
			return startup.Unknown
		}
		var out []rune
		for _, r := range input {
			i := slices.Index(from, r)
			if i >= 0 && len(to) > 0 {
				r = to[min(i, len(to)-1)]
			}
			if i < 0 || !o.Has("d") && (!o.Has("s") || len(out) == 0 || out[len(out)-1] != r) {
				out = append(out, r)
			}
		}
		return string(out)
	})
	job.Files = nil
	return job
}
