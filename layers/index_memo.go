package layers

import (
	"container/list"
	"context"
	"sync"

	"github.com/uidready/uidready/layers/internal/tarindex"
)

// memoBytes bounds the indexes that stay in memory for later images, with or without a cache on disk.
const memoBytes = 128 << 20

// indexMemo makes images that share a layer share its index, also when they ask at the same moment.
type indexMemo struct {
	mu    sync.Mutex
	slots map[string]*memoSlot
	// recent holds the finished slots, the last used first.
	recent list.List
	bytes  int64
}

type memoSlot struct {
	key   string
	done  chan struct{}
	index *tarindex.Index // nil if the load failed
	place *list.Element
}

// get returns the index for key, and calls load unless another caller's load succeeds.
// A failure is never shared: it may be due to the other image's repository, deadline or budget.
func (m *indexMemo) get(ctx context.Context, key string, load func() (*tarindex.Index, error)) (*tarindex.Index, error) {
	for {
		slot, isNew := m.claim(key)
		if isNew {
			return m.fill(slot, load)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-slot.done:
			if slot.index != nil {
				return slot.index, nil
			}
		}
	}
}

func (m *indexMemo) claim(key string) (slot *memoSlot, isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if slot = m.slots[key]; slot != nil {
		if slot.place != nil {
			m.recent.MoveToFront(slot.place)
		}
		return slot, false
	}
	if m.slots == nil {
		m.slots = map[string]*memoSlot{}
	}
	slot = &memoSlot{key: key, done: make(chan struct{})}
	m.slots[key] = slot
	return slot, true
}

func (m *indexMemo) fill(slot *memoSlot, load func() (*tarindex.Index, error)) (*tarindex.Index, error) {
	index, err := load()
	m.mu.Lock()
	defer m.mu.Unlock()
	defer close(slot.done)
	if err != nil {
		delete(m.slots, slot.key)
		return nil, err
	}
	slot.index, slot.place = index, m.recent.PushFront(slot)
	m.bytes += index.Footprint()
	for m.bytes > memoBytes && m.recent.Len() > 1 {
		oldest := m.recent.Remove(m.recent.Back()).(*memoSlot)
		m.bytes -= oldest.index.Footprint()
		delete(m.slots, oldest.key)
	}
	return index, nil
}
