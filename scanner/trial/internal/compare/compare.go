// Package compare draws the conclusions from runs. The outcome judges: whether a restricted run did what the image's
// own user did. The trace explains: which denied call made the difference. It runs nothing.
package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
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
	// Absent names the processes that only the own user's run has, where that need not be a fault.
	Absent []string

	ctx context.Context
	own Run
	// complaints are those that the own user's run did not have.
	complaints []logs.Complaint
	// trace is the same container's run under the tracer, if there was one, and denials what it was denied.
	trace   *watch.Record
	denials []denial
	// closed is nil until closedWrites has worked it out.
	closed []startup.Record
}

// Worked reports whether the run did what the own user's did.
func (r *Result) Worked() bool { return len(r.Faults) == 0 }

// Undecided reports whether the run met a limit of ours, so that its outcome may not be the image's.
func (r *Result) Undecided() bool {
	if r.Worked() {
		return r.CutShort && !r.ShowedWork()
	}
	return len(r.complaints) == 0 && !slices.ContainsFunc(r.denials, denial.isCause) && (r.CutShort || r.Ending != nil && r.Ending.OutOfMemory)
}

// Against compares a restricted run with a run as the own user that worked.
func Against(ctx context.Context, own, run Run) *Result {
	r := &Result{Run: run, ctx: ctx, own: own}
	r.complaints = slices.DeleteFunc(slices.Clone(run.Complaints), func(c logs.Complaint) bool {
		return slices.ContainsFunc(own.Complaints, func(other logs.Complaint) bool { return logs.Shape(c.Line) == logs.Shape(other.Line) })
	})
	if r.compareEnding(); r.Worked() && run.Ending == nil {
		r.comparePorts()
	}
	if r.Worked() {
		r.compareChecks()
		r.compareProcesses()
	}
	return r
}

// Alone judges a restricted run when the own user's run failed and so is no measure.
func Alone(ctx context.Context, run Run, probed bool) *Result {
	r := &Result{Run: run, ctx: ctx, own: Run{Record: &watch.Record{}, Container: run.Container}, complaints: run.Complaints}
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
	served := len(run.Sockets) > 0 && len(run.Checks) > 0 && run.Checks[len(run.Checks)-1].Grade > watch.Failed
	if run.Ending != nil && !run.Completed() && !served {
		return run.Outcome()
	}
	for _, check := range run.Checks {
		if check.Kind >= watch.Hook && check.Grade != watch.Passed || check.Kind == watch.Health && check.Grade == watch.Failed {
			return check.String()
		}
	}
	c := run.Container
	switch ownCommand := len(c.Pod.Entrypoint)+len(c.Pod.Args) == 0; {
	case probed && !run.Probed():
		return run.Outcome() + " before it could be probed"
	case run.Ending == nil && len(run.Sockets) == 0 && !run.Probed() && ownCommand && len(c.Image.Config.ExposedPorts) > 0:
		return "never listened on " + strings.Join(c.Image.Config.ExposedPorts, ", ")
	}
	return ""
}

// Escalates reports whether the run needs a setuid program. That fails as the own user too,
// but only because every trial has no-new-privileges, as the pod will.
func (r Run) Escalates() bool {
	return slices.ContainsFunc(r.Complaints, func(c logs.Complaint) bool { return c.Kind == logs.Escalation })
}

// Gaps says what limits kept from the comparison.
func (r *Result) Gaps() []string {
	var gaps []string
	for _, run := range []Run{r.own, r.Run, {Record: r.trace, Name: r.tracedName()}} {
		if run.Record != nil {
			for _, what := range run.Unseen {
				gaps = append(gaps, "in the "+run.Name+", "+what)
			}
		}
	}
	if len(r.own.Writes) > writeLimit {
		gaps = append(gaps, "in the "+r.own.Name+", too many paths were written to judge them all")
	}
	return gaps
}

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
		case !made && want.Kind >= watch.Connect:
			r.fault("%s before it could be probed", r.Outcome())
		case made && got.Grade < want.Grade:
			r.fault("%s, where its own user's %s", got, want.Result)
		}
	}
}

// compareProcesses looks for children that died. Root may start some that nobody else does, and one may
// have been a step of the start, so one that is merely absent counts only with a second sign.
func (r *Result) compareProcesses() {
	if r.Ending == nil {
		r.Absent = watch.Absent(r.own.Processes, r.Processes)
	}
	if len(watch.Absent(r.Absent, r.Dead)) < len(r.Absent) || len(r.complaints) > 0 {
		r.loseProcesses()
	}
}

func (r *Result) loseProcesses() {
	if len(r.Absent) > 0 {
		r.fault("lost the process %s", strings.Join(r.Absent, ", "))
		r.Absent = nil
	}
}

// ask puts a need to the model of the run's container.
func (r *Result) ask(need startup.Need) (record startup.Record, denied bool) {
	need.Basis, need.Level = startup.Observed, startup.Certain
	c := r.Container
	record, counts := startup.NewRun(r.ctx, c).Judge(startup.Command{Env: c.Env, Dir: c.WorkDir, Level: startup.Certain}, need)
	return record, counts && record.Denied
}
