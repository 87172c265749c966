package rules

import (
	"fmt"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
)

var emptyDirHidesFiles = report.Rule{Name: "emptydir-hides-files", Severity: report.Warning, Summary: "An emptyDir covers files of the image"}

// emptyDirAdvice goes with every finding about a covered directory.
const emptyDirAdvice = "Unlike a Docker volume, an emptyDir does not start as a copy of the image's directory. " +
	"Make the directory writable with uidready fix and drop the mount, or copy the files in with an init container."

// isScratch reports whether programs expect a directory to start empty, whatever the image has there.
func isScratch(dir string) bool {
	return pathkind.OfDir(dir).Transient() || pathkind.OfPlace(dir).Transient() || rootfs.Within(dir, "/dev")
}

// GuessHidden stands in for a look at the image: it names the empty mounts that lie where images keep code and settings.
func (c *Case) GuessHidden(field string, emptyDirs []string) {
	for _, mount := range emptyDirs {
		shipped := slices.ContainsFunc([]string{"/etc", "/usr", "/opt", "/app", "/var/www"}, func(dir string) bool { return rootfs.Within(mount, dir) })
		if shipped && !isScratch(mount) {
			c.add(report.Finding{
				Rule: emptyDirHidesFiles.Name, Severity: report.Info, Location: c.Locate(field + ".volumeMounts"), Path: mount, Advice: emptyDirAdvice,
				Message: fmt.Sprintf("the emptyDir at %s hides any files that the image has there", mount),
			})
		}
	}
}

// IsAboutPod reports whether an image's finding is one of HiddenFiles, which belongs to the workload.
func IsAboutPod(finding report.Finding) bool { return finding.Rule == emptyDirHidesFiles.Name }

// CheckImage adds what the result for the image of one container shows about the pod's settings.
func (c *Case) CheckImage(user report.ContainerRef, image report.Image) {
	for _, finding := range image.Findings {
		if IsAboutPod(finding) {
			finding.Message, finding.Location = "in container "+user.Container+", "+finding.Message, user.Location
			c.add(finding)
		}
	}
	if i := slices.IndexFunc(image.Findings, func(f report.Finding) bool { return f.Rule == "unwritable-path" && f.Severity == report.Error }); i >= 0 {
		c.blameFSGroup("does not open " + image.Findings[i].Path + " in container " + user.Container)
	}
}

// HiddenFiles finds the emptyDirs that cover files of the image.
func HiddenFiles(tree *rootfs.Tree, mounts []report.Mount) (findings []report.Finding) {
	for _, mount := range mounts {
		if mount.Kind != report.MountEmpty || isScratch(mount.Path) {
			continue
		}
		var files []string
		tree.Walk(tree.Resolve(mount.Path).Path, func(name string, node *rootfs.Node) bool {
			if node.Type == rootfs.File && node.Size > 0 {
				files = append(files, name)
			}
			return true
		})
		if len(files) == 0 {
			continue
		}
		what := files[0]
		if len(files) > 1 {
			what += fmt.Sprintf(" and %d more", len(files)-1)
		}
		findings = append(findings, report.Finding{
			Rule: emptyDirHidesFiles.Name, Severity: report.Warning, Path: mount.Path, Advice: emptyDirAdvice,
			Message: fmt.Sprintf("the emptyDir at %s hides the image's %s", mount.Path, what),
		})
	}
	return findings
}
