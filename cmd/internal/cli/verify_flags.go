package cli

import (
	"errors"
	"os"
	"os/signal"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/scanner/trial"
)

// trialFlags say how verify and fix --verify run an image.
type trialFlags struct {
	given   trial.Options
	memory  mebibytes
	withEnv []string
}

func (f *trialFlags) register(cmd *cobra.Command) {
	addUnder(cmd, trialHeading, func(flags *pflag.FlagSet) {
		engines := &choice{value: &f.given.Engine, choices: []string{"podman", "docker"}}
		flags.Var(engines, "engine", "run under this `ENGINE`: podman or docker (default the first that works)")
		flags.StringVar(&f.given.UIDRange, "uid-range", "", "run as the first and the last UID of `START/SIZE` (default 1000680000/10000)")
		flags.StringVar(&f.given.Probe, "probe", "", "`COMMAND` must succeed in the container")
		flags.StringVar(&f.given.ProbeHTTP, "probe-http", "", "a GET of `PORT/PATH` must give a status below 400")
		flags.StringArrayVar(&f.given.With, "with", nil, "start `IMAGE`, such as a database, on the container's loopback first (repeatable)")
		flags.StringArrayVar(&f.withEnv, "with-env", nil, "give the images of --with a variable: `NAME=VALUE` (repeatable)")
		annotate(flags, "with", commandLineNote)
		flags.DurationVar(&f.given.RunTimeout, "run-timeout", trial.DefaultRunTimeout, "wait at most `DURATION` for each run to start or finish")
		f.memory = trial.DefaultMemory >> 20
		flags.Var(&f.memory, "memory", "give each container at most `SIZE` of memory")
	})
}

// options checks the flags and finds the engine.
func (f *trialFlags) options(inv *invocation) (options trial.Options, err error) {
	options = f.given
	options.Memory, options.Progress = int64(f.memory)<<20, inv.progress.say
	options.Client, options.Locate = inv.client, inv.registry.mapping.Apply
	inv.named = append(inv.named, options.With...)
	if len(f.withEnv) > 0 && len(options.With) == 0 {
		return options, usageError(inv.cmd, "--with-env is for the images of --with; the image that is verified takes --env")
	}
	if options.WithEnv, err = readAssignments("--with-env", nil, f.withEnv); err != nil {
		return options, err
	}
	return options.Prepare(inv.cmd.Context())
}

// outlastSignals keeps a second Ctrl-C from ending the process while containers are still being removed.
func outlastSignals() (release func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	return func() { signal.Stop(signals) }
}

// mebibytes is a size as podman or Kubernetes spells it: 512m, 4g, 4Gi.
type mebibytes int64

var sizeForm = regexp.MustCompile(`^([1-9]\d{0,6})([mg])i?b?$`)

func (m *mebibytes) Type() string   { return "size" }
func (m *mebibytes) String() string { return strconv.FormatInt(int64(*m), 10) + "m" }

func (m *mebibytes) Set(text string) error {
	match := sizeForm.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return errors.New("write it like 512m or 4g")
	}
	size, err := strconv.ParseInt(match[1], 10, 64)
	if *m = mebibytes(size); match[2] == "g" {
		*m <<= 10
	}
	return err
}
