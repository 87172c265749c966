package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/secrets"
	"github.com/uidready/uidready/scanner/internal/shorten"
	"github.com/uidready/uidready/scanner/report"
)

// maxQuote bounds a quoted line or build step.
const maxQuote = 300

// about starts a finding on a path: how it is now, and where that came from.
func (p *pass) about(name string, node *rootfs.Node) report.Finding {
	finding := report.Finding{Path: name, State: "missing"}
	if node == nil {
		return finding
	}
	finding.State = p.Accounts.Describe(node.Entry)
	if layers := p.Image.Image.Layers; node.Layer >= 0 && node.Layer < len(layers) {
		layer := layers[node.Layer]
		finding.SetBy = &report.Origin{Layer: node.Layer + 1, Digest: cmp.Or(layer.Digest, layer.DiffID), Step: layer.Step}
	}
	return finding
}

// grant asks for group 0 to get an access to the finding's path. No layer reaches into a mount.
func (p *pass) grant(finding *report.Finding, access string, recursive bool) {
	if mount := p.MountAt(finding.Path); mount != nil && !mount.FromImage {
		finding.Advice = "the runtime mounts " + mount.Path + ", so no image can change it: use another path"
		if mount.ByPod {
			finding.Advice = "change the mode or the fsGroup of the volume at " + mount.Path
		}
		return
	}
	finding.Remedies = append(finding.Remedies, report.Remedy{Kind: report.Grant, Path: finding.Path, Access: access, Recursive: recursive})
}

func isPodSetting(remedy report.Remedy) bool {
	return remedy.Kind == report.PodSysctl || remedy.Kind == report.PodVolume || remedy.Kind == report.PodSetting
}

// finish says who can cure a finding, and takes the secrets out of it.
func (p *pass) finish(finding *report.Finding) {
	if finding.SetBy != nil {
		finding.SetBy.Step = p.excerpt(secrets.Step(finding.SetBy.Step, finding.Path))
	}
	// A path that is made of a hidden value is neither shown nor baked into an image.
	if masked := p.Masker.Mask(finding.Path); masked != finding.Path {
		// Pasted into a build, the mask would be a pattern.
		finding.Path, finding.Advice = masked, "a hidden value is part of this path: give group 0 access to the directory above it, or mount a volume there"
	}
	finding.Remedies = slices.DeleteFunc(finding.Remedies, func(r report.Remedy) bool { return p.Masker.Mask(r.Path) != r.Path })
	for i := range finding.Remedies {
		if remedy := &finding.Remedies[i]; remedy.Kind != report.SetEnv && remedy.Kind != report.PodSysctl && p.Masker.Mask(remedy.Name) != remedy.Name {
			remedy.Name = ""
		}
	}
	forGroupZero := slices.ContainsFunc(finding.Remedies, func(r report.Remedy) bool {
		return r.Kind == report.Grant || r.Kind == report.CreateDir || r.Kind == report.CreateFile || r.Kind == report.SetHome
	})
	if forGroupZero && !p.Identity.InGroup(0) {
		finding.Message += fmt.Sprintf("; UID %d is not in group 0, so the pod needs runAsGroup: 0", p.Identity.UID)
		finding.Remedies = append(finding.Remedies, report.Remedy{Kind: report.PodSetting, Name: "runAsGroup", Value: "0"})
	}
	p.advise(finding)
	finding.Message, finding.Purpose, finding.Advice = p.plain(finding.Message), p.plain(finding.Purpose), p.plain(finding.Advice)
	finding.Evidence = append([]report.Evidence{}, finding.Evidence...)
	for i, evidence := range finding.Evidence {
		evidence.Text = p.excerpt(evidence.Text)
		finding.Evidence[i].Text = secrets.Quote(evidence, finding.Path)
	}
	for i := range finding.Remedies {
		if remedy := &finding.Remedies[i]; remedy.Kind == report.SetEnv || remedy.Kind == report.CopyFile {
			remedy.Value = p.plain(remedy.Value)
		}
	}
}

func (p *pass) plain(text string) string {
	return p.Masker.Mask(strings.ReplaceAll(text, startup.Unknown, "…"))
}

// excerpt masks before it cuts, since half a secret is no longer recognised.
func (p *pass) excerpt(text string) string {
	// A line of megabytes would otherwise be masked again for each finding.
	if far := 30 * maxQuote; len(text) > far {
		text = text[:strings.LastIndexAny(text[:far], " \n")+1] + "…"
	}
	return shorten.Text(strings.Join(strings.Fields(p.plain(text)), " "), maxQuote)
}
