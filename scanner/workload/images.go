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
	"github.com/uidready/uidready/scanner/workload/internal/podcontext"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// running returns the pod whose images are judged: the admitted one or, for a rejected workload, the patched one.
// The volumes and the containers stay those of the manifest.
func (r *Result) running(c *rules.Case) podcontext.Describer {
	pod := c.Pod
	if change := c.Patch; change != nil {
		pod = new(*change.Pod)
		pod.Spec.Volumes, pod.Spec.InitContainers = c.Pod.Spec.Volumes, nil
		for _, container := range c.Pod.Spec.InitContainers {
			// One that the patch removes shows why, if it is judged with the rights that the others get.
			container.SecurityContext = change.Pod.Spec.Containers[0].SecurityContext
			if i := slices.IndexFunc(change.Pod.Spec.InitContainers, func(kept corev1.Container) bool { return kept.Name == container.Name }); i >= 0 {
				container = change.Pod.Spec.InitContainers[i]
			}
			pod.Spec.InitContainers = append(pod.Spec.InitContainers, container)
		}
	}
	return podcontext.Describer{Inventory: r.cluster.Inventory, Namespace: c.Namespace, Pod: pod}
}

func (r *Result) guessAtImages() {
	for _, c := range r.cases {
		describer := podcontext.Describer{Inventory: r.cluster.Inventory, Namespace: c.Namespace, Pod: c.Pod}
		for field, container := range scc.Containers(&c.Pod.Spec) {
			c.GuessHidden(field, describer.EmptyDirs(container))
		}
	}
}

func (r *Result) collectTargets(readSecrets bool) {
	inv := r.cluster.Inventory
	places := map[string]int{}
	for _, c := range r.cases {
		if admission.IsWindows(c.Pod) {
			continue
		}
		describer, profile := r.running(c), report.RestrictedV2
		describer.ReadSecrets = readSecrets
		if c.Decision.SCC == string(report.RestrictedV3) && c.Decision.Admitted() {
			profile = report.RestrictedV3
		}
		for field, container := range scc.Containers(&describer.Pod.Spec) {
			at, image := c.Locate(field+".image", field), strings.TrimSpace(container.Image)
			// Istio's injector fills in "auto", and an image trigger an empty name.
			if image == "" || image == "auto" {
				inv.Notice(report.Warning, at, "the image of container %s of %s was not checked: the manifest does not name it", container.Name, c.Workload)
				continue
			}
			pod := describer.Describe(container)
			key := fmt.Sprintf("%q %s %s", image, profile, pod.Key())
			if _, seen := places[key]; !seen {
				places[key] = len(r.Targets)
				r.Targets = append(r.Targets, scanner.Target{Reference: image, Options: scanner.Options{Profile: profile, Pod: pod}})
			}
			target := &r.Targets[places[key]]
			target.UsedBy = append(target.UsedBy, report.ContainerRef{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Container: container.Name, Location: at})
		}
	}
	if slices.ContainsFunc(r.cases, func(c *rules.Case) bool { return !c.Decision.Admitted() }) {
		inv.Notice(report.Info, nil, "the images of a rejected workload are judged as they would run after --emit-patch; "+
			"if you grant an SCC instead, audit again with the grant")
	}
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

	owners := map[report.ContainerRef][]*rules.Case{}
	for _, c := range r.cases {
		key := report.ContainerRef{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name}
		owners[key] = append(owners[key], c)
	}
	for i, image := range images {
		for _, user := range image.UsedBy {
			for _, c := range owners[report.ContainerRef{Kind: user.Kind, Namespace: user.Namespace, Name: user.Name}] {
				c.CheckImage(user, image)
			}
		}
		images[i].Findings = slices.DeleteFunc(slices.Clone(image.Findings), rules.IsAboutPod)
	}
	return r.publish(images)
}
