package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

var imageTones = map[report.Verdict]tone{
	report.Ready:        good,
	report.AtRisk:       doubt,
	report.NotReady:     bad,
	report.Inconclusive: doubt,
	report.Failed:       bad,
}

var cureWords = map[report.Cure]string{
	report.CureFix:    "uidready fix",
	report.CurePod:    "a pod setting",
	report.CurePerson: "a person",
	report.CureAdmin:  "an administrator",
}

// imageSection describes an image. workloads are those of the report that run it.
func imageSection(image report.Image, workloads []report.Workload, gate report.Gate, options Options) section {
	s := section{
		Name:     Printable(image.Reference),
		Platform: Printable(image.Platform),
		Digest:   shortDigest(image.Digest),
		Status:   statusOf(string(image.Verdict)),
		Tone:     imageTones[image.Verdict],
		UsedBy:   addFact(nil, "used by", containerLines(image.UsedBy)...),
	}
	toldByFix := image.Fix != nil && image.Fix.Source == image.Requested
	if image.Requested != "" && !toldByFix && !strings.Contains(image.Reference, imageref.WithoutScheme(image.Requested)) {
		s.About = addFact(s.About, "named as", image.Requested)
	}
	if image.Verdict == report.Failed {
		s.About, s.Unread, s.Stops = addFact(s.About, "error", splitLines(image.Error)...), true, true
		return s
	}
	s.Under, s.Checks, s.Needs = judgedUnder(image, workloads), checksOf(image.Findings), cureWords[report.CureOf(image.Findings)]
	s.About = addFact(s.About, "because", splitLines(image.Error)...)
	s.addFindings(image.Findings, "needed by", nil, gate)
	s.Stops = s.Stops || gate.FailOnUnknown && len(image.Unknowns) > 0
	s.Events = slices.Concat(fixItems(image.Fix, image.Verdict), trialItems(image.Trial))

	s.Remarks = addFact(s.Remarks, "unknown", image.Unknowns...)
	s.Remarks = addFact(s.Remarks, "note", splitLines(image.Notes...)...)
	if len(image.OtherPlatforms) > 0 {
		s.Remarks = addFact(s.Remarks, "left out", strings.Join(image.OtherPlatforms, ", ")+"; --platform all takes them too")
	}
	if (len(image.Unknowns) > 0 || image.Verdict == report.AtRisk) && image.Trial == nil && image.Fix == nil {
		s.Check = addFact(nil, "to check", shellCommand(options.onImages("verify", []report.Image{image}).words...))
	}
	s.Next = imageStep(image, options)
	return s
}

// judgedUnder names the rights that an image was judged with. Without its workloads, a pod's SCC may not be known.
func judgedUnder(image report.Image, workloads []report.Workload) string {
	var ways []string
	for _, workload := range workloads {
		if way := imageUnder(image, workload); !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	switch {
	case len(ways) > 0:
		return strings.Join(ways, ", or ")
	case len(image.UsedBy) > 0 && image.SCC == "":
		return "in its pod"
	}
	return under(cmp.Or(image.SCC, string(image.Profile)))
}

func containerLines(containers []report.ContainerRef) []string {
	var lines []string
	for _, c := range containers {
		lines = append(lines, fmt.Sprintf("%s, container %s", workloadName(c.Kind, c.Namespace, c.Name), c.Container))
	}
	return lines
}

// check is one of the things that an image's header shows at a glance.
type check struct {
	Tone tone
	Name string
}

// checksOf returns the guideline's six checks, and any other that an image fails.
func checksOf(findings []report.Finding) []check {
	checks := []check{{good, "root group"}, {good, "g=u modes"}, {good, "exec bits"}, {good, "numeric USER"}, {good, "/etc/passwd"}, {good, "ports"}}
	for _, finding := range findings {
		if finding.Waiver != nil || finding.Severity == report.Info {
			continue
		}
		failed := check{Tone: severityTone(finding.Severity), Name: checkOf(finding)}
		switch i := slices.IndexFunc(checks, func(c check) bool { return c.Name == failed.Name }); {
		case i < 0:
			checks = append(checks, failed)
		case failed.Tone.Rank() > checks[i].Tone.Rank():
			checks[i] = failed
		}
	}
	return checks
}

var checkOfRule = map[string]string{
	"root-group":        "root group",
	"group-mode":        "g=u modes",
	"unwritable-path":   "g=u modes",
	"unreadable-path":   "g=u modes",
	"not-executable":    "exec bits",
	"file-capabilities": "exec bits",
	"numeric-user":      "numeric USER",
	"passwd-entry":      "/etc/passwd",
	"writable-passwd":   "/etc/passwd",
	"privileged-port":   "ports",
}

// checkOf blames a closed path on its group if that is not 0, and else on its mode.
func checkOf(finding report.Finding) string {
	if (finding.Rule == "unwritable-path" || finding.Rule == "unreadable-path") && !slices.Contains([]string{"root", "0", ""}, finding.Group()) {
		return "root group"
	}
	return cmp.Or(checkOfRule[finding.Rule], Printable(strings.ReplaceAll(finding.Rule, "-", " ")))
}
