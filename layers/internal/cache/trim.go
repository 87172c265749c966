package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var ourName = regexp.MustCompile(`^([0-9a-f]{64}|` + tempPrefix + `[0-9]+)$`)

// wrote trims the cache at the first write, and again before the room that a trim leaves is used up.
func (c *Cache) wrote(size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.untilTrim -= onDisk(size); c.untilTrim < 0 {
		c.untilTrim = c.maxBytes / 16
		c.trim(c.maxBytes - c.maxBytes/8)
	}
}

// trim removes the least recently used files beyond keepBytes, and those that a killed process left half written.
func (c *Cache) trim(keepBytes int64) {
	files, _ := list(c.dir)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		total += onDisk(file.Size())
		abandoned := strings.HasPrefix(file.Name(), tempPrefix) && time.Since(file.ModTime()) > time.Hour
		if total > keepBytes || abandoned {
			_ = os.Remove(filepath.Join(c.dir, file.Name()))
		}
	}
}

// onDisk rounds up to whole blocks, which also bounds the number of files.
func onDisk(size int64) int64 {
	const block = 4096
	return (size/block + 1) * block
}

// Clean removes the cache's files from dir and nothing else.
func Clean(dir string) (freed int64, err error) {
	dir = filepath.Join(dir, folder)
	files, err := list(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	for _, file := range files {
		if err := os.Remove(filepath.Join(dir, file.Name())); err == nil {
			freed += file.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return freed, err
		}
	}
	if len(files) > 0 {
		_ = os.Remove(dir) // It stays if another process has just written to it.
	}
	return freed, nil
}

func list(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ourName.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	return files, err
}
