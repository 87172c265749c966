package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/scanner/suggest"
)

// Annotations of flags.
const (
	headingNote     = "uidready-heading"      // where the help lists the flag
	variableNote    = "uidready-variable"     // the environment variable that beats the config file
	commandLineNote = "uidready-command-line" // the config file does not set the flag
	outputNote      = "uidready-output"       // the file is written, not read
)

// addUnder gives cmd the flags that define makes, under a heading of the help.
func addUnder(cmd *cobra.Command, heading string, define func(*pflag.FlagSet)) {
	flags := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	define(flags)
	flags.VisitAll(func(flag *pflag.Flag) {
		annotate(flags, flag.Name, headingNote, heading)
		cmd.Flags().AddFlag(flag)
		if value, ok := flag.Value.(*choice); ok {
			completions := cobra.FixedCompletions(value.choices, cobra.ShellCompDirectiveNoFileComp)
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completions) // The flag was just added.
		}
	})
}

func annotate(flags *pflag.FlagSet, name, note string, values ...string) {
	if err := flags.SetAnnotation(name, note, append([]string{}, values...)); err != nil {
		panic(err)
	}
}

// markFile and markDir make the shell complete a path, and the config file resolve one from its own folder.
func markFile(flags *pflag.FlagSet, name string) { annotate(flags, name, cobra.BashCompFilenameExt) }
func markDir(flags *pflag.FlagSet, name string)  { annotate(flags, name, cobra.BashCompSubdirsInDir) }

// markOutput is markFile for a file that the command writes.
func markOutput(flags *pflag.FlagSet, name string) {
	markFile(flags, name)
	annotate(flags, name, outputNote)
}

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value   *string
	choices []string
}

// newChoice sets *value to the first choice, which is the default.
func newChoice(value *string, choices ...string) *choice {
	*value = choices[0]
	return &choice{value: value, choices: choices}
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.choices, strings.ToLower(word)) {
		return fmt.Errorf("unknown value %q; %s", word, suggest.Hint(word, c.choices))
	}
	*c.value = strings.ToLower(word)
	return nil
}
