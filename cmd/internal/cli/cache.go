package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/layers"
)

func newCacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cache dir|clean",
		Short:   "Print where the cache of layer indexes is, or empty it",
		Example: "  uidready cache dir\n  uidready cache clean",
		Args:    cobra.MatchAll(countArgs(1, 1), oneOfValidArgs),

		ValidArgs: []string{"dir", "clean"},
	}
	inv := newInvocation(cmd, 0)
	inv.registry.defineCacheDir(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := inv.registry.chosenCacheDir()
		if err != nil {
			return fmt.Errorf("there is no cache: %w; name a directory with --cache-dir", err)
		}
		line := dir
		if args[0] == "clean" {
			freed, err := layers.CleanCache(dir)
			if err != nil {
				return err
			}
			line = fmt.Sprintf("Freed %s in %s", render.Size(freed), dir)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), line)
		return err
	}
	return cmd
}
