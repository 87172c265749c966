package startup

import (
	"bytes"
	"strings"
)

// ELFMagic starts an ELF file. What is kept of one is a stub: this magic, the path of its loader
// if it has one, a NUL, and the paths or settings that were compiled in.
const ELFMagic = "\x7fELF"

// ELFInterpreter returns the loader named by what ReadBytes gave, and whether that is an ELF file at all.
func ELFInterpreter(content []byte) (loader string, isELF bool) {
	rest, isELF := bytes.CutPrefix(content, []byte(ELFMagic))
	if !isELF {
		return "", false
	}
	loader, _, _ = strings.Cut(string(rest), "\x00")
	return loader, true
}

// BuildSettings returns the compiled-in settings that were kept of a binary.
func (r *Run) BuildSettings(name string) string {
	content, _ := r.ReadBytes(name)
	if _, isELF := ELFInterpreter(content); !isELF {
		return ""
	}
	_, settings, _ := strings.Cut(string(content), "\x00")
	return settings
}
