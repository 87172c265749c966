package scanner

import (
	"io"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/secrets"
)

// Mask hides URL passwords, private keys and the values of secret names, as every report does.
func Mask(text string) string { return secrets.Mask(text) }

// Distill returns what Load would keep of a file, for the Kept of an entry that is laid over a snapshot.
func Distill(e *rootfs.Entry, content io.Reader) []byte { return needs.Keeper{}.Distill(e, content) }
