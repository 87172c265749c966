package provenance

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/layers/rootfs"
)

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
	case endsStage(first) && slices.ContainsFunc(b.unsure, func(r record) bool { return r.keyword == "COPY" || r.keyword == "ADD" }):
		// Its files can only be in this build's layer. A RUN proves nothing: Docker records one that changed no file in the same way.
		return missing
	}
	// buildah notes the base image on one step of a stage: by its name, or by an ID if that is an earlier step's result.
	added := len(b.base)
	for added > 0 && b.base[added-1].keyword == "ENV" && b.base[added-1].isAdded() {
		added--
	}
	continued := false
	for _, r := range slices.Concat(first, b.base[added:]) {
		switch from, noted := r.builtOn(); {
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
		from, noted := r.builtOn()
		return noted && namesImage(b.File.DefaultBase(stage), from)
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

// endsStage reports whether a stage's records may be those of buildah without --layers, which commits and notes only the last.
func endsStage(records []record) bool {
	at := slices.IndexFunc(records, record.notesBase)
	return at >= 0 && records[at].Layer != rootfs.NoLayer &&
		!slices.ContainsFunc(records[at+1:], func(r record) bool { return !r.isAdded() })
}

// longestStep is more than one step of a build takes.
const longestStep = 6 * time.Hour

var wrappedStep = regexp.MustCompile(`#\(nop\)| -\w*c |^[A-Z]+ `)

// findUnsure settles how much of the history before the first step may belong to this build. first is that of the first stage.
// Times tell little: a cached step can be older than any base image, and a base image can be seconds old.
func (b *Build) findUnsure(first []record) {
	mayBeOwn := func(r record) bool {
		switch {
		case r.Layer == 0 || r.keyword == "CMD" || r.keyword == "ENTRYPOINT":
			return false // a base image has a layer at least, and a command is how one ends
		case b.Builder == BuildKit || r.isBuildKits():
			return b.Builder == BuildKit && r.isBuildKits()
		case !wrappedStep.MatchString(r.CreatedBy):
			return false
		case b.Builder == Classic:
			return r.Comment == ""
		case r.isClassic():
			return false
		case endsStage(first):
			// Such a build has no cache, so its steps follow each other in time.
			return r.Comment == "" && r.Layer == rootfs.NoLayer && first[0].Created.Sub(r.Created).Abs() < longestStep
		}
		return !slices.ContainsFunc(first, record.notesBase)
	}
	at := len(b.base)
	for b.sureLayers = b.baseLayers; at > 0 && mayBeOwn(b.base[at-1]); at-- {
		if layer := b.base[at-1].Layer; layer != rootfs.NoLayer {
			b.sureLayers = layer
		}
	}
	b.unsure = b.base[at:]
}
