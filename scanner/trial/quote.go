package trial

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/internal/needs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/report"
)

// learnValues prepares t.masker. A process may print any value that it was given, so a quote from a run hides
// those of the pod, the start scripts and the files that these read, whatever their names.
func (t *trial) learnValues(ctx context.Context, pod report.Pod) error {
	c, values, err := t.valuesOf(ctx, t.image, pod)
	if err != nil {
		return err
	}
	// What an init container knows, it may leave in a volume.
	for _, container := range runnable(pod.Init) {
		image, err := t.open(ctx, container.Image)
		if err != nil {
			return fmt.Errorf("init container %s: %w", container.Name, err)
		}
		other, more, err := t.valuesOf(ctx, image, container.Pod)
		if err != nil {
			return fmt.Errorf("init container %s: %w", container.Name, err)
		}
		values, t.secrets = append(values, more...), append(t.secrets, other.Masker.Values()...)
	}
	for _, variable := range t.options.WithEnv {
		values = append(values, variable.Value)
	}
	for _, companion := range t.companions {
		values = append(values, companion.container.Masker.Values()...)
	}
	c.Hide(slices.Concat(values, t.secrets, probeValues(pod.Probes), probeValues(t.options.requests), secrets.Assigned(t.options.Probe))...)
	t.masker = c.Masker
	return nil
}

// valuesOf returns a container and the values that its start is given. It adds the known secrets among them to t.secrets.
func (t *trial) valuesOf(ctx context.Context, image *layers.Snapshot, pod report.Pod) (c *platform.Container, values []string, err error) {
	scan := t.scan
	// The own user may take other branches, and source other files.
	for _, scan.Pod = range []report.Pod{platform.AsOwnUser(pod), pod} {
		found, err := needs.Infer(ctx, image, needs.Options(scan))
		if err != nil {
			return nil, nil, err
		}
		c = found.Container
		t.secrets = append(t.secrets, needs.Secrets(found.Seen)...)
		for _, content := range found.Seen.Files {
			if _, compiled := startup.ELFInterpreter(content); !compiled {
				values = append(values, secrets.Assigned(string(content))...)
			}
		}
	}
	return c, slices.Concat(values, podValues(pod), secrets.Assigned(strings.Join(c.Argv, "\n"))), nil
}

// commonSettings are log levels and stages, which a log needs. A Secret's value, or one of a secret name, is hidden all the same.
var commonSettings = strings.Fields("trace debug info notice warn warning error fatal critical json text test development staging prod production")

func podValues(pod report.Pod) []string {
	texts := slices.Concat(pod.Entrypoint, pod.Args)
	var values []string
	for _, variable := range pod.Env {
		if texts = append(texts, variable.Value); secrets.MayBeSecret(variable.Value) && !slices.Contains(commonSettings, strings.ToLower(variable.Value)) {
			values = append(values, variable.Value)
		}
	}
	for _, mount := range pod.Mounts {
		for _, file := range mount.Files {
			texts = append(texts, file.Content)
		}
	}
	return append(values, valuesIn(texts)...)
}

// probeValues returns what a server or a hook may repeat of the probes' headers, queries and commands.
func probeValues(probes []report.Probe) (values []string) {
	for _, probe := range probes {
		values = append(values, valuesIn(probe.Command)...)
		for _, header := range probe.Headers {
			// The parts are those of "Bearer TOKEN" and "session=ID; theme=dark".
			values = append(append(values, header[1]), strings.FieldsFunc(header[1], func(r rune) bool { return strings.ContainsRune(" =;,", r) })...)
		}
		_, query, _ := strings.Cut(probe.Path, "?")
		for pair := range strings.SplitSeq(query, "&") {
			value := pair[strings.Index(pair, "=")+1:]
			decoded, _ := url.QueryUnescape(value) // a server cannot decode it either
			values = append(values, value, decoded)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return !secrets.MayBeSecret(value) })
}

func valuesIn(texts []string) []string {
	text := strings.Join(texts, "\n")
	return append(secrets.Assigned(text), secrets.Unusual(text)...)
}

// Bounds on the log that a report shows of a failed run.
const (
	shownLines = 12
	shownWidth = 400
)

// withLastLine adds the last line of a log to the words for how its run ended.
func (t *trial) withLastLine(words string, tail []string) string {
	lines := t.lastLines(tail)
	return strings.Join(append([]string{t.masker.Mask(words)}, lines[max(0, len(lines)-1):]...), ": ")
}

// lastLines masks before it cuts, since half a secret is no longer recognised.
func (t *trial) lastLines(tail []string) []string {
	var lines []string
	for line := range strings.Lines(t.masker.Mask(strings.Join(tail, "\n"))) {
		lines = append(lines, shorten.Text(strings.TrimSuffix(line, "\n"), shownWidth))
	}
	return lines[max(0, len(lines)-shownLines):]
}
