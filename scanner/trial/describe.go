package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

const useManifests = "--manifests runs the whole pod"

// describe adds the runs to a result, and withdraws its verdict where they could not tell.
func (t *trial) describe(result *report.Image, decisive []*compare.Result) {
	e := t.options.engine
	result.Trial = &report.Trial{Engine: e.Name, Worked: allWorked(decisive), ReadOnly: t.readOnly}
	var ownFaults []string
	if t.ownFault != "" {
		ownFaults = []string{t.ownFault}
	}
	result.Trial.Runs = append(result.Trial.Runs, t.describeRun("own", t.own, ownFaults))
	for _, r := range t.results {
		result.Trial.Runs = append(result.Trial.Runs, t.describeRun(userOf(r), r.Run, r.Faults))
		if len(r.Absent) > 0 {
			t.note("%s runs under the image's own user and not under an arbitrary UID, which is right if it is a step of the start or only root should run it",
				t.masker.Mask(strings.Join(r.Absent, ", ")))
		}
	}

	switch limited := slices.IndexFunc(decisive, (*compare.Result).Undecided); {
	case t.undecided(decisive) && len(t.withheld) > 0:
		result.Verdict = report.Inconclusive
		result.Error = "a run failed, which may be for lack of what the report withheld (" + strings.Join(t.withheld, ", ") + "); " + useManifests
	case t.undecided(decisive):
		result.Verdict = report.Inconclusive
		result.Error = fmt.Sprintf("the image fails as its own user too (%s), so the runs cannot tell; %s", t.masker.Mask(t.ownFault), t.hint())
	case limited >= 0 && result.Verdict != report.NotReady:
		result.Verdict = report.Inconclusive
		result.Error = fmt.Sprintf("the %s %s; raise --run-timeout or --memory", decisive[limited].Name, decisive[limited].Outcome())
	case hasExcerpts(t.scan.Pod) && result.Verdict != report.NotReady:
		result.Verdict = report.Inconclusive
		result.Error = "the runs lacked text that steers the start, so they prove nothing; " + useManifests
	case t.ownFault != "" && result.Trial.Worked:
		t.note("the image fails as its own user (%s), so the other runs were judged by themselves", t.masker.Mask(t.ownFault))
	}
	if e.Unlimited {
		t.note("%s cannot limit a container's memory and processes here: that takes root, or cgroups v2 with those controllers delegated", e.Name)
	}
	if len(t.withheld) > 0 && !t.undecided(decisive) {
		t.note("the runs lacked what the report withheld (%s), so they clear none of the scan's findings; %s", strings.Join(t.withheld, ", "), useManifests)
	}
	if result.Trial.Worked && len(t.withheld) == 0 {
		result.Unknowns = t.unknowns(result.Unknowns, decisive[0])
		result.Trial.Exercised = t.masker.Mask(exercised(decisive[0].Record))
	}
	if slices.Sort(t.unreached); len(t.unreached) > 0 {
		t.note("no run came to need %s; %s that takes the program there would settle it", strings.Join(slices.Compact(t.unreached), ", "), probeFor(decisive[0].Record))
	}

	for _, note := range t.notes {
		result.Notes = append(result.Notes, decisive[0].Container.Masker.Mask(note))
	}
}

// exercised says what a run that worked has shown.
func exercised(run *watch.Record) string {
	if run.Completed() {
		return "the job, from its start to its end"
	}
	parts := []string{"the start"}
	for _, check := range run.Checks {
		if check.Grade > watch.Failed {
			parts = append(parts, check.Name)
		}
	}
	if run.Stopped != nil {
		parts = append(parts, "the stop")
	}
	return strings.Join(parts, ", ")
}

// probeFor suggests the flag that suits a server.
func probeFor(run *watch.Record) string {
	if at := slices.IndexFunc(run.Checks, func(c watch.Check) bool { return c.HTTPPort > 0 }); at >= 0 {
		return fmt.Sprintf("--probe-http %d/PATH or --probe COMMAND with a request", run.Checks[at].HTTPPort)
	}
	return "--probe COMMAND with a client's call"
}

func (t *trial) hint() string {
	var unset []string
	for _, variable := range t.scan.Pod.Env {
		if variable.Unknown && t.own.Container.Env[variable.Name] == report.UnknownText && !slices.Contains(unset, variable.Name) {
			unset = append(unset, variable.Name)
		}
	}
	switch ending := t.own.Ending; {
	case ending != nil && ending.OutOfMemory:
		return "raise --memory"
	case len(unset) > 0:
		return "use --env NAME=VALUE for what has no value in the input (" + strings.Join(unset, ", ") + ")"
	case t.own.CutShort:
		return "raise --run-timeout, or give what it lacks with --env NAME=VALUE"
	}
	return "if it lacks a setting such as a password, give that with --env NAME=VALUE; if it needs a database, start one with --with IMAGE"
}

// unknowns returns what stays unknown after runs that worked. A job that ran to its end has answered what the scan
// could not see; a server has answered only for the requests that it got.
func (t *trial) unknowns(fromScan []string, run *compare.Result) []string {
	unknowns := []string{}
	switch {
	case run.Completed(), run.Probed(), len(fromScan) == 0:
	case len(run.Sockets) > 0:
		unknowns = append(unknowns, "what the server does on requests other than GET /: give --probe or --probe-http")
	default:
		unknowns = append(unknowns, "whether the process does its work, as it neither ends nor listens: give --probe")
	}
	unknowns = append(unknowns, run.Gaps()...)
	for _, check := range run.Checks {
		if check.Grade == watch.Unusable || check.ServerError {
			unknowns = append(unknowns, t.masker.Mask(check.String()+" as the image's own user too"))
		}
	}
	return unknowns
}

func (t *trial) describeRun(user string, run compare.Run, faults []string) report.Run {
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
		described.Log = t.lastLines(run.Tail)
	}
	described.Outcome = t.masker.Mask(strings.Join(parts, "; "))
	return described
}
