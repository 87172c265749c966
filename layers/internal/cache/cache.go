// Package cache keeps values in files that many processes share with no lock.
// It never fails: what cannot be read is missing, and what cannot be written is forgotten.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// MaxBytes bounds a cache on disk.
	MaxBytes = 1 << 30
	// folder holds all our files, since the directory that the user names may hold others.
	folder     = "layer-indexes"
	tempPrefix = "tmp-"
)

// Cache is safe for concurrent use. A nil Cache holds nothing.
type Cache struct {
	dir      string
	maxBytes int64

	mu sync.Mutex
	// untilTrim is how many bytes may be written before the size is checked again.
	untilTrim int64
}

// New returns the cache in dir, or nil if dir is empty. The directory is made at the first write.
func New(dir string, maxBytes int64) *Cache {
	if dir == "" {
		return nil
	}
	return &Cache{dir: filepath.Join(dir, folder), maxBytes: maxBytes}
}

// Get returns the value that this user stored under key, if it is whole.
func (c *Cache) Get(key string) ([]byte, bool) {
	if c == nil {
		return nil, false
	}
	name := c.path(key)
	file, err := os.OpenFile(name, readFlags, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !isPrivate(info) || info.Size() < sha256.Size || info.Size() > c.maxBytes {
		return nil, false
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, false
	}
	sum, value := data[:sha256.Size], data[sha256.Size:]
	if !bytes.Equal(sum, checksum(key, value)) {
		return nil, false
	}
	// The time of last use decides what is trimmed.
	if now := time.Now(); now.Sub(info.ModTime()) > time.Hour {
		_ = os.Chtimes(name, now, now)
	}
	return value, true
}

// Put stores a value. Readers see the old file or the new one; the checksum covers a crash.
func (c *Cache) Put(key string, value []byte) {
	if c == nil || int64(len(value)) > c.maxBytes/2 || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(c.dir, tempPrefix)
	if err != nil {
		return
	}
	_, sumErr := file.Write(checksum(key, value))
	_, valueErr := file.Write(value)
	if errors.Join(sumErr, valueErr, file.Close()) != nil || os.Rename(file.Name(), c.path(key)) != nil {
		_ = os.Remove(file.Name())
		return
	}
	c.wrote(int64(len(value)))
}

func (c *Cache) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(c.dir, hex.EncodeToString(sum[:]))
}

// checksum covers the key too, so that a file under another's name counts as damaged.
func checksum(key string, value []byte) []byte {
	keySum := sha256.Sum256([]byte(key))
	hash := sha256.New()
	hash.Write(keySum[:])
	hash.Write(value)
	return hash.Sum(nil)
}
