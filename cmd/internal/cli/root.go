// Package cli is the uidready command line: flags in, a library call, an exit code out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/uidready/uidready/cmd/internal/render"
)

// exitCode is the error of a command that has said all there is to say.
type exitCode int

const (
	exitFindings     exitCode = 1
	exitIncomplete   exitCode = 2
	exitInconclusive exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// Run executes one command line and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra reads os.Args.
	root.SetIn(interruptible(ctx, stdin))
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	var code exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &code):
		return int(code)
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	clearProgressLine(stderr)
	fmt.Fprintln(stderr, render.ErrorMessage(err))
	return int(exitIncomplete)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "uidready",
		Short: "Tell whether a container image runs on OpenShift, and repair it",
		Long: `OpenShift runs an image as a UID nobody knew at build time, in group 0, with no
capabilities. uidready tells whether an image will run that way, says why not,
and repairs it with one small layer.

Start with scan for an image, or with audit for a chart or manifests.

The gate decides the exit code. It fails on any error, unless --fail-on says otherwise.
Exit codes: 0 passed the gate, 1 failed it, 2 could not finish, 3 verify could not tell.`,
		Example: `  uidready scan quay.io/shop/web:1.4
  uidready fix quay.io/shop/web:1.4 --to quay.io/shop/web:1.4-uid
  uidready audit ./chart`,
		Version:           buildVersion().String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(newScanCommand())
	root.AddCommand(newVerifyCommand())
	root.AddCommand(newFixCommand())

	root.AddCommand(newAuditCommand())
	root.AddCommand(newPatchCommand())
	root.AddCommand(newReportCommand())
	root.AddCommand(newLsCommand())

	root.AddCommand(newExplainCommand())
	root.AddCommand(newCacheCommand())

	root.AddCommand(newVersionCommand())
	root.AddCommand(newCompletionCommand())
	explainMistakes(root)
	return root
}
