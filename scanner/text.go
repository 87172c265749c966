package scanner

import (
	"io"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/internal/withhold"
	"github.com/uidready/uidready/scanner/report"
)

// Mask hides URL passwords, private keys and the values of secret names, as every report does.
func Mask(text string) string { return secrets.Mask(text) }

// Trim takes out of a stored report what earlier releases wrote and this one would not: whole build steps and whole pods.
// With no image at hand it cannot tell which values of a pod were used, so only the program and plain paths stay.
func Trim(r *report.Report) { withhold.Stored(r) }

// Distill returns what Load would keep of a file, for the Kept of an entry that is laid over a snapshot.
func Distill(e *rootfs.Entry, content io.Reader) []byte { return needs.Keeper{}.Distill(e, content) }
