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

	// doubt says why another version of the file, which the image fits as well, would have another origin.
	doubt string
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
	for below := layer - 1; below >= 0 && layer >= b.sureLayers && !existed; below-- {
		old := b.Headers(below)[name]
		if old == nil {
			continue
		}
		if origin := b.originIn(layer, name, node, true); origin.Step != nil && origin.Step.copies() && (node.Type != rootfs.Dir || b.brings(origin.Step, name)) {
			return origin
		}
		if existed = !sameAccess(old, node.Entry); !existed {
			layer = below
		}
	}
	return b.originIn(layer, name, node, existed)
}

// brings reports whether a directory in the layer of a COPY is one of its sources, and not only on the way to them.
func (b *Build) brings(step *Step, dir string) bool {
	return step.Keyword == "COPY" && !b.SharesLayer(step) && b.isInside(dir, step)
}

// Destination returns the place that a COPY or a WORKDIR names, with its links resolved.
func (b *Build) Destination(step *Step) string { return b.Image.Tree.Resolve(step.Paths[0]).Path }

func sameAccess(a, b *rootfs.Entry) bool {
	return a.UID == b.UID && a.GID == b.GID && a.Mode == b.Mode && a.Xattrs[rootfs.CapabilityXattr] == b.Xattrs[rootfs.CapabilityXattr]
}

// originIn tells what put a path into a layer. existed is set if a lower layer has the path.
func (b *Build) originIn(layer int, name string, node *rootfs.Node, existed bool) Origin {
	if layer < b.baseLayers {
		return b.beforeFirstStep(layer >= b.sureLayers)
	}
	origin := Origin{Step: b.pick(b.stepsOf(layer), name, node, existed)}
	switch {
	case origin.Step == nil:
	case layer == b.baseLayers && b.mayHaveLost(origin.Step, name):
		origin.doubt = "the image does not tell which line did this, since the file may lack its first steps"
	case origin.Step.Ambiguous && b.dependsOnOrder(origin.Step, name):
		origin.doubt = "several lines copy into " + origin.Step.Paths[0] + ", and the image does not tell which one did this"
	}
	return origin
}

// mayHaveLost reports whether a step that the file lacks could change who is to blame in the first layer, without a layer of its own.
// A RUN may have shared that layer, buildah makes a WORKDIR along with the next step, and an ARG changes how the steps of a layer read.
func (b *Build) mayHaveLost(step *Step, name string) bool {
	return b.Builder == Buildah && slices.ContainsFunc(b.unsure, func(r record) bool {
		return r.keyword == "RUN" && r.Layer == rootfs.NoLayer ||
			r.keyword == "WORKDIR" && rootfs.Within(b.Steps[0].scope.dir, name) || r.keyword == "ARG" && b.SharesLayer(step)
	})
}

// beforeFirstStep is the origin of what no step of the file did. unsure is set if it lies in the unsure part of the history.
func (b *Build) beforeFirstStep(unsure bool) Origin {
	origin := Origin{Base: true}
	if unsure {
		origin.doubt = "the image does not tell whether this comes from the base image " + b.Stages[0].Base + " or from a step that the file no longer has"
	}
	return origin
}

// pick chooses among the steps of a layer, or returns nil. Where there are several, only their text can tell.
func (b *Build) pick(steps []*Step, name string, node *rootfs.Node, existed bool) *Step {
	if len(steps) == 1 && !b.squashed {
		return steps[0]
	}
	var maker *Step
	var suspects []*Step
	var inDoubt bool
	for _, step := range steps {
		switch does := b.effect(step, name, node); {
		case does == sets:
			maker, suspects, inDoubt = step, nil, maker != nil && b.maySwap(maker, step)
		case does == spares || does == makes && (maker != nil || existed):
		case does == makes:
			maker, inDoubt = step, inDoubt || slices.ContainsFunc(suspects, func(earlier *Step) bool { return b.installsFor(earlier, name) || b.mayBring(earlier, name) })
		default:
			overrules := does == maySet || b.mayBring(step, name)
			suspects, inDoubt = append(suspects, step), inDoubt || overrules && maker != nil
		}
	}
	if inDoubt {
		return nil
	}
	if maker != nil || b.squashed {
		return maker
	}
	if len(suspects) > 1 {
		suspects = slices.DeleteFunc(suspects, func(step *Step) bool { return !b.hintsAt(step, name) })
	}
	if writers := slices.DeleteFunc(steps, func(step *Step) bool { return !step.WritesFiles() }); len(writers) == 1 {
		suspects = writers
	}
	if len(suspects) == 1 {
		return suspects[0]
	}
	return nil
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
	_, excludes := step.Flag("exclude")
	switch {
	case slices.Contains(files, name):
		return sets
	case node.Type == rootfs.Dir && leadsTo(target):
		if step.Keyword == "WORKDIR" && (node.Mode != 0o755 || node.UID != 0 && !b.follows(step, "USER")) {
			return spares
		}
		return makes
	case step.Keyword == "COPY" && len(step.Flags) == 0 && node.UID != 0: // all that it brings is root's
	case !excludes && b.contextHolds(step, name):
		return sets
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
	all = step.kind() != "dir"
	for _, source := range step.Sources() {
		at := b.Image.Tree.Resolve(step.Paths[0])
		if at.Node.IsDir() {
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
	if step.copies() {
		return b.mayBring(step, name)
	}
	return speaksOf(step.Script(), name) || rootfs.Within(name, step.scope.dir) && step.scope.dir != "/"
}

// mayBring reports whether a step is a COPY or ADD that takes a tree, which may have had a path in it.
func (b *Build) mayBring(step *Step, name string) bool {
	if step.Keyword != "COPY" {
		return step.Keyword == "ADD"
	}
	if len(b.context.sources[step]) > 0 {
		return b.contextHolds(step, name)
	}
	// A pattern such as package*.json stands for files, where any other source may be a whole tree.
	return slices.ContainsFunc(step.Sources(), func(source string) bool {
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
