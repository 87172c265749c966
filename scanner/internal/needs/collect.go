package needs

import (
	"context"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/buildpack"
	"github.com/uidready/uidready/scanner/internal/needs/heuristics"
	"github.com/uidready/uidready/scanner/internal/needs/shell"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

// Collect imagines a start of the container and returns the needs that arise.
func Collect(ctx context.Context, container *platform.Container, options Options) (startup.Result, error) {
	start := startup.Command{
		Args: container.Argv, Env: container.StartEnv(), Dir: container.WorkDir, Level: startup.Certain,
		Origin: report.Evidence{Source: container.ArgvSource, Text: spell(container.Argv)},
	}
	run := startup.NewRun(ctx, container)
	general := heuristics.New(run)
	run.Start = func(cmd startup.Command) { shell.Start(run, cmd) }
	run.Use = func(cmd startup.Command, env func() map[string]string) { options.Recipes.Use(run, cmd, env) }
	var described, latest []string
	// The main program is the last that starts, with those that it starts itself. main is the index of its first record.
	main, depth := 0, 0
	run.Inspect = func(cmd startup.Command) (skipScript bool) {
		// A script comes here twice: as itself, and then as an argument of its interpreter.
		if interprets(run, cmd, described) {
			described = nil
			return false
		}
		if buildpack.Launch(run, cmd) {
			return false
		}
		first := len(run.Records())
		depth++
		known := options.Recipes.Apply(run, cmd)
		isProgram := known.Matched && !known.Runtime
		if described = nil; isProgram {
			described = append([]string{cmd.Path}, cmd.Args[1:]...)
			general.Described(cmd)
		} else {
			isProgram = general.Program(cmd)
		}
		if depth--; depth == 0 && isProgram && cmd.Level >= startup.Likely && !interprets(run, cmd, latest) {
			main, latest = first, append([]string{cmd.Path}, cmd.Args[1:]...)
		}
		return known.SkipScript
	}
	if len(start.Args) > 0 {
		run.Start(start)
	} else {
		run.NoteUnknown("the image has no command: give one with --entrypoint or after --")
	}
	start.Origin = report.Evidence{} // what follows does not come by way of the command
	fromConfig(run, start)
	general.Finish(main)
	run.Corroborate(main)
	result, err := run.Result()
	if err != nil {
		return startup.Result{}, err
	}

	// These stand on their own, so that nothing that the imagined start made can hide them.
	for _, need := range declared(options.Writable) {
		alone := startup.NewRun(ctx, container)
		if _, presence := alone.Stat(start.Abs(need.Path)); presence == startup.Absent {
			need.Dir = !pathkind.IsPidOrLog(need.Path)
		}
		alone.Need(start, need)
		result.Records = append(result.Records, alone.Records()...)
	}
	return result, nil
}

// interprets reports whether a command is an interpreter that runs script, which is a resolved path and its arguments.
func interprets(run *startup.Run, cmd startup.Command, script []string) bool {
	at := len(cmd.Args) - len(script)
	return len(script) > 0 && at > 0 && run.Resolve(cmd.Abs(cmd.Args[at])) == script[0] && slices.Equal(cmd.Args[at+1:], script[1:])
}

func declared(writable []string) []startup.Need {
	var needs []startup.Need
	for _, name := range writable {
		needs = append(needs, startup.Need{
			Op: startup.Write, Path: name, Tree: true, Basis: startup.Declared, Level: startup.Certain,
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
