package provenance

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// Origin is what made something in the image. With neither field set, the image does not tell.
type Origin struct {
	Step *Step
	// Base is set if the base image brought it.
	Base bool
}

// Headers returns the entries of a layer by their paths.
func (b *Build) Headers(layer int) map[string]*rootfs.Entry {
	if b.headers[layer] == nil {
		entries := b.Image.Entries(layer)
		b.headers[layer] = make(map[string]*rootfs.Entry, len(entries))
		for i := range entries {
			b.headers[layer][path.Join("/", entries[i].Name)] = &entries[i]
		}
	}
	return b.headers[layer]
}

func (b *Build) stepsOf(layer int) []*Step {
	return slices.DeleteFunc(slices.Clone(b.Steps), func(step *Step) bool { return step.Layer != layer })
}

// SharesLayer reports whether a step's layer also holds files that another step or the base image wrote.
func (b *Build) SharesLayer(step *Step) bool {
	return b.squashed || slices.ContainsFunc(b.stepsOf(step.Layer), func(other *Step) bool { return other != step && other.WritesFiles() })
}

// OriginOf tells what gave a path of the image its owner and mode. A layer lists a directory again whenever
// something in it changes, so that is often not the last one to hold it.
func (b *Build) OriginOf(name string) Origin {
	node := b.Image.Tree.Lookup(name)
	if node == nil || node.Layer == rootfs.NoLayer {
		return Origin{}
	}
	layer, existed := node.Layer, false
	for below := layer - 1; below >= 0 && layer >= b.baseLayers && !existed; below-- {
		old := b.Headers(below)[name]
		if old == nil {
			continue
		}
		if step := b.originIn(layer, name, node, true).Step; step != nil && step.copies() && (node.Type != rootfs.Dir || b.brings(step, name)) {
			return Origin{Step: step}
		}
		if existed = !sameAccess(old, node.Entry); !existed {
			layer = below
		}
	}
	return b.originIn(layer, name, node, existed)
}

// brings reports whether a directory in the layer of a COPY is one of its sources, and not only on the way to them.
func (b *Build) brings(step *Step, dir string) bool {
	return step.Keyword == "COPY" && !b.SharesLayer(step) && rootfs.Within(path.Dir(dir), b.Destination(step))
}

// Destination returns the place that a COPY or a WORKDIR names, with its links resolved.
func (b *Build) Destination(step *Step) string { return b.Image.Tree.Resolve(step.Paths[0]).Path }

func sameAccess(a, b *rootfs.Entry) bool {
	return a.UID == b.UID && a.GID == b.GID && a.Mode == b.Mode && a.Xattrs[rootfs.CapabilityXattr] == b.Xattrs[rootfs.CapabilityXattr]
}

// originIn picks among the steps of a layer. Where there are several, only their text can tell. existed is set if a lower layer has the path.
func (b *Build) originIn(layer int, name string, node *rootfs.Node, existed bool) Origin {
	steps := b.stepsOf(layer)
	switch {
	case layer < b.baseLayers:
		return Origin{Base: true}
	case len(steps) == 1 && !b.squashed:
		return Origin{Step: steps[0]}
	}
	var maker *Step
	var suspects []*Step
	var isSet, inDoubt bool
	for _, step := range steps {
		switch does := b.effect(step, name, node); {
		case does == sets:
			maker, suspects, isSet, inDoubt = step, nil, true, false
		case does == spares || does == makes && (maker != nil || existed):
		case does == makes:
			maker, inDoubt = step, inDoubt || slices.ContainsFunc(suspects, func(earlier *Step) bool { return b.installsFor(earlier, name) })
		default:
			overrules := does == maySet || isSet && step.copies() && b.hintsAt(step, name)
			suspects, inDoubt = append(suspects, step), inDoubt || overrules && maker != nil
		}
	}
	if inDoubt {
		return Origin{}
	}
	if maker != nil || b.squashed {
		return Origin{Step: maker}
	}
	if len(suspects) > 1 {
		suspects = slices.DeleteFunc(suspects, func(step *Step) bool { return !b.hintsAt(step, name) })
	}
	if writers := slices.DeleteFunc(steps, func(step *Step) bool { return !step.WritesFiles() }); len(writers) == 1 {
		suspects = writers
	}
	if len(suspects) == 1 {
		return Origin{Step: suspects[0]}
	}
	return Origin{}
}

