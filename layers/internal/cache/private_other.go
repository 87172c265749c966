//go:build !unix

package cache

import (
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// isPrivate relies on the access list that the user's cache directory passes on.
func isPrivate(fs.FileInfo) bool { return true }
