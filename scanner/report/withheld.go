package report

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// UnknownText stands for text that cannot be known, such as a variable that comes from a Secret.
const UnknownText = "\uE000"

// These stand for a word that a report leaves out.
const (
	// WithheldWord is unknown to a scan, but neither empty nor any word that a script expects.
	WithheldWord = "withheld" + UnknownText
	// StandInWord is plain text to a scan, for a script that measures or searches a value.
	StandInWord = "withheld…"
)

// LacksWords reports whether a report has left words of a text out.
func LacksWords(text string) bool {
	return strings.Contains(text, WithheldWord) || strings.Contains(text, StandInWord)
}

// Text returns the value as far as it is known.
func (v EnvVar) Text() string { return textOf(v.Value, v.Excerpt, v.Unknown) }

// Text returns the content as far as it is known.
func (f MountedFile) Text() string { return textOf(f.Content, f.Excerpt, f.Unknown) }

func textOf(whole, excerpt string, unknown bool) string {
	if unknown {
		return cmp.Or(excerpt, UnknownText)
	}
	return whole
}

// Withheld names what a report left out of the pod, in whole or in part.
func (p Pod) Withheld() (names []string) {
	if slices.ContainsFunc(slices.Concat(p.Entrypoint, p.Args), LacksWords) {
		names = append(names, "parts of the command")
	}
	for _, v := range p.Env {
		// A later variable replaces an earlier one of its name.
		if names = slices.DeleteFunc(names, func(name string) bool { return name == v.Name }); v.Withheld {
			names = append(names, v.Name)
		}
	}
	for _, mount := range p.Mounts {
		for _, f := range mount.Files {
			if f.Withheld {
				names = append(names, path.Join(mount.Path, f.Name))
			}
		}
	}
	for _, probe := range p.Probes {
		if probe.Port == 0 && len(probe.Command) == 0 {
			names = append(names, "the "+probe.Name)
		}
	}
	for _, container := range p.Init {
		if container.Image == "" {
			names = append(names, "the init container "+container.Name)
		}
	}
	return names
}
