package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/provenance"
	"github.com/uidready/uidready/scanner/report"
)

// containerfileFlag is --containerfile.
type containerfileFlag struct{ name string }

const locateUsage = "give each finding the line that caused it in `FILE`, the Containerfile or Dockerfile that built the image"

func (f *containerfileFlag) register(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&f.name, "containerfile", "", usage)
	markFile(cmd.Flags(), "containerfile")
	// It belongs to one image, and it changes what fix writes.
	annotate(cmd.Flags(), "containerfile", commandLineNote)
}

func (f *containerfileFlag) read() (*provenance.File, error) {
	file, err := provenance.Read(f.name)
	if err != nil {
		return nil, fmt.Errorf("--containerfile: %w", err)
	}
	return file, nil
}

// locate makes a batch match each image to the file before it judges it, if there is a file.
func (f *containerfileFlag) locate(batch *scanner.Batch) error {
	if f.name == "" {
		return nil
	}
	file, err := f.read()
	judge := batch.Judge
	if judge == nil {
		judge = scanner.Judge
	}
	batch.Judge = func(ctx context.Context, image *layers.Snapshot, options scanner.Options) (report.Image, error) {
		build, err := file.Match(image)
		if err != nil {
			return report.Image{}, err
		}
		result, err := judge(ctx, image, options)
		result.Findings = build.Locate(result.Findings)
		return result, err
	}
	return err
}

// printDiff is fix --containerfile. The diff has standard output to itself.
func (f *containerfileFlag) printDiff(inv *invocation, targets []scanner.Target, options fixups.Options) error {
	if len(targets) == 0 || slices.ContainsFunc(targets, func(other scanner.Target) bool { return other.Reference != targets[0].Reference }) {
		return usageError(inv.cmd, "--containerfile is the file of one image; name that image alone")
	}
	if targets[0].Platform == "all" {
		return usageError(inv.cmd, "--containerfile makes the diff for one platform; give --platform OS/ARCH")
	}
	file, err := f.read()
	if err != nil {
		return err
	}
	var result report.Report
	patch, images, err := fixups.Patch(inv.cmd.Context(), inv.client, targets, file, options)
	if err != nil {
		result.Images = []report.Image{targets[0].Unreadable(err)}
		return inv.finishTo(inv.cmd.ErrOrStderr(), &result)
	}
	name, elsewhere := nameInDiff(f.name)
	diff := patch.Diff(name)
	if result.Images = images; diff != "" {
		where := cmp.Or(elsewhere, "this directory")
		result.Notices = []report.Notice{{Severity: report.Info, Message: "the diff is on standard output: give it to git apply in " + where + ", and build the image again"}}
	}
	inv.progress.stop()
	if _, err := io.WriteString(inv.cmd.OutOrStdout(), diff); err != nil {
		return fmt.Errorf("writing the diff: %w", err)
	}
	return inv.finishTo(inv.cmd.ErrOrStderr(), &result)
}

// nameInDiff returns the path by which git apply finds a file from the working directory. It follows no link and
// takes no path outside that directory, so for such a file the diff has to be applied elsewhere.
func nameInDiff(name string) (relative, elsewhere string) {
	resolve := func(name string) string {
		name, _ = filepath.Abs(name) // A failure leaves a name that the next steps refuse.
		resolved, _ := filepath.EvalSymlinks(name)
		return cmp.Or(resolved, name)
	}
	here, _ := os.Getwd()
	file := resolve(name)
	relative, err := filepath.Rel(resolve(here), file)
	if err != nil || !filepath.IsLocal(relative) {
		return filepath.Base(file), filepath.Dir(file)
	}
	return filepath.ToSlash(relative), ""
}
