// Package containerfile spells a plan as the instructions that make the same changes in a build:
// as lines to append, or as a patch to the file that built the image.
package containerfile

import (
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
)

// Lines returns the instructions to append to the image's Containerfile. imageUser is the USER that it ends with.
func Lines(p *plan.Plan, edits []plan.Edit, settings []plan.Setting, imageUser string) []string {
	lines := newScript(p.Tree, edits, backslash).lines()
	if p.Tree.Resolve("/bin/sh").Node == nil && slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "RUN ") }) {
		return withoutShell(edits)
	}
	asRoot := len(lines) > 0 && !isRoot(imageUser)
	if asRoot {
		lines = slices.Insert(lines, 0, "USER 0")
	}
	lines = append(warnings(p, edits), lines...)
	user := ""
	if asRoot {
		user = imageUser
	}
	for _, setting := range settings {
		if setting.Name == "" {
			user = setting.After
		} else {
			lines = append(lines, backslash.instruction("ENV", setting.Name+"=", setting.After))
		}
	}
	if user != "" {
		lines = append(lines, backslash.instruction("USER", "", user))
	}
	return lines
}

// withoutShell stands in for lines that would take a new stage, which cannot be appended.
func withoutShell(edits []plan.Edit) []string {
	more := "."
	if len(edits) > 1 {
		more = " and other paths."
	}
	return []string{
		comment("The image has no shell, so no RUN can prepare ", edits[len(edits)-1].Path, more),
		"# uidready fix --containerfile FILE prints a diff that needs none.",
	}
}

func isRoot(user string) bool {
	return slices.Contains([]string{"", "0", "root", "0:0", "root:root"}, user)
}

// volumesAbove returns the volumes that hold a changed path. Some builders discard what a RUN does there.
func volumesAbove(tree *rootfs.Tree, volumes []string, edits ...plan.Edit) []string {
	return slices.DeleteFunc(slices.Clone(volumes), func(volume string) bool {
		top := tree.Resolve(volume).Path
		return !slices.ContainsFunc(edits, func(edit plan.Edit) bool { return rootfs.Within(edit.Path, top) })
	})
}

func warnings(p *plan.Plan, edits []plan.Edit) []string {
	var lines []string
	for _, volume := range volumesAbove(p.Tree, p.Config.Volumes, edits...) {
		lines = append(lines, comment("Warning: a builder may discard what a RUN changes below VOLUME ", volume, "."),
			"# Put these lines before that VOLUME line. If the base image has it, use uidready fix in their place.")
	}
	return append(lines, capabilityWarnings(edits)...)
}

func capabilityWarnings(edits []plan.Edit) (lines []string) {
	for _, edit := range edits {
		if edit.After != nil && edit.After.Xattrs[rootfs.CapabilityXattr] != "" {
			lines = append(lines, comment("Warning: chown strips the file capability of ", edit.Path, "; set it again with setcap."))
		}
	}
	return lines
}
