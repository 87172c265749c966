// Package workload tells whether OpenShift admits the pods of a set of manifests or of a live cluster,
// what is the least that gets a rejected one admitted, and how each image will then be run.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/chart"
	"github.com/uidready/uidready/scanner/workload/internal/cluster"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/rules"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

const (
	defaultRelease  = "4.22"
	defaultUIDRange = "1000680000/10000"
)

// Options says what to audit, and for which cluster.
type Options struct {
	// Paths are files and directories of manifests, Helm charts and kustomize overlays; "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Skip holds files to leave out of directories, such as those that the caller is about to write.
	Skip []string
	// Chart applies to each chart in Paths.
	Chart Chart
	// Cluster, if set, is read in place of Paths.
	Cluster *Cluster
	// Namespace is the one to read from a cluster, or the one for manifests that name none.
	Namespace string
	// OpenShift is a release such as "4.21". Empty means the cluster's own, or else a recent one.
	OpenShift string
	// UIDRange, as START/SIZE or START-END, is that of namespaces without their own. Empty means a made-up one.
	UIDRange string
	// SkipImages leaves Result.Targets empty.
	SkipImages bool
	// ChangeUID allows a cure that changes the UID of a container that mounts a claim.
	ChangeUID bool
	// Fixed, if set, is the report of a repair. The cures then use its images, and add what those need of their pods.
	Fixed *report.Report
	// ReadSecrets gives the pods of Result.Targets the values of the Secrets in the manifests, which a run needs. No report shows them.
	ReadSecrets bool
}

// Chart says how to render a chart.
type Chart = chart.Options

// Cluster says how to reach a live cluster. The zero value is kubectl's current context and its namespace.
type Cluster struct {
	Kubeconfig    string
	Context       string
	AllNamespaces bool
}

// Result is the outcome of admission.
type Result struct {
	Workloads []report.Workload
	// Notices name the assumptions, and the input that was not checked. One of severity Error means that some could not be read.
	Notices []report.Notice
	// Targets hold each image once for every way in which a pod runs it. A workload counts as its cure leaves it.
	// A caller may change them, to read an image from a mirror, before it calls Scan.
	Targets []scanner.Target

	cluster *admission.Cluster
	cases   []*rules.Case
	// users leads from the UsedBy of a target to its workload.
	users map[report.ContainerRef]*rules.Case
}

// Audit reads the input and decides on each workload. It fetches no image and changes nothing.
func Audit(ctx context.Context, options Options) (*Result, error) {
	uids, err := platform.ParseRange(cmp.Or(options.UIDRange, defaultUIDRange))
	if err != nil {
		return nil, fmt.Errorf("UID range: %w", err)
	}
	release, err := scc.ParseRelease(cmp.Or(options.OpenShift, defaultRelease))
	if err != nil {
		return nil, err
	}
	inv := manifest.NewInventory(cmp.Or(options.Namespace, "default"), release)
	if options.Cluster == nil {
		err = readFiles(ctx, inv, options)
	} else if options.OpenShift, err = readCluster(ctx, inv, options); options.OpenShift != "" && err == nil {
		release, err = scc.ParseRelease(options.OpenShift)
	}
	if err != nil {
		return nil, err
	}

	r := &Result{}
	if r.cluster, err = admission.New(inv, admission.Settings{Release: release, UIDs: uids, Live: options.Cluster != nil}); err != nil {
		return nil, err
	}
	repairs, err := r.readRepairs(options.Fixed)
	if err != nil {
		return nil, err
	}
	for _, w := range inv.TopWorkloads() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c := rules.NewCase(r.cluster, w)
		c.ImagesSkipped = options.SkipImages
		r.cure(c, repairs, options.ChangeUID)
		r.cases = append(r.cases, c)
	}
	rules.Check(r.cases)
	if !options.SkipImages {
		r.collectTargets(options.ReadSecrets)
	}
	r.noteAssumptions(options)
	r.noteHooks()
	r.publish(nil)
	return r, nil
}

// Rules describes the workload rules, sorted by name.
func Rules() []report.Rule { return rules.List() }

func readFiles(ctx context.Context, inv *manifest.Inventory, options Options) error {
	if err := inv.Read(ctx, manifest.Input{Paths: options.Paths, Stdin: options.Stdin, Skip: options.Skip, Chart: options.Chart}); err != nil {
		return err
	}
	// A failed "helm template" at the head of a pipe must not pass the gate.
	if inv.Objects == 0 && !inv.Incomplete() {
		return errors.New("the input holds no Kubernetes object: give manifests, or the directory of a chart or an overlay")
	}
	return nil
}

// readCluster returns the release to judge for, if the options or the cluster name one.
func readCluster(ctx context.Context, inv *manifest.Inventory, options Options) (release string, err error) {
	client, err := cluster.Connect(options.Cluster.Kubeconfig, options.Cluster.Context)
	if err != nil {
		return "", err
	}
	namespace := cmp.Or(options.Namespace, client.Namespace)
	if options.Cluster.AllNamespaces {
		namespace = ""
	}
	if err := client.Read(ctx, inv, namespace, !options.SkipImages); err != nil || options.OpenShift != "" {
		return options.OpenShift, err
	}
	return client.Version(ctx), nil
}

// publish brings the exported fields up to date, and returns them as a report with the images.
func (r *Result) publish(images []report.Image) *report.Report {
	r.Notices, r.Workloads = r.cluster.Inventory.Notices, describe(r.cases)
	published := &report.Report{SchemaVersion: report.SchemaVersion, Images: images, Workloads: r.Workloads, Notices: r.Notices}
	published.SetVerdicts()
	return published
}

func describe(cases []*rules.Case) []report.Workload {
	workloads := make([]report.Workload, len(cases))
	for i, c := range cases {
		attempts := make([]report.Attempt, len(c.Decision.Attempts))
		for j, attempt := range c.Decision.Attempts {
			attempts[j] = report.Attempt{SCC: attempt.SCC, Usable: attempt.Usable, Errors: []string{}}
			if !attempt.Usable {
				attempts[j].Errors = []string{attempt.Unusable()}
			}
			for _, violation := range attempt.Violations {
				attempts[j].Errors = append(attempts[j].Errors, violation.Text)
			}
		}
		workloads[i] = report.Workload{
			Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, ServiceAccount: c.ServiceAccount(), Location: c.Location,
			Admitted: c.Decision.Admitted(), SCC: c.Decision.SCC, LeastSCC: c.Least, Attempts: attempts,
			Refusal:  cmp.Or(c.Decision.Refusal, c.Decision.PodSecurity),
			Findings: append([]report.Finding{}, c.Findings...), ImagesSkipped: c.ImagesSkipped,
		}
		for _, container := range scc.Containers(&c.Judged.Spec) {
			workloads[i].Containers = append(workloads[i].Containers, container.Name)
		}
		if c.Unpatched != nil {
			workloads[i].Changes = c.Unpatched.Patch.Steps
		}
	}
	return workloads
}
