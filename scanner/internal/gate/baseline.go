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
		if finding.Waiver == nil && finding.Severity.Rank() > known[finding.Key()].Rank() {
			known[finding.Key()] = finding.Severity
		}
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

// baseline holds an earlier report's images under each of their baselineKeys.
type baseline map[string][]report.Image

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

// predecessors returns, by reference, what was known of the images that come closest to this one.
func (b baseline) predecessors(image report.Image) map[string]knownFindings {
	var closest []report.Image
	for _, key := range baselineKeys(image) {
		if closest = b[key]; closest != nil {
			break
		}
	}
	for _, differs := range []func(report.Image) bool{
		func(earlier report.Image) bool { return earlier.Platform != image.Platform },
		func(earlier report.Image) bool { return !shareContainer(earlier, image) },
	} {
		if alike := slices.DeleteFunc(slices.Clone(closest), differs); len(alike) > 0 {
			closest = alike
		}
	}
	known := map[string]knownFindings{}
	for _, earlier := range closest {
		if known[earlier.Reference] == nil {
			known[earlier.Reference] = knownFindings{}
		}
		known[earlier.Reference].add(earlier.Findings)
	}
	return known
}

func shareContainer(a, b report.Image) bool {
	return slices.ContainsFunc(a.UsedBy, func(c report.ContainerRef) bool { return slices.ContainsFunc(b.UsedBy, c.Same) })
}

// mark flags the findings that every predecessor had: what one tag has mended must not come back in the next.
// It returns a remark where the image was compared with another, or with none.
func (b baseline) mark(image report.Image) (remark string) {
	predecessors := b.predecessors(image)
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
			for _, key := range baselineKeys(image) {
				images[key] = append(images[key], image)
			}
		}
	}
	for i, image := range r.Images {
		if remark := images.mark(image); remark != "" && !slices.Contains(image.Notes, remark) {
			r.Images[i].Notes = append(slices.Clip(image.Notes), remark) // The names of one digest share their notes.
		}
	}

	workloads := map[string]knownFindings{}
	for _, workload := range earlier.Workloads {
		if workloads[workload.Key()] == nil {
			workloads[workload.Key()] = knownFindings{}
		}
		workloads[workload.Key()].add(workload.Findings)
	}
	for _, workload := range r.Workloads {
		for i, finding := range workload.Findings {
			workload.Findings[i].InBaseline = workloads[workload.Key()].holds(finding)
		}
	}
}
