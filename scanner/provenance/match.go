package provenance

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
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
	// squashed is set where the steps share their layer with the base image.
	squashed bool
	headers  map[int]map[string]*rootfs.Entry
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
	case has(func(r record) bool { return strings.HasPrefix(r.Comment, "buildkit") }):
		return BuildKit
	case has(func(r record) bool { return strings.Contains(r.CreatedBy, "#(nop)  ") }):
		return Classic
	case config.Labels["io.buildah.version"] != "" || has(func(r record) bool { return strings.HasPrefix(r.Comment, "FROM ") }):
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
	if reason := b.checkBase(history[at:], history[at:max(at, endOfFirstStage)], matched); reason != "" {
		return &mismatch{reason, matched}
	}
	b.assignLayers(history[at:], layer)
	b.expand(history[at:])
	for _, step := range b.Steps {
		if !b.hasSource(step) {
			return &mismatch{fmt.Sprintf("the image did not get the file that line %d copies", step.Line), matched}
		}
		if !b.hasFlags(step) {
			return &mismatch{fmt.Sprintf("the files that line %d copies have another owner or mode in the image", step.Line), matched}
		}
	}
	return nil
}

var imageID = regexp.MustCompile(`^(sha256:)?[0-9a-f]{12,64}$`)

// checkBase says what speaks against the first FROM, if anything. own is the history of all steps, and first that of the first stage.
func (b *Build) checkBase(own, first []record, matched int) (reason string) {
	stage := b.Stages[0]
	missing := fmt.Sprintf("the image's history has steps that the file lacks after the FROM of line %d", stage.From.Line)
	switch {
	case !slices.ContainsFunc(own, func(r record) bool { return r.keyword != "ARG" && r.keyword != "" }) || matched == 0:
		if b.Target() != b.File.Stages[len(b.File.Stages)-1] || !namesImage(stage.Base, b.Image.Image.Reference) {
			return fmt.Sprintf("the stage of line %d has no step that a history could show", b.Target().From.Line)
		}
		return ""
	case stage.Base == "scratch":
		if slices.ContainsFunc(b.base, func(r record) bool { return !r.isAdded() }) {
			return missing
		}
		return ""
	case b.Builder != Buildah || endsInTrigger(b.base):
		return "" // nothing marks the base image's end, or it has put steps before the file's
	}
	// buildah notes the base image on one step of a stage: by its name, or by an ID if that is an earlier step's result.
	added := len(b.base)
	for added > 0 && b.base[added-1].keyword == "ENV" && b.base[added-1].isAdded() {
		added--
	}
	continued := false
	for _, r := range slices.Concat(first, b.base[added:]) {
		switch from, noted := strings.CutPrefix(r.Comment, "FROM "); {
		case !noted:
		case imageID.MatchString(from):
			continued = len(b.Image.Image.Layers) > 1
		case namesImage(stage.Base, from) || imageID.MatchString(stage.Base):
			return ""
		default:
			return fmt.Sprintf("the image was built on another image than the FROM of line %d names", stage.From.Line)
		}
	}
	isSameBase := func(r record) bool {
		from, noted := strings.CutPrefix(r.Comment, "FROM ")
		return noted && !strings.Contains(stage.Base, "$") && namesImage(stage.Base, from)
	}
	if continued && !imageID.MatchString(stage.Base) || len(first) > 0 && first[0].Comment == "" && slices.ContainsFunc(b.base, isSameBase) {
		return missing
	}
	return ""
}

// endsInTrigger reports whether the last record of a history may be what an earlier ONBUILD asked for.
func endsInTrigger(history []record) bool {
	for _, r := range slices.Backward(history) {
		if r.keyword == "ONBUILD" {
			return strings.HasPrefix(strings.ToUpper(r.text), history[len(history)-1].keyword+" ")
		}
	}
	return false
}

// namesImage compares the last part of two names, since a builder completes a short name and follows mirrors.
func namesImage(written, resolved string) bool {
	if strings.Contains(written, "$") {
		return true
	}
	split := func(name string) (repository, tag string) {
		name, _, pinned := strings.Cut(name, "@")
		if repository, tag, _ = strings.Cut(path.Base(name), ":"); pinned {
			tag = ""
		}
		return repository, tag
	}
	repository, tag := split(strings.Trim(written, `"'`))
	otherRepository, otherTag := split(resolved)
	return repository == otherRepository && (tag == otherTag || tag == "" || otherTag == "")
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

// hasSource checks what a history without names leaves to check of a COPY of one file: that a file of its name arrived.
func (b *Build) hasSource(step *Step) bool {
	kind := copied.FindStringSubmatch(step.record.text)
	if step.Keyword != "COPY" || kind == nil || kind[1] != "file" || len(step.Args) != 2 || step.Layer == rootfs.NoLayer ||
		strings.ContainsAny(step.Args[0]+step.Args[1], "$*?[<") || b.SharesLayer(step) {
		return true
	}
	names := []string{path.Base(step.Expand(step.Args[0])), path.Base(step.Paths[0])}
	holdsFiles := false
	for name, entry := range b.Headers(step.Layer) {
		if entry.Type != rootfs.Dir && slices.Contains(names, path.Base(name)) {
			return true
		}
		holdsFiles = holdsFiles || entry.Type == rootfs.File
	}
	// A file that changes nothing may be left out of the layer, and a link at the destination gives it another name.
	destination := b.Image.Tree.Resolve(step.Paths[0]).Node
	return !holdsFiles || destination != nil && destination.Type != rootfs.Dir
}

// hasFlags checks the numbers of a --chown and a --chmod, which few histories hold, against the layer of the COPY.
func (b *Build) hasFlags(step *Step) bool {
	if step.Keyword != "COPY" || step.Layer == rootfs.NoLayer || b.SharesLayer(step) {
		return true
	}
	owner, _ := step.Flag("chown")
	user, group, _ := strings.Cut(owner, ":")
	mode, _ := step.Flag("chmod")
	agrees := func(written string, base int, has uint64) bool {
		wanted, err := strconv.ParseUint(written, base, 32)
		return err != nil || wanted == has || base == 8 && wanted&0o777 == has&0o777
	}
	holdsFiles := false
	for _, entry := range b.Headers(step.Layer) {
		if entry.Type != rootfs.File {
			continue
		}
		if agrees(user, 10, uint64(entry.UID)) && agrees(group, 10, uint64(entry.GID)) && agrees(mode, 8, uint64(entry.Mode)) {
			return true
		}
		holdsFiles = true
	}
	return !holdsFiles
}
