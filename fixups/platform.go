package fixups

import (
	"context"
	"slices"

	"github.com/uidready/uidready/fixups/internal/layer"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/report"
)

// platform is the repair of one platform of an image.
type platform struct {
	planner
	source  *layers.Source
	scratch string
	// before holds the reports on the image as it came, one for each pod.
	before []report.Image

	// The latest plan, what it adds to the image, and the reports on the result, one for each pod.
	current  *plan.Plan
	addition layers.Addition
	reports  []report.Image
	notes    []string
}

func (r repairer) newPlatform(ctx context.Context, source *layers.Source, image *layers.Image, targets []scanner.Target, scratch string) (*platform, error) {
	base, err := scanner.Load(ctx, image)
	if err != nil {
		return nil, err
	}
	before, err := judgeAll(ctx, base, targets)
	if err != nil {
		return nil, err
	}
	if targets[0].Options.Profile == report.Kubernetes {
		base = base.As(rootfs.Containerd)
	}
	spool, err := layer.NewSpool(base, scratch)
	if err != nil {
		return nil, err
	}
	p := &platform{source: source, scratch: scratch, before: before, planner: planner{
		base: base, targets: targets, options: r.options, spool: spool,
		history: plan.NewHistory(),
	}}
	for _, tree := range r.copies {
		files, err := tree.place(ctx, base.Tree, spool)
		if err != nil {
			spool.Close()
			return nil, err
		}
		p.files = append(p.files, files...)
	}
	return p, nil
}

// build plans the repair from what is known now, and writes its layer.
func (p *platform) build(ctx context.Context) (err error) {
	if p.current, err = p.plan(ctx); err != nil {
		return err
	}
	p.addition = layers.Addition{Step: p.options.step(p.base.Image, p.targets)}
	for _, setting := range p.current.Settings() {
		if setting.Name == "" {
			p.addition.User = &setting.After
		} else {
			p.addition.Env = append(p.addition.Env, setting.Name+"="+setting.After)
		}
	}
	edits := p.current.Edits()
	if len(edits) == 0 {
		return nil
	}
	p.addition.Layer, p.addition.DiffID, err = layer.Write(ctx, p.scratch, p.current.Tree, edits, p.spool)
	return err
}

func (p *platform) changes() bool { return !p.addition.IsEmpty() }

// load reads the repaired image back, so that a report rests on the bytes that will be written and not on the plan.
func (p *platform) load(ctx context.Context) (*layers.Snapshot, error) {
	if !p.changes() {
		return p.base, nil
	}
	amended, err := layers.Amend(p.source, map[*layers.Image]layers.Addition{p.base.Image: p.addition})
	if err != nil {
		return nil, err
	}
	return scanner.Load(ctx, amended.Images[slices.Index(p.source.Images, p.base.Image)])
}

// scanned builds the repair and scans the result.
func (p *platform) scanned(ctx context.Context) error {
	if err := p.build(ctx); err != nil {
		return err
	}
	result, err := p.load(ctx)
	if err != nil {
		return err
	}
	p.reports, err = judgeAll(ctx, result, p.targets)
	return err
}

// judgeAll returns a report for each pod.
func judgeAll(ctx context.Context, image *layers.Snapshot, targets []scanner.Target) (reports []report.Image, err error) {
	reports = make([]report.Image, len(targets))
	for i, target := range targets {
		if reports[i], err = scanner.Judge(ctx, image, target.Options); err != nil {
			return nil, err
		}
	}
	return reports, nil
}
