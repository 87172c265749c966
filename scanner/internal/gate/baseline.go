package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// knownFindings gives, by Finding.Key, the gravest severity that a baseline holds.
type knownFindings map[string]report.Severity

func (known knownFindings) add(findings []report.Finding) {
	for _, finding := range findings {
		// A waived finding rests on its waiver, and has to count again when that expires.
		if finding.Waiver == nil {
			known.note(finding.Key(), finding.Severity)
		}
	}
}

func (known knownFindings) note(key string, severity report.Severity) {
	if severity.Rank() > known[key].Rank() {
		known[key] = severity
	}
}

// holds reports whether the finding was known. A warning that has become an error is new.
func (known knownFindings) holds(finding report.Finding) bool {
	severity, found := known[finding.Key()]
	if !found && strings.Contains(finding.Key(), secrets.Omitted) {
		// Earlier releases quoted the words of a pod that are now withheld.
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(finding.Key(), "")), secrets.Omitted, `\S*`) + "$")
		for key, earlier := range known {
			if pattern.MatchString(key) && earlier.Rank() > severity.Rank() {
				severity = earlier
			}
		}
	}
	return severity.Rank() >= finding.Severity.Rank()
}

// baseline holds what was known of an earlier report's images, under every way in which they are looked up.
type baseline map[baselineKey]predecessors

// baselineKey is one of baselineKeys. A platform or a container, if set, narrows it.
type baselineKey struct {
	name       string
	byPlatform bool
	platform   string
	container  report.ContainerRef
}

// predecessors gives what was known of some images by their references, or of workloads by their keys.
type predecessors map[string]knownFindings

func (b baseline) add(image report.Image) {
	var keys []baselineKey
	for _, name := range baselineKeys(image) {
		for _, key := range []baselineKey{{name: name}, {name: name, byPlatform: true, platform: image.Platform}} {
			keys = append(append(keys, key), key.byContainers(image)...)
		}
	}
	for _, key := range keys {
		if b[key] == nil {
			b[key] = predecessors{}
		}
		b[key].of(image.Reference).add(image.Findings)
	}
}

func (p predecessors) of(name string) knownFindings {
	if p[name] == nil {
		p[name] = knownFindings{}
	}
	return p[name]
}

func (key baselineKey) byContainers(image report.Image) (keys []baselineKey) {
	for _, key.container = range image.UsedBy {
		key.container.Location = nil
		keys = append(keys, key)
	}
	return keys
}

// baselineKeys lists the keys under which a baseline is searched for an image, the closest first.
// The repository comes last: a pipeline gives each build a new tag and digest.
func baselineKeys(image report.Image) []string {
	var keys, repositories []string
	for _, name := range namesOf(image) {
		ref := imageref.Split(name).Stored().Familiar()
		keys = append(keys, "image "+ref.String())
		repositories = append(repositories, "repository "+ref.Repository())
	}
	if image.Digest != "" {
		keys = append(keys, "digest "+image.Digest)
	}
	return append(keys, repositories...)
}

// closest returns the images that come closest to this one: by name, then by platform, then by a container that runs both.
func (b baseline) closest(image report.Image) predecessors {
	var key baselineKey
	for _, key.name = range baselineKeys(image) {
		if b[key] != nil {
			break
		}
	}
	if narrow := (baselineKey{name: key.name, byPlatform: true, platform: image.Platform}); b[narrow] != nil {
		key = narrow
	}
	shared := predecessors{}
	for _, narrow := range key.byContainers(image) {
		for reference, known := range b[narrow] {
			merged := shared.of(reference)
			for finding, severity := range known {
				merged.note(finding, severity)
			}
		}
	}
	if len(shared) > 0 {
		return shared
	}
	return b[key]
}

// mark flags the findings that every predecessor had: what one tag has mended must not come back in the next.
// It returns a remark where the image was compared with another, or with none.
func (b baseline) mark(image report.Image) (remark string) {
	predecessors := b.closest(image)
	for i, finding := range image.Findings {
		known := len(predecessors) > 0
		for _, earlier := range predecessors {
			known = known && earlier.holds(finding)
		}
		image.Findings[i].InBaseline = known
	}
	switch names := slices.Sorted(maps.Keys(predecessors)); {
	case len(image.Findings) == 0 || slices.Contains(names, image.Reference):
		return ""
	case len(names) == 0:
		return fmt.Sprintf("the baseline holds no image of %s, so all its findings are new", imageref.Split(image.Reference).Repository())
	case len(names) == 1:
		return fmt.Sprintf("compared with %s of the baseline", names[0])
	default:
		return fmt.Sprintf("compared with %d images of the baseline, such as %s; only what they all have is known", len(names), names[0])
	}
}

// applyBaseline marks the findings of r that earlier holds, and adds a note to each image that it lacks.
func applyBaseline(r, earlier *report.Report) {
	images := baseline{}
	for _, image := range earlier.Images {
		if image.Verdict != report.Failed {
			images.add(image)
		}
	}
	for i, image := range r.Images {
		if remark := images.mark(image); remark != "" && !slices.Contains(image.Notes, remark) {
			r.Images[i].Notes = append(slices.Clip(image.Notes), remark) // The names of one digest share their notes.
		}
	}
	markWorkloads(r.Workloads, earlier.Workloads)
}

// markWorkloads knows a finding wherever its manifest lies now. Only namesakes, as in two overlays, are told apart by their files.
func markWorkloads(now, earlier []report.Workload) {
	hasNamesake := map[string]bool{}
	for _, workloads := range [][]report.Workload{now, earlier} {
		seen := map[string]bool{}
		for _, workload := range workloads {
			key := workload.Key()
			hasNamesake[key], seen[key] = hasNamesake[key] || seen[key], true
		}
	}
	known := predecessors{}
	for _, workload := range earlier {
		for _, finding := range workload.Findings {
			known.of(workload.Key()).add(reasons(finding, hasNamesake[workload.Key()]))
		}
	}
	for _, workload := range now {
		isNew := func(reason report.Finding) bool { return !known[workload.Key()].holds(reason) }
		for i, finding := range workload.Findings {
			workload.Findings[i].InBaseline = !slices.ContainsFunc(reasons(finding, hasNamesake[workload.Key()]), isNew)
		}
	}
}

// reasons returns a workload's finding once for each piece of its evidence. One finding lists all that a pod is
// refused for, and a known reason must not excuse a new one.
func reasons(finding report.Finding, withFile bool) (each []report.Finding) {
	if len(finding.Evidence) == 0 {
		return []report.Finding{finding}
	}
	for _, evidence := range finding.Evidence {
		if !withFile {
			evidence.Source = ""
		}
		reason := finding
		reason.Evidence = []report.Evidence{evidence}
		each = append(each, reason)
	}
	return each
}
