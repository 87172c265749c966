package shell

import (
	"slices"
	"strconv"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// status is the outcome of a command.
type status struct {
	ok text.Truth
	// code is the exit code of a failure, if it is not 1.
	code int
	// presumed marks the unknown status of a program that does work, which normally succeeds, rather than answers a question.
	presumed bool
	// causes say why it came out this way. A success has them too, since a negation makes it a failure.
	causes []*cause
}

var (
	success   = status{ok: text.Yes}
	failure   = status{ok: text.No}
	undecided = status{}
	presumed  = status{presumed: true}
)

const maxCauses = 64

func (s status) not() status { return status{ok: s.ok.Not(), causes: s.causes} }

func (s status) because(causes ...*cause) status {
	for _, c := range causes {
		if len(s.causes) < maxCauses && !slices.Contains(s.causes, c) {
			s.causes = append(slices.Clip(s.causes), c)
		}
	}
	return s
}

// and is the status of two steps that must both succeed.
func (s status) and(t status) status {
	switch {
	case s.ok == t.ok:
		s.presumed = s.presumed && t.presumed
		return s.because(t.causes...)
	case s.ok == text.No || t.ok == text.Yes:
		return s
	}
	return t
}

func (s status) or(t status) status { return s.not().and(t.not()).not() }

// either is the status of a command that ends as s or as t.
func (s status) either(t status) status {
	if s.ok == t.ok && s.code == t.code {
		return s.and(t)
	}
	fine := func(s status) bool { return s.ok == text.Yes || s.presumed }
	return status{presumed: fine(s) && fine(t)}
}

// String gives the value of $?.
func (s status) String() string {
	switch s.ok {
	case text.Yes:
		return "0"
	case text.No:
		return strconv.Itoa(max(s.code, 1))
	}
	return unknown
}

func statusOf(code string) status {
	n, err := strconv.Atoi(code)
	if err != nil {
		return presumed
	}
	return status{ok: text.Is(n&0xff == 0), code: n & 0xff}
}
