package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// Bounds on the log that a report shows of a failed run.
const (
	shownLines = 12
	shownWidth = 400
)

// describe adds the runs to a result, and withdraws its verdict where they could not tell.
func (t *trial) describe(result *report.Image, decisive []*compare.Result) {
	e := t.options.engine
	result.Trial = &report.Trial{Engine: e.Name, Worked: allWorked(decisive), ReadOnly: t.readOnly}
	var ownFaults []string
	if t.ownFault != "" {
		ownFaults = []string{t.ownFault}
	}
	result.Trial.Runs = append(result.Trial.Runs, describeRun("own", t.own, ownFaults))
	for _, r := range t.results {
		result.Trial.Runs = append(result.Trial.Runs, describeRun(userOf(r), r.Run, r.Faults))
		for _, doubt := range r.Doubts {
			t.note("%s", doubt)
		}
	}

	switch limited := slices.IndexFunc(decisive, func(r *compare.Result) bool { return r.Undecided }); {
	case t.undecided(decisive):
		result.Verdict = report.Inconclusive
		result.Error = fmt.Sprintf("the image fails as its own user too (%s), so the runs cannot tell; %s", t.ownFault, t.hint())
	case limited >= 0 && result.Verdict != report.NotReady:
		result.Verdict = report.Inconclusive
		result.Error = fmt.Sprintf("the %s %s; raise --run-timeout or --memory", decisive[limited].Name, decisive[limited].Outcome())
	case t.ownFault != "" && result.Trial.Worked:
		t.note("the image fails as its own user (%s), so the other runs were judged by themselves", t.ownFault)
	}
	if e.Unlimited {
		t.note("%s cannot limit a container's memory and processes here: that takes root, or cgroups v2 with those controllers delegated", e.Name)
	}
	if result.Trial.Worked {
		result.Unknowns = t.unknowns(result.Unknowns, decisive[0])
	}

	mask := decisive[0].Container.Masker.Mask
	result.Error = mask(result.Error)
	for _, note := range t.notes {
		result.Notes = append(result.Notes, mask(note))
	}
}

func (t *trial) hint() string {
	var unset []string
	for _, variable := range t.scan.Pod.Env {
		if variable.Unknown && t.own.Container.Env[variable.Name] == platform.UnknownValue && !slices.Contains(unset, variable.Name) {
			unset = append(unset, variable.Name)
		}
	}
	switch ending := t.own.Ending; {
	case ending != nil && ending.OutOfMemory:
		return "raise --memory"
	case len(unset) > 0:
		return "use --env NAME=VALUE for what the report has no value for (" + strings.Join(unset, ", ") + ")"
	case t.own.CutShort:
		return "raise --run-timeout, or give what it lacks with --env NAME=VALUE"
	}
	return "if it lacks a setting such as a password, give that with --env NAME=VALUE (it has no network, so no database)"
}

// unknowns returns what stays unknown after runs that worked. A job that ran to its end has answered what the scan
// could not see; a server has answered only for the requests that it got.
func (t *trial) unknowns(fromScan []string, run *compare.Result) []string {
	probed := slices.ContainsFunc(run.Checks, func(c watch.Check) bool { return c.Kind != watch.Knock && c.Grade == watch.Passed })
	unknowns := []string{}
	switch {
	case run.Completed(), probed, len(fromScan) == 0:
	case len(run.Sockets) > 0:
		unknowns = append(unknowns, "what the server does on requests other than GET /: give --probe or --probe-http")
	default:
		unknowns = append(unknowns, "whether the process does its work, as it neither ends nor listens: give --probe")
	}
	for _, check := range run.Checks {
		if check.Grade == watch.Unusable || check.ServerError {
			unknowns = append(unknowns, run.Container.Masker.Mask(check.String()+" as the image's own user too"))
		}
	}
	return unknowns
}

func describeRun(user string, run compare.Run, faults []string) report.Run {
	described := report.Run{User: user, ReadOnly: run.Container.Pod.ReadOnlyRoot, Worked: len(faults) == 0}
	parts := faults
	if described.Worked {
		parts = []string{run.Outcome()}
		for _, check := range run.Checks {
			if check.Kind != watch.Knock || strings.HasPrefix(check.Result, "gave") {
				parts = append(parts, check.String())
			}
		}
	} else {
		described.Log = lastLines(run)
	}
	described.Outcome = run.Container.Masker.Mask(strings.Join(parts, "; "))
	return described
}

// lastLines masks before it cuts, since half a secret is no longer recognised.
func lastLines(run compare.Run) []string {
	var lines []string
	for line := range strings.Lines(run.Container.Masker.Mask(strings.Join(run.Tail, "\n"))) {
		if line = strings.TrimSuffix(line, "\n"); len(line) > shownWidth {
			line = strings.ToValidUTF8(line[:shownWidth], "") + "…"
		}
		lines = append(lines, line)
	}
	return lines[max(0, len(lines)-shownLines):]
}
