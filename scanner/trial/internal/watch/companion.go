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
}

// StartCompanion returns once the container has settled or ended. The caller removes it.
func StartCompanion(ctx context.Context, e *sandbox.Engine, plan Plan) (*Companion, error) {
	w, err := start(ctx, e, plan)
	if err != nil {
		return nil, err
	}
	defer w.detach()
	if err = w.settle(ctx); err == nil && w.ended() {
		w.record.Ending, err = w.ending(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, w.container.Remove(ctx))
	}
	w.record.Sockets = w.activity.sockets
	w.record.Tail, _ = w.log.Result()
	return &Companion{w.container, &w.record}, nil
}
