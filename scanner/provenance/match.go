package provenance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/rootfs"
)

// Build is a Containerfile together with an image that it built.
type Build struct {
	File  *File
	Image *layers.Snapshot
	// Stages are those whose steps are in the image: the target, after the stages that it is built FROM.
	Stages  []*Stage
	Steps   []*Step
	Builder Builder

	// base is the history before the first step, and baseLayers counts the layers that no step has a part in.
	base       []record
	baseLayers int
	// unsure is the end of base, as far as it may as well be steps that the file has lost. sureLayers counts the layers below it.
	unsure     []record
	sureLayers int
	// squashed is set where the steps share their layer with the base image.
	squashed bool
	headers  map[int]map[string]*rootfs.Entry
	context  buildContext
}

// Builder is the program that wrote a history.
type Builder int

// The builders.
const (
	Buildah  Builder = iota // podman build too
	BuildKit                // docker build since Docker 23
	Classic                 // Docker's earlier builder, which has no COPY --chmod
)

func builderOf(own []record, config layers.Config) Builder {
	has := func(is func(record) bool) bool { return slices.ContainsFunc(own, is) }
	switch {
	case has(record.isBuildKits):
		return BuildKit
	case has(record.isClassic):
		return Classic
	case config.Labels["io.buildah.version"] != "" || has(record.notesBase):
		return Buildah
	}
	return Classic
}

// DiscardsInVolumes reports whether the builder drops what a RUN changes below a VOLUME, as buildah did before 1.37.
func (b *Build) DiscardsInVolumes() bool {
	var minor int
	_, err := fmt.Sscanf(b.Image.Config.Labels["io.buildah.version"], "1.%d", &minor)
	return b.Builder == Classic || b.Builder == Buildah && err == nil && minor < 37
}

// Step is an instruction as it was carried out.
type Step struct {
	Instruction
	Stage *Stage
	// Layer holds what the step did to files, or is rootfs.NoLayer. Steps share one where a builder commits only whole stages.
	Layer int
	// Paths are the absolute places that the step names: a WORKDIR, the VOLUMEs, the destination of a COPY.
	Paths []string
	// Ambiguous is set on a COPY that could change places with another, and the image would not show it.
	Ambiguous bool

	record record
	scope  scope
	// trigger is set on what an ONBUILD line of an earlier stage makes this one do.
	trigger bool
}

// WritesFiles reports whether the step is a RUN, COPY or ADD.
func (s *Step) WritesFiles() bool { return s.Keyword == "RUN" || s.copies() }

// Expand gives the variables of a word the values that they have at the step.
func (s *Step) Expand(word string) string { return s.scope.expand(word) }

func (s *Step) copies() bool { return s.Keyword == "COPY" || s.Keyword == "ADD" }

// Target returns the stage that was built.
func (b *Build) Target() *Stage { return b.Stages[len(b.Stages)-1] }

// mismatch says why a row of stages did not build an image.
type mismatch struct {
	reason string
	// matched counts the steps that did fit, to choose the most telling reason.
	matched int
}

// Match finds the stages of the file that built an image. It fails unless the image's history shows them step by step.
func (f *File) Match(image *layers.Snapshot) (*Build, error) {
	var history []record
	for _, r := range image.Image.Records() {
		history = append(history, newRecord(r))
	}
	if !slices.ContainsFunc(history, func(r record) bool { return r.keyword != "" }) {
		return nil, fmt.Errorf("the image has no build history, so nothing shows that %s built it; build it with its history", f.Name)
	}
	var nearest *mismatch
	for _, target := range slices.Backward(f.Stages) {
		var best *Build
		for _, chain := range f.chains(target) {
			b := &Build{File: f, Image: image, Stages: chain, headers: map[int]map[string]*rootfs.Entry{}}
			switch wrong := b.match(history); {
			case wrong == nil && (best == nil || len(b.Steps) > len(best.Steps)):
				best = b
			case wrong != nil && (nearest == nil || wrong.matched > nearest.matched):
				nearest = wrong
			}
		}
		if best != nil {
			return best, nil
		}
	}
	if strings.HasPrefix(history[len(history)-1].CreatedBy, "uidready fix ") {
		nearest.reason = "its last step is a repair by uidready"
	}
	return nil, fmt.Errorf("%s did not build this image: %s; build the image again, or name the file that built it", f.Name, nearest.reason)
}

