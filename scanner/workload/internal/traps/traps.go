// Package traps finds what admission lets through, or refuses without saying why, and that is known to cost a migration days.
package traps

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/admission"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
)

// The rules that this package reports.
const (
	BroadGrant           = "broad-scc-grant"
	ChangedStockSCC      = "changed-stock-scc"
	UserNamespaceUID     = "user-namespace-uid"
	IgnoredSecurityField = "ignored-security-field"
	LabelConflict        = "selinux-label-conflict"
	PolicyConflict       = "selinux-policy-conflict"
	OwnerReferenceRBAC   = "owner-reference-rbac"
	MeshInitCapabilities = "mesh-init-capabilities"
	MeshProxyUID         = "mesh-proxy-uid"
	CNIHostPath          = "cni-host-path"
	XtablesLock          = "xtables-lock"
	SidecarInjection     = "sidecar-injection"
	FSGroupVolumesOnly   = "fsgroup-volumes-only"
	EmptyDirHidesFiles   = "emptydir-hides-files"
	RootInitChown        = "root-init-chown"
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
	Pod      *corev1.PodTemplateSpec
	Findings []report.Finding
}

// Check adds the findings that concern one workload alone.
func (c *Case) Check() {
	c.ignoredFields()
	c.grants()
	c.changedStock()
	c.userNamespace()
	c.mesh()
	c.rootInit()
	c.fsGroup()
	c.ownerReferences()
}

// Add records a finding, once.
func (c *Case) Add(f report.Finding) {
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

// Quote makes evidence of text that stands at a place in the input, or, with no place, in the cluster.
func Quote(at *report.Location, format string, args ...any) []report.Evidence {
	evidence := report.Evidence{Source: "cluster", Text: fmt.Sprintf(format, args...)}
	if at != nil {
		evidence.Source, evidence.Line = at.File, at.Line
	}
	return []report.Evidence{evidence}
}

// obstacle is the severity of something that is a reason for a rejection, and otherwise only worth knowing.
func (c *Case) obstacle() report.Severity {
	if c.Decision.Admitted() {
		return report.Info
	}
	return report.Warning
}
