package cli

import "github.com/spf13/cobra"

// newCompletionCommand replaces cobra's own, which exits 0 on a shell that it does not know.
func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the completion script for a shell",
		Example: `  source <(uidready completion bash)
  uidready completion zsh > "${fpath[1]}/_uidready"
  uidready completion fish > ~/.config/fish/completions/uidready.fish`,
		Args:      cobra.MatchAll(countArgs(1, 1), oneOfValidArgs),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			}
			return root.GenPowerShellCompletionWithDesc(out)
		},
	}
}
