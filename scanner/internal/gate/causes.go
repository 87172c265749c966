package gate

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// cause is a rule at one severity, with or without the path, port or field that it names.
type cause struct {
	rule     string
	severity report.Severity
	subject  string
}

// refusedField finds the field in an objection of the cluster, such as ".containers[0].runAsUser: Invalid value: 0".
var refusedField = regexp.MustCompile(`\.(\w+)(\[\d+\])?: (Invalid value|Required value|Forbidden)`)

// causesOf lists the causes of the findings that are work, each with and without its subject.
func causesOf(findings []report.Finding) (causes []cause) {
	for _, finding := range findings {
		if finding.Waiver != nil || finding.Severity == report.Info {
			continue
		}
		causes = append(causes, cause{finding.Rule, finding.Severity, ""}, cause{finding.Rule, finding.Severity, finding.Subject()})
		for _, evidence := range finding.Evidence {
			if field := refusedField.FindStringSubmatch(evidence.Text); field != nil && finding.Subject() == "" {
				causes = append(causes, cause{finding.Rule, finding.Severity, field[1]})
			}
		}
	}
	return causes
}

// rankedCause counts those that have a rule, and those that have it for its commonest subject.
type rankedCause struct {
	cause
	count, subjectCount int
}

// rankCauses takes the causes of each image, or of each workload. It puts errors first, and then the commonest.
func rankCauses(lists [][]cause) (ranked []rankedCause) {
	counts := map[cause]int{}
	for _, list := range lists {
		seen := map[cause]bool{}
		for _, c := range list {
			if !seen[c] {
				seen[c] = true
				counts[c]++
			}
		}
	}
	for rule, count := range counts {
		if rule.subject != "" {
			continue
		}
		best := rankedCause{cause: rule, count: count}
		for named, times := range counts {
			sameRule := named.rule == rule.rule && named.severity == rule.severity && named.subject != ""
			if sameRule && cmp.Or(times-best.subjectCount, cmp.Compare(best.subject, named.subject)) > 0 {
				best.subject, best.subjectCount = named.subject, times
			}
		}
		ranked = append(ranked, best)
	}
	slices.SortFunc(ranked, func(a, b rankedCause) int {
		return cmp.Or(b.severity.Rank()-a.severity.Rank(), b.count-a.count, cmp.Compare(a.rule, b.rule))
	})
	return ranked
}

// commonestCauses ranks the causes by the images that they hit, and by the workloads.
func commonestCauses(r *report.Report) (byImages []report.Cause, byWorkloads []report.WorkloadCause) {
	var ofImages, ofWorkloads [][]cause
	for _, image := range r.Images {
		ofImages = append(ofImages, causesOf(image.Findings))
	}
	for i, use := range r.Uses() {
		causes := causesOf(r.Workloads[i].Findings)
		for _, at := range use.Images {
			causes = append(causes, ofImages[at]...)
		}
		ofWorkloads = append(ofWorkloads, causes)
	}
	byImages = []report.Cause{}
	for _, c := range rankCauses(ofImages) {
		byImages = append(byImages, report.Cause{Rule: c.rule, Severity: c.severity, Images: c.count, Subject: c.subject, SubjectImages: c.subjectCount})
	}
	for _, c := range rankCauses(ofWorkloads) {
		byWorkloads = append(byWorkloads, report.WorkloadCause{Rule: c.rule, Severity: c.severity, Workloads: c.count, Subject: c.subject, SubjectWorkloads: c.subjectCount})
	}
	return byImages, byWorkloads
}
