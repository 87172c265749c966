package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/scanner/suggest"
)

// explainMistakes makes a mistyped command or flag an error that names the next step.
func explainMistakes(root *cobra.Command) {
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetUsageFunc(printUsage)
	root.SetFlagErrorFunc(explainFlagError)
	root.Args = refuseUnknownCommand
	root.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

// usageError adds the way to the command's help.
func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s\nRun '%s --help' for usage", fmt.Sprintf(format, args...), cmd.CommandPath())
}

func refuseUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if !cmd.HasParent() && strings.ContainsAny(args[0], "/:.") {
		return usageError(cmd, "unknown command %q; to scan an image, run 'uidready scan IMAGE'", args[0])
	}
	return usageError(cmd, "unknown command %q; %s", args[0], suggest.Hint(args[0], subcommandNames(cmd)))
}

func subcommandNames(cmd *cobra.Command) []string {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return names
}

// countArgs accepts from least to most arguments before any "--".
func countArgs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if args, _ = splitAtDash(cmd, args); len(args) < least || len(args) > most {
			return usageError(cmd, "wrong number of arguments; write %s %s", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

// splitAtDash separates a command's own arguments from those after "--", which replace CMD.
func splitAtDash(cmd *cobra.Command, args []string) (own, container []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash <= len(args) {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func explainFlagError(cmd *cobra.Command, err error) error {
	var invalid *pflag.InvalidValueError
	if errors.As(err, &invalid) {
		return usageError(cmd, "--%s: %s", invalid.GetFlag().Name, valueProblem(invalid.GetFlag(), invalid.GetValue(), invalid.Unwrap()))
	}
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return usageError(cmd, "%v", err)
	}
	if cmd.HasSubCommands() && cmd.Flags().NArg() > 0 {
		// The flag is unknown because the command before it is.
		return refuseUnknownCommand(cmd, cmd.Flags().Args())
	}
	typed := unknown.GetSpecifiedName()
	if unknown.GetSpecifiedShortnames() != "" {
		typed = unknown.GetSpecifiedShortnames()
	}
	var owners []string
	for _, other := range cmd.Root().Commands() {
		if other != cmd && (other.Flags().Lookup(typed) != nil || len(typed) == 1 && other.Flags().ShorthandLookup(typed) != nil) {
			owners = append(owners, other.Name())
		}
	}
	switch closest := suggest.Closest(typed, flagNames(cmd.Flags())); {
	case len(owners) > 0 && closest != typed:
		return usageError(cmd, "%v; it is a flag of %s", err, strings.Join(owners, ", "))
	case slices.Contains(render.Formats(), typed) && cmd.Flags().Lookup("format") != nil:
		return usageError(cmd, "%v; did you mean --format %s?", err, typed)
	case closest != "":
		return usageError(cmd, "%v; did you mean --%s?", err, closest)
	}
	return usageError(cmd, "%v", err)
}

// valueProblem says why a flag refused a value, in place of strconv's words.
func valueProblem(flag *pflag.Flag, value string, err error) string {
	expected := map[string]string{"int": "a whole number", "bool": "true or false", "duration": "a duration, such as 90s or 10m"}
	if want, ok := expected[flag.Value.Type()]; ok {
		return fmt.Sprintf("%q is not %s", value, want)
	}
	if flag.Name == "format" && (strings.HasSuffix(value, ".yaml") || strings.HasSuffix(value, ".yml")) {
		return "this flag chooses the report's format; name manifests without a flag, and a chart's values with --values"
	}
	return err.Error()
}

func flagNames(flags *pflag.FlagSet) []string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// oneOfValidArgs is cobra.OnlyValidArgs with the choices named.
func oneOfValidArgs(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if !slices.Contains(cmd.ValidArgs, arg) {
			return usageError(cmd, "unknown argument %q; %s", arg, suggest.Hint(arg, cmd.ValidArgs))
		}
	}
	return nil
}
