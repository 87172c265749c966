package fixups

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/uidready/uidready/fixups/internal/layer"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/report"
)

const (
	// maxRounds bounds the rescans for one plan. One cure can uncover the next need, as an opened directory does.
	maxRounds = 40
	// maxDrafts bounds how often a plan is made again because a change of the last one did harm.
	maxDrafts = 8
)

// planner finds the repair for one platform of an image.
type planner struct {
	base    *layers.Snapshot
	targets []scanner.Target
	options Options
	files   []*plan.File
	spool   *layer.Spool

	// observed holds the findings of runs, which no scan can repeat.
	observed []report.Finding
	history  *plan.History
}

// plan returns the changes after which a rescan asks for nothing more that is allowed.
func (pl *planner) plan(ctx context.Context) (*plan.Plan, error) {
	for range maxDrafts {
		p, final, err := pl.draft(ctx)
		if err != nil || final {
			return p, err
		}
	}
	return nil, fmt.Errorf("found no safe repair in %d attempts; name the paths with --writable, or change the build", maxDrafts)
}

func (pl *planner) draft(ctx context.Context) (p *plan.Plan, final bool, err error) {
	var pods []report.Pod
	for _, target := range pl.targets {
		pods = append(pods, target.Options.Pod)
	}
	p = plan.New(pl.base, pods, pl.targets[0].Options.Recipes, pl.history)
	if err := pl.applyEdits(ctx, p); err != nil {
		return nil, false, err
	}
	user := pl.options.User
	if user != "" {
		if user, err = p.AdmitUser(user); err != nil {
			return nil, false, fmt.Errorf("--user %s: %w; give a number, such as 1001", pl.options.User, err)
		}
	}
	for _, name := range writablePaths(pl.targets) {
		p.Writable(name)
	}
	first, remaining, err := pl.converge(ctx, p)
	if err == nil && user != "" {
		// --user comes last: a guessed need counts only while the user that the image was built for is granted it.
		p.RunAs(user)
		_, remaining, err = pl.converge(ctx, p)
	}
	if err != nil {
		return nil, false, err
	}
	if p.Review(first, remaining) {
		return p, false, nil
	}
	foundSecret, err := pl.fetch(ctx, p)
	return p, !foundSecret, err
}

// applyEdits makes the changes that the user spelled out.
func (pl *planner) applyEdits(ctx context.Context, p *plan.Plan) error {
	for _, variable := range pl.options.Env {
		name, value, _ := strings.Cut(variable, "=")
		p.SetEnv(name, value, "--set-env")
	}
	if err := p.Guard(ctx); err != nil || len(pl.options.Remove)+len(pl.files) == 0 {
		return err
	}
	for _, name := range pl.options.Remove {
		if err := p.Remove(name); err != nil {
			return fmt.Errorf("--remove %s: %w", name, err)
		}
	}
	for _, file := range pl.files {
		if err := p.Copy(file); err != nil {
			return fmt.Errorf("--copy to %s: %w", file.Path, err)
		}
	}
	return p.Guard(ctx)
}

// converge applies remedies and rescans until none changes anything. It returns the first and the last findings.
func (pl *planner) converge(ctx context.Context, p *plan.Plan) (first, last []report.Finding, err error) {
	for round := range maxRounds {
		reports, err := judgeAll(ctx, pl.base.With(p.Tree, p.Config), pl.targets)
		if err != nil {
			return nil, nil, err
		}
		last = nil
		for _, judged := range reports {
			last = append(last, judged.Findings...)
		}
		if round == 0 {
			first = last
		}
		if !p.Advance(append(last, pl.observed...)) {
			break
		}
	}
	return first, last, nil
}

// fetch reads the files that the plan ships again or lays bare. It reports whether one of them turned out to hold
// a secret, which the plan did not know.
func (pl *planner) fetch(ctx context.Context, p *plan.Plan) (foundSecret bool, err error) {
	unread := p.Unread()
	nodes := slices.Clone(unread)
	for _, edit := range p.Edits() {
		nodes = append(nodes, edit.After)
	}
	if err := pl.spool.Fetch(ctx, nodes); err != nil {
		return false, err
	}
	for _, n := range unread {
		content, err := io.ReadAll(pl.spool.Open(n))
		if err != nil {
			return false, err
		}
		foundSecret = pl.history.Read(n, content) || foundSecret
	}
	return foundSecret, nil
}
