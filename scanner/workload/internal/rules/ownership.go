package rules

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/patch"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	claimUIDChange     = report.Rule{Name: "claim-uid-change", Severity: report.Warning, Summary: "A claim may hold data of another UID than the one that will use it"}
	fsGroupVolumesOnly = report.Rule{Name: "fsgroup-volumes-only", Severity: report.Info, Summary: "fsGroup is set, but changes nothing in the image"}
	rootInitChown      = report.Rule{Name: "root-init-chown", Severity: report.Warning, Summary: "An init container runs chown, which needs root"}
)

func (c *Case) claimOwners() {
	input := cmp.Or(c.Unpatched, c)
	if c.Cluster.Live && !c.Project.Assumed && c.Decision.Admitted() { // it has run under the assigned UID all along
		return
	}
	for _, use := range patch.ClaimsChangingHands(input.Workload, c.Judged) {
		old, keep := "the image's user", "Keep the UID: name it in runAsUser, and"
		if use.Before != nil {
			old, keep = fmt.Sprint("UID ", *use.Before), "Keep the UID:"
		}
		keeping := "nonroot-v2"
		if ptr.Deref(use.Before, -1) == 0 {
			keeping = "anyuid"
		} else if !c.Cluster.Release.AtLeast(4, 11) {
			keeping = "nonroot"
		}
		reown := "Or " + c.reownAdvice(use)
		if c.Withheld != nil {
			reown += ", and patch with --change-uid. A new, empty claim needs only that flag"
		}
		c.add(report.Finding{
			Rule: claimUIDChange.Name, Severity: input.warningIfRejected(), Cure: report.CurePerson, Path: use.Path,
			Location: c.Locate(c.VolumeField(use.Volume), "securityContext.runAsUser"),
			Message:  fmt.Sprintf("claim %s may hold data of %s, but under %s container %s gets another UID", use.Claim, old, c.JudgedUnder, use.Container),
			Advice:   fmt.Sprintf("fsGroup does not change the owner of files, and programs such as PostgreSQL check it.\n1. %s %s\n2. %s.", keep, c.grantCommand(keeping), reown),
		})
	}
}

func (c *Case) reownAdvice(use patch.ClaimUse) string {
	uid := "UID"
	if !c.Project.Assumed {
		uid = fmt.Sprint(c.Project.Allocation.UIDs.Min)
	}
	advice := "re-own the data: stop the pods, run " + shellquote.Join("chown", "-R", uid, cmp.Or(use.Path, "PATH")) + " on the claim in a pod that is root"
	if c.Project.Assumed {
		advice += " (UID is the first of the namespace's range)"
	}
	return advice
}

func (c *Case) rootInit() {
	for i := range c.Pod.Spec.InitContainers {
		container := &c.Pod.Spec.InitContainers[i]
		if runs, _ := manifest.Chown(container); !runs {
			continue
		}
		uid := scc.Effective(&c.Pod.Spec, container).RunAsUser
		finding := report.Finding{
			Rule: rootInitChown.Name, Severity: report.Warning, Location: c.Locate(fmt.Sprintf("initContainers[%d]", i)),
			Advice: "Remove it. The fsGroup that " + c.Cluster.Release.Default() + " assigns makes volumes writable, and uidready fix does so for the image's own paths.",
		}
		switch {
		case ptr.Deref(uid, 0) != 0:
			finding.Message = fmt.Sprintf("init container %s runs chown as UID %d, but only root may give files away", container.Name, *uid)
		case !c.Decision.Admitted():
			finding.Message = fmt.Sprintf("init container %s runs chown as root, which is refused", container.Name)
		default:
			finding.Severity = report.Info
			finding.Message = fmt.Sprintf("init container %s runs chown, and needs an SCC that allows root for that", container.Name)
		}
		c.add(finding)
	}
}

func (c *Case) fsGroup() {
	if len(c.Template.Spec.Volumes)+len(c.ClaimTemplates) == 0 {
		c.blameFSGroup("this pod has none")
	}
}

// blameFSGroup says, if the manifest sets fsGroup, why that does not help.
func (c *Case) blameFSGroup(why string) {
	said := slices.ContainsFunc(c.Findings, func(f report.Finding) bool { return f.Rule == fsGroupVolumesOnly.Name })
	if fsGroup := scc.PodContext(&c.Template.Spec).FSGroup; fsGroup != nil && !said {
		c.add(report.Finding{
			Rule: fsGroupVolumesOnly.Name, Severity: report.Info, Location: c.Locate("securityContext.fsGroup"),
			Message: fmt.Sprintf("fsGroup %d changes the ownership of volumes only, and %s", *fsGroup, why),
			Advice:  "The image's own files keep their owner and mode: repair those with uidready fix.",
		})
	}
}
