package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/suggest"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/scanner/workload"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "explain [RULE]",
		Short:             "List the rules, or say what one means and how to fix it",
		Example:           "  uidready explain\n  uidready explain unwritable-path",
		Args:              countArgs(0, 1),
		ValidArgsFunction: cobra.FixedCompletions(ruleNames(), cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return render.RuleList(cmd.OutOrStdout(), ruleSets())
			}
			i := slices.Index(ruleNames(), strings.ToLower(args[0]))
			if i < 0 {
				return fmt.Errorf("unknown rule %q; %s", args[0], suggest.Hint(args[0], ruleNames()))
			}
			return render.RulePage(cmd.OutOrStdout(), allRules()[i])
		},
	}
}

func ruleSets() []render.RuleSet {
	return []render.RuleSet{
		{Title: "Image rules", Rules: append(scanner.Rules(), trial.Rules()...)},
		{Title: "Workload rules", Rules: workload.Rules()},
	}
}

func allRules() []report.Rule {
	var rules []report.Rule
	for _, set := range ruleSets() {
		rules = append(rules, set.Rules...)
	}
	return rules
}

func ruleNames() []string {
	var names []string
	for _, rule := range allRules() {
		names = append(names, rule.Name)
	}
	return names
}
