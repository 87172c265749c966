package provenance

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"
)

// InContext returns what a source of a COPY matches in the file's directory, which is the context of most builds.
func (f *File) InContext(source string) []string { return glob(os.DirFS(filepath.Dir(f.Name)), source) }

func glob(dir fs.FS, source string) []string {
	names, _ := fs.Glob(dir, path.Join(".", path.Clean("/"+source)))
	return names
}

// HasIgnoreFile reports whether a build may leave out some of what the context holds.
func (f *File) HasIgnoreFile() bool {
	return len(f.InContext("*.dockerignore"))+len(f.InContext("*.containerignore")) > 0
}

// buildContext is a directory that the build may have copied from. It may have had another, or an older one.
// So what lies there settles doubts, and never refuses a file.
type buildContext struct {
	dir fs.FS
	// containerfile is the file's name in dir.
	containerfile string
	ignore        *patternmatcher.PatternMatcher
	// sources holds those of each COPY, if the image shows something of each.
	sources map[*Step][]source
}

// source is a file or a directory of the context.
type source struct {
	name  string
	isDir bool
}

// findContext takes the file's directory or, as for "-f docker/Dockerfile .", the working directory if that explains more COPYs.
func (b *Build) findContext() {
	b.context = b.readContext(filepath.Dir(b.File.Name), path.Base(b.File.Name))
	if filepath.IsLocal(b.File.Name) && path.Dir(b.File.Name) != "." {
		if here := b.readContext(".", b.File.Name); len(here.sources) > len(b.context.sources) {
			b.context = here
		}
	}
}

func (b *Build) readContext(dir, containerfile string) buildContext {
	c := buildContext{dir: os.DirFS(dir), containerfile: containerfile, sources: map[*Step][]source{}}
	var err error
	if c.ignore, err = c.readIgnoreFile(b.Builder); err != nil {
		return buildContext{}
	}
	for _, step := range b.Steps {
		if sources := b.sourcesIn(c, step); len(sources) > 0 {
			c.sources[step] = sources
		}
	}
	return c
}

// readIgnoreFile reads the first one that the builder looks for.
func (c buildContext) readIgnoreFile(builder Builder) (*patternmatcher.PatternMatcher, error) {
	names := map[Builder][]string{
		Buildah:  {c.containerfile + ".containerignore", c.containerfile + ".dockerignore", ".containerignore", ".dockerignore"},
		BuildKit: {c.containerfile + ".dockerignore", ".dockerignore"},
		Classic:  {".dockerignore"},
	}
	for _, name := range names[builder] {
		text, err := fs.ReadFile(c.dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		patterns, err := ignorefile.ReadAll(bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
		return patternmatcher.New(patterns)
	}
	return patternmatcher.New(nil)
}

// offers reports whether the context has a path, and the ignore file leaves it in.
func (c buildContext) offers(name string) bool {
	if _, err := fs.Lstat(c.dir, name); err != nil {
		return false
	}
	ignored, _ := c.ignore.MatchesOrParentMatches(name)
	// An ignored directory still comes along with what a "!" line keeps of it.
	return !ignored || slices.ContainsFunc(c.ignore.Patterns(), func(p *patternmatcher.Pattern) bool {
		kept := filepath.ToSlash(p.String())
		return p.Exclusion() && strings.HasPrefix(kept, name+"/") && len(glob(c.dir, kept)) > 0
	})
}

// sourcesIn returns the sources of a COPY in a context, or nothing unless the image shows something of each.
func (b *Build) sourcesIn(c buildContext, step *Step) (sources []source) {
	if _, fromStage := step.Flag("from"); fromStage || step.Keyword != "COPY" {
		return nil
	}
	arrived := func(name string) bool { return b.Image.Tree.Lookup(path.Join(b.Destination(step), name)) != nil }
	isShown := func(s source) bool {
		switch {
		case !s.isDir:
			return arrived(path.Base(s.name))
		case s.name == "." && c.offers(c.containerfile):
			return arrived(c.containerfile) // if not, the context was another directory, which may well share a name with this one
		}
		entries, _ := fs.ReadDir(c.dir, s.name)
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return arrived(entry.Name()) })
	}
	for _, pattern := range step.Sources() {
		first := len(sources)
		for _, name := range glob(c.dir, step.Expand(pattern)) {
			info, err := fs.Stat(c.dir, name)
			sources = append(sources, source{name, err == nil && info.IsDir()})
		}
		if !slices.ContainsFunc(sources[first:], isShown) {
			return nil
		}
	}
	return sources
}

// contextHolds reports whether the sources of a COPY on the disk have a path of the image.
func (b *Build) contextHolds(step *Step, name string) bool {
	below := strings.TrimPrefix(strings.TrimPrefix(name, b.Destination(step)), "/")
	return b.isInside(name, step) && slices.ContainsFunc(b.context.sources[step], func(s source) bool {
		if !s.isDir {
			return path.Base(s.name) == below && b.context.offers(s.name)
		}
		return b.context.offers(path.Join(s.name, below))
	})
}
