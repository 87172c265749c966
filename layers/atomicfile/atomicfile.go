// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// File is a file in the making. On Linux it has no name yet, so a killed process leaves nothing behind.
type File struct {
	*os.File
	// temporary is the name to remove on Close, if it has one.
	temporary string
}

// Create starts a file that can be published anywhere on the file system of dir.
func Create(dir string, perm os.FileMode) (*File, error) {
	if file, ok := createUnnamed(dir, perm); ok {
		return &File{File: file}, nil
	}
	name := temporaryName(dir)
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil, err
	}
	return &File{file, name}, nil
}

// Publish puts the file at path, in place of any other, and closes it.
func (f *File) Publish(path string) error {
	if err := f.Sync(); err != nil {
		return err
	}
	if f.temporary == "" {
		// A link cannot replace a file, so it goes by way of a name of its own.
		name := temporaryName(filepath.Dir(path))
		if err := link(f.File, name); err != nil {
			return err
		}
		f.temporary = name
	}
	if err := f.File.Close(); err != nil {
		return err
	}
	if err := os.Rename(f.temporary, path); err != nil {
		return err
	}
	f.temporary = ""
	return nil
}

// Close discards the file, unless it was published.
func (f *File) Close() error {
	_ = f.File.Close() // its content is not wanted
	if f.temporary == "" {
		return nil
	}
	name := f.temporary
	f.temporary = ""
	return os.Remove(name)
}

// TemporaryPrefix begins the name of every file that is not yet published.
const TemporaryPrefix = ".uidready-"

func temporaryName(dir string) string { return filepath.Join(dir, TemporaryPrefix+rand.Text()) }
