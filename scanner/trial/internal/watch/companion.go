package watch

import (
	"context"
	"errors"

	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

// Companion is a container that serves another, as a database does.
type Companion struct {
	*sandbox.Container
	*Record
	watcher *watcher
}

// StartCompanion returns once the container has settled or ended. The caller removes it.
func StartCompanion(ctx context.Context, e *sandbox.Engine, plan Plan) (*Companion, error) {
	w, err := start(ctx, e, plan)
	if err != nil {
		return nil, err
	}
	defer w.detach()
	companion := &Companion{w.container, &w.record, w}
	if err = w.settle(ctx); err == nil {
		err = companion.Update(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, w.container.Remove(ctx))
	}
	w.record.Sockets = w.activity.sockets
	return companion, nil
}

// Update records the ending and the last lines of a companion that has ended.
func (c *Companion) Update(ctx context.Context) (err error) {
	if c.watcher.ended() {
		c.Record.Ending, err = c.watcher.ending(ctx)
		c.Tail, _ = c.watcher.log.Result()
	}
	return err
}
