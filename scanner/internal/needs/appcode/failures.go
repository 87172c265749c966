package appcode

import (
	"regexp"
	"slices"
	"strings"
)

var (
	givingUp     = regexp.MustCompile(`\b(?:raise|throw|exit|die|croak|abort|reject|50\d)\b|next\(`)
	otherFailure = regexp.MustCompile(`Exists|NotFound|ValueError|KeyError|Interrupt|ImportError|JSON|ENOENT|EEXIST`)
	anyFailure   = regexp.MustCompile(`OSError|IOError|Permission|\bException|EACCES|SystemCallError|StandardError`)
	complains    = regexp.MustCompile(`(?i)warn|log\b|stderr|carp`)
	passesOn     = regexp.MustCompile(`\b(?:cb|callback|done|exitCode|res|response)\b|\breturn [^c]`)
	looksFor     = regexp.MustCompile(`(?i)read|open|stat|access|load`)
	isNegated    = regexp.MustCompile(`^\((?:!|not )|false`)
)

func (r *reader) givesUp(part span) bool { return givingUp.MatchString(r.spell(part)) }

// swallows reports whether a block is an attempt that goes on after a denial.
func (r *reader) swallows(b *block) bool {
	switch head := r.spell(b.head); {
	case b.keyword == "with":
		return strings.Contains(head, "suppress(") && anyFailure.MatchString(head)
	case b.keyword == "eval": // what follows it, or the next statement, looks at the failure
		rest := span{b.body.to, r.statementEnd(r.statementEnd(b.body.to - 1))}
		return !r.givesUp(rest) || r.token(rest.from).is(";") && !strings.Contains(r.spell(rest), "$@")
	case b.earlier != nil:
		return false
	}
	for handler := b.later; handler != nil && !handler.isTest() && handler.keyword != "else"; handler = handler.later {
		if caught := r.spell(handler.head); anyFailure.MatchString(caught) || !otherFailure.MatchString(caught) {
			return !r.givesUp(handler.body)
		}
	}
	return false
}

// awaitsFailure reports whether a block runs only once something has gone wrong. To miss a file is ordinary at a first start.
func (r *reader) awaitsFailure(b *block) bool {
	if !slices.Contains([]string{"except", "catch", "rescue"}, b.keyword) || b.earlier == nil {
		return false
	}
	return !strings.Contains(r.spell(b.head), "NotFound") && !looksFor.MatchString(r.spell(b.earlier.body))
}

// onlyReportsFailure spots a call that gives its failure back as a value, to code that at most logs it.
func (r *reader) onlyReportsFailure(c call) bool {
	arguments := span{c.at + 1, r.after(c.at + 1)}
	var handling span
	switch what := effects[c.name]; {
	case what == listens || what == opensDatabase:
	case r.language == JavaScript && r.token(arguments.to+1).is("catch"):
		handling = span{arguments.to + 2, r.after(arguments.to + 2)}
	case r.language == JavaScript && !strings.HasSuffix(c.name, "Sync") && fileModules.MatchString(c.receiver.name):
		if at := slices.IndexFunc(r.in(arguments), func(t token) bool { return t.is("=>", "function") }); at >= 0 {
			handling = span{arguments.from + at, arguments.to}
		}
	case r.language == Perl || r.language == PHP:
		handling = r.testOf(c.at)
	}
	return handling != span{} && !r.givesUp(handling) && !passesOn.MatchString(r.spell(handling))
}

// testOf returns the code that acts on the result of a call of Perl or PHP, unless that tells a visitor of a failure.
func (r *reader) testOf(at int) span {
	for _, b := range r.owner[at].children {
		if !b.isTest() || at < b.head.from || at >= b.head.to {
			continue
		}
		branches, onFailure := b.body, b.keyword == "unless" || isNegated.MatchString(r.spell(b.head))
		for ; b.later != nil; b = b.later {
			branches.to, onFailure = b.later.body.to, true
		}
		if !onFailure || complains.MatchString(r.spell(branches)) {
			return branches
		}
		return span{}
	}
	rest := span{at, r.statementEnd(at)}
	if strings.Contains(r.spell(rest), "or warn") || strings.Contains(r.spell(rest), "||warn") {
		return rest
	}
	return span{}
}
