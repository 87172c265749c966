package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/output"
	"github.com/uidready/uidready/cmd/internal/relocate"
	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

func newFixCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix [flags] IMAGE --to IMAGE [-- ARG...]",
		Short: "Repair an image with one small layer",
		Long: `Repair an image with one small layer, then scan the result and report what remains
and what the pod must set. It needs no daemon and no root, and runs nothing
unless --verify is given. With --containerfile it writes no image, and prints a diff
that makes the same repair in the build.

No account that the image runs as loses access, and system files stay closed.
The same input gives the same digest; with nothing to change, --to copies the image,
and --to-prefix leaves it where it is.
Exit code 1 means that findings remain in the result, which was written.`,
		Example: `  uidready fix quay.io/shop/web:1.4 --to quay.io/shop/web:1.4-uid
  uidready fix docker-daemon:web:dev --containerfile Dockerfile | git apply
  uidready fix quay.io/shop/web:1.4 --dry-run --writable /app/data
  uidready fix postgres:17 --to oci:out:pg --set-env PGDATA=/var/lib/postgresql/data/pgdata
  uidready fix --manifests k8s/ -n shop --to-prefix registry.example.com/fixed
  uidready fix --images-from images.txt --to-prefix registry.example.com/fixed`,
	}
	inv := newInvocation(cmd, withAll)
	var f fixFlags
	f.register(cmd)
	inv.addManifestFlags(cmd)
	inv.planFiles = f.plan
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := f.options(inv)
		if err != nil {
			return err
		}
		// Only a run needs Secrets. Without them the repair is the one that the audit's report gives.
		inv.manifests.UIDRange, inv.manifests.ReadSecrets, inv.manifests.Skip = f.trial.given.UIDRange, f.verify, []string{f.kustomizeFile()}
		targets, err := inv.targets(cmd.Context(), args)
		if err != nil {
			return err
		}
		if names, _ := splitAtDash(cmd, args); len(names) > 0 && len(inv.images.reports)+len(inv.manifests.Paths) > 0 {
			if targets, err = podsOfNamed(cmd, targets, names); err != nil {
				return err
			}
		}
		if f.verify {
			defer outlastSignals()()
		}
		if f.containerfile.name != "" {
			return f.containerfile.printDiff(inv, targets, options)
		}
		if f.toPrefix != "" {
			return f.repairFleet(inv, targets, options)
		}
		return f.repairOne(inv, targets, options)
	}
	return cmd
}

// podsOfNamed narrows the targets of a report or of manifests to the images that the arguments name, whose own targets come first.
func podsOfNamed(cmd *cobra.Command, targets []scanner.Target, names []string) ([]scanner.Target, error) {
	var kept []scanner.Target
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		matches := slices.DeleteFunc(slices.Clone(targets), func(target scanner.Target) bool {
			return target.Reference != name && target.Requested != name
		})
		if len(matches) < 2 {
			return nil, usageError(cmd, "the input of --from-report or --manifests has no image %q; spell it as it stands there", scanner.Mask(name))
		}
		kept = append(kept, matches[1:]...)
	}
	return kept, nil
}

func (f *fixFlags) repairOne(inv *invocation, targets []scanner.Target, options fixups.Options) error {
	var jobs []fixups.Job
	for _, target := range targets {
		at := slices.IndexFunc(jobs, func(job fixups.Job) bool { return job.Targets[0].Reference == target.Reference })
		if at < 0 {
			at, jobs = len(jobs), append(jobs, fixups.Job{Destination: f.to})
		}
		jobs[at].Targets = append(jobs[at].Targets, target)
	}
	if len(jobs) > 1 && f.to != "" {
		return usageError(inv.cmd, "--to names one destination, and there are %d images; use --to-prefix REGISTRY/PATH", len(jobs))
	}
	if len(jobs) != 1 {
		results, err := fixups.RepairAll(inv.cmd.Context(), inv.client, jobs, options)
		return f.report(inv, results, err)
	}
	result, err := fixups.Repair(inv.cmd.Context(), inv.client, jobs[0], options)
	if err != nil {
		return inv.finish(&report.Report{Images: []report.Image{targets[0].Unreadable(err)}})
	}
	if f.digestFile != "" && !f.dryRun {
		err = output.Write(f.digestFile, []byte(result.Digest))
	}
	return f.report(inv, []fixups.Result{result}, err)
}

func (f *fixFlags) repairFleet(inv *invocation, targets []scanner.Target, options fixups.Options) error {
	jobs, err := relocate.Jobs(relocate.Naming{Prefix: f.toPrefix, Flat: f.flatNames}, targets)
	if err != nil {
		return usageError(inv.cmd, "--to-prefix: %v", err)
	}
	results, err := fixups.RepairAll(inv.cmd.Context(), inv.client, jobs, options)
	if err != nil {
		return err
	}
	return f.report(inv, results, nil)
}

// report writes the map of the new names and the report. failure is an error that came up after the images were written.
func (f *fixFlags) report(inv *invocation, results []fixups.Result, failure error) error {
	var document report.Report
	written := false
	for _, result := range results {
		document.Images = append(document.Images, result.Images...)
		written = written || result.Digest != ""
	}
	// An interrupted or wholly failed run must not replace the map of an earlier one.
	if file := f.kustomizeFile(); file != "" && written && inv.cmd.Context().Err() == nil {
		err := output.Update(file, func(earlier []byte) ([]byte, error) { return relocate.Kustomization(earlier, results) })
		if failure = errors.Join(failure, err); err == nil {
			document.Notices = append(document.Notices, report.Notice{
				Severity: report.Info, Message: "the map from old names to new digests, for a kustomization.yaml, is in " + file,
			})
		}
	}
	if failure != nil {
		document.Notices = append(document.Notices, report.Notice{Severity: report.Error, Message: failure.Error()})
	}
	return inv.finish(&document)
}
