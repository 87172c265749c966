package plan

import (
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
	"github.com/uidready/uidready/scanner/report"
)

// History is what earlier plans for the same image have shown.
type History struct {
	// NoStandIns leaves every missing path to the program.
	NoStandIns bool
	// NoGuesses leaves the warnings alone.
	NoGuesses bool

	noStandIn map[string]bool
	secrets   map[rootfs.Location]policy.Secret
}

// NewHistory returns one with no earlier plan.
func NewHistory() *History {
	return &History{noStandIn: map[string]bool{}, secrets: map[rootfs.Location]policy.Secret{}}
}

func (l *History) leftToProgram(name string) bool { return l.NoStandIns || l.noStandIn[name] }

// Unread returns the small files that the plan changes or lays bare, and that nobody has looked into.
func (p *Plan) Unread() []*rootfs.Node {
	const largestSecret = 64 << 10
	nodes := slices.Clone(p.exposed)
	for name := range p.touched {
		nodes = append(nodes, p.Tree.Lookup(name))
	}
	return slices.DeleteFunc(nodes, func(n *rootfs.Node) bool {
		return n == nil || n.Type != rootfs.File || n.Layer < 0 || n.Size > largestSecret || p.history.secrets[n.Location()] != policy.Unread
	})
}

// Read takes in the content of such a file. It reports whether that holds a secret; the plan should then be made again.
func (l *History) Read(n *rootfs.Node, content []byte) bool {
	l.secrets[n.Location()] = policy.SecretIn(content)
	return l.secrets[n.Location()] != policy.NoSecret
}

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
		learned = learned || !p.history.noStandIn[name]
		p.history.noStandIn[name] = true
	}
	for _, f := range remaining {
		if t := p.touched[f.Path]; t != nil && t.stoodIn && f.Rule == "owner-required" && isNewError(f, first) {
			learn(f.Path)
		}
	}
	for name, t := range p.touched {
		if t.stoodIn && p.isWritable(path.Dir(name)) && !p.isNew(path.Dir(name)) {
			learn(name)
		}
	}
	// A guess can send the start another way, as a HOME with files in it does.
	guessFailed := func(f report.Finding) bool { return isNewError(f, p.beforeGuesses) }
	if !learned && !p.history.NoGuesses && p.beforeGuesses != nil && slices.ContainsFunc(remaining, guessFailed) {
		p.history.NoGuesses, learned = true, true
	}
	return learned
}

func isNewError(f report.Finding, before []report.Finding) bool {
	return f.Severity == report.Error && !slices.ContainsFunc(before, func(old report.Finding) bool {
		return old.Severity == report.Error && old.Rule == f.Rule && old.Path == f.Path && old.Port == f.Port
	})
}

func (p *Plan) isNew(name string) bool { return p.image.Tree.Lookup(name) == nil }