// effect is what the text of a step says that it does to a path.
type effect int

const (
	spares   effect = iota
	mayWrite        // it runs a program, or copies a tree, of which we know nothing
	makes           // it makes the path if that is missing
	maySet          // it gives an owner or a mode to paths that it does not list
	sets            // it gives the path its owner or mode
)

func (b *Build) effect(step *Step, name string, node *rootfs.Node) effect {
	// In a squashed image, a directory on the way to a new one may as well be the base image's.
	leadsTo := func(target string) bool { return target == name || !b.squashed && rootfs.Within(target, name) }
	if step.Keyword == "RUN" {
		return b.effectOfRun(step, name, node, leadsTo)
	}
	target := b.Destination(step)
	files, allFiles := b.CopiedFiles(step)
	switch {
	case slices.Contains(files, name):
		return sets
	case node.Type == rootfs.Dir && leadsTo(target):
		if step.Keyword == "WORKDIR" && (node.Mode != 0o755 || node.UID != 0 && !b.follows(step, "USER")) {
			return spares
		}
		return makes
	case step.Keyword == "COPY" && len(step.Flags) == 0 && node.UID != 0: // all that it brings is root's
	case step.copies() && !allFiles && rootfs.Within(name, target):
		return mayWrite
	}
	return spares
}

func (b *Build) follows(step *Step, keyword string) bool {
	return slices.ContainsFunc(b.Steps[:slices.Index(b.Steps, step)], func(earlier *Step) bool { return earlier.Keyword == keyword })
}

// CopiedFiles returns the files of the image that a COPY names one by one, and whether it takes nothing else.
func (b *Build) CopiedFiles(step *Step) (files []string, all bool) {
	if !step.copies() {
		return nil, false
	}
	kind := copied.FindStringSubmatch(step.record.text)
	all = kind == nil || kind[1] != "dir"
	for _, source := range step.Sources() {
		at := b.Image.Tree.Resolve(step.Paths[0])
		if at.Node != nil && at.Node.Type == rootfs.Dir {
			at = b.Image.Tree.ResolveParent(path.Join(at.Path, path.Base(step.Expand(strings.TrimLeft(source, "<-")))))
		}
		if at.Node != nil && at.Node.Type == rootfs.File && !strings.HasSuffix(source, "/") {
			files = append(files, at.Path)
		} else {
			all = false
		}
	}
	return files, all
}

// hintsAt reports whether the text of a step that may have written a path points to it.
func (b *Build) hintsAt(step *Step, name string) bool {
	if !step.copies() {
		return speaksOf(step.Script(), name) || rootfs.Within(name, step.scope.dir) && step.scope.dir != "/"
	}
	// A pattern such as package*.json stands for files, where any other source may be a whole tree.
	return step.Keyword == "ADD" || slices.ContainsFunc(step.Sources(), func(source string) bool {
		pattern := path.Base(step.Expand(source))
		return !patternOfFiles.MatchString(pattern) || name == b.Destination(step) || covers(path.Join(b.Destination(step), pattern), name, false)
	})
}

var patternOfFiles = regexp.MustCompile(`\*.*\.[a-z]{2,}$`)

// speaksOf reports whether a command has a word of a path, as "apt-get install nginx" has of /var/lib/nginx.
func speaksOf(command, name string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|\"'=:/-", r) })
	parts := strings.Split(name, "/")[1:]
	if len(parts) > 1 {
		parts = parts[1:]
	}
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) && !slices.Contains(commonNames, part) })
}

var commonNames = []string{"bin", "sbin", "lib", "local", "share", "log", "cache", "run"}
