// Package logs keeps what matters of a container's output, in bounded memory: its last lines,
// its complaints, and the events of a trace.
package logs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

const (
	lineLimit      = 2000
	tailLines      = 60
	complaintLimit = 200
	shapeLimit     = 5000
	callLimit      = 10_000
	// floodBytes is where we stop searching a log, and the run is brought to an end.
	floodBytes = 16 << 20
)

// Phase is the part of a run in which a line was written.
type Phase int

// The phases, in order.
const (
	Starting Phase = iota
	Serving
	Stopping
)

// Call is an event of a trace, and when it came.
type Call struct {
	wire.Event
	Phase Phase
}

// Trace is what the tracer reported.
type Trace struct {
	Calls []Call
	// Gap says why calls are missing; "" if none is.
	Gap string
}

// Log is an io.Writer that is safe for concurrent use.
type Log struct {
	mu         sync.Mutex
	partial    []byte
	size       int
	phase      Phase
	tail       []string
	shapes     map[string]bool
	calls      []Call
	complaints []Complaint
}

// Write never fails.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size += len(p); l.size-len(p) > floodBytes {
		return len(p), nil
	}
	for line := range bytes.Lines(p) {
		l.partial = append(l.partial, line[:min(len(line), lineLimit-len(l.partial))]...)
		if line[len(line)-1] == '\n' {
			l.endLine()
		}
	}
	return len(p), nil
}

func (l *Log) endLine() {
	line := l.search(string(l.partial))
	if l.partial = l.partial[:0]; line != "" {
		l.tail = append(l.tail[max(0, len(l.tail)+1-tailLines):], line)
	}
}

// Search looks into text that is not the container's own output, such as that of a probe.
func (l *Log) Search(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for line := range strings.Lines(text) {
		l.search(line[:min(len(line), lineLimit)])
	}
}

// search keeps what matters of a line, and returns its text.
func (l *Log) search(line string) string {
	line, event, isEvent := wire.Cut(line)
	if isEvent && len(l.calls) < callLimit {
		l.calls = append(l.calls, Call{event, l.phase})
	}
	line = clean(line)
	shape := Shape(line)
	if line == "" || l.shapes[shape] {
		return line
	}
	complaint, complains := parseComplaint(line)
	if complains = complains && len(l.complaints) < complaintLimit; complains {
		l.complaints = append(l.complaints, complaint)
	}
	if l.shapes == nil {
		l.shapes = map[string]bool{}
	}
	if complains || len(l.shapes) < shapeLimit {
		l.shapes[shape] = true
	}
	return line
}

// Trace returns the events so far.
func (l *Log) Trace() Trace {
	l.mu.Lock()
	defer l.mu.Unlock()
	trace := Trace{Calls: slices.Clone(l.calls)}
	if !slices.ContainsFunc(l.calls, func(call Call) bool { return call.Action == wire.Started }) {
		trace.Gap = "the tracer did not start"
	}
	for _, call := range l.calls {
		switch call.Action {
		case wire.Impossible:
			trace.Gap = "the engine allows no tracing: " + call.Errno
		case wire.Overflowed:
			trace.Gap = "too many calls were denied to list them all"
		}
	}
	return trace
}

// Enter starts a phase.
func (l *Log) Enter(phase Phase) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.phase = phase
}

// Progress counts the lines that were unlike any before, so that a heartbeat does not pass for work.
func (l *Log) Progress() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.shapes)
}

// Complaints counts those so far.
func (l *Log) Complaints() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.complaints)
}

// Flooded reports whether the log has passed its limit.
func (l *Log) Flooded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size > floodBytes
}

// Incomplete reports whether a limit may have hidden something.
func (l *Log) Incomplete() bool { return l.Flooded() || l.Complaints() >= complaintLimit }

// Result returns the last lines and the complaints, each of them once.
func (l *Log) Result() (tail []string, complaints []Complaint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLine()
	return slices.Clone(l.tail), slices.Clone(l.complaints)
}

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func clean(line string) string {
	if strings.Contains(line, "\x1b") {
		line = colours.ReplaceAllString(line, "")
	}
	return strings.TrimRight(strings.ToValidUTF8(line, "?"), " \t\r\n")
}

// Shape returns text without what differs from run to run: every word that holds a digit becomes "#".
func Shape(text string) string {
	var shape strings.Builder
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') })
		if end < 0 {
			end = len(text)
		}
		word := text[:max(1, end)]
		if text = text[len(word):]; strings.ContainsAny(word, "0123456789") {
			word = "#"
		}
		shape.WriteString(word)
	}
	return shape.String()
}
