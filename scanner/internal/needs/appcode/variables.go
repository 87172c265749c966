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
	if r.assignments[target.value] < 2 || v.list != nil {
		return v, true
	}
	var s surroundings
	for b := r.owner[target.index]; b.name == nil && b.parent != nil; b = b.parent {
		r.weighEntry(&s, b)
		s.open = s.open || b.earlier != nil && !b.earlier.isTest()
	}
	if old := r.variables[target.value]; (s.open || s.guarded) && old.home == r.homeOf(target.index) && old.text != v.text {
		v = unknown
	}
	return v, !s.skipped
}

// forgetKeys forgets what a dictionary holds once a call may have changed it.
func (r *reader) forgetKeys(c call) {
	if c.name == "get" || c.name == "setdefault" {
		return
	}
	for _, v := range append([]value{c.receiver}, c.listed...) {
		for _, key := range r.keys[path.Ext("." + v.name)[1:]] {
			r.variables[key] = unknown
		}
	}
}
