package provenance

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

// Locate returns the findings, each with the line that caused it. A cause in the base image gets the line of its FROM.
func (b *Build) Locate(findings []report.Finding) []report.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Location = &report.Location{File: b.File.Name}
		switch origin, first := b.cause(*f), b.Stages[0]; {
		case origin.doubt != "":
			f.Message += "; " + origin.doubt
		case origin.Step != nil:
			f.Location.Line = origin.Step.Line
		case !origin.Base:
			f.Message += "; several steps share one layer, so the image does not tell which line did this"
		default:
			if f.Location.Line = first.From.Line; first.Base != "scratch" {
				f.Message += "; this comes from the base image " + first.Base
			}
		}
	}
	return findings
}

// cause blames what made a path as it is, or the directory in which a missing one cannot be made.
// For a finding on anything else, it blames what brought the evidence.
func (b *Build) cause(f report.Finding) Origin {
	// buildah makes no WORKDIR until a step needs it.
	if step := b.Last("WORKDIR"); step != nil && rootfs.Within(f.Path, step.Paths[0]) && b.Image.Tree.Resolve(step.Paths[0]).Node == nil {
		return Origin{Step: step}
	}
	if f.SetBy != nil {
		if name := b.NearestExisting(cmp.Or(f.SetBy.Path, f.Path)); name != "/" && b.Image.Tree.Lookup(name).Layer != rootfs.NoLayer {
			return b.OriginOf(name)
		}
	}
	for _, evidence := range f.Evidence {
		if origin, found := b.originOfEvidence(evidence); found {
			return origin
		}
	}
	if f.Path != "" && f.Rule == "passwd-entry" {
		return Origin{Base: true}
	}
	return b.setBy("CMD", func(step *Step) bool { return step.Keyword == "ENTRYPOINT" || step.Keyword == "CMD" })
}

// NearestExisting returns a path of the image, or the last directory on the way to it that the image has.
func (b *Build) NearestExisting(name string) string {
	name = path.Join("/", name)
	for b.Image.Tree.Lookup(name) == nil {
		name = path.Dir(name)
	}
	return name
}

func (b *Build) originOfEvidence(e report.Evidence) (origin Origin, found bool) {
	switch e.Source {
	case "USER", "WORKDIR", "CMD", "ENTRYPOINT", "HEALTHCHECK":
		return b.lastSetBy(e.Source), true
	case "HOME": // it is not set, so it depends on the account
		return b.lastSetBy("USER"), true
	case "ENV":
		name, _, _ := strings.Cut(e.Text, "=")
		return b.setBy(e.Source, func(step *Step) bool { return step.Sets(name) }), true
	case "VOLUME":
		return b.setBy(e.Source, func(step *Step) bool {
			return step.Keyword == "VOLUME" && slices.Contains(step.Paths, path.Join("/", e.Text))
		}), true
	case "EXPOSE":
		port := number.FindString(e.Text)
		return b.setBy(e.Source, func(step *Step) bool {
			return step.Keyword == "EXPOSE" && slices.Contains(number.FindAllString(step.record.text+" "+step.Expand(step.raw()), -1), port)
		}), true
	}
	file := b.Image.Tree.Resolve(e.Source)
	if !path.IsAbs(e.Source) || file.Node == nil || file.Node.Layer == rootfs.NoLayer {
		return Origin{}, false
	}
	return b.originOfContent(file.Path, file.Node), true
}

// originOfContent looks past the steps that changed only the owner or the mode of a file.
func (b *Build) originOfContent(name string, node *rootfs.Node) Origin {
	layer := node.Layer
	for below := layer - 1; below >= 0 && layer >= b.sureLayers; below-- {
		if old := b.Headers(below)[name]; old != nil && (old.Size != node.Size || old.ModTime != node.ModTime) {
			break
		} else if old != nil {
			layer = below
		}
	}
	for _, step := range slices.Backward(b.stepsOf(layer)) {
		if files, _ := b.CopiedFiles(step); slices.Contains(files, name) {
			return Origin{Step: step}
		}
	}
	return b.originIn(layer, name, node, false)
}

// setBy returns the last step that makes a setting, which a keyword does. Without one, it was made before the first step.
func (b *Build) setBy(keyword string, makes func(*Step) bool) Origin {
	for _, step := range slices.Backward(b.Steps) {
		if makes(step) {
			return Origin{Step: step}
		}
	}
	return b.beforeFirstStep(slices.ContainsFunc(b.unsure, func(r record) bool { return r.keyword == keyword }))
}

func (b *Build) lastSetBy(keyword string) Origin {
	return b.setBy(keyword, func(step *Step) bool { return step.Keyword == keyword })
}

// Last returns the last step with a keyword, or nil.
func (b *Build) Last(keyword string) *Step { return b.lastSetBy(keyword).Step }
