package rules

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var (
	fsGroupVolumesOnly = report.Rule{Name: "fsgroup-volumes-only", Severity: report.Info, Summary: "fsGroup is set, but changes nothing in the image"}
	rootInitChown      = report.Rule{Name: "root-init-chown", Severity: report.Warning, Summary: "An init container runs chown, which needs root"}
)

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
