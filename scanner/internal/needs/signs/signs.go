// Package signs finds the needs of software that no recipe knows.
package signs

import (
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/trace"
)

// Signs reads the general signs of one run.
type Signs struct {
	run    *trace.Run
	opaque []trace.Command
}

// New returns the Signs of a run.
func New(run *trace.Run) *Signs { return &Signs{run: run} }

// Program reads the signs of a program that no recipe describes, or of the application that a runtime runs.
func (s *Signs) Program(cmd trace.Command) {
	if content, _ := s.run.ReadBytes(cmd.Path); strings.HasPrefix(string(content), trace.ELFMagic) {
		s.opaque = append(s.opaque, cmd)
	}
}

// Finish adds the signs that belong to no one program.
func (s *Signs) Finish() {
	for _, cmd := range s.opaque {
		s.run.NoteUnknown(cmd.Path + " is a compiled program that no recipe describes")
	}
}

// SawOpaque reports whether a program ran whose needs can only be guessed.
func (s *Signs) SawOpaque() bool { return len(s.opaque) > 0 }

// IsPackageHint reports whether a file is a systemd unit or a tmpfiles.d entry.
func IsPackageHint(name string) bool {
	return strings.Contains(name, "/systemd/system/") && strings.HasSuffix(name, ".service") || strings.Contains(name, "/tmpfiles.d/")
}
