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

// view is a report in printable words.
type view struct {
	// Workloads and Images are in the order of the report.
	Workloads, Images []section
	Groups            []group
	// Loose are the images that no workload of the report runs.
	Loose    []section
	Notices  []item
	Overview overview
}

func viewOf(r *report.Report, options Options) view {
	var v view
	uses, users := r.Uses(), make([][]report.Workload, len(r.Images))
	for i, use := range uses {
		for _, at := range use.Images {
			users[at] = append(users[at], r.Workloads[i])
		}
	}
	for i, image := range r.Images {
		s := imageSection(image, users[i], *r.Gate, options)
		s.ID = i
		if v.Images = append(v.Images, s); len(users[i]) == 0 {
			v.Loose = append(v.Loose, s)
		}
	}
	for i, workload := range r.Workloads {
		v.Workloads = append(v.Workloads, workloadSection(r, workload, uses[i], v.Images, options))
	}
	for _, notice := range r.Notices {
		v.Notices = append(v.Notices, item{Tone: severityTone(notice.Severity), Title: noticeText(notice), Stops: r.Gate.FailsNotice(notice)})
	}
	v.Groups = groupByAction(r.Workloads, v.Workloads)
	v.Overview = overviewOf(r, v, options)
	return v
}

// isFleet reports whether there are so many workloads that a reader needs an overview of them.
func (v view) isFleet() bool { return len(v.Workloads) > 2 }

// section is an image or a workload.
type section struct {
	// ID tells an image that stands below several workloads.
	ID                     int
	Name, Platform, Digest string
	// Namespace and SCC are a workload's.
	Namespace, SCC string
	// Status is such as "NOT READY", and Under such as "under anyuid".
	Status, Under string
	Tone          tone
	// Stops is set if it keeps the report from passing, and Unread for an image that could not be read.
	Stops, Unread bool
	Checks        []check
	// About and UsedBy say what was judged, Remarks what else the reader should know, and Check how to find out more.
	About, UsedBy, Remarks, Check []fact
	Findings                      []item
	// Events tell what fix changed and what verify saw.
	Events []item
	// Images are those of a workload. Its counts include theirs.
	Images []section
	counts
	// Needs says who can remove an image's errors, or names a workload's action.
	Needs string
	Next  step
}

// Head and Foot return the facts that stand before and after the findings.
func (s section) Head() []fact { return slices.Concat(s.About, s.UsedBy) }
func (s section) Foot() []fact { return slices.Concat(s.Remarks, s.Check) }

// isQuiet reports whether the heading says all that there is to say.
func (s section) isQuiet() bool {
	return !s.Unread && len(s.Findings)+len(s.Events)+len(s.Remarks) == 0 &&
		!slices.ContainsFunc(s.Images, func(image section) bool { return !image.isQuiet() })
}

// statusOf spells a verdict for a heading.
func statusOf(verdict string) string {
	return Printable(strings.ToUpper(strings.ReplaceAll(verdict, "-", " ")))
}

// item is a headline with its facts, such as a finding.
type item struct {
	Tone       tone
	Title, Tag string
	Facts      []fact
	// Snippet is YAML to paste, which no format indents or wraps.
	Snippet string
	// Stops is set on a finding that fails the gate, and Minor on one that stops neither that nor the image.
	Stops, Minor bool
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

// counts are those of findings. One that is waived counts apart.
type counts struct{ Errors, Warnings, known, infos, waived int }

func (c *counts) addCounts(more counts) {
	*c = counts{c.Errors + more.Errors, c.Warnings + more.Warnings, c.known + more.known, c.infos + more.infos, c.waived + more.waived}
}

// Tally gives the counts in words.
func (c counts) Tally() string {
	var parts []string
	add := func(n int, part string) {
		if n > 0 {
			parts = append(parts, part)
		}
	}
	add(c.Errors, count(c.Errors, "error"))
	add(c.Warnings, count(c.Warnings, "warning"))
	add(c.known, fmt.Sprintf("%d of them in the baseline", c.known))
	add(c.infos, fmt.Sprintf("%d info", c.infos))
	add(c.waived, fmt.Sprintf("%d waived", c.waived))
	return cmp.Or(strings.Join(parts, ", "), "No findings") + "."
}

// addFindings fills in the findings and their counts. A finding does not repeat the location of the section.
func (s *section) addFindings(findings []report.Finding, evidenceLabel string, location *report.Location, gate report.Gate) {
	for _, finding := range findings {
		if locationText(finding.Location) == locationText(location) {
			finding.Location = nil
		}
		it := findingItem(finding, evidenceLabel)
		it.Stops = gate.Fails(finding)
		it.Minor = !it.Stops && finding.Waiver == nil && (finding.Advisory || finding.Severity == report.Info)
		s.Findings, s.Stops = append(s.Findings, it), s.Stops || it.Stops
		switch {
		case finding.Waiver != nil:
			s.waived++
			continue
		case finding.Severity == report.Error:
			s.Errors++
		case finding.Severity == report.Warning:
			s.Warnings++
		default:
			s.infos++
			continue
		}
		if finding.InBaseline {
			s.known++
		}
	}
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
		way := strings.Join(evidence.Way(), " → ")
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
	return clipped(strings.Join(strings.Fields(step), " "), 160)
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
