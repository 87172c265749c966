// Package compare draws the conclusions from runs: whether a restricted run did what the image's own user did,
// which needs that shows, and which inferred needs it refutes. It runs nothing.
package compare

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// Run is a container and what it did.
type Run struct {
	*watch.Record
	Container *platform.Container
	// Name is how evidence refers to it, such as "run as its own user".
	Name string
}

// Result is a restricted run, held against the run as the image's own user.
type Result struct {
	Run
	// Faults say in a few words each how it fell short. With none, it worked.
	Faults []string
	// Undecided is set when it ran into a limit of ours, so that its faults may not be the image's.
	Undecided bool
	// Doubts are differences that need not be faults.
	Doubts []string

	ctx context.Context
	own Run
	// denials are those that the own user's run did not have.
	denials []logs.Denial
	// unmet are the writes of the own user's run that this container is denied.
	unmet []unmet
}

// Worked reports whether the run did what the own user's did.
func (r *Result) Worked() bool { return len(r.Faults) == 0 }

// Against compares a restricted run with a run as the own user that worked. inferred are the needs that the scan found.
func Against(ctx context.Context, own, run Run, inferred []startup.Record) *Result {
	r := &Result{Run: run, ctx: ctx, own: own}
	r.denials = slices.DeleteFunc(slices.Clone(run.Denials), func(denial logs.Denial) bool {
		return slices.ContainsFunc(own.Denials, func(other logs.Denial) bool { return sameLine(denial, other) })
	})
	r.findUnmet()
	if r.compareEnding(); r.Worked() && run.Ending == nil {
		r.comparePorts()
	}
	if r.Worked() {
		r.compareChecks()
		r.compareProcesses()
	}
	if r.Worked() {
		r.compareWrites(inferred)
	}
	r.Undecided = !r.Worked() && len(r.denials) == 0 && (run.CutShort || run.Ending != nil && run.Ending.OutOfMemory) ||
		r.Worked() && run.CutShort && !r.showedWork()
	return r
}

// showedWork reports whether the run is known to have got through its start.
func (r *Result) showedWork() bool {
	return r.Completed() || len(r.Sockets) > 0 || slices.ContainsFunc(r.Checks, func(c watch.Check) bool { return c.Grade == watch.Passed })
}

// Gaps says what limits kept from the comparison.
func (r *Result) Gaps() []string {
	var gaps []string
	for _, run := range []Run{r.own, r.Run} {
		for _, what := range run.Unseen {
			gaps = append(gaps, "in the "+run.Name+", "+what)
		}
	}
	if len(r.own.Writes) > writeLimit {
		gaps = append(gaps, "in the "+r.own.Name+", too many paths were written to judge them all")
	}
	return gaps
}

// Alone judges a restricted run when the own user's run failed and so is no measure.
func Alone(ctx context.Context, run Run, probed bool) *Result {
	r := &Result{Run: run, ctx: ctx, own: Run{Record: &watch.Record{}, Container: run.Container}, denials: run.Denials}
	if fault := Fault(run, probed); fault != "" {
		r.fault("%s", fault)
	} else if !run.Completed() && len(run.Sockets) == 0 {
		r.fault("%s, with no sign that it works", run.Outcome())
	}
	return r
}

// Fault says why a run, taken by itself, has failed; "" if it has not. probed tells that the user asked for a probe.
func Fault(run Run, probed bool) string {
	// A server that our own request ended, as it does one that serves a single client, had started well.
	served := len(run.Sockets) > 0 && len(run.Checks) > 0 && run.Checks[0].Grade > watch.Failed
	if run.Ending != nil && !run.Completed() && !served {
		return run.Outcome()
	}
	passed := false
	for _, check := range run.Checks {
		if check.Kind == watch.Probe && check.Grade != watch.Passed || check.Kind == watch.Health && check.Grade == watch.Failed {
			return check.String()
		}
		passed = passed || check.Kind != watch.Knock && check.Grade == watch.Passed
	}
	c := run.Container
	switch ownCommand := len(c.Pod.Entrypoint)+len(c.Pod.Args) == 0; {
	case probed && !passed:
		return run.Outcome() + " before it could be probed"
	case run.Ending == nil && len(run.Sockets) == 0 && !passed && ownCommand && len(c.Image.Config.ExposedPorts) > 0:
		return "never listened on " + strings.Join(c.Image.Config.ExposedPorts, ", ")
	}
	return ""
}

func sameLine(a, b logs.Denial) bool { return logs.Shape(a.Line) == logs.Shape(b.Line) }

