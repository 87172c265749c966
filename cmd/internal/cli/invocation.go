package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/config"
	"github.com/uidready/uidready/cmd/internal/output"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

// flagGroups selects the common flags that a command takes.
type flagGroups int

const (
	withRegistry  flagGroups = 1 << iota // logins, TLS, the cache, --jobs, --timeout and --map-image
	withPod                              // --profile, --platform, --recipes, --writable and what the pod sets
	withImageList                        // --images-from, --from-report, --all-tags, --catalog and --shard
	withReport                           // --format, --output and the gate

	withAll = withRegistry | withPod | withImageList | withReport
)

// invocation is one run of a command: the flags that several commands take, and what follows from them.
// A command makes its targets with targets or targetInPod, works on them with
// client and batch, and returns what finish makes of its report.
type invocation struct {
	cmd      *cobra.Command
	groups   flagGroups
	registry registryFlags
	pod      podFlags
	images   imageFlags
	output   outputFlags
	gate     gateFlags
	// manifests is for the commands that call addManifestFlags, and notices are what reading them gave.
	manifests workload.Options
	notices   []report.Notice

	// files are what the command reads and writes. planFiles, unless nil, adds those of its own flags.
	files     output.Plan
	planFiles func(*invocation) error

	configName string
	config     *config.File
	client     *layers.Client
	progress   *progress
	// unlisted are the results for repositories and catalogs that could not be listed.
	unlisted []report.Image
	// named are the images that targets were made for, and typedRules counts the command line's --map-image rules.
	named      []string
	typedRules int
}

// newInvocation gives cmd the groups' flags, and a PreRunE that reads the
// config file and refuses bad values and harmful outputs before any work is done.
func newInvocation(cmd *cobra.Command, groups flagGroups) *invocation {
	inv := &invocation{cmd: cmd, groups: groups}
	cmd.Flags().StringVar(&inv.configName, "config", "", "read defaults and waivers from `FILE` (default "+defaultConfigName+", if it exists)")
	markFile(cmd.Flags(), "config")
	annotate(cmd.Flags(), "config", commandLineNote)
	if groups&withRegistry != 0 {
		addUnder(cmd, registryHeading, inv.registry.define)
	}
	if groups&withPod != 0 {
		addUnder(cmd, podHeading, inv.pod.define)
	}
	if groups&withImageList != 0 {
		addUnder(cmd, imagesHeading, inv.images.define)
	}
	if groups&withReport != 0 {
		addUnder(cmd, reportHeading, inv.output.define)
		addUnder(cmd, reportHeading, inv.gate.define)
	}
	cmd.PreRunE = inv.prepare
	return inv
}

func (inv *invocation) prepare(cmd *cobra.Command, args []string) error {
	if err := refuseDetachedBoolean(cmd, args); err != nil {
		return err
	}
	if err := inv.loadConfig(); err != nil {
		return err
	}
	if inv.groups&withPod != 0 {
		_, containerArgs := splitAtDash(cmd, args)
		if err := inv.pod.prepare(cmd.Flags(), containerArgs, inv.config); err != nil {
			return err
		}
	}
	inv.typedRules = len(inv.registry.mapRules)
	if err := inv.applyDefaults(); err != nil {
		return err
	}
	for _, prepare := range []func() error{inv.registry.prepare, inv.images.prepare, inv.output.prepare, inv.gate.prepare} {
		if err := prepare(); err != nil {
			return err
		}
	}
	inv.planReports()
	if inv.planFiles != nil {
		if err := inv.planFiles(inv); err != nil {
			return err
		}
	}
	if err := inv.checkFiles(args); err != nil {
		return err
	}
	inv.progress = newProgress(cmd.ErrOrStderr())
	if inv.groups&withRegistry != 0 {
		inv.client = layers.NewClient(inv.layerOptions())
	}
	return nil
}

// layerOptions returns the options of client, for a command that needs a second one like it.
func (inv *invocation) layerOptions() layers.Options {
	options := inv.registry.options()
	options.Progress, options.Waiting = inv.progress.layers, inv.progress.waiting
	return options
}

// batch returns how to work through many images.
func (inv *invocation) batch() scanner.Batch {
	return scanner.Batch{Jobs: inv.registry.jobs, Timeout: inv.registry.timeout, Progress: inv.progress.images}
}

// withTimeout applies --timeout to work that no batch bounds.
func (inv *invocation) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if inv.registry.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, inv.registry.timeout)
}

// target returns the image of that name, with what the flags and the config file set for it.
func (inv *invocation) target(name string) scanner.Target {
	return inv.targetInPod(name, report.Pod{}, nil)
}

// targetInPod is target for an image that containers run in a known pod. The flags are laid over the pod.
func (inv *invocation) targetInPod(name string, pod report.Pod, usedBy []report.ContainerRef) scanner.Target {
	inv.named = append(inv.named, name)
	target := scanner.Target{Reference: inv.registry.mapping.Apply(name), UsedBy: usedBy}
	if target.Reference != name {
		target.Requested = name
	}
	target.Options.Pod = pod
	inv.pod.apply(&target)
	return target
}
