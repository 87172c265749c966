package traps

import (
	"fmt"
	"path"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/manifest"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

func (c *Case) rootInit() {
	for i := range c.Pod.Spec.InitContainers {
		container := &c.Pod.Spec.InitContainers[i]
		if runs, _ := manifest.Chown(container); !runs {
			continue
		}
		uid := scc.Effective(&c.Pod.Spec, container).RunAsUser
		finding := report.Finding{
			Rule: RootInitChown, Severity: report.Warning, Location: c.Locate(fmt.Sprintf("initContainers[%d]", i)),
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
		c.Add(finding)
	}
}

func (c *Case) fsGroup() {
	if len(c.Template.Spec.Volumes)+len(c.ClaimTemplates) == 0 {
		c.BlameFSGroup("this pod has none")
	}
}

// BlameFSGroup says, if the manifest sets fsGroup, why that does not help.
func (c *Case) BlameFSGroup(why string) {
	said := slices.ContainsFunc(c.Findings, func(f report.Finding) bool { return f.Rule == FSGroupVolumesOnly })
	if fsGroup := scc.PodContext(&c.Template.Spec).FSGroup; fsGroup != nil && !said {
		c.Add(report.Finding{
			Rule: FSGroupVolumesOnly, Severity: report.Info, Location: c.Locate("securityContext.fsGroup"),
			Message: fmt.Sprintf("fsGroup %d changes the ownership of volumes only, and %s", *fsGroup, why),
			Advice:  "The image's own files keep their owner and mode: repair those with uidready fix.",
		})
	}
}

// EmptyDirAdvice goes with every finding of EmptyDirHidesFiles.
const EmptyDirAdvice = "Unlike a Docker volume, an emptyDir does not start as a copy of the image's directory. " +
	"Make the directory writable with uidready fix and drop the mount, or copy the files in with an init container."

// IsScratch reports whether programs expect a directory to start empty, whatever the image has there.
func IsScratch(dir string) bool {
	return slices.ContainsFunc([]string{"/tmp", "/var/tmp", "/run", "/var/run", "/var/cache", "/var/log", "/dev"},
		func(scratch string) bool { return rootfs.Within(dir, scratch) }) ||
		slices.Contains([]string{"tmp", "temp", "log", "logs", "cache", ".cache", "run", "work"}, path.Base(dir))
}

// GuessHidden stands in for a look at the image: it names the empty mounts that lie where images keep code and settings.
func (c *Case) GuessHidden(field string, emptyDirs []string) {
	for _, mount := range emptyDirs {
		shipped := slices.ContainsFunc([]string{"/etc", "/usr", "/opt", "/app", "/var/www"}, func(dir string) bool { return rootfs.Within(mount, dir) })
		if shipped && !IsScratch(mount) {
			c.Add(report.Finding{
				Rule: EmptyDirHidesFiles, Severity: report.Info, Location: c.Locate(field + ".volumeMounts"), Path: mount, Advice: EmptyDirAdvice,
				Message: fmt.Sprintf("the emptyDir at %s hides any files that the image has there", mount),
			})
		}
	}
}
