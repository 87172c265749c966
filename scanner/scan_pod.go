package scanner

import (
	"slices"

	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// maskedPod returns a copy of pod that a report may hold.
func maskedPod(pod report.Pod) *report.Pod {
	var hidden []string
	pod.Env = slices.Clone(pod.Env)
	for i, variable := range pod.Env {
		if variable.Private || secrets.IsName(variable.Name) || secrets.Mask(variable.Value) != variable.Value {
			hidden = append(hidden, variable.Value)
			pod.Env[i] = report.EnvVar{Name: variable.Name, Unknown: true}
		}
	}
	masker := secrets.Masker{}.With(hidden...)
	pod.Entrypoint = maskedWords(masker, pod.Entrypoint)
	pod.Args = maskedWords(masker, pod.Args)
	pod.Mounts = slices.Clone(pod.Mounts)
	for i, mount := range pod.Mounts {
		files := slices.Clone(mount.Files)
		for j := range files {
			files[j].Content = masker.Mask(files[j].Content)
		}
		pod.Mounts[i].Files = files
	}
	return &pod
}

// maskedWords also hides a word that only the flag before it shows to be secret.
func maskedWords(masker secrets.Masker, words []string) []string {
	masked := slices.Clone(words)
	for i, word := range words {
		masked[i] = masker.Mask(word)
		if i > 0 && masked[i-1] == words[i-1] && masked[i] == word {
			flag := words[i-1] + " "
			if pair := masker.Mask(flag + word); len(pair) > len(flag) && pair[:len(flag)] == flag {
				masked[i] = pair[len(flag):]
			}
		}
	}
	return masked
}
