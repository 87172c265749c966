package process

import (
	"slices"
	"strconv"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// Status is the outcome of a command.
type Status struct {
	OK text.Truth
	// Code is the exit code of a failure, if it is not 1.
	Code int
	// Presumed marks the unknown status of a program that does work, which normally succeeds, rather than answers a question.
	Presumed bool
	// Causes say why it came out this way. A success has them too, since a negation makes it a failure.
	Causes []*Cause
}

// The statuses without a cause.
var (
	Success   = Status{OK: text.Yes}
	Failure   = Status{OK: text.No}
	Undecided = Status{}
	Presumed  = Status{Presumed: true}
)

const maxCauses = 64

// Not is the status of a negation.
func (s Status) Not() Status { return Status{OK: s.OK.Not(), Causes: s.Causes} }

// Because adds causes.
func (s Status) Because(causes ...*Cause) Status {
	for _, c := range causes {
		if len(s.Causes) < maxCauses && !slices.Contains(s.Causes, c) {
			s.Causes = append(slices.Clip(s.Causes), c)
		}
	}
	return s
}

// And is the status of two steps that must both succeed.
func (s Status) And(t Status) Status {
	switch {
	case s.OK == t.OK:
		s.Presumed = s.Presumed && t.Presumed
		return s.Because(t.Causes...)
	case s.OK == text.No || t.OK == text.Yes:
		return s
	}
	return t
}

// Or is the status of two steps of which one must succeed.
func (s Status) Or(t Status) Status { return s.Not().And(t.Not()).Not() }

// Either is the status of a command that ends as s or as t.
func (s Status) Either(t Status) Status {
	if s.OK == t.OK && s.Code == t.Code {
		return s.And(t)
	}
	fine := func(s Status) bool { return s.OK == text.Yes || s.Presumed }
	return Status{Presumed: fine(s) && fine(t)}
}

// String gives the value of $?.
func (s Status) String() string {
	switch s.OK {
	case text.Yes:
		return "0"
	case text.No:
		return strconv.Itoa(max(s.Code, 1))
	}
	return unknown
}

// Each does a step for every operand, as programs do that go on after an error.
func Each(operands []string, step func(string) Status) Status {
	result := Success
	for _, operand := range operands {
		result = result.And(step(operand))
	}
	return result
}

// Then does the next step unless this one failed.
func (s Status) Then(next func() Status) Status {
	if s.OK == text.No {
		return s
	}
	return s.And(next())
}
