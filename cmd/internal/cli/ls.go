package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
)

func newLsCommand() *cobra.Command {
	var recursive bool
	var format string
	cmd := &cobra.Command{
		Use:   "ls [flags] IMAGE [PATH]",
		Short: "List an image's files with the access that the arbitrary UID gets",
		Example: `  uidready ls quay.io/shop/web:1.4 /app
  uidready ls quay.io/shop/web:1.4 --recursive --format json`,
		Args: countArgs(1, 2),
	}
	addUnder(cmd, "", func(flags *pflag.FlagSet) {
		flags.BoolVarP(&recursive, "recursive", "R", false, "list everything below PATH")
		flags.VarP(newChoice(&format, "text", "json"), "format", "f", "write this `FORMAT`: text, json")
		annotate(flags, "format", commandLineNote) // The config file's format is that of reports.
	})
	inv := newInvocation(cmd, withRegistry|withPod)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args, _ = splitAtDash(cmd, args); len(args) == 1 {
			args = []string{args[0], "/"}
		}
		entries, err := inv.list(cmd.Context(), inv.target(args[0]), path.Join("/", args[1]), recursive)
		inv.progress.stop()
		if err != nil {
			return err
		}
		return render.Listing(cmd.OutOrStdout(), format, entries)
	}
	return cmd
}

func (inv *invocation) list(ctx context.Context, target scanner.Target, dir string, recursive bool) ([]report.PathInfo, error) {
	ctx, cancel := inv.withTimeout(ctx)
	defer cancel()
	sources, err := inv.client.Open(ctx, target.Reference, target.Platform)
	if err != nil {
		return nil, errors.New(target.Unreadable(err).Error)
	}
	var names []string
	for _, source := range sources {
		defer source.Close()
		names = append(names, source.Reference)
	}
	switch {
	case len(sources) > 1:
		return nil, fmt.Errorf("%s holds %d images; say which to list: %s", target.Reference, len(names), strings.Join(names, ", "))
	case len(sources[0].Images) > 1:
		return nil, errors.New("ls shows one platform; choose it, as with --platform " + shellquote.Join(sources[0].Images[0].Platform))
	}
	snapshot, err := scanner.Load(ctx, sources[0].Images[0])
	if err != nil {
		return nil, err
	}
	return scanner.List(ctx, snapshot, target.Options, dir, recursive)
}
