package layers

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/uidready/uidready/layers/internal/cache"
)

// DefaultCacheDir is the uidready folder in the user's cache directory.
func DefaultCacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache directory: %w", err)
	}
	return filepath.Join(dir, "uidready"), nil
}

// CleanCache empties the cache in dir and returns the bytes freed. Other files in dir stay.
func CleanCache(dir string) (freed int64, err error) {
	if freed, err = cache.Clean(dir); err != nil {
		return freed, fmt.Errorf("clean the cache: %w", err)
	}
	return freed, nil
}