func (r *Result) fault(format string, args ...any) {
	r.Faults = append(r.Faults, fmt.Sprintf(format, args...))
}

func (r *Result) compareEnding() {
	switch {
	case r.Ending == nil:
		if r.own.Completed() && len(r.own.Sockets) == 0 {
			r.fault("did not finish")
		}
	case r.own.Ending != nil && *r.Ending == *r.own.Ending:
	case !r.Completed():
		r.fault("%s", r.Outcome())
	case len(watch.Missing(r.own.Sockets, r.Sockets)) > 0 && r.own.Ending == nil:
		r.fault("exited 0 without listening on %s", watch.List(watch.Ports(r.own.Sockets)))
	case r.own.Ending == nil && r.Took < r.own.Took:
		r.fault("exited 0 where its own user keeps running")
	}
}

func (r *Result) comparePorts() {
	if missing := watch.Missing(r.own.Sockets, r.Sockets); len(missing) > 0 {
		r.fault("does not listen on %s", watch.List(missing))
	}
}

func (r *Result) compareChecks() {
	for _, want := range r.own.Checks {
		got, made := r.Check(want.Name)
		switch {
		case !made && want.Kind == watch.Probe:
			r.fault("%s before it could be probed", r.Outcome())
		case made && got.Grade < want.Grade:
			r.fault("%s, where its own user's %s", got, want.Result)
		}
	}
}

// compareProcesses looks for children that died. Root may start some that nobody else does, so one
// that is merely absent from a root image's run counts only with a second sign.
func (r *Result) compareProcesses() {
	absent := watch.Absent(r.own.Processes, r.Processes)
	if len(absent) == 0 || r.Ending != nil {
		return
	}
	names := strings.Join(absent, ", ")
	// One that lived about as long as the own user's may have been a step of the start, and be done.
	diedYoung := slices.ContainsFunc(absent, func(name string) bool { return r.Lives[name] <= r.own.Lives[name]/2 })
	switch {
	case r.own.Container.Identity.UID != 0 && diedYoung,
		len(watch.Absent(absent, r.Dead)) < len(absent),
		slices.ContainsFunc(r.denials, func(d logs.Denial) bool { return !d.Mild }),
		slices.ContainsFunc(r.unmet, unmet.essential):
		r.fault("lost the process %s", names)
	default:
		r.Doubts = append(r.Doubts, fmt.Sprintf("%s runs under the image's own user and not under an arbitrary UID, which is right if it is a step of the start or only root should run it", names))
	}
}

// compareWrites finds the failures of a run that looks well from outside: it says that it was denied
// something that the own user's run really wrote, and that is more than a cache or a log.
func (r *Result) compareWrites(inferred []startup.Record) {
	server := len(r.Sockets) > 0
	stoppedBadly := r.own.Stopped != nil && r.own.Stopped.Code == 0 && r.Stopped != nil && r.Stopped.Code > 0 && r.Stopped.Code < 128
	for i := range r.unmet {
		write := &r.unmet[i]
		for _, denial := range write.denials {
			switch losesData := write.lasting && denial.Phase == logs.Stopping; {
			case denial.Mild && !losesData, !write.essential():
			case denial.Phase == logs.Starting && (server && !write.lasting || tolerated(write.record, inferred)):
			default:
				write.harmful = true
			}
		}
		if write.harmful = write.harmful || stoppedBadly && write.lasting; write.harmful && r.Worked() {
			r.fault("could not write %s", write.record.Path)
		}
	}
}

// tolerated reports whether the start scripts are known to put up with the failure of this write.
func tolerated(write startup.Record, inferred []startup.Record) bool {
	return slices.ContainsFunc(inferred, func(record startup.Record) bool {
		return record.Denied && record.Level == startup.Tolerated && record.Evidence.Line > 0 && record.Op >= startup.Write && record.Op <= startup.Replace &&
			(rootfs.Within(record.Path, write.Path) || record.Path == path.Dir(write.Path))
	})
}

// ask puts a need to the model of the run's container.
func (r *Result) ask(need startup.Need) (record startup.Record, denied bool) {
	run := startup.NewRun(r.ctx, r.Container)
	run.Need(startup.Command{Env: r.Container.Env, Dir: r.Container.WorkDir, Level: startup.Certain}, need)
	if records := run.Records(); len(records) > 0 {
		record = records[0]
	}
	return record, record.Denied
}

func (r *Result) quote(denial logs.Denial) report.Evidence {
	if denial.Source == "" {
		return report.Evidence{Source: r.Name, Text: denial.Line}
	}
	return report.Evidence{Source: r.Name, Text: denial.Source + ": " + denial.Line}
}
