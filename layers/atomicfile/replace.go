package atomicfile

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

// maxLinks is the kernel's limit, which ends a cycle.
const maxLinks = 40

// descriptor matches the names of open files, such as the one that /dev/stdout leads to.
var descriptor = regexp.MustCompile(`^/(dev|proc/.+)/fd/\d+$`)

// Target returns the absolute path that name leads to, which need not exist. It is a stream if it is a device,
// a pipe or an open descriptor, which a rename must not replace.
func Target(name string) (path string, stream bool) {
	path = name
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path // Join would take "link/.." away
	}
	for range maxLinks {
		dir, base := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		if path = filepath.Join(dir, base); descriptor.MatchString(path) {
			return path, true
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next
		}
	}
	info, err := os.Stat(name)
	return path, err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// Replace puts what write produces at name, whole or not at all. It follows a link and keeps the file's mode.
// Missing directories are made last. A stream is appended to.
func Replace(name string, write func(io.Writer) error) error {
	path, stream := Target(name)
	if stream {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	file, err := Create(NearestExisting(filepath.Dir(path)), 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system has modes
	}
	if err := write(file); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return file.Publish(path)
}

// Write is Replace for content that is at hand.
func Write(name string, content []byte) error {
	return Replace(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// NearestExisting returns path, or the closest directory above it that exists.
func NearestExisting(path string) string {
	for {
		if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}
