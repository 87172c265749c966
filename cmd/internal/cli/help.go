package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings of the help.
const (
	imagesHeading   = "Which images"
	chartHeading    = "Helm charts"
	podHeading      = "What the pod sets"
	trialHeading    = "Runs"
	reportHeading   = "Report and gate"
	registryHeading = "Registries and cache"
)

// flagHeadings are in the order of the help. The empty one is that of a command's other flags.
var flagHeadings = []string{"", trialHeading, imagesHeading, chartHeading, podHeading, reportHeading, registryHeading}

// commonFlags open the help of each command, since one has up to sixty.
var commonFlags = map[string][]string{
	"scan":   {"containerfile", "output", "format", "fail-on", "baseline", "env", "writable"},
	"verify": {"probe-http", "probe", "env", "with", "manifests", "output"},
	"fix":    {"to", "containerfile", "dry-run", "writable", "verify", "manifests", "to-prefix", "output"},
	"audit":  {"namespace", "values", "set", "openshift", "skip-images", "output", "format"},
	"patch":  {"namespace", "fixed", "change-uid", "values", "set", "skip-images", "output"},
	"report": {"output", "format", "fail-on"},
	"ls":     {"recursive", "format"},
}

func printUsage(cmd *cobra.Command) error {
	var text strings.Builder
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "Usage:\n  %s COMMAND\n\nCommands:\n", cmd.CommandPath())
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&text, "  %-*s %s\n", sub.NamePadding(), sub.Name(), sub.Short)
			}
		}
	} else {
		fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
	}
	fmt.Fprintf(&text, "\nExamples:\n%s\n", cmd.Example)

	list := func(heading string, flags []*pflag.Flag) {
		group := pflag.NewFlagSet(heading, pflag.ContinueOnError)
		group.SortFlags = false
		for _, flag := range flags {
			group.AddFlag(flag)
		}
		if group.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", heading, group.FlagUsagesWrapped(110))
		}
	}
	common, others := commonFlags[cmd.Name()], "Flags"
	groups := map[string][]*pflag.Flag{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if heading := strings.Join(flag.Annotations[headingNote], ""); !slices.Contains(common, flag.Name) {
			groups[heading] = append(groups[heading], flag)
		}
	})
	var first []*pflag.Flag
	for _, name := range common {
		first, others = append(first, cmd.Flags().Lookup(name)), "More flags"
	}
	list("Common flags", first)
	for _, heading := range flagHeadings {
		list(cmp.Or(heading, others), groups[heading])
	}
	_, err := fmt.Fprint(cmd.OutOrStdout(), text.String())
	return err
}
