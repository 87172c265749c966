package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// sarifBuilder gathers the one run of a log.
type sarifBuilder struct {
	sarifRun
	// fingerprints counts the findings so far that have the same identity.
	fingerprints map[string]int
	// notifications has all of them, and accepted counts those that stand for a finding.
	notifications []sarifNotification
	accepted      int
	charts        localCharts
}

// sarifOwner is the image or workload that findings belong to.
type sarifOwner struct {
	section
	// identity stays the same from one build to the next.
	identity string
	location *report.Location
	// standIn takes the place of a file, which code scanning demands of every result.
	standIn string
	// verdict is the workload's, or for an image that of the first workload that runs it.
	verdict *sarifWorkload
}

func writeSARIF(o *output, r *report.Report, options Options) error {
	b := sarifBuilder{fingerprints: map[string]int{}}
	b.Tool.Driver = sarifDriver{Name: "uidready", Version: r.ToolVersion, Rules: []sarifRule{}}
	b.Results = []sarifResult{}
	b.Invocations = []sarifInvocation{{ExecutionSuccessful: r.Gate.Outcome != report.GateIncomplete}}
	for _, rule := range options.Rules {
		b.ruleIndex(rule)
	}
	b.addNotifications(r)
	v, firstUsers := viewOf(r, options), map[int]*sarifWorkload{}
	for i, workload := range r.Workloads {
		s := v.Workloads[i]
		verdict := &sarifWorkload{Workload: Printable(workload.Key()), Verdict: workload.Verdict, Action: workload.Action, tone: s.Tone}
		b.Properties.Workloads = append(b.Properties.Workloads, verdict)
		b.addResults(sarifOwner{s, workload.Key(), workload.Location, "workloads/" + workload.Key(), verdict}, workload.Findings)
		for _, image := range s.Images {
			firstUsers[image.ID] = cmp.Or(firstUsers[image.ID], verdict)
		}
	}
	for i, identity := range imageIdentities(r.Images) {
		owner := sarifOwner{v.Images[i], identity, nil, imageFile(r.Images[i]), firstUsers[i]}
		if usedBy := r.Images[i].UsedBy; len(usedBy) > 0 {
			owner.location = usedBy[0].Location
		}
		b.addResults(owner, r.Images[i].Findings)
	}
	return b.writeFitted(o, options)
}

// ruleIndex adds the rule unless it is there. A stored report may name a rule that this release lacks.
func (b *sarifBuilder) ruleIndex(rule report.Rule) int {
	rules := &b.Tool.Driver.Rules
	if i := slices.IndexFunc(*rules, func(known sarifRule) bool { return known.ID == rule.Name }); i >= 0 {
		return i
	}
	summary := sarifText{Text: clipped(cmp.Or(rule.Summary, rule.Name), longestDescription)}
	added := sarifRule{ID: rule.Name, ShortDescription: summary, FullDescription: summary}
	added.Help = sarifText{Text: cmp.Or(rule.Doc, summary.Text), Markdown: rule.Doc}
	added.DefaultConfiguration.Level = sarifLevel(rule.Severity)
	*rules = append(*rules, added)
	return len(*rules) - 1
}

func (b *sarifBuilder) addResults(owner sarifOwner, findings []report.Finding) {
	for i, finding := range findings {
		it := owner.Findings[i]
		identity := fmt.Sprintf("%.16x", sha256.Sum256([]byte(owner.identity+"\x00"+finding.Key())))
		b.fingerprints[identity]++
		fingerprint := fmt.Sprintf("%s:%d", identity, b.fingerprints[identity])

		// GitHub opens an alert for every result, whatever its suppressions and baselineState say.
		switch headline := owner.Name + ": " + it.Title + " (" + it.Tag + ")"; {
		case finding.Waiver != nil:
			b.accept(headline + " is waived: " + waiverText(finding.Waiver))
			continue
		case finding.InBaseline:
			b.accept(headline + " is in the baseline")
			continue
		}
		facts := shortened(slices.Concat(it.Facts, owner.UsedBy))
		title := owner.Name
		if at := owner.location; at != nil && at.Template != "" {
			title += " of " + clipped(Printable(at.Template), longestLine)
		}
		b.Results = append(b.Results, sarifResult{
			RuleID:     it.Tag,
			RuleIndex:  b.ruleIndex(report.Rule{Name: it.Tag, Severity: finding.Severity}),
			Level:      sarifLevel(finding.Severity),
			Message:    sarifMessage(title + ": " + excerpt(it.Title, longestLine) + "\n" + plainFacts(facts)),
			Properties: owner.verdict,
			Locations:  []sarifLocation{b.place(owner, finding)},
			// GitHub matches alerts by the first key alone.
			PartialFingerprints: map[string]string{"primaryLocationLineHash": fingerprint, "uidready/v1": fingerprint},
		})
	}
}

