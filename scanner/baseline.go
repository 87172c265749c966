package scanner

import (
	"fmt"
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// knownFindings gives, by Finding.Key, the gravest severity that a baseline holds.
type knownFindings map[string]report.Severity

// baseline gives the known findings by the name of an image or a workload.
type baseline map[string]knownFindings

// baselineNames lists the names under which a baseline is searched for an image, the closest first.
// The repository comes last: a pipeline gives each build a new tag and digest.
func baselineNames(image report.Image) []string {
	var onPlatform, exact, repositories []string
	for _, name := range namesOf(image) {
		onPlatform = append(onPlatform, "image "+shortName(name)+" "+image.Platform)
		exact = append(exact, "image "+shortName(name))
		repositories = append(repositories, "repository "+report.Repository(shortName(name)))
	}
	if image.Digest != "" {
		exact = append(exact, "digest "+image.Digest)
	}
	return slices.Concat(onPlatform, exact, repositories)
}

func (b baseline) add(name string, findings []report.Finding) {
	if b[name] == nil {
		b[name] = knownFindings{}
	}
	for _, finding := range findings {
		// A waived finding rests on its waiver, and has to count again when that expires.
		if finding.Waiver == nil && gravity(finding.Severity) > gravity(b[name][finding.Key()]) {
			b[name][finding.Key()] = finding.Severity
		}
	}
}

// mark flags the findings that were known. A warning that has become an error is new.
func (known knownFindings) mark(findings []report.Finding) {
	for i, finding := range findings {
		findings[i].InBaseline = gravity(known[finding.Key()]) >= gravity(finding.Severity)
	}
}

func gravity(severity report.Severity) int {
	return 1 + slices.Index([]report.Severity{report.Info, report.Warning, report.Error}, severity)
}

// applyBaseline marks the findings of r that earlier holds, and returns a notice for each image that it lacks.
func applyBaseline(r, earlier *report.Report) []report.Notice {
	known := baseline{}
	for _, image := range earlier.Images {
		if image.Verdict != report.Failed {
			for _, name := range baselineNames(image) {
				known.add(name, image.Findings)
			}
		}
	}
	for _, workload := range earlier.Workloads {
		known.add(workload.Key(), workload.Findings)
	}

	var notices []report.Notice
	for _, image := range r.Images {
		var closest knownFindings
		for _, name := range baselineNames(image) {
			if closest = known[name]; closest != nil {
				break
			}
		}
		closest.mark(image.Findings)
		if closest == nil && len(image.Findings) > 0 {
			message := fmt.Sprintf("the baseline holds no image of %s, so all its findings are new", report.Repository(image.Reference))
			notices = append(notices, report.Notice{Severity: report.Info, Message: message})
		}
	}
	for _, workload := range r.Workloads {
		known[workload.Key()].mark(workload.Findings)
	}
	return notices
}
