package appcode

import (
	"regexp"
	"slices"
)

// This file knows the open conditions that are met all the same.

// request matches what a visitor sends. Sooner or later it takes each branch.
var request = regexp.MustCompile(`\b(?:req|request|params|self\.path|PATH_INFO)\b|\$_(?:GET|POST|FILES|REQUEST|SERVER)`)

// happens reports whether a test will have the wanted result: each open part is up to a visitor, or finds a file missing at the first start.
func (r *reader) happens(test span, wanted bool) bool {
	if r.token(test.from).is("(") && r.after(test.from) == test.to {
		test = span{test.from + 1, test.to - 1}
	}
	for from := test.from; from < test.to; {
		part := span{from, r.outermost(span{from, test.to}, "&&", "and", "||", "or")}
		missing := existence.MatchString(r.spell(part)) && r.token(from).is("!", "not") == wanted
		if _, known := r.decide(r.in(part)); !known && !missing && !r.isOfVisitor(part) {
			return false
		}
		from = part.to + 1
	}
	return !r.installed
}

// isOfVisitor reports whether code names a request, a parameter of a route, or a variable that was just set from a request.
func (r *reader) isOfVisitor(part span) bool {
	home := r.homeOf(part.from)
	before := r.in(span{max(home.body.from, part.from-maxStatement), part.from})
	names := func(t token) bool {
		return t.kind == word && slices.ContainsFunc(r.in(part), func(own token) bool { return own.is(t.value) && !r.token(own.index-1).is(".") })
	}
	if request.MatchString(r.spell(part)) || r.isRegistered(home) && slices.ContainsFunc(r.parameters(home), func(p []token) bool { return names(p[0]) }) {
		return true
	}
	return r.run.Handle(len(before)*len(r.in(part))) && slices.ContainsFunc(before, func(t token) bool {
		return t.is("=") && slices.ContainsFunc(r.in(span{r.statementStart(t.index), t.index}), names) &&
			request.MatchString(r.spell(span{t.index, r.statementEnd(t.index)}))
	})
}
