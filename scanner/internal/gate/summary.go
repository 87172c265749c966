package gate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// summarize counts the work that a report shows. Waived findings are no work.
func summarize(r *report.Report) *report.Summary {
	summary := &report.Summary{
		Images:    len(r.Images),
		Workloads: len(r.Workloads),
		BaseLayer: worstBaseLayer(r.Images),
	}
	summary.Causes, summary.WorkloadCauses = commonestCauses(r)
	for _, image := range r.Images {
		switch {
		case image.Verdict == report.Ready:
			summary.Ready++
		case image.Verdict == report.AtRisk:
			summary.AtRisk++
		case image.Verdict == report.Inconclusive:
			summary.Inconclusive++
		case image.Verdict == report.Failed:
			summary.Unfinished++
		case report.CureOf(image.Findings) == report.CureFix:
			summary.CurableByFix++
		case report.CureOf(image.Findings) == report.CurePod:
			summary.NeedPodSetting++
		default:
			summary.NeedPerson++
		}
	}
	needing := map[report.Action]int{}
	for _, workload := range r.Workloads {
		needing[workload.Action]++
		if workload.Admitted {
			summary.Admitted++
		}
	}
	for _, action := range slices.Sorted(maps.Keys(needing)) {
		summary.Actions = append(summary.Actions, report.ActionCount{Action: action, Workloads: needing[action]})
	}
	return summary
}

// worstBaseLayer returns the layer whose repair would cure the most images, of those that several share.
func worstBaseLayer(images []report.Image) *report.BaseLayer {
	layers := map[string]*report.BaseLayer{}
	for _, image := range images {
		steps := errorSteps(image.Findings)
		for digest, step := range steps {
			if layers[digest] == nil {
				layers[digest] = &report.BaseLayer{Digest: digest, Step: step, Example: image.Reference}
			}
			layer := layers[digest]
			layer.Affects++
			if len(steps) == 1 {
				layer.Cures++
			}
			// The least name, so that shards merged in any order agree with a single scan.
			if image.Reference < layer.Example {
				layer.Step, layer.Example = step, image.Reference
			}
		}
	}
	maps.DeleteFunc(layers, func(digest string, layer *report.BaseLayer) bool { return digest == "" || layer.Affects < 2 })
	if len(layers) == 0 {
		return nil
	}
	return slices.MaxFunc(slices.Collect(maps.Values(layers)), func(a, b *report.BaseLayer) int {
		return cmp.Or(a.Cures-b.Cures, a.Affects-b.Affects, cmp.Compare(b.Digest, a.Digest))
	})
}

// errorSteps returns the build step of each layer that causes an error, by digest.
// Errors that no layer causes, such as a low port, stand under "".
func errorSteps(findings []report.Finding) map[string]string {
	steps := map[string]string{}
	for _, finding := range findings {
		switch {
		case finding.Severity != report.Error || finding.Waiver != nil:
		case finding.SetBy == nil:
			steps[""] = ""
		default:
			steps[finding.SetBy.Digest] = finding.SetBy.Step
		}
	}
	return steps
}
