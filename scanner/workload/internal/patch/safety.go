package patch

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// ClaimUse is a claim whose container runs under another UID than its manifest gave it.
type ClaimUse struct {
	Claim, Volume, Path, Container string
	// Before is nil where it was the image's user.
	Before *int64
}

// ClaimsChangingHands lists, each once, the claims that pod uses under another UID than w did on a cluster without SCCs.
// fsGroup does not make up for that: it leaves the owner, which programs such as PostgreSQL check.
func ClaimsChangingHands(w *manifest.Workload, pod *corev1.PodTemplateSpec) (uses []ClaimUse) {
	before := map[string]*int64{}
	for _, container := range scc.Containers(&w.Template.Spec) {
		before[container.Name] = scc.Effective(&w.Template.Spec, container).RunAsUser
	}
	// The main containers come first, since the data is theirs.
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if ptr.Equal(before[container.Name], scc.Effective(&pod.Spec, &container).RunAsUser) {
			continue
		}
		for _, mount := range container.VolumeMounts {
			volume := manifest.Volume(&pod.Spec, mount.Name)
			if volume != nil && volume.PersistentVolumeClaim != nil && !slices.ContainsFunc(uses, func(use ClaimUse) bool { return use.Volume == mount.Name }) {
				uses = append(uses, ClaimUse{volume.PersistentVolumeClaim.ClaimName, mount.Name, mount.MountPath, container.Name, before[container.Name]})
			}
		}
	}
	return uses
}

// GuardClaims adds a risk for each claim whose UID the patch changes.
func (p *Patch) GuardClaims() {
	for _, use := range ClaimsChangingHands(p.Workload, p.Pod) {
		p.risk(report.CurePerson, "change the UID of container %s: claim %s may hold data of the old one", use.Container, use.Claim)
	}
}

// GuardCommands stands in for GuardImage where no image is read. It adds a risk for each command of the manifest that takes root.
func (p *Patch) GuardCommands() {
	for _, container := range scc.Containers(&p.Pod.Spec) {
		p.guardCommand(container)
	}
}

func (p *Patch) guardCommand(container *corev1.Container) {
	if program := manifest.RootCommand(container); program != "" && ptr.Deref(scc.Effective(&p.Pod.Spec, container).RunAsUser, 0) != 0 {
		p.risk(report.CureAdmin, "run container %s under an assigned UID: it calls %s, which takes root", container.Name, program)
	}
}

// GuardImage adds a risk if a container, as the patch leaves it, has an error that neither a repair nor a pod setting cures.
func (p *Patch) GuardImage(container string, image report.Image) {
	if image.Verdict == report.Failed {
		p.guardCommand(scc.Container(&p.Pod.Spec, container))
		if p.takesRights {
			p.risk(report.CurePerson, "take the rights of root from container %s: its image was not read, so it may need them", container)
		}
	}
	for _, finding := range image.Findings {
		if finding.Severity == report.Error && finding.Cure == report.CurePerson && finding.Waiver == nil {
			p.risk(report.CurePerson, "run container %s under %s: %s, and uidready fix cannot cure that", container, p.SCC, finding.Message)
			return
		}
	}
}
