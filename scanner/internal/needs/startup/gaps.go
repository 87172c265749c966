package startup

import (
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// NoteGap records a part of the start that was not followed, because of a limit or because it could not be read.
// It is listed as unknown, and as an Unread need it keeps the image from being ready. where may be empty.
func (r *Run) NoteGap(where report.Evidence, what string) {
	if where.Source == "" {
		where = report.Evidence{Source: r.Container.ArgvSource}
	}
	r.NoteUnknown(where.Place() + ": " + what)
	if len(r.gaps) < maxUnknowns && !slices.Contains(r.gaps, what) {
		r.gaps = append(r.gaps, what)
		r.records = append(r.records, Record{Need: Need{Op: Unread, Level: Possible, Why: what, Evidence: where}, Denied: true, OwnUserMay: true})
	}
}

// IsOfImage reports whether a file's content is the image's, and not a mount's or what the process wrote.
func (r *Run) IsOfImage(name string) bool {
	node := r.tree.Resolve(name).Node
	return Known(name) && node != nil && node.Type == rootfs.File && node.Layer != rootfs.NoLayer
}
