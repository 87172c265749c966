package appcode

import "path"

// This file keeps a variable's value only while nothing else may have taken its place.

// homeOf returns the function, the class or the file around a token.
func (s *source) homeOf(at int) *block {
	b := s.owner[at]
	for b.name == nil && b.parent != nil {
		b = b.parent
	}
	return b
}

// lookUp gives the value of a name. Of several assignments, the order is known only within one function.
func (r *reader) lookUp(name string) (value, bool) {
	v, ok := r.variables[name]
	if ok && v.home != nil && r.assignments[name] > 1 && v.home != r.homeOf(r.peek(-1).index) {
		return unknown, true
	}
	return v, ok
}

// assigned weighs an assignment against the others to its name. Where its branch is open, so is the value.
func (r *reader) assigned(target token, v value) (_ value, runs bool) {
	if r.keywords[target.value] && r.isDefault(target.index) {
		return unknown, true
	}
	if r.assignments[target.value] < 2 || v.list != nil {
		return v, true
	}
	var s surroundings
	r.weighInline(&s, target.index)
	for b := r.owner[target.index]; b.name == nil && b.parent != nil; b = b.parent {
		r.weighEntry(&s, b)
		s.open = s.open || b.earlier != nil && !b.earlier.isTest()
	}
	old := r.variables[target.value]
	visible := old.home != nil && (old.home.parent == nil || old.home == r.homeOf(target.index))
	if (s.open || s.guarded) && visible && old.text != v.text {
		v = unknown
	}
	return v, !s.skipped
}

// isDefault reports whether an assignment is a field of a class, or stands in a pattern such as "{ a = 1 } = options".
func (s *source) isDefault(at int) bool {
	open := s.statementStart(at) - 1
	return s.owner[at].keyword == "class" || s.token(open).is("{") && s.token(s.after(open)).is("=", ")") && s.owner[at].body.from != open
}

// isRevised reports whether a token stands in a dictionary that the code sets again, in whole or in part.
func (r *reader) isRevised(at int) bool {
	start := r.statementStart(at)
	if !r.token(start - 1).is("{") {
		return false
	}
	for n := 0; n < maxNesting && r.token(start-1).is("{"); n++ {
		start = r.statementStart(start - 1)
	}
	return r.assignments[r.token(start).value] > 1
}

// noteChanges notes what a call may replace: the defaults that it names, and the keys of a dictionary that it is given.
func (r *reader) noteChanges(c call) {
	for name := range c.named {
		r.keywords[name] = true
	}
	if c.name == "get" || c.name == "setdefault" {
		return
	}
	for _, v := range append([]value{c.receiver}, c.listed...) {
		for _, key := range r.keys[path.Ext("." + v.name)[1:]] {
			r.variables[key] = unknown
		}
	}
}
