package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/agent"
	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

const (
	sampleInterval = 100 * time.Millisecond
	// headStart lets a short job end before an agent is started for nothing.
	headStart = 400 * time.Millisecond
	// attachLimit is how long a running container may go without an agent that answers.
	attachLimit = 45 * time.Second
	// stopGrace is how long a process that handles its stop signal gets, as with `docker stop`.
	stopGrace = 10 * time.Second
)

// Plan says how to run and try a container.
type Plan struct {
	Spec sandbox.Spec
	// Tree is the container's file system at its start.
	Tree *rootfs.Tree
	// Exposed are the image's ports, such as "80/tcp".
	Exposed  []string
	Commands []Command
	Requests []report.Probe
	// Hooks run once, as soon as the container does.
	Hooks []Command
	// Patience is how long after the start a check may still fail.
	Patience time.Duration
	// Others are the sockets of the containers whose loopback it shares.
	Others []Socket
	// ToTheEnd is for a job, which is waited for however idle it is. Keep are the trees to copy out of it then.
	ToTheEnd bool
	Keep     []string
	// Baseline is nil for the run that others are measured by. Tried, if set, gets that run once its checks are done.
	Baseline *Baseline
	Tried    func(*Record)
	// Writes says how closely to look at what the run wrote, which takes time.
	Writes Detail
	// Traced is set when the image's command runs under the tracer. The commands of the checks then do too.
	Traced bool
	// Scratch are the directories most likely to get temporary files.
	Scratch []string
	// Limit bounds the start and the checks.
	Limit time.Duration
}

// watcher is one run in progress.
type watcher struct {
	Plan
	baseline  *Record
	engine    *sandbox.Engine
	container *sandbox.Container
	log       logs.Log
	started   time.Time
	session   *agent.Session
	activity  activity
	record    Record
}

// Run runs a container once and removes it. An error is never the image's doing.
func Run(ctx context.Context, e *sandbox.Engine, plan Plan) (_ *Record, err error) {
	w, err := start(ctx, e, plan)
	if err != nil {
		return nil, err
	}
	defer func() {
		w.detach()
		err = errors.Join(err, w.container.Remove(ctx))
	}()
	if err := w.settle(ctx); err != nil {
		return nil, err
	}
	w.record.Took, w.record.Pause = time.Since(w.started), w.activity.pause
	if !w.ended() {
		if err := w.try(ctx); err != nil {
			return nil, err
		}
	}
	if w.Tried != nil && !w.ended() {
		w.Tried(new(w.record))
	}
	if err := w.finish(ctx); err != nil {
		return nil, err
	}
	w.record.Tail, w.record.Complaints = w.log.Result()
	if w.Traced {
		w.record.Trace = w.log.Trace()
	}
	if w.log.Incomplete() {
		w.record.miss("the log was too long to search in full")
	}
	return &w.record, context.Cause(ctx)
}

func start(ctx context.Context, e *sandbox.Engine, plan Plan) (w *watcher, err error) {
	w = &watcher{Plan: plan, engine: e, activity: activity{exposed: slices.Clone(plan.Exposed), others: plan.Others}}
	// The ports that are probed tell better than EXPOSE what to wait for.
	for i, request := range plan.Requests {
		w.activity.exposed = append(w.activity.exposed[:i], portName(Socket{Network: "tcp", Port: request.Port}))
	}
	w.container, err = e.Start(ctx, plan.Spec, &w.log)
	w.started = time.Now()
	return w, err
}

// settle runs the hooks, and waits until the container has finished starting or has ended.
func (w *watcher) settle(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-w.container.Ended():
	case <-time.After(headStart):
	}
	for _, hook := range w.Hooks {
		if runs, err := w.isRunning(ctx); !runs {
			return err
		}
		check := w.execute(ctx, hook, w.Limit)
		// A hook dies with its container, and then the container's ending is the result.
		if runs, err := w.isRunning(ctx); !runs {
			return err
		}
		w.note(check)
	}
	if err := w.awaitBaseline(ctx); err != nil {
		return err
	}
	return w.waitUntil(ctx, w.settled)
}

// isRunning waits until the container either answers or has ended.
func (w *watcher) isRunning(ctx context.Context) (bool, error) {
	err := w.waitUntil(ctx, func() bool { return true })
	return err == nil && !w.ended(), err
}

func (w *watcher) settled() bool {
	if w.baseline == nil && !w.ToTheEnd && w.activity.settled(len(w.Commands) > 0, w.Limit) || w.baseline != nil && w.activity.settledLike(w.baseline) {
		return true
	}
	// A supervisor that restarts a failing child never comes to rest.
	if w.baseline != nil && w.log.Complaints() > 0 && w.activity.now >= 3*w.baseline.Took+30*time.Second {
		return true
	}
	w.record.CutShort = w.overLimit()
	return w.record.CutShort
}

