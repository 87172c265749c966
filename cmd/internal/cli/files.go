package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/layers/textfile"
)

// imageArgument stands in the plan of files for the arguments, as a flag's name does for its values.
const imageArgument = "IMAGE"

// readText returns the text of a file, or of stdin for "-". An error does not repeat the name.
func readText(name string, stdin io.Reader) (string, error) {
	read := textfile.Read
	if name == "-" && stdin != nil {
		read = func(string) ([]byte, error) { return textfile.Decode(stdin) }
	}
	text, err := read(name)
	return string(text), textfile.Cause(err)
}

// checkFiles refuses outputs that would destroy something. The command's own outputs are in the plan already.
func (inv *invocation) checkFiles(args []string) error {
	args, _ = splitAtDash(inv.cmd, args)
	inv.readsFiles(imageArgument, args...)
	for _, arg := range args {
		inv.files.Reads(imageArgument, layers.Paths(arg)...)
	}
	inv.readsFiles("config", inv.config.Name)
	inv.readsFiles("authfile", os.Getenv("REGISTRY_AUTH_FILE"))
	for _, level := range inv.pod.levels {
		inv.readsFiles("env-file", level.envFiles...)
	}
	inv.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompFilenameExt] == nil || flag.Annotations[outputNote] != nil {
			return
		}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			inv.readsFiles(flag.Name, list.GetSlice()...)
		} else {
			inv.readsFiles(flag.Name, flag.Value.String())
		}
	})
	inv.files.Reserves("standard output", "/dev/stdout")
	return inv.files.Check()
}

// readsFiles leaves directories out. An output may lie in one, and replaces only its earlier self there.
func (inv *invocation) readsFiles(flag string, names ...string) {
	for _, name := range names {
		if name == "-" {
			name = "/dev/stdin"
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			inv.files.Reads(flag, name)
		}
	}
}
