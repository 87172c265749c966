package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

var complaintLines = []struct {
	line string
	kind Kind
	path string
}{
	{`FATAL:  data directory "/srv/pgdata" has wrong ownership`, Ownership, "/srv/pgdata"},
	{"fatal: detected dubious ownership in repository at '/app'", Ownership, "/app"},
	{`sudo: The "no new privileges" flag is set`, Escalation, ""},
	{"No user exists for uid 1000680000", Nameless, ""},
	{"INFO exited: web (exit status 1; not expected)", Death, ""},
}

func TestComplaints(t *testing.T) {
	for _, want := range complaintLines {
		got, ok := parseComplaint(want.line)
		if first := append(got.Paths, "")[0]; !ok || got.Kind != want.kind || first != want.path {
			t.Errorf("%s\ngave %+v", want.line, got)
		}
	}
	for _, line := range []string{"Ready to accept connections", "shutting down", "open /a: permission denied"} {
		if got, ok := parseComplaint(line); ok {
			t.Errorf("%s\ngave %+v", line, got)
		}
	}
}

func TestLogKeepsEachComplaintOnce(t *testing.T) {
	var log Log
	fmt.Fprint(&log, "12:00 \x1b[31mworker ga")
	fmt.Fprint(&log, "ve up\x1b[0m\r\n\n12:01 worker gave up\nweb gave up")
	tail, complaints := log.Result()
	if len(tail) != 3 || len(complaints) != 2 || complaints[0].Line != "12:00 worker gave up" || log.Progress() != 2 {
		t.Errorf("got %q and %+v, with a progress of %d", tail, complaints, log.Progress())
	}
}

func TestEventsAreTakenOutOfTheLog(t *testing.T) {
	var log Log
	if log.Trace().Gap == "" {
		t.Error("a trace that never started is complete")
	}
	event := wire.Event{Action: wire.Write, PID: 7, Program: "a\tb", Call: "open", Errno: "EACCES", Subject: "/a\n\xff"}
	fmt.Fprint(&log, wire.Event{Action: wire.Started}.Line())
	log.Enter(Stopping)
	fmt.Fprint(&log, "saving: "+event.Line())
	tail, _ := log.Result()
	if trace := log.Trace(); !slices.Equal(tail, []string{"saving:"}) || trace.Gap != "" || trace.Calls[1] != (Call{event, Stopping}) {
		t.Errorf("got %q and %+v", tail, trace)
	}
	if fmt.Fprint(&log, wire.Event{Action: wire.Overflowed}.Line()); log.Trace().Gap == "" {
		t.Error("a trace that overflowed is complete")
	}
}

func TestLogIsBounded(t *testing.T) {
	var log Log
	fmt.Fprint(&log, strings.Repeat("line\n", 1000))
	if log.Flooded() {
		t.Fatal("flooded too early")
	}
	fmt.Fprint(&log, strings.Repeat("x", floodBytes))
	tail, _ := log.Result()
	if !log.Flooded() || len(tail) != tailLines || len(tail[tailLines-1]) != lineLimit {
		t.Errorf("flooded: %v, with %d lines", log.Flooded(), len(tail))
	}
}

func FuzzLog(f *testing.F) {
	for _, seed := range complaintLines {
		f.Add(seed.line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var log Log
		fmt.Fprint(&log, text)
		tail, complaints := log.Result()
		if len(tail) > tailLines || slices.ContainsFunc(complaints, func(d Complaint) bool { return slices.Contains(d.Paths, "") }) {
			t.Errorf("got %q and %+v", tail, complaints)
		}
		if shape := Shape(text); Shape(shape) != shape {
			t.Errorf("the shape of %q is not stable", text)
		}
	})
}
