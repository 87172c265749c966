// Package agent looks into a running container, and traces it, with a small program of our own that is put there.
// So the image need have no shell or other tool. The program's source is in program/.
package agent

import (
	"bytes"
	"compress/gzip"
	"embed"
	"fmt"
	"io"
	"strings"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// built holds the program for each architecture, so that "go install" gives a whole verify on any system.
// "make agent" writes it, and CI holds it to the source.
//
//go:embed built/*.gz
var built embed.FS

// Program returns the agent for an engine's architecture, as Go spells it.
func Program(arch string) ([]byte, error) {
	packed, err := built.ReadFile("built/" + arch + ".gz")
	if err != nil {
		return nil, fmt.Errorf("verify needs an engine on amd64 or arm64, and this one is on %s; scan works everywhere", arch)
	}
	program, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(program)
}

// Traced returns a command line that runs a command under the tracer. missed are entries of "/" whose absence it reports too.
func Traced(command, missed []string) []string {
	return append([]string{wire.Path, "trace", strings.Join(missed, "/")}, command...)
}
