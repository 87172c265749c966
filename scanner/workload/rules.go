package workload

import (
	"embed"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/traps"
)

const (
	ruleSCCRejected = "scc-rejected"
	rulePodSecurity = "pod-security-rejected"
)

//go:embed docs/*.md
var docs embed.FS

// Rules describes the workload rules, sorted by name.
func Rules() []report.Rule {
	rules := []report.Rule{
		{Name: traps.BroadGrant, Severity: report.Warning, Summary: "An SCC is granted where less would do, or to many accounts at once"},
		{Name: traps.ChangedStockSCC, Severity: report.Warning, Summary: "A stock SCC differs from the one that OpenShift ships"},
		{Name: traps.CNIHostPath, Severity: report.Warning, Summary: "A CNI plugin is installed where OpenShift does not look"},
		{Name: traps.EmptyDirHidesFiles, Severity: report.Warning, Summary: "An emptyDir covers files of the image"},
		{Name: traps.FSGroupVolumesOnly, Severity: report.Info, Summary: "fsGroup is set, but changes nothing in the image"},
		{Name: traps.IgnoredSecurityField, Severity: report.Warning, Summary: "A security field stands where the API server ignores it"},
		{Name: traps.MeshInitCapabilities, Severity: report.Warning, Summary: "An init container needs NET_ADMIN and NET_RAW"},
		{Name: traps.MeshProxyUID, Severity: report.Warning, Summary: "A mesh's proxy depends on a fixed UID"},
		{Name: traps.OwnerReferenceRBAC, Severity: report.Info, Summary: "A controller's role may be too narrow to set owner references"},
		{Name: rulePodSecurity, Severity: report.Error, Summary: "Pod Security Admission refuses the pod"},
		{Name: traps.RootInitChown, Severity: report.Warning, Summary: "An init container runs chown, which needs root"},
		{Name: ruleSCCRejected, Severity: report.Error, Summary: "No SCC that the service account may use admits the pod"},
		{Name: traps.LabelConflict, Severity: report.Error, Summary: "Pods share a volume under different SELinux labels"},
		{Name: traps.PolicyConflict, Severity: report.Error, Summary: "Pods share a volume under different SELinux change policies"},
		{Name: traps.SidecarInjection, Severity: report.Warning, Summary: "A webhook will add a container that was not checked"},
		{Name: traps.UserNamespaceUID, Severity: report.Warning, Summary: "The admitted UID lies outside the pod's user namespace"},
		{Name: traps.XtablesLock, Severity: report.Warning, Summary: "A container that runs iptables cannot take its lock"},
	}
	for i, rule := range rules {
		doc, _ := docs.ReadFile("docs/" + rule.Name + ".md") // a test holds every rule to having one
		rules[i].Doc = string(doc)
	}
	return rules
}
