package provenance

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// InContext returns what a source of a COPY matches in the file's directory, which is the context of most builds.
// A build may have had another, or an older one. So what lies there settles doubts, and never refuses a file.
func (f *File) InContext(source string) []string {
	names, _ := fs.Glob(f.context(), path.Join(".", path.Clean("/"+source)))
	return names
}

// HasIgnoreFile reports whether a build may leave out some of what the context holds.
func (f *File) HasIgnoreFile() bool {
	return len(f.InContext("*.dockerignore"))+len(f.InContext("*.containerignore")) > 0
}

func (f *File) context() fs.FS { return os.DirFS(filepath.Dir(f.Name)) }

// source is a file or a directory of the context.
type source struct {
	name  string
	isDir bool
}

// sourcesOnDisk returns the sources of a COPY, or nothing unless the image shows something of each.
func (b *Build) sourcesOnDisk(step *Step) []source {
	if _, fromStage := step.Flag("from"); fromStage || step.Keyword != "COPY" {
		return nil
	}
	if sources, known := b.sources[step]; known {
		return sources
	}
	arrived := func(name string) bool { return b.Image.Tree.Lookup(path.Join(b.Destination(step), name)) != nil }
	var sources []source
	for _, pattern := range step.Sources() {
		shown := false
		for _, name := range b.File.InContext(step.Expand(pattern)) {
			info, err := fs.Stat(b.File.context(), name)
			found := source{name, err == nil && info.IsDir()}
			if sources = append(sources, found); !found.isDir {
				shown = shown || arrived(path.Base(name))
				continue
			}
			entries, _ := fs.ReadDir(b.File.context(), name)
			shown = shown || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return arrived(entry.Name()) })
		}
		if !shown {
			sources = nil
			break
		}
	}
	b.sources[step] = sources
	return sources
}

// contextHolds reports whether the sources of a COPY on the disk have a path of the image.
func (b *Build) contextHolds(step *Step, name string) bool {
	below := strings.TrimPrefix(strings.TrimPrefix(name, b.Destination(step)), "/")
	return b.isInside(name, step) && slices.ContainsFunc(b.sourcesOnDisk(step), func(s source) bool {
		if !s.isDir {
			return path.Base(s.name) == below
		}
		_, err := fs.Lstat(b.File.context(), path.Join(s.name, below))
		return err == nil
	})
}

// takesFromContext reports whether a COPY is sure to take a path that its sources have.
func (b *Build) takesFromContext(step *Step, name string) bool {
	_, excludes := step.Flag("exclude")
	return !excludes && b.contextHolds(step, name) && !b.File.HasIgnoreFile()
}
