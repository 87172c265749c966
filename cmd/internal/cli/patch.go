package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

func newPatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch [flags] PATH...|-",
		Short: "Apply the safe cures to manifests, so that OpenShift admits their pods",
		Long: `Read manifests as audit does, and write them to standard output with the safe
cures applied. An object that needs no change comes out as it went in.
With - it also serves as a post-renderer for Helm, and a function for kustomize;
docs/manifests.md has the commands.

The report is on the manifests as written, and goes to standard error or to -o.
The exit code is 0 whenever the manifests were written: the gate is audit.`,
		Example: `  uidready patch ./chart -n shop --fixed fixed.json > openshift.yaml
  helm template shop ./chart -n shop | uidready patch - -n shop | oc apply -n shop -f -
  uidready patch overlays/prod --skip-images -o patch.html > openshift.yaml`,
	}
	var f auditFlags
	f.define(cmd.Flags())
	fixed := cmd.Flags().StringArray("fixed", nil, "use the images that a fix wrote, by its JSON `REPORT`, and add what they need from the pod (repeatable)")
	markFile(cmd.Flags(), "fixed")
	inv := newInvocation(cmd, withRegistry|withPod|withReport)
	cmd.Flags().Lookup("format").Usage = strings.Replace(cmd.Flags().Lookup("format").Usage, "output", "error", 1)
	inv.planFiles = f.emit.plan
	addChartFlags(cmd, &f.options.Chart)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := readFunctionConfig(cmd, args); err != nil {
			return err
		}
		return inv.prepare(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError(cmd, "name manifest files or directories, or - for standard input")
		}
		var err error
		if f.options.Fixed, err = readFixed(cmd, *fixed); err != nil {
			return err
		}
		result, err := f.audit(cmd, args)
		if err != nil {
			return err
		}
		if unread := slices.Clone(result.Unread()); len(unread) > 0 {
			for i := range unread {
				unread[i].Severity = report.Error
			}
			problems := render.Problems(&report.Report{Notices: unread})
			return fmt.Errorf("%s\nNo manifests were written", strings.Join(problems, "\n"))
		}
		return inv.finishPatch(result, f.scan(inv, result))
	}
	return cmd
}

func readFixed(cmd *cobra.Command, files []string) (*report.Report, error) {
	if len(files) == 0 {
		return nil, nil
	}
	fixed := &report.Report{}
	for _, file := range files {
		one, err := readReport(file, cmd.InOrStdin())
		if err != nil {
			return nil, fmt.Errorf("--fixed: %w", err)
		}
		fixed.Images = append(fixed.Images, one.Images...)
	}
	return fixed, nil
}

// finishPatch writes the manifests last, so that a run that fails leaves nothing to deploy.
func (inv *invocation) finishPatch(result *workload.Result, audited *report.Report) error {
	patched, err := result.Manifests()
	if err != nil {
		return err
	}
	result.Patched(audited)
	out := inv.cmd.ErrOrStderr()
	if len(inv.output.files) > 0 && !inv.cmd.Flags().Changed("format") {
		out = io.Discard
	}
	if err := inv.finishTo(out, audited); err != nil && !errors.As(err, new(exitCode)) {
		return err
	}
	if _, err := inv.cmd.OutOrStdout().Write(patched.YAML); err != nil {
		return fmt.Errorf("writing the manifests: %w", err)
	}
	if inv.output.format == "text" {
		fmt.Fprintf(out, "\nThe manifests went to standard output, with %d of %d workloads changed. The input is as it was.\n", patched.Workloads, len(audited.Workloads))
		if audited.Gate.Outcome != report.GatePassed {
			fmt.Fprintln(out, "As they are, they do not pass uidready audit. The report above says what is left.")
		}
	}
	return nil
}
