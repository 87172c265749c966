package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

// step is what to do next.
type step struct {
	// Lead is such as "To repair it:", and Note says what to add to the commands.
	Lead     string
	Commands []string
	Note     string
}

// Flags are those of a run that a suggested command needs. The Withheld ones are only named, as their values may be secret or many.
type Flags struct{ Printed, Withheld []string }

// fixedReport takes the names of repaired images from fix to patch.
const fixedReport = "fixed.json"

// imageStep suggests the repair of an image, and promises no more than fix can do.
func imageStep(image report.Image, options Options) step {
	isRepairable := func(finding report.Finding) bool {
		return finding.Cure == report.CureFix && finding.Severity != report.Info && finding.Waiver == nil
	}
	if image.Fix != nil || !slices.ContainsFunc(image.Findings, isRepairable) {
		return step{}
	}
	flags := []string{"--to", repairedName(image.Reference)}
	if built := image.Findings[0].Location; built != nil {
		flags = []string{"--containerfile", built.File}
	} else if len(image.UsedBy) > 0 {
		flags = []string{"--to-prefix", "REGISTRY/PATH"}
	}
	if image.Trial != nil {
		flags = append(flags, "--verify") // Only a run finds again what a run found.
	}
	lead := "To repair part of it:"
	if cmp.Or(report.CureOf(image.Findings), report.CureFix) == report.CureFix {
		lead = "To repair it:"
	}
	return options.step(lead, options.onImages("fix", []report.Image{image}, flags...))
}

// workloadStep suggests the commands for an action on a workload that runs the images.
func workloadStep(action report.Action, images []report.Image, options Options) step {
	switch action {
	case report.ActionPatch:
		return options.step("To cure it:", options.patch())
	case report.ActionFix, report.ActionFixAndPatch:
		fix := options.onImages("fix", images, "--to-prefix", "REGISTRY/PATH", "-o", fixedReport)
		return options.step("To cure it:", fix, options.patch("--fixed", fixedReport))
	case report.ActionVerify:
		return options.step("To settle it:", options.onImages("verify", images))
	case report.ActionDecide:
		return step{Lead: "Choose a cure for each error above, make the change, and audit again."}
	case report.ActionAdmin:
		return step{Lead: "Ask an administrator for what the findings above name, and audit again."}
	case report.ActionCheck:
		if slices.ContainsFunc(images, func(image report.Image) bool { return image.Verdict == report.Failed }) {
			return step{Lead: "Make the image readable, or point --map-image at a copy, and audit again."}
		}
	}
	return step{}
}

// command is a line to suggest.
type command struct {
	words    []string
	withheld []string
	// needsReport is set if it reads a report that this run did not write.
	needsReport bool
}

func (o Options) step(lead string, commands ...command) step {
	s := step{Lead: lead}
	var notes, withheld []string
	for _, c := range commands {
		s.Commands = append(s.Commands, shellCommand(c.words...))
		for _, flag := range c.withheld {
			if !slices.Contains(withheld, flag) {
				withheld = append(withheld, flag)
			}
		}
		if c.needsReport {
			notes = append(notes, "(after an audit with -o AUDIT.json)")
		}
	}
	if len(withheld) > 0 {
		notes = append(notes, "(with the same "+strings.Join(withheld, " and ")+")")
	}
	s.Note = strings.Join(notes, " ")
	return s
}

// onImages returns a command that sees the images as this run did. Only an image with no pod can be named by itself.
func (o Options) onImages(name string, images []report.Image, flags ...string) command {
	lacksValues := slices.ContainsFunc(images, func(image report.Image) bool {
		runs := name == "verify" || image.Trial != nil
		return image.Pod != nil && (image.Pod.Incomplete || runs && len(image.Pod.Withheld()) > 0)
	})
	c := command{words: []string{"uidready", name}, withheld: o.ImageFlags.Withheld}
	switch {
	case len(images) == 1 && len(images[0].UsedBy) == 0:
		c.words = append(c.words, images[0].Reference)
	case lacksValues || o.ReportFile == "" && len(o.Manifests) > 0:
		for _, path := range o.manifests() {
			c.words = append(c.words, "--manifests", path)
		}
		c.words, c.withheld = append(c.words, o.ManifestFlags.Printed...), slices.Concat(c.withheld, o.ManifestFlags.Withheld)
	default:
		c.words, c.needsReport = append(c.words, "--from-report", cmp.Or(o.ReportFile, "AUDIT.json")), o.ReportFile == ""
	}
	c.words = slices.Concat(c.words, flags, o.ImageFlags.Printed)
	return c
}

func (o Options) patch(flags ...string) command {
	return command{words: slices.Concat([]string{"uidready", "patch"}, o.manifests(), o.PatchFlags.Printed, flags), withheld: o.PatchFlags.Withheld}
}

// manifests returns the paths, or a word for them where they are unknown, or too many to repeat for each workload.
func (o Options) manifests() []string {
	const mostPaths = 4
	if len(o.Manifests) == 0 || len(o.Manifests) > mostPaths {
		return []string{"MANIFESTS"}
	}
	return o.Manifests
}

// repairedName suggests a destination beside the source. An archive gets a new file, since writing one replaces it.
func repairedName(reference string) string {
	switch ref := imageref.Split(reference); {
	case ref.IsArchive():
		if ref.Path = imageref.TrimArchiveSuffix(ref.Path) + "-uid.tar"; ref.Image != ref.Tag() {
			return ref.Repository() // The digest is the source's.
		}
		return ref.String()
	case ref.Tag() == "":
		return ref.Repository() + ":uid"
	default:
		return ref.Repository() + ":" + ref.Tag() + "-uid"
	}
}