func (w *watcher) overLimit() bool { return time.Since(w.started) >= w.Limit || w.log.Flooded() }

func (w *watcher) ended() bool {
	select {
	case <-w.container.Ended():
		return true
	default:
		return false
	}
}

// waitUntil samples the container until done says so or the container ends.
func (w *watcher) waitUntil(ctx context.Context, done func() bool) error {
	for seen, pause := time.Now(), time.Duration(0); ; pause = sampleInterval {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-w.container.Ended():
			return nil
		case <-time.After(pause):
		}
		switch err := w.sample(ctx); {
		case err != nil && time.Since(seen) > attachLimit:
			return fmt.Errorf("look into the container with %s exec: %w", w.engine.Name, err)
		case err != nil: // it has not started yet, or has just ended
		case done():
			return nil
		default:
			seen = time.Now()
		}
	}
}

func (w *watcher) sample(ctx context.Context) error {
	if w.session == nil {
		pipe, err := w.container.Connect(ctx, wire.Path)
		if err != nil {
			return err
		}
		if w.session, err = agent.Attach(pipe); err != nil {
			return err
		}
	}
	sample, err := w.session.Sample()
	if err != nil {
		w.detach()
		return err
	}
	w.activity.observe(time.Since(w.started), sample, w.log.Progress())
	return nil
}

func (w *watcher) detach() {
	if w.session != nil {
		w.session.Close()
		w.session = nil
	}
}

// try makes the checks on a container that has settled, and sees what is still there after them.
func (w *watcher) try(ctx context.Context) error {
	before, sockets := w.activity.sample.Processes, w.activity.sockets
	w.log.Enter(logs.Serving)
	if err := w.check(ctx); err != nil {
		return err
	}
	checked := time.Now()
	err := w.waitUntil(ctx, func() bool {
		return time.Since(checked) >= 3*time.Second || time.Since(checked) >= briefRest && w.activity.quiet() >= briefRest
	})
	if w.record.Sockets = w.activity.sockets; w.ended() || len(w.record.Sockets) == 0 && len(w.record.Checks) > 0 && w.reopens(ctx) {
		w.record.Sockets = sockets
	}
	var stayed, dead []agent.Process
	for _, process := range w.activity.sample.Processes {
		switch old := slices.IndexFunc(before, func(p agent.Process) bool { return p.PID == process.PID }); {
		case process.State == 'Z':
			dead = append(dead, process)
		case old >= 0 || w.baseline != nil: // what the others must match is only what lasts
			stayed = append(stayed, process)
		}
	}
	w.record.Processes, w.record.Dead = processNames(stayed), processNames(dead)
	return err
}

// reopens gives a server that listens anew after each client a moment to do so.
func (w *watcher) reopens(ctx context.Context) bool {
	since := time.Now()
	err := w.waitUntil(ctx, func() bool { return len(w.activity.sockets) > 0 || time.Since(since) > 2*time.Second })
	return err == nil && len(w.activity.sockets) > 0
}

// finish stops the container if it still runs, and collects what it wrote.
func (w *watcher) finish(ctx context.Context) error {
	var err error
	if !w.ended() && w.Writes == Closely {
		// Before the stop too, which removes pid files and sockets.
		if err := w.collectWrites(ctx); err != nil {
			return err
		}
	}
	if w.ended() {
		w.record.Ending, err = w.ending(ctx)
	} else if err = w.stop(ctx); err == nil && w.ended() {
		w.record.Stopped, err = w.ending(ctx)
	}
	if err != nil || w.record.Ending != nil && w.record.Ending.NotStarted {
		return err
	}
	if err := w.collectWrites(ctx); err != nil {
		return err
	}
	w.collectScratch(ctx)
	return w.keep(ctx)
}

func (w *watcher) ending(ctx context.Context) (*sandbox.Ending, error) {
	tail, _ := w.log.Result()
	ending, err := w.container.Ending(ctx, strings.Join(tail, "\n"))
	return &ending, err
}

// stop sends the stop signal. The first process of a container ignores a signal that it does not handle,
// so one that handles none is waited for only while something happens.
func (w *watcher) stop(ctx context.Context) error {
	const sigterm = 1 << (15 - 1)
	signal := w.Spec.Image.Config.StopSignal
	handles := signal != "" || slices.ContainsFunc(w.activity.sample.Processes, func(p agent.Process) bool { return p.PID == 1 && p.Caught&sigterm != 0 })
	w.log.Enter(logs.Stopping)
	if w.container.Signal(ctx, cmp.Or(signal, "TERM")) != nil {
		return context.Cause(ctx) // it has just ended, or its signal is unknown: nothing to wait for
	}
	sent := time.Now()
	return w.waitUntil(ctx, func() bool {
		waited := time.Since(sent)
		return waited >= stopGrace || !handles && min(waited, w.activity.quiet()) >= time.Second
	})
}
