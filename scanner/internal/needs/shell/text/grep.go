package text

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// Listing is the search of grep -l.
type Listing struct {
	Pattern                       *regexp.Regexp
	Recursive                     bool
	Include, Exclude, ExcludeDirs []string
	// End follows each name.
	End string
}

func listing(o options.Set, re *regexp.Regexp) *Listing {
	const understood = "l files-with-matches r R recursive include exclude exclude-dir Z null " +
		"e regexp E extended-regexp F fixed-strings P i ignore-case s x w a I"
	if re == nil || !o.Has("l files-with-matches") || !o.Only(understood) {
		return nil
	}
	byLine, err := regexp.Compile("(?m)" + re.String())
	if err != nil {
		return nil
	}
	list := &Listing{byLine, o.Has("r R recursive"), o.Values("include"), o.Values("exclude"), o.Values("exclude-dir"), "\n"}
	if o.Has("Z null") {
		list.End = "\x00"
	}
	return list
}

func grep(args []string) Job {
	o := options.Parse(args, "e regexp f file m max-count A B C include exclude exclude-dir")
	patterns, files := o.Values("e regexp"), o.Operands
	if !o.Has("e regexp f file") {
		patterns, files = []string{o.Operand(0)}, o.After(1)
	}
	re := grepPattern(o, patterns)
	list := listing(o, re)
	if list != nil && list.Recursive && len(files) == 0 {
		files = []string{"."}
	}
	if list != nil && len(files) > 0 {
		return Job{Files: files, List: list, Apply: opaque}
	}
	understood := "e regexp E extended-regexp F fixed-strings P i ignore-case v invert-match q quiet silent s c count o x w h a m"
	if re == nil || !o.Only(understood) {
		return Job{Files: files, Apply: func(string) (string, Truth) { return startup.Unknown, Maybe }}
	}
	limit, _ := strconv.Atoi(o.Value("m"))
	return Job{Files: files, Apply: func(input string) (string, Truth) {
		out, found := selectLines(input, re, o.Has("v invert-match"), limit)
		switch {
		case o.Has("q quiet silent"):
			return "", found
		case o.Has("c count") && slices.Contains(out, startup.Unknown):
			return startup.Unknown, found
		case o.Has("c count"):
			return strconv.Itoa(len(out)) + "\n", found
		case o.Has("o"):
			var parts []string
			for _, line := range out {
				if line == startup.Unknown {
					parts = append(parts, line)
					continue
				}
				parts = append(parts, re.FindAllString(line, -1)...)
			}
			return Join(parts), found
		}
		return Join(out), found
	}}
}

func grepPattern(o options.Set, patterns []string) *regexp.Regexp {
	var choices []string
	for _, p := range patterns {
		fixed := o.Has("F fixed-strings")
		if fixed {
			p = regexp.QuoteMeta(p)
		}
		re := Regexp(p, fixed || o.Has("E extended-regexp P"), o.Has("i ignore-case"))
		if re == nil {
			return nil
		}
		choices = append(choices, "(?:"+re.String()+")")
	}
	expr := "(?:" + strings.Join(choices, "|") + ")"
	switch {
	case o.Has("x"):
		expr = "^" + expr + "$"
	case o.Has("w"):
		expr = `\b` + expr + `\b`
	}
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil
	}
	return re
}

func selectLines(input string, re *regexp.Regexp, invert bool, limit int) (out []string, found Truth) {
	found = No
	for _, line := range Lines(input) {
		switch matched := matches(re, line); {
		case matched == Maybe:
			out = append(out, startup.Unknown)
			if found == No {
				found = Maybe
			}
		case matched == Is(!invert):
			out, found = append(out, line), Yes
		}
		if limit > 0 && len(out) == limit {
			break
		}
	}
	return out, found
}
