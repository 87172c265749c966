package layers

import "sync"

// Progress tells how many of an image's stored bytes have been read, or found in the cache.
type Progress struct {
	Reference   string
	Done, Total int64
}

// progressStep is the least advance worth reporting.
const progressStep = 1 << 20

// meter adds up the progress of one image's layers.
type meter struct {
	// mu is shared by all images, so that report is never called twice at once.
	mu       *sync.Mutex
	report   func(Progress)
	now      Progress
	reported int64
}

func (m *meter) add(n int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now.Done = min(m.now.Done+n, m.now.Total)
	if advance := m.now.Done - m.reported; advance >= progressStep || advance > 0 && m.now.Done == m.now.Total {
		m.reported = m.now.Done
		m.report(m.now)
	}
}
