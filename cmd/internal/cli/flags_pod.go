package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/config"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// argsSetting stands in the config file for the arguments after "--".
const argsSetting = "args"

var platformForm = regexp.MustCompile(`^(all|[a-z0-9]+/[a-z0-9_]+(/[a-z0-9.]+)?)$`)

// podFlags say what an image is judged for. The config file can set them per image, so they come in levels.
type podFlags struct {
	commandLine podLevel
	// levels are the config's defaults, its entries for images, and the command line. A later one wins.
	levels []*podLevel
}

// podLevel is what one place says of the pod.
type podLevel struct {
	// pattern selects the images that the level is for; "" is every image.
	pattern string
	given   map[string]bool

	profile, platform, entrypoint        string
	writable, volumes, envArgs, envFiles []string
	readOnly, lowPorts                   bool
	recipeDirs, args                     []string

	env     []report.EnvVar
	command []string
	recipes *scanner.Recipes
}

func (f *podFlags) define(flags *pflag.FlagSet) { f.commandLine.define(flags) }

func (l *podLevel) define(flags *pflag.FlagSet) {
	profiles := newChoice(&l.profile, string(report.RestrictedV2), string(report.RestrictedV3), string(report.Kubernetes))
	flags.Var(profiles, "profile", "judge for this `PROFILE`: "+strings.Join(profiles.choices, ", "))
	flags.StringVar(&l.platform, "platform", "", "choose `OS/ARCH`, or all, of an image with several (default linux/amd64; for fix, all)")
	flags.StringArrayVar(&l.writable, "writable", nil, "the process writes to `PATH` (repeatable)")
	flags.StringArrayVar(&l.volumes, "assume-volume", nil, "a volume, writable but owned by root, will cover `PATH` (repeatable)")
	flags.StringArrayVarP(&l.envArgs, "env", "e", nil, "the pod sets `NAME=VALUE`; NAME alone takes the value from here (repeatable)")
	flags.StringArrayVar(&l.envFiles, "env-file", nil, "the pod sets the NAME=VALUE lines of `FILE` (repeatable)")
	flags.StringVar(&l.entrypoint, "entrypoint", "", "the pod runs `COMMAND`, a program or a JSON array, in place of ENTRYPOINT and CMD")
	flags.BoolVar(&l.readOnly, "read-only", false, "the pod sets readOnlyRootFilesystem")
	flags.BoolVar(&l.lowPorts, "low-ports", false, "the pod sets the sysctl net.ipv4.ip_unprivileged_port_start=0")
	flags.StringArrayVar(&l.recipeDirs, "recipes", nil, "add the program recipes in `DIR` to the built-in ones (repeatable)")
	markFile(flags, "env-file")
	markDir(flags, "recipes")
}

// configFlags returns the keys that the config file may set for a level.
func (l *podLevel) configFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	l.define(flags)
	flags.StringArrayVar(&l.args, argsSetting, nil, "")
	return flags
}

func (f *podFlags) prepare(flags *pflag.FlagSet, args []string, file *config.File) error {
	for _, entry := range slices.Concat([]config.Image{{Settings: file.Defaults}}, file.Images) {
		level := &podLevel{pattern: entry.Pattern}
		levelFlags := level.configFlags()
		for _, setting := range entry.Settings {
			if flag := levelFlags.Lookup(setting.Flag); flag != nil {
				if err := applySetting(flag, setting, file.Name); err != nil {
					return err
				}
			}
		}
		if err := level.prepare(levelFlags); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		f.levels = append(f.levels, level)
	}
	f.commandLine.args = args
	f.levels = append(f.levels, &f.commandLine)
	if err := f.commandLine.prepare(flags); err != nil {
		return err
	}
	return f.loadRecipes()
}

// loadRecipes reads the directories that hold for every image.
func (f *podFlags) loadRecipes() (err error) {
	if dirs := slices.Concat(f.levels[0].recipeDirs, f.commandLine.recipeDirs); len(dirs) > 0 {
		if f.commandLine.recipes, err = scanner.LoadRecipes(dirs...); err != nil {
			return fmt.Errorf("--recipes: %w", err)
		}
	}
	return nil
}

func (l *podLevel) prepare(flags *pflag.FlagSet) (err error) {
	l.given = map[string]bool{}
	flags.VisitAll(func(flag *pflag.Flag) { l.given[flag.Name] = flag.Changed })
	if l.platform = strings.ToLower(l.platform); l.platform != "" && !platformForm.MatchString(l.platform) {
		return fmt.Errorf("--platform %q is not of the form OS/ARCH, such as linux/arm64, or all", l.platform)
	}
	if err := cmp.Or(checkAbsolute("writable", l.writable), checkAbsolute("assume-volume", l.volumes)); err != nil {
		return err
	}
	if l.given["entrypoint"] {
		if l.command, err = parseEntrypoint(l.entrypoint); err != nil {
			return err
		}
	}
	l.env, err = readEnv(l.envFiles, l.envArgs)
	return err
}

func checkAbsolute(flag string, paths []string) error {
	for _, given := range paths {
		if !path.IsAbs(given) {
			return fmt.Errorf("--%s %q is not an absolute path; give the path in the image, starting with /", flag, given)
		}
		if strings.Contains(given, ",/") {
			return fmt.Errorf("--%s %q looks like several paths; repeat the flag for each", flag, given)
		}
	}
	return nil
}

// parseEntrypoint takes what podman's flag does.
func parseEntrypoint(text string) ([]string, error) {
	command := []string{text}
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &command) != nil {
		return nil, errors.New(`--entrypoint is not a JSON array of strings; write it like '["/bin/sh", "-c"]'`)
	}
	if len(command) == 0 || command[0] == "" {
		return nil, errors.New("--entrypoint is empty; name the program that the pod runs")
	}
	return command, nil
}

// apply lays the levels that are meant for the target over its options. Lists add up.
func (f *podFlags) apply(target *scanner.Target) {
	target.Options.Profile = report.RestrictedV2
	for _, level := range f.levels {
		if level.pattern == "" || imageref.Match(level.pattern, target.Reference) ||
			target.Requested != "" && imageref.Match(level.pattern, target.Requested) {
			level.apply(target)
		}
	}
}

// setsProfile reports whether the user chose a profile for every image.
func (f *podFlags) setsProfile() bool {
	return f.levels[0].given["profile"] || f.commandLine.given["profile"]
}

func (l *podLevel) apply(target *scanner.Target) {
	options, pod := &target.Options, &target.Options.Pod
	target.Platform = cmp.Or(l.platform, target.Platform)
	options.Recipes = cmp.Or(l.recipes, options.Recipes)
	options.Writable = slices.Concat(options.Writable, l.writable)
	pod.Env = slices.Concat(pod.Env, l.env)
	for _, volume := range l.volumes {
		pod.Mounts = append(slices.Clip(pod.Mounts), report.Mount{Path: path.Clean(volume), Kind: report.MountClaim})
	}
	if l.given["profile"] {
		options.Profile = report.Profile(l.profile)
	}
	if l.given["read-only"] {
		pod.ReadOnlyRoot = l.readOnly
	}
	if l.given["low-ports"] {
		pod.FirstUnprivilegedPort = nil
		if l.lowPorts {
			pod.FirstUnprivilegedPort = new(0)
		}
	}
	if l.command != nil {
		pod.Entrypoint, pod.Args = l.command, nil
	}
	if len(l.args) > 0 {
		pod.Args = l.args
	}
}
