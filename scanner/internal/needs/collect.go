package needs

import (
	"context"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell"
	"github.com/uidready/uidready/scanner/internal/needs/signs"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

// Collect imagines a start of the container and returns the needs that arise.
func Collect(ctx context.Context, container *platform.Container, options Options) (trace.Result, error) {
	start := trace.Command{
		Args: container.Argv, Env: container.Env, Dir: container.WorkDir, Level: trace.Certain,
		Origin: report.Evidence{Source: container.ArgvSource, Text: spell(container.Argv)},
	}
	run := trace.NewRun(ctx, container)
	general := signs.New(run)
	run.Start = func(cmd trace.Command) { shell.Start(run, cmd) }
	var described []string
	run.Inspect = func(cmd trace.Command) (skipScript bool) {
		// A script comes here twice: as itself, and then as an argument of its interpreter.
		if interprets(run, cmd, described) {
			described = nil
			return false
		}
		known := options.Recipes.Apply(run, cmd)
		if described = nil; known.Matched && !known.Runtime {
			described = append([]string{cmd.Path}, cmd.Args[1:]...)
			general.Described(cmd)
		} else {
			general.Program(cmd)
		}
		return known.SkipScript
	}
	if len(start.Args) > 0 {
		run.Start(start)
	} else {
		run.NoteUnknown("the image has no command: give one with --entrypoint or after --")
	}
	start.Origin = report.Evidence{} // what follows does not come by way of the command
	fromConfig(run, start, general.SawOpaque())
	result, err := run.Result()
	if err != nil {
		return trace.Result{}, err
	}

	// These stand on their own, so that nothing that the imagined start made can hide them.
	for _, need := range declared(options.Writable) {
		alone := trace.NewRun(ctx, container)
		if _, presence := alone.Stat(start.Abs(need.Path)); presence == trace.Absent {
			need.Dir = !pathkind.IsPidOrLog(need.Path)
		}
		alone.Need(start, need)
		result.Records = append(result.Records, alone.Records()...)
	}
	return result, nil
}

// interprets reports whether a command is an interpreter that runs script, which is a resolved path and its arguments.
func interprets(run *trace.Run, cmd trace.Command, script []string) bool {
	at := len(cmd.Args) - len(script)
	return len(script) > 0 && at > 0 && run.Resolve(cmd.Abs(cmd.Args[at])) == script[0] && slices.Equal(cmd.Args[at+1:], script[1:])
}

func declared(writable []string) []trace.Need {
	var needs []trace.Need
	for _, name := range writable {
		needs = append(needs, trace.Need{
			Op: trace.Write, Path: name, Tree: true, Declared: true, Level: trace.Certain,
			Evidence: report.Evidence{Source: "--writable", Text: name},
		})
	}
	return needs
}

// spell joins a command's words, quoting those that would otherwise run together.
func spell(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; arg == "" || strings.ContainsAny(arg, " \t\n") {
			words[i] = `"` + arg + `"`
		}
	}
	return strings.Join(words, " ")
}
