package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"mvdan.cc/sh/v3/shell"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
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

// stage prepares a restricted run.
func (t *trial) stage(c *platform.Container) (*staged, error) {
	spec, err := runimage.Restricted(c, t.image.Tree, t.agentFile())
	if err != nil {
		return nil, err
	}
	s, err := t.plan("run as "+runimage.User(c), c, spec)
	if t.options.FindVolumes {
		s.plan.Writes = watch.Closely
	}
	return s, err
}

// stageTraced prepares a restricted run under the tracer.
func (t *trial) stageTraced(c *platform.Container) (*staged, error) {
	s, err := t.stage(c)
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
	return s, nil
}

// stageOwn prepares the run as the image's own user.
func (t *trial) stageOwn(ctx context.Context) (*staged, error) {
	c, err := t.ownContainer(ctx)
	if err != nil {
		return nil, err
	}
	spec, err := runimage.Own(ctx, c, t.image.Tree, t.agentFile())
	if err != nil {
		return nil, err
	}
	s, err := t.plan("run as its own user", c, spec)
	s.plan.Baseline, s.plan.Writes = nil, watch.ByName
	s.plan.Tried = func(record *watch.Record) { t.setBaseline(compare.Run{Record: record, Container: c}) }
	return s, err
}

// setBaseline lets the other runs go on, measured by the own user's if that works.
func (t *trial) setBaseline(own compare.Run) {
	if compare.Fault(own, t.probed()) != "" {
		own.Record = nil
	}
	t.baseline.Set(own.Record)
}

func (t *trial) agentFile() map[string]*rootfs.Entry {
	return map[string]*rootfs.Entry{wire.Path: {Mode: 0o555, Kept: t.options.agent}}
}

func (t *trial) plan(name string, c *platform.Container, spec sandbox.Spec) (*staged, error) {
	spec.Memory, spec.Lifetime = t.options.Memory, t.options.RunTimeout+aftermath
	commands, err := t.commands(c)
	return &staged{name: name, container: c, plan: watch.Plan{
		Spec: spec, Tree: c.Tree, Exposed: c.Image.Config.ExposedPorts, Baseline: t.baseline, Scratch: scratchDirs(c),
		Commands: commands, Requests: t.options.requests, Limit: t.options.RunTimeout,
	}}, err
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
	for _, name := range slices.Concat([]string{"/tmp", "/var/tmp", c.WorkDir}, c.Image.Config.Volumes, owned[:min(len(owned), 32)]) {
		if at := c.Tree.Resolve(name); at.Node != nil && at.Node.Type == rootfs.Dir && !slices.Contains(dirs, at.Path) {
			dirs = append(dirs, at.Path)
		}
	}
	return dirs
}

// commands returns the checks that run in the container: the image's HEALTHCHECK and the user's probe.
func (t *trial) commands(c *platform.Container) ([]watch.Command, error) {
	var commands []watch.Command
	// A HEALTHCHECK is about the image's own command.
	if test := c.Image.Config.Healthcheck; len(test) > 1 && len(c.Pod.Entrypoint) == 0 {
		args := test[1:]
		if test[0] == "CMD-SHELL" {
			args = []string{"/bin/sh", "-c", test[1]}
		}
		commands = append(commands, watch.Command{Kind: watch.Health, Name: "HEALTHCHECK", Args: args})
	}
	if t.options.Probe == "" {
		return commands, nil
	}
	args := []string{"/bin/sh", "-c", t.options.Probe}
	if c.Tree.Resolve(args[0]).Node == nil {
		var err error
		if args, err = shell.Fields(t.options.Probe, func(name string) string { return c.Env[name] }); err != nil || len(args) == 0 {
			return nil, errors.New("the image has no /bin/sh, so the probe must be one program and its arguments; or use --probe-http")
		}
	}
	return append(commands, watch.Command{Kind: watch.Probe, Name: "the probe", Args: args}), nil
}

// load puts the staged containers' images into the engine, until cleanUp.
func (t *trial) load(ctx context.Context, all ...*staged) error {
	var images []layers.Derived
	for _, s := range all {
		images, t.loaded = append(images, s.plan.Spec.Image), append(t.loaded, s.plan.Spec.Image.Name)
	}
	return t.image.Image.LoadDerived(ctx, t.options.engine.Client(), images, func() {
		t.options.Progress(fmt.Sprintf("loading %s into %s", t.image.Image.Reference, t.options.engine.Name))
	})
}

func (t *trial) cleanUp(ctx context.Context) error {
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
			record, err := watch.Run(ctx, t.options.engine, s.plan)
			// A failure is the engine's. It may pass, so it gets a second try, and one more for each setting that it changed.
			for first := true; err != nil && ctx.Err() == nil && (first || errors.Is(err, sandbox.ErrAdjusted)); first = false {
				record, err = watch.Run(ctx, t.options.engine, s.plan)
			}
			runs[i] = compare.Run{Record: record, Container: s.container, Name: s.name}
			if err == nil && s.plan.Baseline == nil {
				t.setBaseline(runs[i])
			}
			return err
		})
	}
	return runs, group.Wait()
}
