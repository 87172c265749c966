package plan

import (
	"cmp"
	"slices"

	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/plan/internal/policy"
)

// notes holds remarks on paths. Paths with the same remark share a line, so that a large tree stays readable.
type notes struct {
	remarks []string
	paths   map[string][]string
	seen    map[[2]string]bool
}

func (p *Plan) note(name, remark string) {
	n := &p.notes
	if n.seen == nil {
		n.paths, n.seen = map[string][]string{}, map[[2]string]bool{}
	}
	if n.seen[[2]string{name, remark}] {
		return
	}
	if n.paths[remark] == nil {
		n.remarks = append(n.remarks, remark)
	}
	n.seen[[2]string{name, remark}] = true
	n.paths[remark] = append(n.paths[remark], name)
}

// leave notes why something that was asked for is not done.
func (p *Plan) leave(name, remark string) {
	p.note(name, remark)
	p.refusal = cmp.Or(p.refusal, name+": "+remark)
}

func (p *Plan) refused(name, change string, refusal *policy.Refusal) {
	p.leave(name, "not "+change+": "+refusal.Reason)
}

// Notes returns a line for each change of behaviour and each refusal.
func (p *Plan) Notes() []string {
	const shown = 5
	var lines []string
	for _, remark := range p.notes.remarks {
		paths := slices.Sorted(slices.Values(p.notes.paths[remark]))
		lines = append(lines, shorten.List(paths, shown)+": "+remark)
	}
	return lines
}