// steps lists what a builder does for the stages, in its order.
func (b *Build) steps() (steps []*Step) {
	for i, stage := range b.Stages {
		for _, in := range b.Stages[max(0, i-1)].Instructions {
			if in.Keyword == "ONBUILD" && i > 0 && len(in.node.Next.Children) > 0 {
				trigger := newInstruction(in.node.Next.Children[0])
				trigger.Line, trigger.EndLine = in.Line, in.EndLine
				steps = append(steps, &Step{Instruction: trigger, Stage: stage, trigger: true})
			}
		}
		for _, in := range stage.Instructions {
			steps = append(steps, &Step{Instruction: in, Stage: stage})
		}
	}
	return steps
}

// match pairs steps and records from the end, since nothing tells where the base image's history stops.
func (b *Build) match(history []record) *mismatch {
	steps := b.steps()
	if last := len(history) - 1; len(steps) > 0 && !history[last].shows(steps[len(steps)-1].Instruction) {
		history = append(history[:last:last], history[last].withoutAnnotations(steps[len(steps)-1].Instruction))
	}
	at, matched, layer := len(history), 0, rootfs.NoLayer
	endOfFirstStage := at
	take := func() record {
		at--
		if history[at].Layer != rootfs.NoLayer {
			layer = history[at].Layer
		}
		return history[at]
	}
	for i, step := range slices.Backward(steps) {
		if step.Stage != b.Stages[0] {
			endOfFirstStage = -1
		} else if endOfFirstStage < 0 {
			endOfFirstStage = at
		}
		skipped := 0
		for skipped < at && !history[at-1-skipped].shows(step.Instruction) && history[at-1-skipped].isAdded() {
			skipped++
		}
		step.Layer = rootfs.NoLayer
		switch {
		case skipped < at && history[at-1-skipped].shows(step.Instruction):
			for range skipped + 1 {
				step.record = take()
			}
			step.Layer, matched = layer, matched+1
		case step.Keyword == "ARG" || step.Keyword == "ONBUILD": // not every builder records them
		case step.trigger:
			steps = slices.Delete(steps, i, i+1) // the OCI format has no ONBUILD
		case at == 0 && len(b.Image.Image.Layers) == 1 && step.Stage != b.Target() && matched > 0:
			step.Layer, b.squashed = 0, true // buildah keeps only the last stage's history
		default:
			return &mismatch{fmt.Sprintf("the image's history does not show the %s of line %d", step.Keyword, step.Line), matched}
		}
	}
	b.Steps, b.base, b.Builder = steps, history[:at], builderOf(history[at:], b.Image.Config)
	own, first := history[at:], history[at:max(at, endOfFirstStage)]
	b.assignLayers(own, layer)
	b.findUnsure(first)
	if reason := b.checkBase(own, first, matched); reason != "" {
		return &mismatch{reason, matched}
	}
	b.expand(own)
	b.findContext()
	if reason := b.checkCopies(); reason != "" {
		return &mismatch{reason, matched}
	}
	return nil
}

// assignLayers settles which steps have a part in which layer. match has given each the next layer in the history.
func (b *Build) assignLayers(own []record, lowest int) {
	// Docker adds a record without text for the layer into which it squashes a build.
	commitsLater := b.Builder == Buildah || len(own) > 0 && own[len(own)-1].keyword == ""
	for _, step := range b.Steps {
		if !step.WritesFiles() && step.Keyword != "WORKDIR" || !commitsLater && step.record.Layer == rootfs.NoLayer {
			step.Layer = rootfs.NoLayer
		}
	}
	if b.baseLayers = lowest; lowest == rootfs.NoLayer {
		b.baseLayers = len(b.Image.Image.Layers)
	}
	b.squashed = b.squashed || b.baseLayers == 0 && len(b.Image.Image.Layers) == 1 && b.File.DefaultBase(b.Stages[0]) != "scratch"
}
