//go:build !unix

package imagefile

import (
	"io"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/uidready/uidready/layers/atomicfile"
)

// lockLayout keeps other writers out until the result is closed.
func lockLayout(dir string) (io.Closer, error) {
	return lockedfile.Edit(filepath.Join(dir, atomicfile.TemporaryPrefix+"lock"))
}
