package appcode

import (
	"slices"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// This file decides the conditions that rest on the environment, the arguments, the file system or a constant.

func truth(holds bool) value {
	if holds {
		return value{text: "True", decided: true}
	}
	return value{decided: true}
}

// outermost returns the index of the first of some marks or words that no bracket in a span encloses, or else its end.
func (s *source) outermost(part span, values ...string) int {
	for at := part.from; at < part.to; at = s.after(at) {
		if s.token(at).is(values...) {
			return at
		}
	}
	return part.to
}

// inlineTest returns the test that a token depends on within its statement, as in "a && b", "a ? b : c" and "b if a else c".
func (r *reader) inlineTest(at int) (test span, taken bool) {
	if at <= 0 || at >= len(r.all) {
		return span{}, false
	}
	from := r.statementStart(at)
	if equals := r.outermost(span{from, at}, "=", "return"); equals < at {
		from = equals + 1
	}
	if mark := r.outermost(span{from, at}, "?"); mark < at && r.language == JavaScript {
		return span{from, mark}, r.outermost(span{mark, at}, ":") == at
	}
	if mark := r.outermost(span{from, at}, "&&", "and", "||", "or"); mark < at && r.outermost(span{from, at}, ",", ":") == at {
		for next := mark; next < at; next = r.outermost(span{next + 1, at}, "&&", "and", "||", "or") {
			mark = next
		}
		return span{from, mark}, r.token(mark).is("&&", "and")
	}
	if r.language != Python {
		return span{}, false
	}
	end := r.statementEnd(from) // it stops at an "else"
	if word := r.outermost(span{from + 1, end}, "if"); word < end && r.token(end).is("else") && !r.startsStatement(end) && (at < word || at > end) {
		return span{word + 1, end}, at < word
	}
	return span{}, false
}

// decide evaluates a test: values that are joined by "and", negated, or under one of Perl's file tests.
func (r *reader) decide(test []token) (holds, known bool) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(test, func(t token) bool { return t.is(words...) })
	}
	if len(test) > 0 && test[len(test)-1].is(";") {
		test = test[:len(test)-1]
	}
	last := len(test) - 1
	if last < 0 || !r.run.Handle(len(test)) {
		return false, false
	}
	whole := span{test[0].index, test[last].index + 1}
	switch and := r.outermost(whole, "&&", "and") - whole.from; {
	case and < last && r.outermost(whole, "||", "or", "?") == whole.to:
		left, leftKnown := r.decide(test[:and])
		right, rightKnown := r.decide(test[and+1:])
		return left && right, leftKnown && (!left || rightKnown) || rightKnown && !right
	case last > 0 && test[0].is("(") && r.partner[test[0].index] == test[last].index:
		return r.decide(test[1:last])
	case has("__name__") && has("=="), has("require") && has("main") && has("module") && has("==", "==="):
		return r.file == r.main, true
	case test[0].is("!", "not"):
		holds, known = r.decide(test[1:])
		return !holds, known && !has("||", "or") // an "or" would be taken for a default
	case has("argv", "$argv", "ARGV") && has("in", "includes", "include?", "in_array", "==", "===") && !has("not", "||", "or"):
		at := slices.IndexFunc(test, func(t token) bool { return t.kind == text })
		given := at >= 0 && slices.Contains(r.cmd.Args, test[at].value)
		return given, given || at >= 0 && !r.mayBeGiven(test[at].value)
	case last > 1 && test[0].is("-") && test[1].is("e", "f", "d"):
		return true, r.existence(r.evaluate(test[2:])).decided
	}
	v := r.evaluate(test)
	return v.text != "", v.decided && startup.Known(v.text)
}

// comparison reads a value and what it is compared with, if anything.
func (r *reader) comparison() value {
	left := r.concatenation()
	python := r.language == Python && r.onSameLine()
	if python && r.peek(0).is("not") && r.peek(1).is("in") {
		r.at++
	}
	negated := r.peek(-1).is("not") || r.peek(0).is("!=", "!==", "ne")
	among := python && (left.decided || r.peek(-1).kind == text || negated) && r.accept("in")
	switch {
	case among, r.accept("==", "===", "!=", "!=="), r.language == Perl && r.accept("eq", "ne"):
	case python && r.accept("is"):
		negated = r.accept("not")
	default:
		return left
	}
	switch right := r.concatenation(); {
	case among && isEnvironment(right.name):
		if v := r.environment(left.text); v.decided {
			return truth(v.unset == negated)
		}
	case !left.decided || !startup.Known(left.text):
	case among && len(right.list) > 0 && !slices.ContainsFunc(right.list, func(item string) bool { return !startup.Known(item) }):
		return truth(slices.Contains(right.list, left.text) != negated)
	case among:
	case slices.Contains([]string{"None", "undefined", "nil"}, right.name):
		return truth(left.unset != negated)
	case startup.Known(right.text):
		return truth((left.text == right.text) != negated)
	}
	return unknown
}

// constant decides a switch that the code sets once, as in "DEBUG = False". The first pass counts.
func (r *reader) constant(name string, v value) value {
	if !r.recording {
		r.assignments[name]++
	}
	on, off := v.name == "True" || v.name == "true", v.name == "False" || v.name == "false"
	if (on || off) && r.assignments[name] == 1 {
		return truth(on)
	}
	return v
}
