package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

// tone is how good a piece of news is. Its values are the HTML report's classes.
type tone string

const (
	good    tone = "good"
	neutral tone = "neutral"
	doubt   tone = "doubt"
	bad     tone = "bad"
)

var tonesByRank = []tone{good, neutral, doubt, bad}

// Mark returns the sign that stands for the tone where there is no colour.
func (t tone) Mark() string {
	return map[tone]string{good: "✓", neutral: "·", doubt: "!", bad: "✗"}[t]
}

// Rank orders tones, from 0 for good.
func (t tone) Rank() int { return slices.Index(tonesByRank, t) }

// section is an image or a workload, in printable words.
type section struct {
	Name, Platform, Digest string
	// Status is such as "NOT READY", and Under the profile or SCC that it holds under.
	Status, Under string
	// LeastSCC is the narrowest stock SCC that would admit a rejected workload.
	LeastSCC string
	Tone     tone
	Checks   []check
	// About says what was judged, and Remarks what else the reader should know.
	About, Remarks []fact
	Findings       []item
	// Events tell what fix changed and what verify saw.
	Events []item

	Errors, Warnings int
	// Tally counts the findings in words, and Needs says who can remove the errors.
	Tally, Needs string
	// Repair is the command to run next, and RepairNote what to add to it.
	Repair, RepairNote string
}

// item is a headline with its facts, such as a finding.
type item struct {
	Tone       tone
	Title, Tag string
	Facts      []fact
	// Snippet is YAML to paste, which no format indents or wraps.
	Snippet string
}

// fact is a labelled line, or several.
type fact struct {
	Label string
	Lines []string
}

// addFact appends a fact with a line for each of values that is not empty, if there is one.
func addFact(facts []fact, label string, values ...string) []fact {
	var lines []string
	for _, value := range values {
		if value != "" {
			lines = append(lines, Printable(value))
		}
	}
	if len(lines) == 0 {
		return facts
	}
	return append(facts, fact{Label: label, Lines: lines})
}

// splitLines is for our own texts that may span lines, such as advice.
func splitLines(texts ...string) []string {
	return strings.Split(strings.Join(texts, "\n"), "\n")
}

// addFindings fills in the findings and their counts. A finding that is accepted counts apart.
// A finding does not repeat the location of the section.
func (s *section) addFindings(findings []report.Finding, evidenceLabel string, location *report.Location) {
	var infos, waived, known int
	for _, finding := range findings {
		if locationText(finding.Location) == locationText(location) {
			finding.Location = nil
		}
		s.Findings = append(s.Findings, findingItem(finding, evidenceLabel))
		switch {
		case finding.Waiver != nil:
			waived++
			continue
		case finding.Severity == report.Error:
			s.Errors++
		case finding.Severity == report.Warning:
			s.Warnings++
		default:
			infos++
			continue
		}
		if finding.InBaseline {
			known++
		}
	}
	var parts []string
	add := func(n int, part string) {
		if n > 0 {
			parts = append(parts, part)
		}
	}
	add(s.Errors, count(s.Errors, "error"))
	add(s.Warnings, count(s.Warnings, "warning"))
	add(known, fmt.Sprintf("%d of them in the baseline", known))
	add(infos, fmt.Sprintf("%d info", infos))
	add(waived, fmt.Sprintf("%d waived", waived))
	s.Tally = cmp.Or(strings.Join(parts, ", "), "No findings") + "."
}

func severityTone(severity report.Severity) tone {
	return cmp.Or(map[report.Severity]tone{report.Error: bad, report.Warning: doubt}[severity], neutral)
}

func findingItem(finding report.Finding, evidenceLabel string) item {
	it := item{Tone: severityTone(finding.Severity), Title: Printable(finding.Message), Tag: Printable(finding.Rule)}
	it.Facts = addFact(it.Facts, "is", finding.State)
	it.Facts = addFact(it.Facts, "at", locationText(finding.Location))
	if slices.Contains([]string{"numeric-user", "root-group", "group-mode"}, finding.Rule) {
		evidenceLabel = "because" // These rules rest on the guideline, not on a need.
	}
	it.Facts = addFact(it.Facts, "why", finding.Purpose)
	it.Facts = addFact(it.Facts, evidenceLabel, evidenceLines(finding)...)
	it.Facts = addFact(it.Facts, "set by", originText(finding.SetBy))
	it.Facts = addFact(it.Facts, "fix", splitLines(finding.Advice)...)
	it.Facts = addFact(it.Facts, "or use", remedyCommand(finding.Remedies))
	if waiver := finding.Waiver; waiver != nil {
		it.Tone = neutral
		it.Facts = addFact(it.Facts, "waived", waiverText(waiver))
	}
	if finding.InBaseline {
		it.Facts = addFact(it.Facts, "baseline", "known already, so it does not fail the gate")
	}
	return it
}

// remedyCommand spells out the remedies that fix applies only when they are given as flags.
func remedyCommand(remedies []report.Remedy) string {
	var flags []string
	for _, remedy := range remedies {
		flags = append(flags, map[report.RemedyKind][]string{
			report.SetEnv:     {"--set-env", remedy.Name + "=" + remedy.Value},
			report.CopyFile:   {"--copy", "EDITED-FILE:" + remedy.Path},
			report.RemovePath: {"--remove", remedy.Path},
		}[remedy.Kind]...)
	}
	if len(flags) == 0 {
		return ""
	}
	return "uidready fix " + shellCommand(flags...)
}

// evidenceLines gives lines such as "CMD → /app/run.sh:3   date > /app/data/started".
func evidenceLines(finding report.Finding) []string {
	var lines []string
	for _, evidence := range finding.Evidence {
		source := evidence.Source
		if evidence.Line > 0 {
			source += ":" + strconv.Itoa(evidence.Line)
		}
		way := strings.Join(append(slices.Clone(evidence.Via), source), " → ")
		lines = append(lines, strings.TrimSpace(way+"   "+evidence.Text))
	}
	return lines
}

func originText(origin *report.Origin) string {
	if origin == nil {
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf("layer %d: %s", origin.Layer, shortStep(origin.Step)), ": ")
}

// shortStep cuts a build step, which can run to pages, to one line. JSON has all of it.
func shortStep(step string) string {
	const most = 160
	if runes := []rune(strings.Join(strings.Fields(step), " ")); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return strings.Join(strings.Fields(step), " ")
}

func waiverText(waiver *report.Waiver) string {
	switch {
	case waiver == nil:
		return ""
	case waiver.Expires == "":
		return waiver.Reason
	}
	return waiver.Reason + " (until " + waiver.Expires + ")"
}

func locationText(location *report.Location) string {
	if location == nil {
		return ""
	}
	text := location.File
	if location.Line > 0 {
		text += ":" + strconv.Itoa(location.Line)
	}
	if location.Template != "" {
		return location.Template + " (" + text + ")"
	}
	return text
}

func noticeText(notice report.Notice) string {
	if notice.Location == nil {
		return Printable(notice.Message)
	}
	return Printable(locationText(notice.Location) + ": " + notice.Message)
}

func noticeItems(notices []report.Notice) []item {
	var items []item
	for _, notice := range notices {
		items = append(items, item{Tone: severityTone(notice.Severity), Title: noticeText(notice)})
	}
	return items
}

// sections returns the workloads and the images of a report.
func sections(r *report.Report, options Options) (workloads, images []section) {
	for _, workload := range r.Workloads {
		workloads = append(workloads, workloadSection(workload))
	}
	for _, image := range r.Images {
		images = append(images, imageSection(image, options))
	}
	return workloads, images
}
