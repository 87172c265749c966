package cli

import (
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/render"
)

// The flags that a suggested command needs to see the same images, and the same manifests.
var (
	imageFlagNames = []string{
		"config", "profile", "writable", "assume-volume", "env", "env-file", "entrypoint", "read-only", "low-ports", "recipes", "authfile", "cert-dir", "tls-verify",
	}
	manifestFlagNames = []string{"namespace", "openshift", "uid-range", "map-image", "values", "set", "set-string", "release-name", "api-versions", "skip-tests"}
	// withheldFlagNames are among those. Their values may be secret, or too many to repeat.
	withheldFlagNames = []string{"env", "entrypoint", "map-image", "set", "set-string"}
)

// renderOptions tell a report how this run was called, so that the commands which it suggests see the same input.
func (inv *invocation) renderOptions() render.Options {
	var once sync.Once // Standard output and a file may hold the same format.
	options := render.Options{
		Rules:         allRules(),
		Manifests:     inv.manifests.Paths,
		ImageFlags:    inv.carriedFlags(imageFlagNames),
		ManifestFlags: inv.carriedFlags(manifestFlagNames),
		PatchFlags:    inv.carriedFlags(slices.Concat(imageFlagNames, manifestFlagNames, []string{"skip-images", "change-uid", "fixed"})),
		Warn: func(message string) {
			once.Do(func() { fmt.Fprintln(inv.cmd.ErrOrStderr(), "uidready:", message) })
		},
	}
	if len(inv.pod.commandLine.args) > 0 {
		options.ImageFlags.Withheld = append(options.ImageFlags.Withheld, "-- ARG...")
	}
	switch args := inv.cmd.Flags().Args(); inv.cmd.Name() {
	case "audit", "patch":
		options.Manifests = args
	case "report":
		if len(args) == 1 && args[0] != "-" {
			options.ReportFile = args[0]
		}
	}
	if i := slices.IndexFunc(inv.output.files, func(file outputFile) bool { return file.format == "json" }); i >= 0 {
		options.ReportFile = inv.output.files[i].name
	}
	return options
}

// carriedFlags returns those of the flags that this run was given.
func (inv *invocation) carriedFlags(names []string) (flags render.Flags) {
	inv.cmd.Flags().Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		switch name, value := "--"+flag.Name, flag.Value.String(); {
		case !slices.Contains(names, flag.Name):
		case slices.Contains(withheldFlagNames, flag.Name):
			flags.Withheld = append(flags.Withheld, name)
		case isList:
			for _, item := range list.GetSlice() {
				flags.Printed = append(flags.Printed, name, item)
			}
		case flag.Value.Type() != "bool":
			flags.Printed = append(flags.Printed, name, value)
		case value == "true":
			flags.Printed = append(flags.Printed, name)
		default:
			flags.Printed = append(flags.Printed, name+"=false")
		}
	})
	return flags
}
