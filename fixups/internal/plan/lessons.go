package plan

import (
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// Lessons are the changes that an earlier plan for the same image made and should not have.
type Lessons struct {
	// NoStandIns leaves every missing path to the program.
	NoStandIns bool

	noStandIn map[string]bool
	// noGuesses leaves the warnings alone.
	noGuesses bool
}

// NewLessons returns an empty set.
func NewLessons() *Lessons {
	return &Lessons{noStandIn: map[string]bool{}}
}

func (l *Lessons) leftToProgram(name string) bool { return l.NoStandIns || l.noStandIn[name] }

// HasStandIns reports whether the plan makes a path ahead of the program.
func (p *Plan) HasStandIns() bool {
	for _, t := range p.touched {
		if t.stoodIn {
			return true
		}
	}
	return false
}

// Review compares the findings that remain with those at the start, and records the changes that did harm or
// turned out needless. It reports whether it found one; the plan should then be made again.
func (p *Plan) Review(first, remaining []report.Finding) bool {
	learned := false
	learn := func(name string) {
		learned = learned || !p.lessons.noStandIn[name]
		p.lessons.noStandIn[name] = true
	}
	for _, f := range remaining {
		if t := p.touched[f.Path]; t != nil && t.stoodIn && f.Rule == "owner-required" && isNewError(f, first) {
			learn(f.Path)
		}
	}
	for name, t := range p.touched {
		if t.stoodIn && p.isWritable(parentOf(name)) && !p.isNew(parentOf(name)) {
			learn(name)
		}
	}
	// A guess can send the start another way, as a HOME with files in it does.
	guessFailed := func(f report.Finding) bool { return isNewError(f, p.beforeGuesses) }
	if !learned && !p.lessons.noGuesses && p.beforeGuesses != nil && slices.ContainsFunc(remaining, guessFailed) {
		p.lessons.noGuesses, learned = true, true
	}
	return learned
}

func isNewError(f report.Finding, before []report.Finding) bool {
	return f.Severity == report.Error && !slices.ContainsFunc(before, func(old report.Finding) bool {
		return old.Severity == report.Error && old.Rule == f.Rule && old.Path == f.Path && old.Port == f.Port
	})
}

func (p *Plan) isNew(name string) bool { return p.base.Lookup(name) == nil }
