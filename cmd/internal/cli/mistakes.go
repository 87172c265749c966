package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// notAnImage says what to do about an argument that was plainly not meant for a registry, or returns "".
func notAnImage(name string) string {
	switch name {
	case "":
		return "check the variable that should hold its name"
	case "-":
		return "to read a list from standard input, write --images-from -"
	}
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return ""
	}
	base := strings.ToLower(filepath.Base(name))
	switch extension := filepath.Ext(base); {
	case extension == ".txt" || extension == ".list":
		return "for a list of images, write --images-from " + name
	case extension == ".yaml" || extension == ".yml":
		return "for manifests, run 'uidready audit " + name + "'"
	case extension == ".json":
		return "for the images of a report, write --from-report " + name
	case base == "dockerfile" || base == "containerfile":
		return "build it, then name the result as containers-storage:NAME or docker-daemon:NAME"
	}
	return ""
}

// refuseDetachedBoolean catches "--tls-verify false", which sets the flag and names an image called false.
func refuseDetachedBoolean(cmd *cobra.Command, args []string) (err error) {
	args, _ = splitAtDash(cmd, args)
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "true" || arg == "false" }); i >= 0 {
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" && flag.Value.String() == "true" {
				err = usageError(cmd, "%q stands alone; a flag takes it after an equals sign, as in --%s=%s", args[i], flag.Name, args[i])
			}
		})
	}
	return err
}

// refuseOverwritingInput keeps a report from replacing a file that the command reads.
// As JSON it may replace the baseline, or the report that gave its images.
func (s *shared) refuseOverwritingInput(args []string) error {
	args, _ = splitAtDash(s.cmd, args)
	for _, file := range s.output.files {
		existing, err := os.Stat(file.name)
		if err != nil || !existing.Mode().IsRegular() {
			continue
		}
		inputs := slices.Concat(args, s.images.lists, s.pod.commandLine.envFiles, []string{s.config.Name, s.registry.authFile})
		if file.format != "json" {
			inputs = slices.Concat(inputs, s.images.reports, []string{s.gate.baselineName})
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return fmt.Errorf("--output would overwrite the input %q; name another file", input)
			}
		}
	}
	return nil
}

// unusedMappings warns of a mistyped --map-image, which leaves the gate judging another copy of the image.
// The config file's rules, which come first, serve many runs and may well be idle in this one.
func (s *shared) unusedMappings() (notices []report.Notice) {
	if len(s.named) == 0 {
		return nil
	}
	for _, from := range s.registry.mapping[len(s.registry.mapping)-s.typedRules:].Unused(s.named) {
		message := fmt.Sprintf("--map-image is unused: no image's name starts with %q", scanner.Mask(from))
		notices = append(notices, report.Notice{Severity: report.Warning, Message: message})
	}
	return notices
}
