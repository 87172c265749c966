// Package output owns the files that a command writes. None may be a file that the command reads, another
// of its outputs, or a file that holds anything but an earlier output of its kind.
package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/uidready/uidready/layers/atomicfile"
	"github.com/uidready/uidready/layers/textfile"
)

// File is one output.
type File struct {
	// Flag asks for the file, and is spelled without its dashes.
	Flag, Name string
	// Kind says what the file will hold, and IsEarlier recognises that. An image has no IsEarlier.
	Kind      string
	IsEarlier func(content []byte) bool
	// Renews lists the flags whose input the file may replace.
	Renews []string
}

// Plan gathers what a command reads and writes, to be checked before its work starts.
type Plan struct {
	files []File
	taken []use
}

// A use is a file, or a directory with all in it, that no File may replace.
type use struct{ flag, name, role string }

// Reads records the inputs that a flag names. A directory counts with all that is in it.
func (p *Plan) Reads(flag string, names ...string) {
	for _, name := range names {
		p.taken = append(p.taken, use{flag, name, fmt.Sprintf("the input %q", name)})
	}
}

// Reserves records outputs that the command writes by other means than Write.
func (p *Plan) Reserves(what string, names ...string) {
	for _, name := range names {
		p.taken = append(p.taken, use{name: name, role: what})
	}
}

// Writes records an output, unless it has no name.
func (p *Plan) Writes(file File) {
	same := func(other File) bool { return other.Name == file.Name && other.Kind == file.Kind }
	if file.Name != "" && !slices.ContainsFunc(p.files, same) {
		p.files = append(p.files, file)
	}
}

// WritesImage records the parts of an archive or a layout. The image's writer knows what it may replace, and makes directories.
func (p *Plan) WritesImage(flag string, paths []string, renews ...string) {
	for _, path := range paths {
		p.Writes(File{Flag: flag, Name: path, Kind: "image", Renews: renews})
	}
}

// Check fails if an output would destroy something, or could not be written. It changes nothing.
func (p *Plan) Check() error {
	for _, file := range p.files {
		path, stream := atomicfile.Target(file.Name)
		if stream {
			continue
		}
		for _, other := range p.taken {
			if !slices.Contains(file.Renews, other.flag) && liesIn(path, other.name) {
				return fmt.Errorf("--%s: %q would overwrite %s; name another file", file.Flag, file.Name, other.role)
			}
		}
		if err := file.checkReplaceable(path); err != nil {
			return fmt.Errorf("--%s: cannot write %q: %w", file.Flag, file.Name, textfile.Cause(err))
		}
		p.Reserves(fmt.Sprintf("the %s of --%s", file.Kind, file.Flag), file.Name)
	}
	return nil
}

func (f File) checkReplaceable(path string) error {
	if f.IsEarlier == nil {
		return nil
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a directory; name a file in it")
	default:
		content, err := readEarlier(path)
		if err != nil {
			return err
		}
		if len(bytes.TrimSpace(content)) > 0 && !f.IsEarlier(content) {
			return fmt.Errorf("it is no %s of an earlier run, and what it holds would be lost; name another file, or remove this one", f.Kind)
		}
	}
	probe, err := atomicfile.Create(filepath.Dir(path), 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the directory %q does not exist; create it first", filepath.Dir(f.Name))
	} else if err != nil {
		return err
	}
	return probe.Close()
}

// Same reports whether two names lead to one file, which need not exist yet.
func Same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(first, second)
	}
	a, _ = atomicfile.Target(a)
	b, _ = atomicfile.Target(b)
	return a == b
}

// liesIn reports whether path is the other file, or lies below it.
func liesIn(path, other string) bool {
	return Same(path, other) || path != filepath.Dir(path) && liesIn(filepath.Dir(path), other)
}

// Write replaces a file that Check has passed, whole or not at all.
func Write(name string, content []byte) error {
	if err := atomicfile.Write(name, content); err != nil {
		return fmt.Errorf("cannot write %q: %w", name, textfile.Cause(err))
	}
	return nil
}

// Update is Write for an output that builds on its earlier self, which is empty the first time.
func Update(name string, change func(earlier []byte) ([]byte, error)) error {
	content, err := readEarlier(name)
	if err == nil {
		content, err = change(content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", name, textfile.Cause(err))
	}
	return Write(name, content)
}

// readEarlier returns a file as we wrote it, although an editor or Git has saved it since.
func readEarlier(name string) ([]byte, error) {
	if _, stream := atomicfile.Target(name); stream {
		return nil, nil
	}
	content, err := textfile.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), err
}
