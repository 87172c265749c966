package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/report"
)

// fixFlags say what a repair adds and where it goes.
type fixFlags struct {
	to, toPrefix             string
	digestFile, kustomize    string
	copyUnchanged, flatNames bool
	dryRun, verify           bool
	user                     string
	copies, removals, env    []string

	destAuthFile, destCertDir string
	destTLSVerify             bool

	trial         trialFlags
	containerfile containerfileFlag

	parsedCopies []fixups.Copy
}

func (f *fixFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.to, "to", "", "write the repaired image to `IMAGE`")
	flags.StringVar(&f.toPrefix, "to-prefix", "", "repair many images, and write each below `REGISTRY/PATH`; a second run does only what is missing")
	flags.BoolVar(&f.copyUnchanged, "copy-unchanged", false, "with --to-prefix, also write the images that are ready as they are")
	flags.BoolVar(&f.flatNames, "flat-names", false, "with --to-prefix, write PREFIX/NAME-HASH:TAG, for a registry that allows only ORGANISATION/NAME")
	f.containerfile.register(cmd, "print a diff for `FILE`, the Containerfile or Dockerfile that built the image, and write no image; the report goes to standard error")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan, its size and the same as Containerfile lines; write no image")
	flags.BoolVar(&f.verify, "verify", false, "run the result under podman or Docker, and also repair what the runs show")
	flags.StringVar(&f.user, "user", "", "make `UID[:GID]` the image's USER")
	flags.StringArrayVar(&f.copies, "copy", nil, "add a file or directory of this machine to the layer: `SRC:DEST` (repeatable)")
	flags.StringArrayVar(&f.removals, "remove", nil, "take `PATH` out of the image (repeatable)")
	flags.StringArrayVar(&f.env, "set-env", nil, "set `NAME=VALUE` in the image, unlike --env (repeatable)")
	flags.StringVar(&f.digestFile, "digestfile", "", "write the digest of the result to `FILE`")
	flags.StringVar(&f.kustomize, "kustomize-file", "",
		"write the map from old names to new digests, as kustomize's images: field, to `FILE` (default with --to-prefix: "+defaultKustomizeFile+")")
	markOutput(flags, "digestfile")
	markOutput(flags, "kustomize-file")
	// A config file that lies in a checkout must not have an image run, or send files of this machine anywhere.
	for _, name := range []string{"to", "to-prefix", "dry-run", "verify", "copy"} {
		annotate(flags, name, commandLineNote)
	}
	addUnder(cmd, registryHeading, func(flags *pflag.FlagSet) {
		flags.StringVar(&f.destAuthFile, "dest-authfile", "", "read the logins for the destination from `FILE` (default: as for the source)")
		flags.StringVar(&f.destCertDir, "dest-cert-dir", "", "use the certificates in `DIR` for the destination (default: as for the source)")
		flags.BoolVar(&f.destTLSVerify, "dest-tls-verify", true, "--tls-verify for the destination, which else follows that flag")
		markFile(flags, "dest-authfile")
		markDir(flags, "dest-cert-dir")
	})
	f.trial.register(cmd)
}

// options refuses what cannot work before any image is read.
func (f *fixFlags) options(inv *invocation) (fixups.Options, error) {
	batch := inv.batch()
	options := fixups.Options{
		User: f.user, Remove: f.removals, Copy: f.parsedCopies, Env: f.env, DryRun: f.dryRun,
		Timeout: batch.Timeout, Jobs: batch.Jobs, Progress: batch.Progress,
	}
	if f.toPrefix != "" && !f.copyUnchanged {
		options.Skip = fixups.SkipReady
		if inv.gate.failOn == string(report.FailOnWarning) {
			options.Skip = fixups.SkipUnchanged
		}
	}
	if f.verify {
		verify, err := f.trial.options(inv)
		if err != nil {
			return options, err
		}
		options.Verify = &verify
	} else if inv.cmd.Flags().Changed("probe") || inv.cmd.Flags().Changed("probe-http") {
		fmt.Fprintln(inv.cmd.ErrOrStderr(), "uidready: without --verify nothing is run, so the probe is not used")
	}
	var err error
	if options.Writer, err = f.writer(inv); err != nil {
		return options, err
	}
	return options, options.Check()
}

// writer returns the client for the destination, or nil if the one for the source will do.
func (f *fixFlags) writer(inv *invocation) (*layers.Client, error) {
	if err := cmp.Or(checkExists("dest-authfile", f.destAuthFile), checkCertDir("dest-cert-dir", f.destCertDir)); err != nil {
		return nil, err
	}
	ownTLS := inv.cmd.Flags().Changed("dest-tls-verify")
	if f.destAuthFile == "" && f.destCertDir == "" && !ownTLS {
		return nil, nil
	}
	options := inv.layerOptions()
	options.AuthFile, options.CertDir = cmp.Or(f.destAuthFile, options.AuthFile), cmp.Or(f.destCertDir, options.CertDir)
	if ownTLS {
		options.SkipTLSVerify = !f.destTLSVerify
	}
	options.Advise = func(obstacle layers.Obstacle, _ bool) string { return adviseFlag(obstacle, true) }
	return layers.NewClient(options), nil
}
