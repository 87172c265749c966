package scanner

import (
	"slices"

	"github.com/uidready/uidready/scanner/internal/needs/trace"
)

// Observation is a need as a run of the image shows or refutes it. Only package trial makes them.
type Observation struct {
	need trace.Need
}

func observedNeeds(observations []Observation) []trace.Need {
	var needs []trace.Need
	for _, observation := range observations {
		needs = append(needs, observation.need)
	}
	return needs
}

// withoutRefuted drops the inferred needs that a run has shown the process to do without.
func withoutRefuted(records []trace.Record, refuted func(Observation) bool) []trace.Record {
	if refuted == nil {
		return records
	}
	return slices.DeleteFunc(records, func(r trace.Record) bool { return r.Denied && !r.Declared && refuted(Observation{r.Need}) })
}