// imageIdentities names each image by its repository, which outlasts a build.
// The tag joins in only where the report holds several of one repository.
func imageIdentities(images []report.Image) []string {
	first, several := map[string]string{}, map[string]bool{}
	for _, image := range images {
		repository := imageref.Split(image.GivenName()).Repository()
		first[repository] = cmp.Or(first[repository], image.Reference)
		several[repository] = several[repository] || first[repository] != image.Reference
	}
	identities := make([]string, len(images))
	for i, image := range images {
		if identities[i] = imageref.Split(image.GivenName()).Repository(); several[identities[i]] {
			identities[i] = image.Reference
		}
		identities[i] += "\x00" + image.Platform
	}
	return identities
}

var notInFileName = regexp.MustCompile(`[^A-Za-z0-9._/-]+`)

func imageFile(image report.Image) string {
	return "images" + path.Clean("/"+notInFileName.ReplaceAllString(imageref.Split(image.GivenName()).Repository(), "/"))
}

func (b *sarifBuilder) place(owner sarifOwner, finding report.Finding) sarifLocation {
	location := *cmp.Or(finding.Location, owner.location, &report.Location{File: owner.standIn})
	if location.File == report.StandardInput || location.Template != "" && !exists(location.File) {
		// The line is one of the stream, and not of a template.
		location = report.Location{File: cmp.Or(b.charts.file(location.Template), owner.standIn)}
	}
	var place sarifLocation
	place.Physical.Artifact.URI = fileURI(location.File)
	place.Physical.Region.StartLine = max(location.Line, 1)
	subject := clipped(Printable(finding.Subject()), longestLine)
	place.Logical = []sarifLogicalLocation{{Name: cmp.Or(subject, owner.Name), FullyQualifiedName: strings.TrimSpace(owner.Name + " " + subject), Kind: "resource"}}
	return place
}

// fileURI returns a reference relative to the working directory, which is the checkout in a pipeline.
func fileURI(file string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	escaped := (&url.URL{Path: path.Clean(filepath.ToSlash(file))}).EscapedPath()
	return strings.ReplaceAll(escaped, ":", "%3A")
}

func (b *sarifBuilder) addNotifications(r *report.Report) {
	for _, image := range r.Images {
		if image.Error != "" {
			b.notify(report.Error, image.Reference+": "+image.Error)
		}
		for _, unknown := range image.Unknowns {
			b.notify(report.Info, image.Reference+": unknown: "+unknown)
		}
	}
	for _, line := range unreadWorkloads(r) {
		b.notify(report.Error, line)
	}
	for _, notice := range r.Notices {
		b.notify(notice.Severity, noticeText(notice))
	}
}

func (b *sarifBuilder) notify(severity report.Severity, text string) {
	b.notifications = append(b.notifications, sarifNotification{Level: sarifLevel(severity), Message: sarifMessage(Printable(text))})
}

func (b *sarifBuilder) accept(text string) {
	b.accepted++
	b.notify(report.Info, text)
}

func sarifLevel(severity report.Severity) string {
	if severity == report.Info {
		return "note"
	}
	return string(severity)
}

// sarifEscapes keeps text from being read as SARIF's links and placeholders (sections 3.11.5 and 3.11.6).
var sarifEscapes = strings.NewReplacer(`\[`, `\\\[`, `\]`, `\\\]`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText {
	return sarifText{Text: sarifEscapes.Replace(excerpt(strings.TrimSpace(text), longestBlock))}
}
