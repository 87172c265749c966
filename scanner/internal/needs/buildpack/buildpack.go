// Package buildpack follows the launcher of Cloud Native Buildpacks to the process that it starts.
// It goes by the launch package of buildpacks/lifecycle.
package buildpack

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
)

const launcher = "/cnb/lifecycle/launcher"

// metadata is what the build left for the launcher.
type metadata struct {
	Buildpacks []buildpack
	Processes  []process
}

type buildpack struct{ ID, API string }

type process struct {
	Type        string
	Command     words
	Args        []string
	Direct      bool
	WorkingDir  string `toml:"working-dir"`
	BuildpackID string `toml:"buildpack-id"`
}

// words is a list, which older lifecycles write as one text.
type words []string

func (w *words) UnmarshalTOML(value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		word, _ := item.(string)
		*w = append(*w, word)
	}
	return nil
}

// IsLaunchFile reports whether the launcher reads a file, if the layers are in their usual place.
func IsLaunchFile(name string) bool {
	return strings.HasPrefix(name, "/layers/") && (strings.Contains(name, "/env.launch/") || path.Base(path.Dir(name)) == "env")
}

// Launch starts the process of a command that is the launcher, and reports whether it could.
func Launch(run *startup.Run, cmd startup.Command) bool {
	if cmd.Path != launcher {
		return false
	}
	layers := cmp.Or(cmd.Env["CNB_LAYERS_DIR"], "/layers")
	file := path.Join(layers, "config/metadata.toml")
	run.Need(cmd, startup.Need{Op: startup.Read, Path: file, Basis: startup.Recipe, Level: startup.Certain, Why: "looks up its command"})
	var built metadata
	text, _ := run.ReadFile(file)
	_, err := toml.Decode(text, &built)
	chosen := built.choose(cmd)
	if err != nil || len(chosen.Command) == 0 {
		run.NoteGap(cmd.Origin, "the process that the buildpack launcher starts was not found in "+file)
		return false
	}
	app := cmp.Or(cmd.Env["CNB_APP_DIR"], "/workspace")
	child := cmd
	child.Path, child.Env, child.Depth = "", maps.Clone(cmd.Env), cmd.Depth+1
	child.Dir = startup.Command{Dir: app}.Abs(cmp.Or(chosen.WorkingDir, app))
	run.Need(cmd, startup.Need{Op: startup.Search, Path: child.Dir, Dir: true, Basis: startup.Recipe, Level: startup.Certain, Why: "enters its directory"})
	var profiles []string
	for _, b := range built.Buildpacks {
		dirs := subdirectories(run, path.Join(layers, strings.ReplaceAll(b.ID, "/", "_")))
		addLayers(run, child.Env, dirs, chosen.Type)
		for _, dir := range dirs {
			profiles = slices.Concat(profiles, files(run, dir, "profile.d"), files(run, dir, "profile.d", chosen.Type))
			for _, helper := range slices.Concat(files(run, dir, "exec.d"), files(run, dir, "exec.d", chosen.Type)) {
				run.Need(cmd, startup.Need{Op: startup.Execute, Path: helper, Basis: startup.Recipe, Level: startup.Certain, Why: "runs a buildpack's helper"})
				run.NoteUnknown("what the helpers of " + b.ID + " do before the process starts was not read")
			}
		}
	}
	child.Args = slices.Concat(chosen.Command, chosen.Args)
	if chosen.Type != "" {
		child.Origin = report.Evidence{Source: file, Text: strings.Join(child.Args, " "), Via: cmd.Origin.Way()}
	}
	if !chosen.Direct {
		child.Args = throughShell(run, append(profiles, path.Join(app, ".profile")), child.Args)
	}
	run.Start(child)
	return true
}

// appendsArguments matches the buildpack APIs in which the user's arguments follow the default ones, rather than replace them.
var appendsArguments = regexp.MustCompile(`^0\.[0-8]$`)

// choose takes the process that the launcher's name stands for, or else its arguments as a command.
func (m metadata) choose(cmd startup.Command) process {
	kind, given := path.Base(cmd.Args[0]), cmd.Args[1:]
	if kind == path.Base(launcher) && len(given) == 0 {
		kind = cmp.Or(cmd.Env["CNB_PROCESS_TYPE"], "web")
	}
	for _, p := range m.Processes {
		if p.Type != kind {
			continue
		}
		if slices.ContainsFunc(m.Buildpacks, func(b buildpack) bool { return b.ID == p.BuildpackID && appendsArguments.MatchString(b.API) }) {
			p.Args = append(p.Args, given...)
		} else if len(given) > 0 {
			p.Args = given
		}
		return p
	}
	if len(given) > 0 && given[0] == "--" {
		return process{Command: given[1:], Direct: true}
	}
	return process{Command: given}
}

// throughShell sources the profile scripts first. The words are shell text: the launcher evaluates them.
func throughShell(run *startup.Run, profiles, args []string) []string {
	var script strings.Builder
	for _, profile := range profiles {
		if run.Exists(profile) {
			script.WriteString(shellquote.Join(".", profile) + "\n")
		}
	}
	if len(args) > 1 {
		args = []string{`exec "` + strings.Join(args, `" "`) + `"`}
	}
	return []string{"/bin/bash", "-c", script.String() + args[0]}
}
