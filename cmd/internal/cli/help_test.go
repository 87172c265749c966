package cli

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryHelpHasAnExampleAndOpensWithItsCommonFlags(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		var out strings.Builder
		Run(t.Context(), []string{cmd.Name(), "--help"}, nil, &out, &out)
		_, help, _ := strings.Cut(out.String(), "\nExamples:\n")
		examples, flags, _ := strings.Cut(help, "\n\n")
		if !strings.Contains(examples, "uidready "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		count := 0
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if count++; !flag.Hidden && !strings.Contains(flags, " --"+flag.Name+" ") {
				t.Errorf("%s does not list --%s", cmd.Name(), flag.Name)
			}
		})
		if count > 5 && !strings.HasPrefix(flags, "Common flags:") {
			t.Errorf("%s does not open with its common flags:\n%s", cmd.Name(), flags)
		}
	}
}
