package report

import (
	"regexp"
	"strings"
)

// Reports from before Notice.Kind tell it only by these words.
var (
	missingShardsText = regexp.MustCompile(`\Ashards are missing: `)
	unusedWaiverText  = regexp.MustCompile(`(?s)\Athe waiver for (.*) is unused: `)
)

// migrate brings a report of an earlier release up to date.
func (r *Report) migrate() {
	for _, image := range r.Images {
		if image.Pod != nil && !image.Pod.Trimmed {
			image.Pod.markMasked()
		}
	}
	for i := range r.Notices {
		notice := &r.Notices[i]
		switch unused := unusedWaiverText.FindStringSubmatch(notice.Message); {
		case notice.Kind != "":
		case unused != nil:
			notice.Kind, notice.Waiver = UnusedWaiver, unused[1]
		case missingShardsText.MatchString(notice.Message):
			notice.Kind = MissingShards
		}
	}
}

// markMasked turns the values into which earlier releases wrote *** into excerpts.
func (p *Pod) markMasked() {
	const mask = "***"
	for _, words := range [][]string{p.Entrypoint, p.Args} {
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, mask, WithheldWord)
		}
	}
	for i, v := range p.Env {
		if v.Unknown || strings.Contains(v.Value, mask) {
			p.Env[i] = EnvVar{Name: v.Name, Unknown: true, Withheld: true, Excerpt: strings.ReplaceAll(v.Value, mask, WithheldWord)}
		}
	}
	for _, mount := range p.Mounts {
		for i, f := range mount.Files {
			if f.Unknown || strings.Contains(f.Content, mask) {
				mount.Files[i] = MountedFile{Name: f.Name, Mode: f.Mode, Unknown: true, Withheld: true, Excerpt: strings.ReplaceAll(f.Content, mask, WithheldWord)}
			}
		}
	}
}
