package imagefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// adopted holds the files of a directory that may since have been removed.
type adopted struct {
	root  string
	files map[string]*os.File
}

// Adopt opens every file of a temporary directory, so that the caller can remove it at once and nothing
// stays behind if the process is killed. Where open files cannot be removed, Close removes them.
func Adopt(dir string) (Files, error) {
	a := adopted{dir, map[string]*os.File{}}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var file *os.File
			if file, err = os.Open(filepath.Join(dir, name)); err == nil {
				a.files[name] = file
			}
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a adopted) open(name string) (io.ReadCloser, int64, error) {
	file, ok := a.files[name]
	if !ok {
		return nil, 0, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	return io.NopCloser(io.NewSectionReader(file, 0, info.Size())), info.Size(), nil
}

// stamp is empty, as nobody meets a temporary file again.
func (adopted) stamp(string) string { return "" }

func (a adopted) Close() error {
	for _, file := range a.files {
		file.Close()
	}
	return os.RemoveAll(a.root)
}
