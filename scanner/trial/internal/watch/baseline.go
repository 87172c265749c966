package watch

import (
	"context"
	"sync"
)

// Baseline is the run that tells others what to wait for. They start beside it, and are tried once it has been.
type Baseline struct {
	once   sync.Once
	known  chan struct{}
	record *Record
}

// NewBaseline returns one that is not yet known.
func NewBaseline() *Baseline { return &Baseline{known: make(chan struct{})} }

// Set makes it known; nil stands for a run that failed, and so is no measure. Only the first call counts.
func (b *Baseline) Set(record *Record) {
	b.once.Do(func() {
		b.record = record
		close(b.known)
	})
}

// awaitBaseline samples the container until the baseline is known, if it has one.
func (w *watcher) awaitBaseline(ctx context.Context) error {
	if w.Baseline == nil {
		return nil
	}
	return w.waitUntil(ctx, func() bool {
		select {
		case <-w.Baseline.known:
			w.baseline = w.Baseline.record
			return true
		default:
			return false
		}
	})
}
