package patch

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

// ClaimUse is a claim whose container runs under another UID than its manifest gave it.
type ClaimUse struct {
	// Volume and Path are empty where an operator decides on them.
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
	changed := slices.DeleteFunc(slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers), func(container corev1.Container) bool {
		return ptr.Equal(before[container.Name], scc.Effective(&pod.Spec, &container).RunAsUser)
	})
	add := func(container, claim, volume, path string) {
		if claim != "" && !slices.ContainsFunc(uses, func(use ClaimUse) bool { return use.Volume == volume }) {
			uses = append(uses, ClaimUse{claim, volume, path, container, before[container]})
		}
	}
	for _, container := range changed {
		for _, mount := range container.VolumeMounts {
			add(container.Name, claimOf(&pod.Spec, mount.Name), mount.Name, mount.MountPath)
		}
		for _, device := range container.VolumeDevices {
			add(container.Name, claimOf(&pod.Spec, device.Name), device.Name, device.DevicePath)
		}
	}
	// An operator mounts claims that its resource does not show mounted.
	if len(uses) == 0 && len(changed) > 0 && w.IsCustom() {
		for _, volume := range pod.Spec.Volumes {
			add(changed[0].Name, claimOf(&pod.Spec, volume.Name), volume.Name, "")
		}
		if len(uses) == 0 && w.Storage != "" {
			add(changed[0].Name, "from "+w.Storage, "", "")
		}
	}
	return uses
}

// claimOf names the claim behind a volume, or returns "" if that holds no earlier data.
func claimOf(spec *corev1.PodSpec, name string) string {
	switch volume := manifest.Volume(spec, name); {
	case volume == nil: // an operator adds it, often as a claim
		return name
	case volume.PersistentVolumeClaim != nil:
		return cmp.Or(volume.PersistentVolumeClaim.ClaimName, name)
	case volume.Ephemeral != nil:
		if claim := volume.Ephemeral.VolumeClaimTemplate; claim != nil && (claim.Spec.DataSource != nil || claim.Spec.DataSourceRef != nil) {
			return name
		}
	}
	return ""
}

// GuardClaims adds a risk for each claim whose UID the patch changes.
func (p *Patch) GuardClaims() {
	for _, use := range ClaimsChangingHands(p.Workload, p.Pod) {
		p.risk(report.CurePerson, "change the UID of container %s: claim %s may hold data of the old one", use.Container, use.Claim)
	}
}

// GuardCommand stands in for GuardImage where no image is read. It adds a risk if the command in the manifest takes root.
func (p *Patch) GuardCommand(container *corev1.Container) {
	p.guardRoot(container, "it", manifest.RootCommand(container))
}

// guardHooks covers the hooks and probes, which no scan reads. The kubelet kills a container whose postStart fails.
func (p *Patch) guardHooks(container *corev1.Container) {
	if program := manifest.RootHook(container); program != "" {
		p.guardRoot(container, "a hook or probe", program)
	} else if manifest.WorksAtStart(container) && losesRoot(p.contexts(container.Name)) {
		p.risk(report.CurePerson, "take root from container %s: its postStart hook may need it; if it does not, remove runAsUser yourself", container.Name)
	}
}

// losesRoot reports whether a patch removes a container's "runAsUser: 0".
func losesRoot(before, after corev1.SecurityContext) bool {
	return ptr.Deref(before.RunAsUser, -1) == 0 && after.RunAsUser == nil
}

// contexts returns a container's settings before and after the patch.
func (p *Patch) contexts(container string) (before, after corev1.SecurityContext) {
	of := func(spec *corev1.PodSpec) corev1.SecurityContext {
		return scc.Effective(spec, scc.Container(spec, container))
	}
	return of(&p.Workload.Template.Spec), of(&p.Template.Spec)
}

func (p *Patch) guardRoot(container *corev1.Container, caller, program string) {
	if program != "" && ptr.Deref(scc.Effective(&p.Pod.Spec, container).RunAsUser, 0) != 0 {
		p.risk(report.CureAdmin, "run container %s under an assigned UID: %s calls %s, which takes root", container.Name, caller, program)
	}
}

// GuardImage adds a risk if a container, as the patch leaves it, has an error that neither a repair nor a pod setting cures.
func (p *Patch) GuardImage(container string, image report.Image) {
	if image.Verdict == report.Failed {
		p.GuardCommand(scc.Container(&p.Pod.Spec, container))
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

// AwaitRepair adds a risk if a container loses root or a capability, and its image as it is named now then fails.
func (p *Patch) AwaitRepair(container string, image report.Image) {
	before, after := p.contexts(container)
	added := func(capabilities *corev1.Capabilities) int {
		return len(ptr.Deref(capabilities, corev1.Capabilities{}).Add)
	}
	loses := losesRoot(before, after) || added(after.Capabilities) < added(before.Capabilities)
	if cure := report.CureOf(image.Findings); loses && (cure == report.CureFix || cure == report.CurePod) {
		p.risk(report.CurePod, "take the rights of root from container %s, whose image then fails: run uidready fix first, and patch with --fixed", container)
	}
}
