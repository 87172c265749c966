package cli

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/output"
	"github.com/uidready/uidready/cmd/internal/relocate"
	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
)

const defaultKustomizeFile = "uidready-images.yaml"

var isDigest = regexp.MustCompile(`\Asha256:[0-9a-f]{64}\s*\z`).Match

// plan records the files that a repair reads and writes, and refuses a destination that holds something else.
func (f *fixFlags) plan(inv *invocation) error {
	if err := f.checkDestination(inv.cmd); err != nil {
		return err
	}
	for _, value := range f.copies {
		// The destination is absolute, and the source may begin with a drive letter.
		at := strings.LastIndex(value, ":/")
		if at < 1 {
			return usageError(inv.cmd, "--copy %q: write SRC:DEST, with an absolute DEST, such as app.conf:/etc/app.conf", value)
		}
		f.parsedCopies = append(f.parsedCopies, fixups.Copy{Source: value[:at], Destination: value[at+1:]})
		inv.readsFiles("copy", value[:at])
	}
	inv.files.Writes(output.File{Flag: "digestfile", Name: f.digestFile, Kind: "digest", IsEarlier: isDigest})
	inv.files.Writes(output.File{Flag: "kustomize-file", Name: f.kustomizeFile(), Kind: "map of images", IsEarlier: relocate.IsKustomization})
	if f.to == "" {
		return nil
	}
	inv.files.WritesImage("to", layers.Paths(f.to), imageArgument)
	return layers.CheckReplaceable(inv.cmd.Context(), f.to, inv.cmd.Flags().Args()...)
}

func (f *fixFlags) checkDestination(cmd *cobra.Command) error {
	switch {
	case f.containerfile.name != "":
		if f.to+f.toPrefix+f.digestFile+f.kustomize != "" {
			return usageError(cmd, "--containerfile prints a diff and writes no image; leave out --to, --to-prefix, --digestfile and --kustomize-file")
		}
	case f.to != "":
		if cmd.Flags().Changed("to-prefix") {
			return usageError(cmd, "--to and --to-prefix exclude each other")
		}
	case f.toPrefix == "" && !f.dryRun:
		return usageError(cmd, "say where the repaired image goes with --to IMAGE, get a diff with --containerfile FILE, or see the plan with --dry-run")
	case f.toPrefix != "" && f.digestFile != "":
		return usageError(cmd, "--digestfile holds one digest; with --to-prefix, the digests are in the file of --kustomize-file")
	}
	return nil
}

func (f *fixFlags) kustomizeFile() string {
	switch {
	case f.dryRun:
		return ""
	case f.toPrefix != "":
		return cmp.Or(f.kustomize, defaultKustomizeFile)
	}
	return f.kustomize
}
