package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
)

// Case is a workload after admission, and collects its findings.
type Case struct {
	*manifest.Workload
	Cluster  *admission.Cluster
	Project  *admission.Project
	Decision admission.Decision
	// Least names the narrowest stock SCC that accepts the pods.
	Least string
	// Pod is the admitted pod or, for a rejected workload, the one that Least would admit.
	Pod *corev1.PodTemplateSpec
	// Patch gets a rejected workload admitted. It is nil if there is no need, or no change is enough.
	Patch    *patch.Patch
	Findings []report.Finding
}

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
