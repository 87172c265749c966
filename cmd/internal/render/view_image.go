package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

var verdictWords = map[report.Verdict]struct {
	status string
	tone   tone
}{
	report.Ready:        {"READY", good},
	report.AtRisk:       {"AT RISK", doubt},
	report.NotReady:     {"NOT READY", bad},
	report.Inconclusive: {"INCONCLUSIVE", doubt},
	report.Failed:       {"ERROR", bad},
}

var cureWords = map[report.Cure]string{
	report.CureFix:    "uidready fix",
	report.CurePod:    "a pod setting",
	report.CurePerson: "a person",
}

func imageSection(image report.Image, options Options) section {
	s := section{
		Name:     Printable(image.Reference),
		Platform: Printable(image.Platform),
		Digest:   shortDigest(image.Digest),
		Status:   verdictWords[image.Verdict].status,
		Tone:     verdictWords[image.Verdict].tone,
	}
	toldByFix := image.Fix != nil && image.Fix.Source == image.Requested
	if image.Requested != "" && !toldByFix && !strings.Contains(image.Reference, imageref.WithoutScheme(image.Requested)) {
		s.About = addFact(s.About, "named as", image.Requested)
	}
	s.About = addFact(s.About, "used by", containerLines(image.UsedBy)...)
	if image.Verdict == report.Failed {
		s.About = addFact(s.About, "error", splitLines(image.Error)...)
		return s
	}
	s.Under, s.Checks, s.Needs = Printable(string(image.Profile)), checksOf(image.Findings), cureWords[report.CureOf(image.Findings)]
	s.About = addFact(s.About, "because", splitLines(image.Error)...)
	s.addFindings(image.Findings, "needed by", nil)
	s.Events = slices.Concat(fixItems(image.Fix, image.Verdict), trialItems(image.Trial))

	s.Remarks = addFact(s.Remarks, "unknown", image.Unknowns...)
	if (len(image.Unknowns) > 0 || image.Verdict == report.AtRisk) && image.Trial == nil && image.Fix == nil {
		s.Remarks = addFact(s.Remarks, "to check", nextCommand("verify", image, options))
	}
	s.Remarks = addFact(s.Remarks, "note", splitLines(image.Notes...)...)
	if len(image.OtherPlatforms) > 0 {
		s.Remarks = addFact(s.Remarks, "left out", strings.Join(image.OtherPlatforms, ", ")+"; --platform all takes them too")
	}
	if image.Fix == nil && slices.ContainsFunc(image.Findings, isRepairable) {
		s.addRepair(image, options)
	}
	return s
}

func isRepairable(finding report.Finding) bool {
	return finding.Cure == report.CureFix && finding.Severity != report.Info && finding.Waiver == nil
}

func (s *section) addRepair(image report.Image, options Options) {
	flags := []string{"--to", repairedName(image.Reference)}
	if len(image.UsedBy) > 0 {
		flags = []string{"--to-prefix", "REGISTRY/PATH"}
	}
	if image.Trial != nil {
		flags = append(flags, "--verify") // Only a run finds again what a run found.
	}
	s.Repair = nextCommand("fix", image, options, flags...)
	var notes []string
	if len(image.UsedBy) > 0 && options.ReportFile == "" && !needsManifests(image, image.Trial != nil) {
		notes = append(notes, "(after an audit with -o AUDIT.json)")
	}
	if len(options.WithheldFlags) > 0 {
		notes = append(notes, "(with the same "+strings.Join(options.WithheldFlags, " and ")+")")
	}
	s.RepairNote = strings.Join(notes, " ")
}

// nextCommand returns a command line that sees the image as this run did.
func nextCommand(command string, image report.Image, options Options, flags ...string) string {
	source := []string{image.Reference}
	if len(image.UsedBy) > 0 {
		source = []string{"--from-report", cmp.Or(options.ReportFile, "AUDIT.json")}
	}
	if needsManifests(image, command == "verify" || image.Trial != nil) {
		source = []string{"--manifests", "MANIFESTS"}
	}
	return shellCommand(slices.Concat([]string{"uidready", command}, source, flags, options.RepairFlags)...)
}

// needsManifests reports whether the report withholds values of the pod that a scan, or one with runs, would miss.
func needsManifests(image report.Image, runs bool) bool {
	return image.Pod != nil && (image.Pod.Incomplete || runs && len(image.Pod.Withheld()) > 0)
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
	name := cmp.Or(checkOfRule[finding.Rule], Printable(strings.ReplaceAll(finding.Rule, "-", " ")))
	colon := strings.LastIndexByte(finding.State, ':')
	group, _, _ := strings.Cut(finding.State[colon+1:], " ")
	if (finding.Rule == "unwritable-path" || finding.Rule == "unreadable-path") && colon >= 0 && !slices.Contains([]string{"root", "0", ""}, group) {
		return "root group"
	}
	return name
}
