package rules

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// Case is a workload after admission, and collects its findings.
type Case struct {
	*manifest.Workload
	Cluster  *admission.Cluster
	Project  *admission.Project
	Decision admission.Decision
	// Bare is the template without any empty seLinuxOptions, which would rule out every narrow SCC.
	Bare *corev1.PodTemplateSpec
	// Least names the narrowest stock SCC that accepts the pods, and LeastPod is what that makes of them.
	Least    string
	LeastPod *corev1.PodTemplateSpec
	// Pod is the admitted pod or, for a rejected workload, LeastPod.
	Pod *corev1.PodTemplateSpec
	// Patch is the change to make. It is nil if there is no need, or if no change is both enough and safe.
	// Withheld is one that is enough and not safe.
	Patch, Withheld *patch.Patch
	// Unpatched is set on the result of Patched, and is the case that it was made of.
	Unpatched *Case
	// Judged is the pod whose images are judged, and JudgedUnder its SCC.
	Judged      *corev1.PodTemplateSpec
	JudgedUnder string
	// Images are the results for Judged. Without are those for LeastPod, where a grant may be needless.
	Images, Without []ImageResult
	ImagesSkipped   bool
	Findings        []report.Finding
}

// ImageResult is the result for the image of one container.
type ImageResult struct {
	*report.Image
	User report.ContainerRef
}

// NewCase decides on the admission of a workload.
func NewCase(cluster *admission.Cluster, w *manifest.Workload) *Case {
	c := &Case{Workload: w, Cluster: cluster, Project: cluster.Project(w.Namespace), Decision: cluster.Admit(w, &w.Template), Bare: scc.WithoutEmptyLabels(&w.Template)}
	least, pod := cluster.Least(w, c.Bare)
	c.Least, c.LeastPod, c.Pod = least.Name, pod, cmp.Or(c.Decision.Pod, pod)
	c.Judged, c.JudgedUnder = c.Pod, c.Decision.SCC
	if c.Decision.Pod == nil {
		c.JudgedUnder = c.Least
	}
	return c
}

// Patched returns the case as its Patch leaves it. Its images were judged in that pod already.
func (c *Case) Patched() *Case {
	if c.Patch == nil {
		return new(*c)
	}
	patched := NewCase(c.Cluster, c.With(c.Patch.Template))
	patched.Unpatched, patched.Images, patched.Without, patched.ImagesSkipped = c, c.Images, c.Without, c.ImagesSkipped
	return patched
}

// HasEmptyLabel reports whether Least counts on the removal of an empty seLinuxOptions.
func (c *Case) HasEmptyLabel() bool { return c.Bare != &c.Template }

// WithholdIfUnsafe takes back a patch that has a risk.
func (c *Case) WithholdIfUnsafe() {
	if c.Patch != nil && len(c.Patch.Risks) > 0 {
		c.Patch, c.Withheld = nil, c.Patch
	}
}

// AwaitsRepair reports whether nothing but an image that has yet to be repaired keeps the patch from being made.
func (c *Case) AwaitsRepair() bool { return c.Withheld != nil && c.cureOfRejection() == report.CurePod }

// add records a finding, once.
func (c *Case) add(f report.Finding) {
	if f.Location == nil {
		f.Location = c.Location
	}
	if f.Evidence == nil {
		f.Evidence = []report.Evidence{}
	}
	if !slices.ContainsFunc(c.Findings, func(other report.Finding) bool { return other.Rule == f.Rule && other.Message == f.Message }) {
		c.Findings = append(c.Findings, f)
	}
}

// quote makes evidence of text that stands at a place in the input, or, with no place, in the cluster.
func quote(at *report.Location, format string, args ...any) []report.Evidence {
	evidence := report.Evidence{Source: "cluster", Text: fmt.Sprintf(format, args...)}
	if at != nil {
		evidence.Source, evidence.Line = at.File, at.Line
	}
	return []report.Evidence{evidence}
}

// warningIfRejected is the severity of something that is a reason for a rejection, and otherwise only worth knowing.
func (c *Case) warningIfRejected() report.Severity {
	if c.Decision.Admitted() {
		return report.Info
	}
	return report.Warning
}
