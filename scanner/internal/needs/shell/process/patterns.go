package process

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

const maxPattern = 1024

// Compile turns a shell pattern into a regular expression between before and after; nil if it cannot.
func (p *Process) Compile(before, glob, after string, mode pattern.Mode) *regexp.Regexp {
	if len(glob) > maxPattern || !text.Known(glob) || !p.Spend(PatternCost+8*len(glob)) {
		return nil
	}
	expr, err := pattern.Regexp(glob, mode|pattern.ExtendedOperators)
	if err != nil {
		expr = regexp.QuoteMeta(glob)
		if strings.Contains(glob, "!(") {
			return nil
		}
	}
	re, err := regexp.Compile("(?s)" + before + "(" + expr + ")" + after)
	if err != nil {
		return nil
	}
	return re
}

// Match says whether a shell pattern matches all of subject.
func (p *Process) Match(glob, subject string, mode pattern.Mode) text.Truth {
	const meta = `*?[\(`
	switch {
	case glob == "*":
		return text.Yes
	case !strings.ContainsAny(glob, meta) && mode == 0:
		return text.Equal(glob, subject)
	}
	re := p.Compile("^", glob, "$", mode)
	switch {
	case re == nil || !p.Spend(len(subject)*(1+len(glob)/16)):
		return text.Maybe
	case text.Known(subject):
		return text.Is(re.MatchString(subject))
	case re.MatchString(subject) && re.MatchString(strings.ReplaceAll(subject, unknown, "")):
		return text.Yes
	}
	if i := strings.IndexAny(glob, meta+"@+!"); i > 0 && text.Equal(glob[:i]+unknown, subject) == text.No {
		return text.No
	}
	return text.Maybe
}
