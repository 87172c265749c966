package withhold

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// RecordPod adds the pod of the options to a result. Of its arguments, variables and files, the pod
// and the quotes in the result keep only what the analysis of the image uses.
func RecordPod(ctx context.Context, image *layers.Snapshot, options needs.Options, result *report.Image) error {
	whole := options.Pod
	inferred, err := needs.Infer(ctx, image, options)
	if err != nil {
		return err
	}
	container := inferred.Container
	result.Pod = new(trimPod(whole, container.Masker, compareOn(ctx, image, options)))
	var mounts []string
	for _, mount := range whole.Mounts {
		mounts = append(mounts, container.Tree.Resolve(mount.Path).Path)
	}
	trimQuotes(result, whole, mounts)
	return ctx.Err()
}

// compareOn compares pods by their needs, both as the image is and as if a repair had opened all of it.
func compareOn(ctx context.Context, image *layers.Snapshot, options needs.Options) func(report.Pod) sameOutcome {
	outcome := func(pod report.Pod, opened bool) []string {
		container, err := platform.Setup(ctx, image, options.Profile, pod)
		if err != nil {
			return []string{err.Error()}
		}
		container.Identity.OverridesModes = container.Identity.OverridesModes || opened
		found, err := needs.Collect(ctx, container, options)
		if err != nil {
			return []string{err.Error()}
		}
		return outcomeOf(container, found)
	}
	return func(goal report.Pod) sameOutcome {
		asItIs, opened := outcome(goal, false), outcome(goal, true)
		return func(pod report.Pod) bool {
			return slices.Equal(outcome(pod, false), asItIs) && slices.Equal(outcome(pod, true), opened)
		}
	}
}

// outcomeOf spells all that rules and repairs go by, and where it stands, but none of the quotes.
func outcomeOf(container *platform.Container, found startup.Result) []string {
	lines := []string{fmt.Sprint(len(found.Unknowns), found.AddsPasswdEntry, found.TestsAccount, found.SwitchesTo)}
	for _, r := range found.Records {
		// Any value that begins with a slash is looked up as a path.
		if r.Op <= startup.Read && !r.Denied && container.Tree.Lookup(r.Path) == nil {
			continue
		}
		lines = append(lines, fmt.Sprintln(r.Op, r.Path, r.Port, r.Level, r.Dir, r.Tree, r.Fresh, r.Denied, r.OwnUserMay, r.InHome, r.Capability, r.Why,
			r.Evidence.Place()))
	}
	return lines
}

// Stored cuts down the whole build steps, quotes and pods that earlier releases wrote into a report.
func Stored(r *report.Report) {
	for i := range r.Images {
		image := &r.Images[i]
		findings := image.Findings
		if image.Fix != nil {
			findings = slices.Concat(findings, image.Fix.Cured)
		}
		for _, finding := range findings {
			if finding.SetBy != nil {
				finding.SetBy.Step = secrets.Step(finding.SetBy.Step, finding.Path)
			}
			for i, evidence := range finding.Evidence {
				finding.Evidence[i].Text = secrets.Quote(evidence, finding.Path)
			}
		}
		for i, unknown := range image.Unknowns {
			if before, _, quotes := strings.Cut(unknown, " worked out: "); quotes {
				image.Unknowns[i] = before + " worked out"
			}
		}
		if image.Pod != nil && !image.Pod.Trimmed {
			RecordPodUnseen(image, *image.Pod)
		}
	}
}

// RecordPodUnseen is RecordPod without the image. Only the program and plain paths stay.
func RecordPodUnseen(result *report.Image, whole report.Pod) {
	result.Pod = new(trimPod(whole, secrets.Masker{}, nil))
	trimQuotes(result, whole, nil)
}
