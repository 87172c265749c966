package layers

import (
	"time"

	"github.com/uidready/uidready/layers/rootfs"
)

// Record is what a builder wrote down about one step, unmasked.
type Record struct {
	CreatedBy, Comment string
	// Created is zero where the history has no valid time.
	Created time.Time
	// Layer is the one that the step added, from 0, or rootfs.NoLayer.
	Layer int
}

// Records returns the history with its layers. They are counted from the top, since a base image may have no history.
func (img *Image) Records() []Record {
	history := img.stored.Config.History
	records := make([]Record, len(history))
	layer := len(img.Layers) - 1
	for i := len(history) - 1; i >= 0; i-- {
		records[i] = Record{CreatedBy: history[i].CreatedBy, Comment: history[i].Comment, Layer: rootfs.NoLayer}
		records[i].Created, _ = time.Parse(time.RFC3339, history[i].Created)
		if !history[i].EmptyLayer && layer >= 0 {
			records[i].Layer = layer
			layer--
		}
	}
	return records
}

// Entries returns the headers of one layer, which the caller must not change.
func (s *Snapshot) Entries(layer int) []rootfs.Entry { return s.entries[layer] }
