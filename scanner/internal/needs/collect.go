// Package needs works out, with evidence, what a container's process will do: from the image's config,
// its start scripts (shell), what is known of its programs (recipes), and general signs (signs).
package needs

import (
	"context"
	"path"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell"
	"github.com/uidready/uidready/scanner/internal/needs/signs"
	"github.com/uidready/uidready/scanner/internal/needs/trace"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

// Sources is what Collect knows beside the container.
type Sources struct {
	// Writable are the paths given with --writable.
	Writable []string
}

// Collect imagines a start of the container and returns the needs that arise.
func Collect(ctx context.Context, container *platform.Container, sources Sources) (trace.Result, error) {
	start := trace.Command{
		Args: container.Argv, Env: container.Env, Dir: container.WorkDir, Level: trace.Certain,
		Origin: report.Evidence{Source: container.ArgvSource, Text: spell(container.Argv)},
	}
	run := trace.NewRun(ctx, container)
	general := signs.New(run)
	run.Start = func(cmd trace.Command) { shell.Start(run, cmd) }
	run.Inspect = func(cmd trace.Command) (skipScript bool) {
		general.Program(cmd)
		return false
	}
	if len(start.Args) > 0 {
		run.Start(start)
	} else {
		run.NoteUnknown("the image has no command: give one with --entrypoint or after --")
	}
	fromConfig(run, start, general.SawOpaque())
	result, err := run.Result()
	if err != nil {
		return trace.Result{}, err
	}

	// These stand on their own, so that nothing that the imagined start made can hide them.
	for _, need := range declared(sources.Writable) {
		alone := trace.NewRun(ctx, container)
		if _, presence := alone.Stat(start.Abs(need.Path)); presence == trace.Absent {
			need.Dir = path.Ext(need.Path) != ".pid" && path.Ext(need.Path) != ".log"
		}
		alone.Need(start, need)
		result.Records = append(result.Records, alone.Records()...)
	}
	return result, nil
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
