package trial

import (
	"context"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/report"
)

// learnValues prepares t.masker. A process may print any value that it was given, so a quote from a run hides
// those of the pod, the start scripts and the files that these read, whatever their names.
func (t *trial) learnValues(ctx context.Context, pod report.Pod) error {
	values := podValues(pod)
	for _, variable := range t.options.WithEnv {
		values = append(values, variable.Value)
	}
	for _, container := range pod.Init {
		values = append(values, podValues(container.Pod)...)
	}
	var c *platform.Container
	// The own user may take other branches, and source other files.
	for _, pod := range []report.Pod{platform.AsOwnUser(pod), pod} {
		found, err := t.infer(ctx, pod)
		if err != nil {
			return err
		}
		c = found.Container
		t.secrets = append(t.secrets, needs.Secrets(found.Seen)...)
		for _, content := range found.Seen.Files {
			if _, compiled := startup.ELFInterpreter(content); !compiled {
				values = append(values, secrets.Assigned(string(content))...)
			}
		}
	}
	c.Hide(slices.Concat(values, t.secrets, secrets.Assigned(strings.Join(c.Argv, "\n")))...)
	t.masker = c.Masker
	return nil
}

func podValues(pod report.Pod) []string {
	texts := slices.Concat(pod.Entrypoint, pod.Args)
	var values []string
	for _, variable := range pod.Env {
		if texts = append(texts, variable.Value); secrets.MayBeSecret(variable.Value) {
			values = append(values, variable.Value)
		}
	}
	for _, mount := range pod.Mounts {
		for _, file := range mount.Files {
			texts = append(texts, file.Content)
		}
	}
	text := strings.Join(texts, "\n")
	return slices.Concat(values, secrets.Assigned(text), secrets.Unusual(text))
}

// Bounds on the log that a report shows of a failed run.
const (
	shownLines = 12
	shownWidth = 400
)

// lastLines masks before it cuts, since half a secret is no longer recognised.
func (t *trial) lastLines(tail []string) []string {
	var lines []string
	for line := range strings.Lines(t.masker.Mask(strings.Join(tail, "\n"))) {
		if line = strings.TrimSuffix(line, "\n"); len(line) > shownWidth {
			line = strings.ToValidUTF8(line[:shownWidth], "") + "…"
		}
		lines = append(lines, line)
	}
	return lines[max(0, len(lines)-shownLines):]
}
