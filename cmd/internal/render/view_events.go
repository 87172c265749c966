package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
)

// mostListed keeps a recursive repair, or that of a fleet, from burying the rest of the report. JSON has everything.
const mostListed = 40

func fixItems(fix *report.Fix, verdict report.Verdict) []item {
	if fix == nil {
		return nil
	}
	it := item{Tone: good, Title: "Repaired with " + count(len(fix.Changes), "change"), Tag: "adds " + Size(fix.LayerBytes)}
	if verdict != report.Ready {
		it.Tone, it.Title = doubt, "Made "+count(len(fix.Changes), "change")+", but the result is not known to run"
	}
	switch {
	case fix.AlreadyDone && verdict == report.Ready:
		it = item{Tone: good, Title: "Repaired by an earlier run"}
	case fix.AlreadyDone:
		it = item{Tone: doubt, Title: "Written by an earlier run, and not known to run"}
	case isLeftAlone(fix):
		it = item{Tone: neutral, Title: "Nothing that fix can change, so it keeps its name and its signatures"}
	case len(fix.Changes) == 0:
		it = item{Tone: neutral, Title: "Nothing that fix can change"}
	case fix.DryRun:
		it.Tone, it.Title, it.Tag = neutral, "Would make "+count(len(fix.Changes), "change"), ""
		if fix.LayerBytes > 0 {
			it.Tag = "would add " + Size(fix.LayerBytes)
		}
	}
	it.Facts = addFact(it.Facts, "from", fix.Source+"  "+shortDigest(fix.SourceDigest))
	if fix.DryRun {
		it.Title += " (dry run: nothing was written)"
	} else {
		it.Facts = addFact(it.Facts, "written", strings.TrimSpace(fix.Destination+"  "+fix.Digest))
		it.Facts = addFact(it.Facts, "to sign", toSign(fix))
		if !isLeftAlone(fix) && fix.Digest == fix.SourceDigest {
			it.Facts = addFact(it.Facts, "signatures", "hold for the copy, which has the same digest, but were not copied with it")
		}
	}
	it.Facts = addFact(it.Facts, "changes", changeLines(fix)...)
	var cured []string
	for _, finding := range fix.Cured {
		cured = append(cured, finding.Message)
	}
	it.Facts = addFact(it.Facts, "cures", cured...)
	it.Facts = addFact(it.Facts, "note", splitLines(fix.Notes...)...)
	it.Facts = addFact(it.Facts, "pod needs", splitLines(fix.PodSettings...)...)
	if fix.DryRun {
		it.Facts = addFact(it.Facts, "to build", splitLines(fix.Containerfile...)...)
	}
	return []item{it}
}

func isLeftAlone(fix *report.Fix) bool {
	return !fix.DryRun && fix.Destination == "" && len(fix.Changes) == 0
}

// toSign names a result that needs signing by its digest, which is how a signer wants it.
func toSign(fix *report.Fix) string {
	if !fix.NeedsSigning || fix.DryRun {
		return ""
	}
	if to := imageref.Split(fix.Destination); to.Transport == imageref.Registry {
		return imageref.WithoutScheme(to.Repository()) + "@" + fix.Digest
	}
	return fix.Destination
}

// signingItems sums up a repair of many images for whoever signs them. The platforms and pods of one count once.
func signingItems(images []report.Image) (items []item) {
	unsigned, leftAlone := map[string]bool{}, map[string]bool{}
	for _, image := range images {
		switch fix := image.Fix; {
		case fix == nil:
		case isLeftAlone(fix):
			leftAlone[fix.Source] = true
		case toSign(fix) != "":
			unsigned[toSign(fix)] = true
		}
	}
	if names := slices.Sorted(maps.Keys(unsigned)); len(names) > 0 {
		if len(names) > mostListed {
			names = append(names[:mostListed], fmt.Sprintf("and %d more, which have needsSigning in the JSON report", len(names)-mostListed))
		}
		items = append(items, item{Tone: doubt, Title: count(len(unsigned), "result") + " must be signed again, if you require signatures", Facts: addFact(nil, "to sign", names...)})
	}
	if len(leftAlone) > 0 {
		items = append(items, item{Tone: neutral, Title: count(len(leftAlone), "image") + " had nothing to change, and got no copy and no new name"})
	}
	return items
}

func changeLines(fix *report.Fix) []string {
	shown, width := fix.Changes, 0
	if !fix.DryRun {
		shown = shown[:min(len(shown), mostListed)]
	}
	for _, change := range shown {
		width = min(max(width, len(change.Subject)), 40)
	}
	var lines []string
	for _, change := range shown {
		lines = append(lines, fmt.Sprintf("%-*s  %s → %s", width, change.Subject, cmp.Or(change.Before, "none"), change.After))
	}
	if hidden := len(fix.Changes) - len(shown); hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --format json lists", hidden))
	}
	return lines
}

func trialItems(trial *report.Trial) []item {
	if trial == nil {
		return nil
	}
	var items []item
	for _, run := range trial.Runs {
		user := run.User
		if user == "own" {
			user = "its own user"
		}
		if run.ReadOnly {
			user += " with a read-only root"
		}
		it := item{Tone: good, Title: Printable("Run as " + user + ": " + run.Outcome), Tag: Printable(trial.Engine)}
		if !run.Worked {
			it.Tone = bad
			it.Facts = addFact(it.Facts, "log", run.Log...)
		}
		items = append(items, it)
	}
	if trial.Exercised != "" {
		items = append(items, item{Tone: neutral, Title: Printable("Exercised " + trial.Exercised)})
	}
	if trial.ReadOnly != nil {
		items = append(items, readOnlyItem(*trial.ReadOnly))
	}
	return items
}

func readOnlyItem(answer report.ReadOnly) item {
	it := item{Tone: good, Title: "A read-only root needs no volume", Tag: "proven by a run"}
	if !answer.Proven {
		it = item{Tone: doubt, Title: "No volume was found that makes a read-only root work", Tag: "not proven"}
	}
	if len(answer.Volumes) > 0 {
		it.Title = "A read-only root needs " + count(len(answer.Volumes), "volume")
		it.Snippet = strings.Join(printableLines(answer.Manifest), "\n")
	}
	for _, volume := range answer.Volumes {
		it.Facts = addFact(addFact(it.Facts, "volume", volume.Path), "  warning", volume.Warnings...)
	}
	return it
}
