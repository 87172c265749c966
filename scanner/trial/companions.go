package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// open reads another image that the runs need, once. It stays open until cleanUp.
func (t *trial) open(ctx context.Context, name string) (*layers.Snapshot, error) {
	if image := t.others[name]; image != nil {
		return image, nil
	}
	sources, err := t.options.Client.Open(ctx, t.options.Locate(name), "linux/"+t.options.engine.Arch)
	if err != nil {
		return nil, err
	}
	t.sources = append(t.sources, sources...)
	if len(sources) != 1 || len(sources[0].Images) != 1 {
		return nil, errors.Join(fmt.Errorf("%s is not one image; name one by its tag", name), sources[0].Err)
	}
	t.others[name], err = scanner.Load(ctx, sources[0].Images[0])
	return t.others[name], err
}

// loadCompanions puts the companions' images into the engine. Each run starts its own containers from them.
func (t *trial) loadCompanions(ctx context.Context) error {
	for _, name := range t.options.With {
		image, err := t.open(ctx, name)
		if err != nil {
			return fmt.Errorf("companion %s: %w", name, err)
		}
		s, err := t.stage(ctx, image, report.Pod{Env: t.options.WithEnv}, true, nil)
		if err != nil {
			return fmt.Errorf("companion %s: %w", name, err)
		}
		s.name = name
		s.plan.Spec.Lifetime *= 3 // it starts before the run, which may wait for another
		t.companions = append(t.companions, s)
		if err := t.load(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// companionEnded is the one failure of runBeside that is not the engine's.
type companionEnded struct{ error }

// runBeside runs a container on a loopback that it shares with fresh companions and nothing else.
func (t *trial) runBeside(ctx context.Context, plan watch.Plan) (_ *watch.Record, err error) {
	var started []*watch.Companion
	defer func() {
		// The first holds the network, so it goes last.
		for _, companion := range slices.Backward(started) {
			err = errors.Join(err, companion.Remove(ctx))
		}
	}()
	for _, s := range t.companions {
		next := s.plan
		next.Spec.FirstUnprivilegedPort, next.Spec.Network, next.Others = plan.Spec.FirstUnprivilegedPort, plan.Spec.Network, plan.Others
		companion, err := watch.StartCompanion(ctx, t.options.engine, next)
		if err != nil {
			return nil, err
		}
		if started = append(started, companion); companion.Record.Ending != nil {
			return nil, companionEnded{fmt.Errorf("the companion %s %s; give it the variables that it needs", s.name, t.withLastLine(companion.Outcome(), companion.Tail))}
		}
		plan.Spec.Network, plan.Others = started[0].Name, append(slices.Clip(plan.Others), companion.Sockets...)
	}
	record, err := watch.Run(ctx, t.options.engine, plan)
	if err != nil {
		return nil, err
	}
	// A run that lost its database says nothing about its UID.
	for i, companion := range started {
		if err := companion.Update(ctx); err != nil {
			return nil, err
		}
		if companion.Record.Ending != nil && !companion.Completed() {
			return nil, companionEnded{fmt.Errorf("during a run, the companion %s %s; see that it keeps running by itself",
				t.companions[i].name, t.withLastLine(companion.Outcome(), companion.Tail))}
		}
	}
	return record, nil
}
