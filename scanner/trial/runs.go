package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/agent"
	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
	"github.com/uidready/uidready/scanner/trial/internal/runimage"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// aftermath is ample time, beyond the run's own limit, for its last check, its stop and its diff.
const aftermath = 2 * time.Minute

// staged is a container that is ready to be loaded and run.
type staged struct {
	container *platform.Container
	plan      watch.Plan
	name      string
}

// stage prepares a container of an image: as the pod sets it up or, if own is set, as its own user with none of the pod's limits.
func (t *trial) stage(ctx context.Context, image *layers.Snapshot, pod report.Pod, own bool, files volumeFiles) (*staged, error) {
	c, err := t.container(ctx, image, pod, own)
	if err != nil {
		return nil, err
	}
	files.fill(c)
	return t.planRun(ctx, c, own)
}

func (t *trial) planRun(ctx context.Context, c *platform.Container, own bool) (s *staged, err error) {
	s = &staged{container: c, name: "run as " + runimage.User(c), plan: watch.Plan{
		Tree: c.Tree, Exposed: c.Image.Config.ExposedPorts, Baseline: t.baseline, Limit: t.options.RunTimeout,
	}}
	specOf := runimage.Restricted
	if own {
		s.name, s.plan.Baseline, s.plan.Writes, specOf = "run as its own user", nil, watch.ByName, runimage.Own
	} else if t.options.FindVolumes {
		s.plan.Writes, s.plan.Scratch = watch.Closely, scratchDirs(c)
	}
	if s.plan.Spec, err = specOf(ctx, c, map[string]*rootfs.Entry{wire.Path: {Mode: 0o555, Kept: t.options.agent}}); err != nil {
		return nil, err
	}
	s.plan.Spec.Memory, s.plan.Spec.Lifetime = t.options.Memory, t.options.RunTimeout+aftermath
	return s, nil
}

// stageRestricted prepares a run of the image in a pod, after the pod's init containers have run.
func (t *trial) stageRestricted(ctx context.Context, pod report.Pod) (*staged, error) {
	files, err := t.runInit(ctx, pod, false)
	if err != nil {
		return nil, err
	}
	return t.stageMain(ctx, pod, false, files)
}

// stageOwn prepares the own user's run. Init containers that need what their pod gives them, such as root, run as in that pod.
func (t *trial) stageOwn(ctx context.Context, pod report.Pod) (*staged, error) {
	files, err := t.runInit(ctx, t.scan.Pod, true)
	if _, failed := errors.AsType[*initFailed](err); failed {
		files, err = t.runInit(ctx, pod, false)
	}
	if err != nil {
		return nil, err
	}
	return t.stageMain(ctx, t.scan.Pod, true, files)
}

func (t *trial) stageMain(ctx context.Context, pod report.Pod, own bool, files volumeFiles) (*staged, error) {
	s, err := t.stage(ctx, t.image, pod, own, files)
	if err != nil {
		return nil, err
	}
	return s, t.addChecks(&s.plan, s.container)
}

// stageTraced prepares a restricted run once more, under the tracer.
func (t *trial) stageTraced(ctx context.Context, c *platform.Container) (*staged, error) {
	s, err := t.planRun(ctx, c, false)
	if err != nil {
		return nil, err
	}
	// Under a HOME of "/", a program looks there in vain for what lies in the own user's home.
	var missed []string
	if home := c.Tree.Resolve(c.Own.Home); !c.HomeIsSet && c.Env["HOME"] == "/" && home.Node != nil && !pathkind.InSystem(home.Path) {
		missed = slices.DeleteFunc(home.Node.Names(), func(name string) bool { return c.Tree.Lookup("/"+name) != nil })
	}
	config := &s.plan.Spec.Image.Config
	config.Cmd = agent.Traced(config.Cmd, missed[:min(len(missed), 200)])
	s.name, s.plan.Traced, s.plan.Writes = "traced "+s.name, true, watch.NotAtAll
	return s, t.addChecks(&s.plan, c)
}

// setBaseline lets the other runs go on, measured by the own user's if that works.
func (t *trial) setBaseline(own compare.Run) {
	if compare.Fault(own, t.probed()) != "" {
		own.Record = nil
	}
	t.baseline.Set(own.Record)
}

// scratchDirs returns the directories that the config names, and then those of the image's own user, the outer ones first.
func scratchDirs(c *platform.Container) []string {
	var owned []string
	c.Tree.Walk("/", func(name string, node *rootfs.Node) bool {
		if node.Type == rootfs.Dir && node.UID == c.Own.UID {
			owned = append(owned, name)
		}
		return c.Own.UID != 0 && strings.Count(name, "/") < 4
	})
	slices.SortStableFunc(owned, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var dirs []string
	for _, name := range slices.Concat(pathkind.Temp.Dirs(), []string{c.WorkDir}, c.Image.Config.Volumes, owned[:min(len(owned), 32)]) {
		if at := c.Tree.Resolve(name); at.Node.IsDir() && !slices.Contains(dirs, at.Path) {
			dirs = append(dirs, at.Path)
		}
	}
	return dirs
}

// load puts the images of containers that have one base into the engine, until cleanUp.
func (t *trial) load(ctx context.Context, all ...*staged) error {
	var images []layers.Derived
	for _, s := range all {
		images, t.loaded = append(images, s.plan.Spec.Image), append(t.loaded, s.plan.Spec.Image.Name)
	}
	base := all[0].container.Image.Image
	return base.LoadDerived(ctx, t.options.engine.Client(), images, func() {
		t.options.Progress(fmt.Sprintf("loading %s into %s", base.Reference, t.options.engine.Name))
	})
}

func (t *trial) cleanUp(ctx context.Context) error {
	for _, source := range t.sources {
		_ = source.Close() // It was only read.
	}
	if len(t.loaded) == 0 {
		return nil
	}
	return t.options.engine.RemoveImages(ctx, t.loaded)
}

// run loads containers in one go, and runs them side by side.
func (t *trial) run(ctx context.Context, all ...*staged) ([]compare.Run, error) {
	if err := t.load(ctx, all...); err != nil {
		return nil, err
	}
	runs := make([]compare.Run, len(all))
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range all {
		t.options.Progress(t.image.Image.Reference + ": " + s.name)
		group.Go(func() error {
			record, err := t.runBeside(ctx, s.plan)
			// The engine's failure may pass, so it gets a second try, and one more for each setting that it changed.
			for first := true; err != nil && !errors.As(err, new(companionEnded)) && ctx.Err() == nil && (first || errors.Is(err, sandbox.ErrAdjusted)); first = false {
				record, err = t.runBeside(ctx, s.plan)
			}
			runs[i] = compare.Run{Record: record, Container: s.container, Name: s.name}
			if err == nil && s.plan.Tried != nil {
				t.setBaseline(runs[i])
			}
			return err
		})
	}
	return runs, group.Wait()
}
