package report

import (
	"regexp"
	"strings"
)

// Reports from before Notice.Kind tell it only by these words.
var (
	missingShardsText = regexp.MustCompile(`\Ashards are missing: `)
	unusedWaiverText  = regexp.MustCompile(`(?s)\Athe waiver for (.*) is unused: `)
	unnamedImageText  = regexp.MustCompile(`\Athe image of container (\S+) of (.*) was not checked: `)
)

// migrate brings a report of an earlier release up to date.
func (r *Report) migrate() {
	for _, image := range r.Images {
		if image.Pod != nil && !image.Pod.Trimmed {
			image.Pod.markMasked()
		}
	}
	r.migrateWorkloads()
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

// migrateWorkloads tells, of workloads without a verdict, why some have no image. Only a notice named a container that was left out.
func (r *Report) migrateWorkloads() {
	unnamed := map[string][]string{}
	for _, notice := range r.Notices {
		if words := unnamedImageText.FindStringSubmatch(notice.Message); words != nil {
			unnamed[words[2]] = append(unnamed[words[2]], words[1])
		}
	}
	for i, use := range r.Uses() {
		if w := &r.Workloads[i]; w.Verdict == "" {
			w.Containers = unnamed[w.Kind+" "+w.Namespace+"/"+w.Name]
			w.ImagesSkipped = len(use.Images)+len(w.Containers) == 0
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
