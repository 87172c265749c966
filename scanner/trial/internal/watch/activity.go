package watch

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
	"github.com/uidready/uidready/scanner/trial/internal/agent"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
)

const (
	// A container is at work while it uses busyTicks of processor time within busyWindow: 6% of a core,
	// which an idle server stays below and a starting one gets even on a crowded machine.
	busyTicks  = 3
	busyWindow = 500 * time.Millisecond
	// briefRest is how long a server that has all its ports must be idle.
	briefRest = 300 * time.Millisecond
	// firstEphemeralPort starts the range from which the kernel picks a port for whoever asks for any.
	firstEphemeralPort = 32768
)

// activity follows a container through its samples. Times count from its start.
type activity struct {
	exposed []string
	others  []Socket

	now       time.Duration
	sample    agent.Sample
	sockets   []Socket
	socketsAt time.Duration
	activeAt  time.Duration
	pause     time.Duration
	progress  int
	usage     []usage
	// nap is the first sleep command that was seen, and napAt when.
	nap, napAt time.Duration
}

type usage struct {
	at    time.Duration
	ticks uint64
}

// observe takes in a sample and the log's count of new lines.
func (a *activity) observe(now time.Duration, sample agent.Sample, progress int) {
	if a.now == 0 {
		a.activeAt, a.socketsAt = now, now // the engine may have taken long to start it
	}
	a.now, a.sample = now, sample
	active := a.working() || progress != a.progress
	a.progress = progress
	sockets := slices.DeleteFunc(socketsOf(sample.Listeners, a.exposed), func(s Socket) bool { return slices.Contains(a.others, s) })
	if !slices.Equal(sockets, a.sockets) {
		a.sockets, a.socketsAt, active = sockets, now, true
	}
	if active {
		a.pause, a.activeAt = max(a.pause, a.quiet()), now
	}
	for _, process := range sample.Processes {
		if a.nap == 0 && len(process.Args) == 2 && path.Base(process.Args[0]) == "sleep" {
			seconds, _ := strconv.ParseFloat(strings.TrimSuffix(process.Args[1], "s"), 64)
			if seconds >= 1 && seconds <= 30 {
				a.nap, a.napAt = time.Duration(seconds*float64(time.Second)), now
			}
		}
	}
}

func (a *activity) working() bool {
	var ticks uint64
	wantsTurn := false
	for _, process := range a.sample.Processes {
		ticks += process.Ticks
		wantsTurn = wantsTurn || process.State == 'R' || process.State == 'D'
	}
	for len(a.usage) > 1 && a.now-a.usage[0].at > busyWindow {
		a.usage = a.usage[1:]
	}
	last := len(a.usage) - 1
	a.usage = append(a.usage, usage{a.now, ticks})
	return wantsTurn || last >= 0 && ticks > a.usage[last].ticks && ticks >= a.usage[0].ticks+busyTicks
}

func (a *activity) quiet() time.Duration { return a.now - a.activeAt }

// calm reports whether the container has been idle for a while or, as some never are, has at least kept its sockets for long.
func (a *activity) calm(idle, steady time.Duration) bool {
	return a.quiet() >= idle || a.now-a.socketsAt >= steady
}

// napping reports whether a script is in its first sleep, after which it may do more. A server is not waited for long.
func (a *activity) napping() bool {
	return a.nap > 0 && (len(a.sockets) == 0 || a.nap <= 5*time.Second) && a.now < a.napAt+a.nap+time.Second
}

// settled reports whether a container of which nothing is known has finished starting.
// The less it looks like a server that is up, the longer it must have been idle: a database,
// for one, first runs on a private socket to set itself up.
func (a *activity) settled(hasChecks bool, limit time.Duration) bool {
	listensOn := func(port string) bool {
		return slices.ContainsFunc(a.sockets, func(s Socket) bool { return s.Public && portName(s) == port })
	}
	isPublic := slices.ContainsFunc(a.sockets, func(s Socket) bool { return s.Public })
	switch {
	case a.napping():
		return false
	case len(a.exposed) > 0 && !slices.ContainsFunc(a.exposed, func(port string) bool { return !listensOn(port) }):
		return a.calm(briefRest, 10*time.Second)
	case slices.ContainsFunc(a.exposed, listensOn), len(a.exposed) == 0 && isPublic:
		return a.calm(time.Second, 15*time.Second)
	case isPublic: // EXPOSE may be left over from a base image
		return a.calm(2*time.Second, limit/2)
	case len(a.sockets) > 0:
		return a.calm(5*time.Second, limit/2)
	case len(a.exposed) > 0:
		return a.quiet() >= 20*time.Second
	case hasChecks:
		return a.calm(2*time.Second, limit/2)
	}
	return a.calm(10*time.Second, limit/2)
}

// settledLike reports whether the container has got as far as the baseline did, or has stopped getting further.
func (a *activity) settledLike(baseline *Record) bool {
	stalled := a.quiet() >= baseline.Pause+4*time.Second && a.now >= baseline.Took
	switch {
	case a.napping():
		return false
	case baseline.Ending != nil && len(baseline.Sockets) == 0:
		return a.quiet() >= baseline.Took+10*time.Second
	case len(Missing(baseline.Sockets, a.sockets)) > 0:
		return stalled
	case len(baseline.Sockets) == 0:
		return a.now >= baseline.Took && a.calm(time.Second, baseline.Took+5*time.Second)
	case len(Absent(baseline.Processes, processNames(a.sample.Processes))) > 0:
		return a.calm(baseline.Pause+2*time.Second, 15*time.Second)
	}
	return a.calm(briefRest, 10*time.Second)
}

func portName(s Socket) string { return strconv.Itoa(s.Port) + "/" + s.Network }

// socketsOf merges the addresses of each port, and leaves out the ports that the kernel picked.
func socketsOf(listeners []agent.Listener, exposed []string) []Socket {
	var sockets []Socket
	for _, listener := range listeners {
		socket := Socket{Network: listener.Network, Port: int(listener.Address.Port()), Path: listener.Path}
		if socket.Port >= firstEphemeralPort && !slices.Contains(exposed, portName(socket)) {
			continue
		}
		socket.Public = socket.Path == "" && !listener.Address.Addr().IsLoopback()
		if i := slices.IndexFunc(sockets, func(s Socket) bool { return s.String() == socket.String() }); i >= 0 {
			sockets[i].Public = sockets[i].Public || socket.Public
		} else {
			sockets = append(sockets, socket)
		}
	}
	return sockets
}

var (
	interpreter = regexp.MustCompile(`^(python|node|ruby|perl|php)[\d.]*$`)
	// scaffolding starts other programs or waits for them. Which of it is there depends on the UID.
	scaffolding = regexp.MustCompile(`^(su|sudo|runuser|gosu|su-exec|setpriv|tini|dumb-init|sleep|timeout|tail|runc:.*)$`)
)

// processNames names the programs at work, each once. An interpreter goes by its script.
func processNames(processes []agent.Process) []string {
	var names []string
	for _, process := range processes {
		name := process.Name
		if (parse.IsShell(name) || interpreter.MatchString(name)) && len(process.Args) > 1 && !strings.HasPrefix(process.Args[1], "-") {
			name = path.Base(process.Args[1])
		}
		if !parse.IsShell(name) && !scaffolding.MatchString(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Absent returns the process names of want that got lacks.
func Absent(want, got []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(name string) bool {
		return slices.ContainsFunc(got, func(other string) bool { return logs.Shape(other) == logs.Shape(name) })
	})
}
