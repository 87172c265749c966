// Package logs keeps what matters of a container's output, in bounded memory: its last lines and its denials.
package logs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	lineLimit   = 2000
	tailLines   = 60
	denialLimit = 200
	shapeLimit  = 5000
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

// Log is an io.Writer that is safe for concurrent use.
type Log struct {
	mu      sync.Mutex
	partial []byte
	size    int
	phase   Phase
	tail    []string
	shapes  map[string]bool
	denials []Denial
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
	line := clean(string(l.partial))
	l.partial = l.partial[:0]
	if line == "" {
		return
	}
	l.tail = append(l.tail[max(0, len(l.tail)+1-tailLines):], line)
	l.search("", line)
}

// Search looks for denials in text that is not the container's output, such as a log file or a reply.
func (l *Log) Search(source, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for line := range strings.Lines(text) {
		l.search(source, clean(line[:min(len(line), lineLimit)]))
	}
}

func (l *Log) search(source, line string) {
	shape := Shape(line)
	if l.shapes[shape] {
		return
	}
	denial, denied := parseDenial(line)
	if denied = denied && len(l.denials) < denialLimit; denied {
		denial.Source, denial.Phase = source, l.phase
		l.denials = append(l.denials, denial)
	}
	if l.shapes == nil {
		l.shapes = map[string]bool{}
	}
	if denied || len(l.shapes) < shapeLimit {
		l.shapes[shape] = true
	}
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

// Denied counts the denials so far.
func (l *Log) Denied() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.denials)
}

// Flooded reports whether the log has passed its limit.
func (l *Log) Flooded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size > floodBytes
}

// Incomplete reports whether a limit may have hidden a denial.
func (l *Log) Incomplete() bool { return l.Flooded() || l.Denied() >= denialLimit }

// Result returns the last lines and the denials, each of them once.
func (l *Log) Result() (tail []string, denials []Denial) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLine()
	return slices.Clone(l.tail), slices.Clone(l.denials)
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
