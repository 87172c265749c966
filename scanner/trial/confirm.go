package trial

import (
	"context"
	"io"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
)

const (
	// controlLimit bounds the runs that test claims.
	controlLimit = 4
	// openLimit is the largest file that is copied to open it.
	openLimit = 64 << 20
)

// confirm tests what a failed run claims to have been denied. A diff shows no reads, and a log line alone must not
// widen a fix, so each claim gets a run in which just its path is open. If the line is then gone, the need is real.
// It returns those needs and the remaining claims.
func (t *trial) confirm(ctx context.Context, witness *compare.Result, known []report.Finding) (confirmed []startup.Record, rest []compare.Claim, err error) {
	var tested []compare.Claim
	var controls []*staged
	for _, claim := range witness.Claims() {
		finding, ok := findingOf(ctx, witness, claim)
		switch {
		case !ok || covers(known, finding):
		case claim.Op == startup.Passwd:
			confirmed = append(confirmed, claim.Record) // its remedy opens nothing
		case !claim.Testable() || t.ownFault != "" || len(controls) == controlLimit || slices.ContainsFunc(claim.Obstacles, cannotOpen):
			rest = append(rest, claim)
		default:
			opened, err := t.open(ctx, claim.Obstacles)
			if err != nil {
				return nil, nil, err
			}
			control, err := t.stage(witness.Container, opened)
			if err != nil {
				return nil, nil, err
			}
			tested, controls = append(tested, claim), append(controls, control)
		}
	}
	if len(controls) == 0 {
		return confirmed, rest, nil
	}
	if err := t.load(ctx, controls...); err != nil {
		return nil, nil, err
	}
	runs, err := t.run(ctx, t.baseline(), controls...)
	if err != nil {
		return nil, nil, err
	}
	for i, claim := range tested {
		if claim.ConfirmedBy(runs[i].Denials) {
			confirmed = append(confirmed, claim.Record)
		} else {
			rest = append(rest, claim)
		}
	}
	return confirmed, rest, nil
}

func cannotOpen(obstacle startup.Obstacle) bool {
	node := obstacle.Node
	return node.Layer == rootfs.NoLayer && node.Type != rootfs.Dir || node.Type > rootfs.Dir || node.Size > openLimit
}

// open returns the obstacles as fix would leave them, in group 0 with the owner's rights.
func (t *trial) open(ctx context.Context, obstacles []startup.Obstacle) (map[string]*rootfs.Entry, error) {
	opened := map[string]*rootfs.Entry{}
	for _, obstacle := range obstacles {
		entry := *obstacle.Node.Entry
		entry.GID, entry.Mode = 0, entry.Mode|entry.Mode>>3&0o070
		opened[obstacle.Path] = &entry
		if entry.Type == rootfs.Dir {
			continue
		}
		err := t.image.ReadFiles(ctx, []*rootfs.Node{obstacle.Node}, func(_ *rootfs.Node, content io.Reader) (err error) {
			entry.Kept, err = io.ReadAll(content)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return opened, nil
}
