package rules

import (
	"fmt"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload/internal/podcontext"
	"github.com/uidready/uidready/scanner/workload/internal/scc"
)

var emptyDirHidesFiles = report.Rule{Name: "emptydir-hides-files", Severity: report.Warning, Summary: "An emptyDir covers files of the image"}

// emptyDirAdvice goes with every finding about a covered directory.
const emptyDirAdvice = "Unlike a Docker volume, an emptyDir does not start as a copy of the image's directory. " +
	"Make the directory writable with uidready fix and drop the mount, or copy the files in with an init container."

func isScratch(dir string) bool { return pathkind.IsScratch(dir) || rootfs.Within(dir, "/dev") }

// guessHidden stands in for a look at the image: it names the empty mounts that lie where images keep code and settings.
func (c *Case) guessHidden(field string, emptyDirs []string) {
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

// fromImages adds what the results for the images show about the pod's settings.
func (c *Case) fromImages() {
	if c.ImagesSkipped {
		describer := podcontext.Describer{Inventory: c.Cluster.Inventory, Namespace: c.Namespace, Pod: c.Pod}
		for field, container := range scc.Containers(&c.Pod.Spec) {
			c.guessHidden(field, describer.EmptyDirs(container))
		}
	}
	for _, ran := range c.Images {
		for _, finding := range ran.Findings {
			if IsAboutPod(finding) {
				finding.Message, finding.Location = "in container "+ran.User.Container+", "+finding.Message, ran.User.Location
				c.add(finding)
			} else if finding.Rule == "unwritable-path" && finding.Severity == report.Error {
				c.blameFSGroup("does not open " + finding.Path + " in container " + ran.User.Container)
			}
		}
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
		findings = append(findings, report.Finding{
			Rule: emptyDirHidesFiles.Name, Severity: report.Warning, Path: mount.Path, Advice: emptyDirAdvice,
			Message: fmt.Sprintf("the emptyDir at %s hides the image's %s", mount.Path, shorten.List(files, 1)),
		})
	}
	return findings
}
