package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
)

// notAnImage says what to do about an argument that was plainly not meant for a registry, or returns "".
func notAnImage(cmd *cobra.Command, name string) string {
	switch name {
	case "":
		return "check the variable that should hold its name"
	case "-":
		return "to read a list from standard input, write --images-from -"
	}
	info, err := os.Stat(name)
	if err != nil {
		return ""
	}
	base := strings.ToLower(filepath.Base(name))
	if info.IsDir() {
		base = strings.ToLower(markOfSources(name))
	}
	switch extension := filepath.Ext(base); {
	case extension == ".txt" || extension == ".list":
		return "for a list of images, write --images-from " + shellquote.Join(name)
	case (extension == ".yaml" || extension == ".yml") && cmd.Flags().Lookup("manifests") != nil:
		return "for the images of manifests, write --manifests " + shellquote.Join(name)
	case extension == ".yaml" || extension == ".yml":
		return "for manifests, run: uidready audit " + shellquote.Join(name)
	case extension == ".json":
		return "for the images of a report, write --from-report " + shellquote.Join(name)
	case base == "dockerfile" || base == "containerfile":
		return "build it, then name the result as containers-storage:NAME or docker-daemon:NAME"
	}
	return ""
}

// markOfSources names the file that shows a directory to be a chart, an overlay or a build context, or returns "".
// A directory whose name is read as that of an image in a registry has none, and neither has an OCI layout.
func markOfSources(dir string) string {
	holds := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	marks := []string{"Chart.yaml", "kustomization.yaml", "Containerfile", "Dockerfile"}
	if i := slices.IndexFunc(marks, holds); i >= 0 && len(layers.Paths(dir)) > 0 && !holds("index.json") {
		return marks[i]
	}
	return ""
}

// isImageName tells an image with a tag, a digest or a transport from a mistyped path of manifests.
func isImageName(arg string) bool {
	_, missing := os.Stat(arg)
	_, err := imageref.Parse(arg)
	return missing != nil && err == nil && strings.Contains(arg, ":") && !filepath.IsAbs(arg)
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

// unusedMappings warns of a mistyped --map-image, which leaves the gate judging another copy of the image.
// The config file's rules, which come first, serve many runs and may well be idle in this one.
func (inv *invocation) unusedMappings() (notices []report.Notice) {
	if len(inv.named) == 0 {
		return nil
	}
	for _, from := range inv.registry.mapping[len(inv.registry.mapping)-inv.typedRules:].Unused(inv.named) {
		message := fmt.Sprintf("--map-image is unused: no image's name starts with %q", scanner.Mask(from))
		notices = append(notices, report.Notice{Severity: report.Warning, Message: message})
	}
	return notices
}
