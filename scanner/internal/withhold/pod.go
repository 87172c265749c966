// Package withhold cuts a pod down to the text that a report needs. It finds that by experiment and not by the looks of a value:
// whatever can go without changing the outcome of the analysis goes.
package withhold

import (
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// sameOutcome reports whether the analysis of a pod has a certain outcome.
type sameOutcome func(report.Pod) bool

// searchPaths steer what a repair may open, also where they change no need.
var searchPaths = []string{"HOME", "PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "PGDATA"}

// trimPod returns a copy of whole with only the text that the analysis uses, and never a secret that masker knows.
// like gives the test for the outcome of one pod. If it is nil, only the program and plain paths stay.
func trimPod(whole report.Pod, masker secrets.Masker, like func(report.Pod) sameOutcome) report.Pod {
	r := reducer{whole: whole, values: valuesOf(whole), needed: map[cutKey]bool{}}
	for i := range r.values {
		r.values[i].hideSecrets(masker)
	}
	if masked := r.pod(nil); like != nil && len(r.values) > 0 {
		r.same = like(masked)
		r.incomplete = !reflect.DeepEqual(masked, whole) && !r.same(whole)
	}
	for _, cutsOf := range passes {
		r.pass(cutsOf)
	}
	pod := r.pod(nil)
	pod.Trimmed, pod.Incomplete = true, whole.Incomplete || r.incomplete
	// No scan uses these. A port and a plain path give nothing away, and let verify make the probe.
	pod.Probes, pod.Init = slices.Clone(pod.Probes), slices.Clone(pod.Init)
	for i, probe := range pod.Probes {
		if len(probe.Command)+len(probe.Headers) > 0 || strings.Contains(probe.Path, "?") || masker.Mask(probe.Path) != probe.Path {
			pod.Probes[i] = report.Probe{Name: probe.Name}
		}
	}
	for i, container := range pod.Init {
		pod.Init[i] = report.InitContainer{Name: container.Name}
	}
	return pod
}

type kind int

const (
	argument kind = iota
	variable
	file
)

// value is an argument, the value of a variable or the content of a file.
type value struct {
	kind kind
	// name is that of the variable or file, or the word before an argument.
	name, text string
	private    bool
}

func valuesOf(pod report.Pod) (values []value) {
	before := ""
	for _, word := range slices.Concat(pod.Entrypoint, pod.Args) {
		values, before = append(values, value{kind: argument, name: before, text: word}), word
	}
	for _, v := range pod.Env {
		values = append(values, value{kind: variable, name: v.Name, text: v.Text(), private: v.Private})
	}
	for _, mount := range pod.Mounts {
		for _, f := range mount.Files {
			values = append(values, value{kind: file, name: path.Join(mount.Path, f.Name), text: f.Text(), private: f.Private})
		}
	}
	return values
}

// withValues is the reverse of valuesOf.
func withValues(pod report.Pod, texts []string) report.Pod {
	next := func() (text string) {
		text, texts = texts[0], texts[1:]
		return text
	}
	pod.Entrypoint, pod.Args, pod.Env, pod.Mounts = slices.Clone(pod.Entrypoint), slices.Clone(pod.Args), slices.Clone(pod.Env), slices.Clone(pod.Mounts)
	for _, words := range [][]string{pod.Entrypoint, pod.Args} {
		for i := range words {
			words[i] = next()
		}
	}
	for i, v := range pod.Env {
		if text := next(); text != v.Text() {
			pod.Env[i] = report.EnvVar{Name: v.Name, Unknown: true, Withheld: true, Excerpt: excerpt(text)}
		}
	}
	for i, mount := range pod.Mounts {
		pod.Mounts[i].Files = slices.Clone(mount.Files)
		for j, f := range mount.Files {
			if text := next(); text != f.Text() {
				pod.Mounts[i].Files[j] = report.MountedFile{Name: f.Name, Mode: f.Mode, Unknown: true, Withheld: true, Excerpt: excerpt(text)}
			}
		}
	}
	return pod
}

func excerpt(text string) string {
	if text == report.UnknownText {
		return ""
	}
	if trimmed := strings.TrimRight(text, "\n"); trimmed != text {
		return trimmed + "\n"
	}
	return text
}

// hideSecrets takes out what is a secret by its origin, name or shape, even if the analysis used it.
func (v *value) hideSecrets(masker secrets.Masker) {
	isFlag := strings.HasPrefix(v.name, "-") && !strings.Contains(v.name, "=") && !strings.HasPrefix(v.text, "-")
	switch masked := masker.Mask(v.text); {
	case v.text == report.UnknownText:
	case v.private || !utf8.ValidString(v.text):
		v.text = report.UnknownText
	case (v.kind == variable || v.kind == argument && isFlag) && secrets.IsSecret(v.name, v.text):
		v.text = report.WithheldWord
	case masked != v.text:
		v.text = strings.ReplaceAll(masked, secrets.Hidden, report.WithheldWord)
	}
}
