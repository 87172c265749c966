// Package watch starts a container, waits until it has settled, tries it, stops it, and records what it did.
package watch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

// Record is what one run did.
type Record struct {
	// Ending is set when the container ended by itself.
	Ending *sandbox.Ending
	// CutShort is set when it was still at work at the limit of time or of log size.
	CutShort bool
	// Took is the time until it ended or settled, and Pause the longest idle spell after which it went on.
	Took, Pause time.Duration
	// Waited is the time that its checks took to come right.
	Waited  time.Duration
	Sockets []Socket
	// Processes names those that stayed, and Dead those that ended and were left unreaped.
	Processes, Dead []string
	Checks          []Check
	// Stopped is set when it ended on its stop signal.
	Stopped *sandbox.Ending
	Writes  []Write
	// Kept holds the trees of Plan.Keep, by path.
	Kept       map[string]*rootfs.Entry
	Tail       []string
	Complaints []logs.Complaint
	// Trace is empty unless the run was traced.
	Trace logs.Trace
	// Unseen says what a limit kept us from looking at.
	Unseen []string
}

func (r *Record) miss(what string) {
	if !slices.Contains(r.Unseen, what) {
		r.Unseen = append(r.Unseen, what)
	}
}

// Socket is a port or a Unix socket on which the container waits for clients.
type Socket struct {
	// Network is tcp, udp or unix.
	Network string
	Port    int
	Path    string
	// Public is set when another pod could reach it.
	Public bool
}

func (s Socket) String() string {
	switch s.Network {
	case "unix":
		return s.Path
	case "udp":
		return fmt.Sprintf("%d/udp", s.Port)
	}
	return fmt.Sprint(s.Port)
}

// CheckKind tells who asked for a check.
type CheckKind int

// The kinds.
const (
	// Knock is the request that every TCP port gets unasked.
	Knock CheckKind = iota
	// Health is the image's HEALTHCHECK.
	Health
	// Hook is the pod's postStart.
	Hook
	// Connect is a pod's probe that only opens a connection. It must pass, and exercises nothing.
	Connect
	// Probe is the user's or the pod's.
	Probe
)

// Grade orders the results of a check.
type Grade int

// The grades, from the worst.
const (
	// Unusable is a command that the image cannot execute.
	Unusable Grade = iota
	// Failed is a command that fails, a status of 500 or more, or no reply.
	Failed
	// Refused is a status of 400 to 499.
	Refused
	Passed
)

// Check is the last result of a command or a request.
type Check struct {
	Kind  CheckKind
	Name  string
	Grade Grade
	// Result completes the name, as in "exited 1" or "gave 500".
	Result string
	// ServerError is set for a status of 500 or more.
	ServerError bool
	// HTTPPort is the port that answered in HTTP.
	HTTPPort int
	// Page stands for the body of a good reply, without what differs from run to run.
	Page string
}

func (c Check) String() string { return c.Name + " " + c.Result }

// Check returns the check of that name, if the run made it.
func (r *Record) Check(name string) (Check, bool) {
	if i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Name == name }); i >= 0 {
		return r.Checks[i], true
	}
	return Check{}, false
}

// Completed reports whether the run was a job that ended well.
func (r *Record) Completed() bool { return r.Ending != nil && *r.Ending == sandbox.Ending{} }

// Probed reports whether a check that somebody asked for has passed.
func (r *Record) Probed() bool {
	return slices.ContainsFunc(r.Checks, func(c Check) bool { return (c.Kind == Health || c.Kind == Probe) && c.Grade == Passed })
}

// ShowedWork reports whether the run is known to have got through its start.
func (r *Record) ShowedWork() bool { return r.Completed() || len(r.Sockets) > 0 || r.Probed() }

// Outcome says in a few words what the run did.
func (r *Record) Outcome() string {
	switch {
	case r.Ending == nil && len(r.Sockets) > 0:
		return "listens on " + List(Ports(r.Sockets))
	case r.Ending == nil && r.CutShort:
		return "was still at work when stopped"
	case r.Ending == nil:
		return "keeps running"
	case r.Ending.NotStarted:
		return "could not be started"
	case r.Ending.OutOfMemory:
		return "ran out of memory"
	}
	return fmt.Sprintf("exited %d", r.Ending.Code)
}

// Ports returns the TCP and UDP sockets or, if there are none, the Unix ones.
func Ports(sockets []Socket) []Socket {
	if ports := slices.DeleteFunc(slices.Clone(sockets), func(s Socket) bool { return s.Network == "unix" }); len(ports) > 0 {
		return ports
	}
	return sockets
}

// Missing returns the ports of want that got lacks. Programs pick ports at random or by UID,
// so none is missing if got has as many others in their place.
func Missing(want, got []Socket) []Socket {
	lacking := func(these, others []Socket) []Socket {
		return slices.DeleteFunc(slices.Clone(these), func(s Socket) bool {
			return slices.ContainsFunc(others, func(o Socket) bool { return o.String() == s.String() })
		})
	}
	want = Ports(want)
	missing := lacking(want, got)
	spare := slices.DeleteFunc(lacking(got, want), func(s Socket) bool {
		return !slices.ContainsFunc(missing, func(m Socket) bool { return m.Network == s.Network && m.Public == s.Public })
	})
	if len(spare) >= len(missing) {
		return nil
	}
	return missing
}

// List spells sockets for a message.
func List(sockets []Socket) string {
	const most = 8
	var names []string
	for _, socket := range sockets[:min(len(sockets), most)] {
		names = append(names, socket.String())
	}
	if len(sockets) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
