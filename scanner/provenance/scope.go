package provenance

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/shell"
)

// scope is what an instruction sees: variables and a working directory.
type scope struct {
	escape rune
	values map[string]string
	dir    string
}

func (s scope) Get(name string) (string, bool) {
	value, set := s.values[name]
	return value, set
}

func (s scope) Keys() []string { return slices.Collect(maps.Keys(s.values)) }

// expand leaves a word that no builder could expand as it is.
func (s scope) expand(word string) string {
	expanded, _, err := shell.NewLex(s.escape).ProcessWord(word, s)
	if err != nil {
		return word
	}
	return expanded
}

func (s scope) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(s.dir, name)
}

func (f *File) globalScope() scope {
	s := scope{escape: f.Escape, values: map[string]string{}}
	for _, in := range f.globals {
		for _, arg := range in.Args {
			if name, value, hasDefault := strings.Cut(arg, "="); hasDefault {
				s.values[name] = s.expand(value)
			}
		}
	}
	return s
}

var buildArgument = regexp.MustCompile(` (\w+)=(\S*)`)

// buildArguments returns the values that the build had. A RUN records them, as in "|2 A=1 B=2 /bin/sh -c …".
func buildArguments(history []record) map[string]string {
	values := map[string]string{}
	for _, r := range history {
		if r.keyword == "RUN" && strings.HasPrefix(r.text, "|") {
			arguments, _, _ := strings.Cut(r.text, " /bin/")
			for _, pair := range buildArgument.FindAllStringSubmatch(arguments, -1) {
				values[pair[1]] = pair[2]
			}
		}
	}
	return values
}

// expand gives each step its scope and its paths.
func (b *Build) expand(own []record) {
	globals, given := b.File.globalScope(), buildArguments(own)
	s := b.baseScope()
	fromEnv := map[string]bool{}
	for _, step := range b.Steps {
		step.scope = s
		switch step.Keyword {
		case "ARG":
			s.values = maps.Clone(s.values)
			for _, arg := range step.Args {
				name, value, hasDefault := strings.Cut(arg, "=")
				if value = s.expand(value); !hasDefault {
					value = globals.values[name]
				}
				if passed, known := given[name]; known {
					value = passed
				}
				if !fromEnv[name] {
					s.values[name] = value
				}
			}
		case "ENV":
			s.values = maps.Clone(s.values)
			for pair := range slices.Chunk(step.Args, 2) {
				name := step.Expand(pair[0])
				s.values[name], fromEnv[name] = step.Expand(pair[len(pair)-1]), true
			}
		case "WORKDIR":
			dir := s.expand(step.Args[0])
			if path.IsAbs(step.record.text) && !strings.Contains(step.record.text, "$") {
				dir = step.record.text // the builder knew the arguments for sure
			}
			s.dir = s.absolute(dir)
			step.Paths = []string{s.dir}
		case "COPY", "ADD":
			step.Paths = []string{s.absolute(s.expand(step.Args[len(step.Args)-1]))}
		case "VOLUME":
			for _, volume := range step.Args {
				step.Paths = append(step.Paths, path.Join("/", s.expand(volume)))
			}
		}
	}
}

// baseScope returns what the base image gave the first step, as far as the finished image tells.
func (b *Build) baseScope() scope {
	s := scope{escape: b.File.Escape, values: map[string]string{}, dir: path.Join("/", b.Image.Config.WorkingDir)}
	for _, pair := range b.Image.Config.Env {
		name, value, _ := strings.Cut(pair, "=")
		s.values[name] = value
	}
	if b.Last("WORKDIR") != nil {
		s.dir = "/"
		for _, r := range b.base {
			if r.keyword == "WORKDIR" {
				s.dir = s.absolute(s.expand(r.text))
			}
		}
	}
	return s
}

// BaseVolumes returns the image's volumes that were there before the first step.
func (b *Build) BaseVolumes() []string {
	s := b.baseScope()
	return slices.DeleteFunc(slices.Clone(b.Image.Config.Volumes), func(volume string) bool {
		inFile := slices.ContainsFunc(b.Steps, func(step *Step) bool { return step.Keyword == "VOLUME" && slices.Contains(step.Paths, volume) })
		return inFile && !slices.ContainsFunc(b.base, func(r record) bool { return r.keyword == "VOLUME" && strings.Contains(s.expand(r.text), volume) })
	})
}
