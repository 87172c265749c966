package textfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckWritable fails if Write would, so that a command can stop before its work. It changes nothing.
func CheckWritable(name string) error {
	if isStream(name) {
		return nil
	}
	temp, _, err := createBeside(name)
	if err != nil {
		return err
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// Write replaces a file with data, whole or not at all. It follows a link and keeps the file's mode.
func Write(name string, data []byte) error {
	if isStream(name) {
		stream, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err == nil {
			_, err = stream.Write(data)
			err = errors.Join(err, stream.Close())
		}
		return writeError(name, err)
	}
	temp, target, err := createBeside(name)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if old, err := os.Stat(target); err == nil {
		_ = temp.Chmod(old.Mode().Perm()) // Some file systems have no modes.
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), target)
	}
	return writeError(name, err)
}

// isStream reports whether name is a device, a pipe or an open descriptor, which a rename must not replace.
func isStream(name string) bool {
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || name == "/dev/stdout" || name == "/dev/stderr" || strings.HasPrefix(name, "/dev/fd/")
}

// createBeside opens a new file in the directory of the one that name leads to, and returns that one's path.
func createBeside(name string) (temp *os.File, target string, err error) {
	target = name
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		target = resolved
	}
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return nil, "", fmt.Errorf("cannot write %q: it is a directory; name a file in it", name)
	}
	dir := filepath.Dir(target)
	temp, err = os.OpenFile(filepath.Join(dir, ".uidready-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("cannot write %q: the directory %q does not exist; create it first", name, dir)
	}
	return temp, target, writeError(name, err)
}

func writeError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %q: %w", name, cause(err))
}
