package scanner

import "github.com/uidready/uidready/scanner/internal/needs/trace"

// Observer revises the inferred needs by what runs of the image have shown: it adds the needs that were seen,
// and lowers those that were refuted. Only package trial can make one.
type Observer func(inferred []trace.Record) []trace.Record
