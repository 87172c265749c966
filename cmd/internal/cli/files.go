package cli

import (
	"errors"
	"io"
	"io/fs"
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
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return string(text), err
}

// checkFiles refuses outputs that would destroy something. The command's own outputs are in the plan already.
func (s *shared) checkFiles(args []string) error {
	args, _ = splitAtDash(s.cmd, args)
	s.readsFiles(imageArgument, args...)
	for _, arg := range args {
		s.files.Reads(imageArgument, layers.Paths(arg)...)
	}
	s.readsFiles("config", s.config.Name)
	s.readsFiles("authfile", os.Getenv("REGISTRY_AUTH_FILE"))
	for _, level := range s.pod.levels {
		s.readsFiles("env-file", level.envFiles...)
	}
	s.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompFilenameExt] == nil || flag.Annotations[outputNote] != nil {
			return
		}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			s.readsFiles(flag.Name, list.GetSlice()...)
		} else {
			s.readsFiles(flag.Name, flag.Value.String())
		}
	})
	s.files.Reserves("standard output", "/dev/stdout")
	return s.files.Check()
}

// readsFiles leaves directories out. An output may lie in one, and replaces only its earlier self there.
func (s *shared) readsFiles(flag string, names ...string) {
	for _, name := range names {
		if name == "-" {
			name = "/dev/stdin"
		}
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			s.files.Reads(flag, name)
		}
	}
}
