package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version and commit are set by the linker in a release build.
var version, commit string

// pseudoVersion matches the version that Go gives an untagged commit, which ends in the commit.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})(\+dirty)?$`)

type build struct {
	version, commit string
	modified        bool
}

func buildVersion() build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return describeBuild(version, commit, info)
}

// describeBuild takes from the Go toolchain's record what the linker did not set.
func describeBuild(version, commit string, info *debug.BuildInfo) build {
	b := build{version: version, commit: commit}
	if b.version == "" && info.Main.Version != "(devel)" {
		b.version = info.Main.Version
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.commit = cmp.Or(b.commit, setting.Value)
		case "vcs.modified":
			b.modified = setting.Value == "true"
		}
	}
	if match := pseudoVersion.FindStringSubmatch(b.version); match != nil {
		b.commit = cmp.Or(b.commit, match[1])
	}
	b.version, b.commit = cmp.Or(b.version, "devel"), cmp.Or(b.commit, "unknown")
	return b
}

func (b build) String() string {
	changes := ""
	if b.modified {
		changes = " with local changes"
	}
	return fmt.Sprintf("uidready %s (commit %s%s, %s, %s/%s)", b.version, b.commit, changes, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the commit",
		Example: "  uidready version",
		Args:    countArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), buildVersion())
			return err
		},
	}
}
