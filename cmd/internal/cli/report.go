package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report [flags] REPORT.json...",
		Short: "Merge JSON reports, hold them to the gate, and render them in any format",
		Example: `  uidready report shard-*.json -o fleet.html
  uidready report scan.json --format markdown --fail-on never`,
		Args: countArgs(1, math.MaxInt),
	}
	inv := newInvocation(cmd, withReport)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		reports := make([]*report.Report, len(names))
		for i, name := range names {
			var err error
			if reports[i], err = readReport(name, cmd.InOrStdin()); err != nil {
				return err
			}
		}
		merged := report.Merge(reports...)
		scanner.Trim(merged)
		return inv.finish(merged)
	}
	return cmd
}
