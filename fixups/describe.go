package fixups

import (
	"cmp"
	"context"
	"slices"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/plan/containerfile"
	"github.com/uidready/uidready/scanner/report"
)

const signatureNote = "signatures and attestations of the source do not hold for the result"

// describe adds the account of the repair to the report of each pod.
func (p *platform) describe(ctx context.Context) ([]report.Image, error) {
	edits, settings := p.current.Edits(), p.current.Settings()
	for i, setting := range settings {
		if setting.Name != "" {
			settings[i].Before, settings[i].After = maskValue(setting.Name, setting.Before), maskValue(setting.Name, setting.After)
		}
	}
	shared := report.Fix{
		LayerBytes:    p.addition.Layer.Size,
		Changes:       changes(edits, settings),
		Notes:         slices.Concat(p.current.Notes(), p.notes),
		Containerfile: containerfile.Lines(p.current, edits, settings, p.base.Config.User),
	}
	if o := p.options; p.changes() && o.Verify == nil && len(o.Env)+len(o.Copy)+len(o.Remove) > 0 {
		shared.Notes = append(shared.Notes, "your edits also change how the image runs as its own user, which no scan checks; --verify does")
	}
	if p.changes() {
		shared.Notes = append(shared.Notes, signatureNote)
	}
	images := slices.Clone(p.reports)
	for i, target := range p.targets {
		fix := shared
		fix.Notes = slices.Clone(fix.Notes)
		fix.Cured = cured(slices.Concat(p.before[i].Findings, p.observed), images[i].Findings)
		fix.PodSettings = podSettings(images[i].Findings)
		images[i].Fix = &fix
		if err := target.RecordPod(ctx, p.base, &images[i]); err != nil {
			return nil, err
		}
		for at := range images[i].Findings {
			// What is left was refused or out of reach, so running fix again would not help.
			if finding := &images[i].Findings[at]; finding.Cure == report.CureFix && finding.Severity != report.Info {
				finding.Cure = report.CurePerson
			}
		}
	}
	return images, nil
}

// maskValue hides a value that is a secret by its name or its form.
func maskValue(name, value string) string {
	if value == "" {
		return ""
	}
	if probe := name + "=value"; scanner.Mask(probe) != probe {
		return "***"
	}
	return scanner.Mask(value)
}

func changes(edits []plan.Edit, settings []plan.Setting) []report.Change {
	list := []report.Change{}
	for _, edit := range edits {
		change := report.Change{Subject: edit.Path, Before: plan.Describe(edit.Before), After: plan.Describe(edit.After), Reason: edit.Reason}
		if edit.File != nil {
			change.After += " with the content of " + edit.File.Host
		}
		list = append(list, change)
	}
	for _, setting := range settings {
		subject := "USER"
		if setting.Name != "" {
			subject = "ENV " + setting.Name
		}
		list = append(list, report.Change{Subject: subject, Before: cmp.Or(setting.Before, "unset"), After: setting.After, Reason: setting.Reason})
	}
	return list
}

// cured returns the errors and warnings of before that after lacks, each once. An error that the same line still
// causes at another path has only moved.
func cured(before, after []report.Finding) []report.Finding {
	sameSubject := func(a, b report.Finding) bool { return a.Rule == b.Rule && a.Path == b.Path && a.Port == b.Port }
	var gone []report.Finding
	for _, old := range before {
		remains := slices.ContainsFunc(after, func(now report.Finding) bool {
			return now.Severity != report.Info && sameSubject(old, now) || now.Severity == report.Error && sameLine(old, now)
		})
		listed := slices.ContainsFunc(gone, func(other report.Finding) bool { return sameSubject(old, other) })
		if old.Severity != report.Info && !remains && !listed {
			gone = append(gone, old)
		}
	}
	return gone
}

func sameLine(a, b report.Finding) bool {
	return slices.ContainsFunc(a.Evidence, func(x report.Evidence) bool {
		return slices.ContainsFunc(b.Evidence, func(y report.Evidence) bool { return x.Line > 0 && x.Source == y.Source && x.Line == y.Line })
	})
}

// podSettings returns what only the pod can do about the remaining errors and warnings.
func podSettings(findings []report.Finding) []string {
	var settings []string
	for _, finding := range findings {
		for _, remedy := range finding.Remedies {
			setting := ""
			switch remedy.Kind {
			case report.PodSysctl:
				setting = "securityContext.sysctls: [{name: " + remedy.Name + `, value: "` + remedy.Value + `"}]`
			case report.PodVolume:
				setting = "a volume at " + remedy.Path
			case report.PodSetting:
				setting = "securityContext." + remedy.Name + ": " + remedy.Value
			}
			if setting != "" && finding.Severity != report.Info && !slices.Contains(settings, setting) {
				settings = append(settings, setting)
			}
		}
	}
	return settings
}
