package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/podcontext"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

func (r *Result) collectTargets(readSecrets bool) {
	inv := r.cluster.Inventory
	places := map[string]int{}
	r.users = map[report.ContainerRef]*rules.Case{}
	for _, c := range r.cases {
		if admission.IsWindows(c.Pod) {
			continue
		}
		describer := podcontext.Describer{Inventory: inv, Namespace: c.Namespace, Pod: c.Judged, ReadSecrets: readSecrets}
		judged := c.With(c.Judged)
		for field, container := range scc.Containers(&describer.Pod.Spec) {
			at, image := judged.Locate(field+".image", field), imageOf(container)
			if image == "" {
				inv.Notice(report.Warning, at, "the image of container %s of %s was not checked: the manifest does not name it", container.Name, c.Workload)
				continue
			}
			pod := describer.Describe(container)
			key := fmt.Sprintf("%q %q %q %s", image, c.JudgedUnder, c.BarsPortSysctl(), pod.Key())
			if _, seen := places[key]; !seen {
				places[key] = len(r.Targets)
				r.Targets = append(r.Targets, scanner.Target{Reference: image, SCC: c.JudgedUnder, Options: scanner.Options{Profile: profileOf(c.JudgedUnder), Pod: pod}})
			}
			target := &r.Targets[places[key]]
			user := report.ContainerRef{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Container: container.Name, Location: at}
			target.UsedBy, r.users[user] = append(target.UsedBy, user), c
		}
	}
}

// imageOf returns "" where the manifest leaves the name to others: Istio's injector fills in "auto", and an image trigger a blank.
func imageOf(container *corev1.Container) string {
	if image := strings.TrimSpace(container.Image); image != "auto" {
		return image
	}
	return ""
}

func profileOf(name string) report.Profile {
	if name == string(report.RestrictedV3) {
		return report.RestrictedV3
	}
	return report.RestrictedV2
}

// Scan judges the Targets and returns the whole report. What the images show about a pod's settings is added to its workload.
func (r *Result) Scan(ctx context.Context, client *layers.Client, batch scanner.Batch) *report.Report {
	judge := batch.Judge
	if judge == nil {
		judge = scanner.Judge
	}
	batch.Judge = func(ctx context.Context, image *layers.Snapshot, options scanner.Options) (report.Image, error) {
		result, err := judge(ctx, image, options)
		result.Findings = append(result.Findings, rules.HiddenFiles(image.Tree, options.Pod.Mounts)...)
		return result, err
	}
	images := scanner.Scan(ctx, client, r.Targets, batch)
	if len(images) == 0 {
		return r.publish(images)
	}
	for _, c := range r.cases {
		c.Images, c.Without = nil, nil
	}
	for i := range images {
		whole := images[i]
		var anyUser *rules.Case
		for _, user := range whole.UsedBy {
			if c := r.users[user]; c != nil {
				anyUser, c.Images = c, append(c.Images, rules.ImageResult{Image: &whole, User: user})
			}
		}
		if anyUser != nil { // the users of one target agree on what a patch can set
			whole.Findings = patch.LeaveToOwner(anyUser.Workload, whole.Findings)
		}
		images[i].Findings = slices.DeleteFunc(slices.Clone(whole.Findings), rules.IsAboutPod)
	}
	for _, image := range scanner.Scan(ctx, client, r.withoutGrants(), scanner.Batch{Jobs: batch.Jobs, Timeout: batch.Timeout}) {
		c := r.users[image.UsedBy[0]]
		c.Without = append(c.Without, rules.ImageResult{Image: &image, User: image.UsedBy[0]})
	}
	for _, c := range r.cases {
		guardImages(c)
	}
	rules.Check(r.cases)
	return r.publish(images)
}

// withoutGrants returns the targets whose pods may not need their SCC, with the rights that the narrowest one would leave them.
func (r *Result) withoutGrants() (targets []scanner.Target) {
	for _, target := range r.Targets {
		for _, user := range target.UsedBy {
			if c := r.users[user]; c != nil && c.RunsByGrant() {
				target.UsedBy, target.Options.Profile = []report.ContainerRef{user}, profileOf(c.Least)
				podcontext.SetRights(&target.Options.Pod, &c.LeastPod.Spec, scc.Container(&c.LeastPod.Spec, user.Container))
				targets = append(targets, target)
			}
		}
	}
	return targets
}
