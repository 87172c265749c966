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

// flagGroups selects the shared flags that a command takes.
type flagGroups int

const (
	withRegistry  flagGroups = 1 << iota // logins, TLS, the cache, --jobs, --timeout and --map-image
	withPod                              // --profile, --platform, --recipes, --writable and what the pod sets
	withImageList                        // --images-from, --from-report, --all-tags, --catalog and --shard
	withReport                           // --format, --output and the gate

	withAll = withRegistry | withPod | withImageList | withReport
)

// shared holds the flags that several commands take, and what follows from them.
// A command makes its targets with targets or targetInPod, works on them with
// client and batch, and returns what finish makes of its report.
type shared struct {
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
	planFiles func(*shared) error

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

// addSharedFlags gives cmd the groups' flags, and a PreRunE that reads the
// config file and refuses bad values and harmful outputs before any work is done.
func addSharedFlags(cmd *cobra.Command, groups flagGroups) *shared {
	s := &shared{cmd: cmd, groups: groups}
	cmd.Flags().StringVar(&s.configName, "config", "", "read defaults and waivers from `FILE` (default "+defaultConfigName+", if it exists)")
	markFile(cmd.Flags(), "config")
	annotate(cmd.Flags(), "config", commandLineNote)
	if groups&withRegistry != 0 {
		addUnder(cmd, registryHeading, s.registry.define)
	}
	if groups&withPod != 0 {
		addUnder(cmd, podHeading, s.pod.define)
	}
	if groups&withImageList != 0 {
		addUnder(cmd, imagesHeading, s.images.define)
	}
	if groups&withReport != 0 {
		addUnder(cmd, reportHeading, s.output.define)
		addUnder(cmd, reportHeading, s.gate.define)
	}
	cmd.PreRunE = s.prepare
	return s
}

func (s *shared) prepare(cmd *cobra.Command, args []string) error {
	if err := refuseDetachedBoolean(cmd, args); err != nil {
		return err
	}
	if err := s.loadConfig(); err != nil {
		return err
	}
	if s.groups&withPod != 0 {
		_, containerArgs := splitAtDash(cmd, args)
		if err := s.pod.prepare(cmd.Flags(), containerArgs, s.config); err != nil {
			return err
		}
	}
	s.typedRules = len(s.registry.mapRules)
	if err := s.applyDefaults(); err != nil {
		return err
	}
	for _, prepare := range []func() error{s.registry.prepare, s.images.prepare, s.output.prepare, s.gate.prepare} {
		if err := prepare(); err != nil {
			return err
		}
	}
	s.planReports()
	if s.planFiles != nil {
		if err := s.planFiles(s); err != nil {
			return err
		}
	}
	if err := s.checkFiles(args); err != nil {
		return err
	}
	s.progress = newProgress(cmd.ErrOrStderr())
	if s.groups&withRegistry != 0 {
		s.client = layers.NewClient(s.layerOptions())
	}
	return nil
}

// layerOptions returns the options of client, for a command that needs a second one like it.
func (s *shared) layerOptions() layers.Options {
	options := s.registry.options()
	options.Progress, options.Waiting = s.progress.layers, s.progress.waiting
	return options
}

// batch returns how to work through many images.
func (s *shared) batch() scanner.Batch {
	return scanner.Batch{Jobs: s.registry.jobs, Timeout: s.registry.timeout, Progress: s.progress.images}
}

// withTimeout applies --timeout to work that no batch bounds.
func (s *shared) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.registry.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, s.registry.timeout)
}

// target returns the image of that name, with what the flags and the config file set for it.
func (s *shared) target(name string) scanner.Target {
	return s.targetInPod(name, report.Pod{}, nil)
}

// targetInPod is target for an image that containers run in a known pod. The flags are laid over the pod.
func (s *shared) targetInPod(name string, pod report.Pod, usedBy []report.ContainerRef) scanner.Target {
	s.named = append(s.named, name)
	target := scanner.Target{Reference: s.registry.mapping.Apply(name), UsedBy: usedBy}
	if target.Reference != name {
		target.Requested = name
	}
	target.Options.Pod = pod
	s.pod.apply(&target)
	return target
}
