package rules

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	labelConflict  = report.Rule{Name: "selinux-label-conflict", Severity: report.Error, Summary: "Pods share a volume under different SELinux labels"}
	policyConflict = report.Rule{Name: "selinux-policy-conflict", Severity: report.Error, Summary: "Pods share a volume under different SELinux change policies"}
)

const (
	policyLabel = "storage.openshift.io/selinux-change-policy"
	seLinuxCure = "Set seLinuxChangePolicy: Recursive in the securityContext of every pod that mounts it, or label the namespace " +
		policyLabel + "=Recursive."
	recursive   = corev1.SELinuxChangePolicyRecursive
	mountOption = corev1.SELinuxChangePolicyMountOption
)

// mounting is how a pod wants a volume mounted.
type mounting struct {
	label  corev1.SELinuxOptions
	policy corev1.PodSELinuxChangePolicy
}

// use is one workload's use of a volume.
type use struct {
	*Case
	mounting
	storage
	volume string
}

// seLinuxConflicts adds findings to the workloads that share a volume and want it mounted in different ways.
func seLinuxConflicts(cases []*Case) {
	var uses []use
	// One use for each way to mount a volume, so that many like pods cost no more than two.
	ways := map[string][]use{}
	for _, c := range cases {
		for _, u := range c.uses() {
			uses = append(uses, u)
			if !slices.ContainsFunc(ways[u.id], func(other use) bool { return other.mounting == u.mounting }) {
				ways[u.id] = append(ways[u.id], u)
			}
		}
	}
	for _, u := range uses {
		others := ways[u.id]
		if i := slices.IndexFunc(others, func(other use) bool { return labelsConflict(u.label, other.label) }); i >= 0 {
			u.conflict(labelConflict.Name, others[i], "SELinux label", describe(u.label), describe(others[i].label))
		}
		if i := slices.IndexFunc(others, func(other use) bool { return u.policy != other.policy }); i >= 0 {
			u.conflict(policyConflict.Name, others[i], "seLinuxChangePolicy", string(u.policy), string(others[i].policy))
		}
	}
}

// uses has one entry for each label with which the pod's containers mount a volume that can be shared.
func (c *Case) uses() (uses []use) {
	spec := &c.Pod.Spec
	for i := range spec.Volumes {
		volume := &spec.Volumes[i]
		behind, shareable := c.storageOf(volume)
		if !shareable || c.Finished {
			continue
		}
		var labels []corev1.SELinuxOptions
		mounted := false
		for _, container := range scc.Containers(spec) {
			if manifest.Mounts(container, volume.Name) {
				mounted = true
				if label := scc.Effective(spec, container).SELinuxOptions; label != nil && !slices.Contains(labels, *label) {
					labels = append(labels, *label)
				}
			}
		}
		policy := c.changePolicy()
		if len(labels) == 0 && c.Cluster.Release.Kubernetes() >= 37 {
			policy = recursive
		}
		if len(labels) == 0 || policy == recursive {
			labels = []corev1.SELinuxOptions{{}}
		}
		for _, label := range labels {
			if mounted {
				uses = append(uses, use{Case: c, mounting: mounting{label, policy}, storage: behind, volume: volume.Name})
			}
		}
	}
	return uses
}

func (c *Case) changePolicy() corev1.PodSELinuxChangePolicy {
	fallback := mountOption
	if c.Project.Labels[policyLabel] == string(recursive) {
		fallback = recursive
	}
	return ptr.Deref(scc.PodContext(&c.Pod.Spec).SELinuxChangePolicy, fallback)
}

// labelsConflict lets an empty user, role or type match any. Levels must be the same text.
func labelsConflict(a, b corev1.SELinuxOptions) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return a.Level != b.Level || differ(a.User, b.User) || differ(a.Role, b.Role) || differ(a.Type, b.Type)
}

func describe(label corev1.SELinuxOptions) string {
	if label == (corev1.SELinuxOptions{}) {
		return "none"
	}
	return label.User + ":" + label.Role + ":" + label.Type + ":" + label.Level
}

func (u use) conflict(rule string, other use, what, ours, theirs string) {
	finding := report.Finding{
		Rule: rule, Severity: report.Error, Location: u.Locate(u.VolumeField(u.volume)), Advice: seLinuxCure,
		Message:  fmt.Sprintf("%s is shared with %s under another %s, so the two cannot start on one node", u.name, other.Workload, what),
		Evidence: slices.Concat(u.quote(what, ours), other.quote(what, theirs)),
	}
	if other.Case == u.Case {
		finding.Message = fmt.Sprintf("the pod's containers mount %s under more than one %s", u.name, what)
	}
	if u.support == assumed {
		finding.Severity = report.Warning
		finding.Advice += " The input does not show the storage driver, so it is assumed to mount with a context; add its StorageClass and CSIDriver to know."
	}
	u.add(finding)
}

func (u use) quote(what, value string) []report.Evidence {
	return quote(u.Location, "%s, under SCC %s, has %s %s", u.Workload, cmp.Or(u.Decision.SCC, u.Least), what, value)
}
