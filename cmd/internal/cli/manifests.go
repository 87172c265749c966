package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

// addManifestFlags lets a command take its images, each with its whole pod, from manifests.
func (inv *invocation) addManifestFlags(cmd *cobra.Command) {
	addUnder(cmd, imagesHeading, func(flags *pflag.FlagSet) {
		flags.StringArrayVar(&inv.manifests.Paths, "manifests", nil, "take the images, each with its whole pod, from the manifests in `PATH`: a file, a directory, a chart, an overlay or - (repeatable)")
		flags.StringVarP(&inv.manifests.Namespace, "namespace", "n", "", "with --manifests, put objects that name no `NAMESPACE` in this one")
		flags.StringVar(&inv.manifests.OpenShift, "openshift", "", "with --manifests, admit the pods with the stock SCCs of this `VERSION` (default 4.22)")
		markFile(flags, "manifests")
		// A config file in a checkout must not add images to those that are run or pushed.
		annotate(flags, "manifests", commandLineNote)
	})
	addChartFlags(cmd, &inv.manifests.Chart)
}

// manifestImages returns the images of --manifests. What could not be read there is left for finish to report.
func (inv *invocation) manifestImages(ctx context.Context) ([]scanner.Target, error) {
	if len(inv.manifests.Paths) == 0 {
		if !reflect.ValueOf(inv.manifests.Chart).IsZero() {
			return nil, usageError(inv.cmd, "the flags for Helm need a chart; name it with --manifests")
		}
		return nil, nil
	}
	inv.manifests.Stdin = inv.cmd.InOrStdin()
	result, err := workload.Audit(ctx, inv.manifests)
	if err != nil {
		return nil, fmt.Errorf("--manifests: %w", err)
	}
	if len(result.Targets) == 0 {
		if problems := render.Problems(&report.Report{Notices: result.Notices}); len(problems) > 0 {
			return nil, fmt.Errorf("--manifests: %s", strings.Join(problems, "\n"))
		}
		return nil, errors.New("--manifests: no pod in them names an image; 'uidready audit' on the same input tells what was read")
	}
	inv.notices = result.Notices
	for _, w := range result.Workloads {
		if !w.Admitted {
			inv.notices = append(inv.notices, report.Notice{Severity: report.Warning, Location: w.Location, Message: fmt.Sprintf(
				"%s %s/%s is rejected as it is, so its images count as they would run once it is admitted; 'uidready audit' tells how", w.Kind, w.Namespace, w.Name)})
		}
	}
	return inv.auditedTargets(result), nil
}

// auditedTargets lays the flags over the targets of an audit.
func (inv *invocation) auditedTargets(result *workload.Result) []scanner.Target {
	targets := make([]scanner.Target, len(result.Targets))
	for i, target := range result.Targets {
		targets[i] = inv.targetInPod(target.Reference, target.Options.Pod, target.UsedBy)
		targets[i].SCC = target.SCC
		if !inv.pod.setsProfile() {
			targets[i].Options.Profile = target.Options.Profile
		}
	}
	return targets
}
