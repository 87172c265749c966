package plan

import (
	"slices"

	"github.com/uidready/uidready/fixups/internal/policy"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// Lessons are the changes that an earlier plan for the same image made and should not have.
type Lessons struct {
	// NoStandIns leaves every missing path to the program.
	NoStandIns bool

	noStandIn, staysOpen map[string]bool
}

// NewLessons returns an empty set.
func NewLessons() *Lessons {
	return &Lessons{noStandIn: map[string]bool{}, staysOpen: map[string]bool{}}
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
	learn := func(set map[string]bool, name string) {
		learned = learned || !set[name]
		set[name] = true
	}
	isNewError := func(f report.Finding) bool {
		return f.Severity == report.Error && !slices.ContainsFunc(first, func(old report.Finding) bool {
			return old.Severity == report.Error && old.Rule == f.Rule && old.Path == f.Path
		})
	}
	for _, f := range remaining {
		if t := p.touched[f.Path]; t != nil && isNewError(f) {
			if t.stoodIn && f.Rule == "owner-required" {
				learn(p.lessons.noStandIn, f.Path)
			}
			if p.isAccountFile(f.Path) && t.text == "" && t.file == nil {
				learn(p.lessons.staysOpen, f.Path)
			}
		}
	}
	for name, t := range p.touched {
		if t.stoodIn && policy.RootGroupAccess(p.Tree.Lookup(parentOf(name)).Entry).Has(rootfs.Write) && !p.isNew(parentOf(name)) {
			learn(p.lessons.noStandIn, name)
		}
	}
	return learned
}

func (p *Plan) isNew(name string) bool { return p.base.Lookup(name) == nil }
