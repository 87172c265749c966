package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/scanner/workload"
)

// addChartFlags gives a command that reads manifests the flags of "helm template".
func addChartFlags(cmd *cobra.Command, chart *workload.Chart) {
	addUnder(cmd, chartHeading, func(flags *pflag.FlagSet) {
		flags.StringSliceVar(&chart.ValuesFiles, "values", nil, "lay the values in `FILE` over the chart's own, like Helm's -f (repeatable)")
		flags.StringArrayVar(&chart.Set, "set", nil, "set `KEY=VALUE` as Helm does (repeatable)")
		flags.StringArrayVar(&chart.SetString, "set-string", nil, "set `KEY=VALUE` as text, whatever it looks like (repeatable)")
		flags.StringVar(&chart.ReleaseName, "release-name", "", "render for a release of this `NAME` (default release-name)")
		flags.StringSliceVar(&chart.APIVersions, "api-versions", nil, "say that the cluster serves `GROUP/VERSION[/KIND]` beside OpenShift's own (repeatable)")
		flags.BoolVar(&chart.SkipTests, "skip-tests", false, "leave out the pods of helm test")
		markFile(flags, "values")
		// They belong to one chart, and a config file serves every run.
		flags.VisitAll(func(flag *pflag.Flag) { annotate(flags, flag.Name, commandLineNote) })
	})
}
