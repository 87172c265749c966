package withhold

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// trimQuotes takes the words that a result's Pod withholds out of the places where the result quotes the whole pod.
// mounts are the other paths under which the pod's files are known, as when a mount's path has a link in it.
func trimQuotes(result *report.Image, whole report.Pod, mounts []string) {
	s := scrubber{whole: joined(whole), carried: joined(*result.Pod), sources: append([]string{"command", "args", "ENTRYPOINT", "ENV"}, mounts...)}
	for _, mount := range whole.Mounts {
		s.sources = append(s.sources, mount.Path)
	}
	result.Findings = s.findings(result.Findings)
	if result.Fix != nil {
		fix := *result.Fix
		fix.Cured = s.findings(fix.Cured)
		result.Fix = &fix
	}
}

func joined(pod report.Pod) string {
	var text strings.Builder
	for _, v := range valuesOf(pod) {
		text.WriteString(v.text + "\n")
	}
	return text.String()
}

type scrubber struct {
	whole, carried string
	// sources are those of evidence that may quote the pod.
	sources []string
}

func (s scrubber) isPod(place string) bool {
	return slices.ContainsFunc(s.sources, func(source string) bool {
		return place == source || strings.HasPrefix(place, source+"/") || strings.HasPrefix(place, source+":")
	})
}

// findings copies what it changes, since the results of one digest share it.
func (s scrubber) findings(findings []report.Finding) []report.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Evidence = slices.Clone(findings[i].Evidence)
		for j, evidence := range findings[i].Evidence {
			if s.isPod(evidence.Source) {
				findings[i].Evidence[j].Text = s.scrub(evidence.Text, findings[i].Path)
			}
		}
	}
	return findings
}

// scrub spares the path that the finding is about, which the report shows anyway.
func (s scrubber) scrub(quote, path string) string {
	isWithheld := func(text string) bool {
		text = strings.TrimSuffix(text, secrets.Omitted) // a long quote is cut
		return strings.Contains(s.whole, text) && !strings.Contains(s.carried, text) && text != path
	}
	return field.ReplaceAllStringFunc(quote, func(text string) string {
		if harmless.MatchString(text) {
			return text
		}
		return word.ReplaceAllStringFunc(text, func(text string) string {
			if isWithheld(text) {
				return secrets.Omitted
			}
			return text
		})
	})
}
