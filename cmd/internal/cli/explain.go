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
	topics := ruleNames()
	for _, promise := range render.Promises {
		topics = append(topics, promise.Verdict)
	}
	return &cobra.Command{
		Use:               "explain [RULE | VERDICT]",
		Short:             "List the rules, or say what a rule or a verdict means and what to do",
		Example:           "  uidready explain\n  uidready explain unwritable-path\n  uidready explain at-risk",
		Args:              countArgs(0, 2),
		ValidArgsFunction: cobra.FixedCompletions(topics, cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return render.RuleList(cmd.OutOrStdout(), ruleSets())
			}
			// A report spells not-ready as NOT READY.
			asked, rules := strings.Join(args, " "), allRules()
			switch i := slices.Index(topics, strings.ReplaceAll(strings.ToLower(asked), " ", "-")); {
			case i < 0:
				return fmt.Errorf("unknown rule or verdict %q; %s", asked, suggest.Hint(asked, topics))
			case i < len(rules):
				return render.RulePage(cmd.OutOrStdout(), rules[i])
			default:
				return render.PromisePage(cmd.OutOrStdout(), render.Promises[i-len(rules)])
			}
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
