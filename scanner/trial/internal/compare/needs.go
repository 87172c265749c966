package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// Traced reports whether the run's denied calls are all known.
func (r *Result) Traced() bool { return r.trace != nil && r.trace.Trace.Gap == "" }

// Needs returns what the runs showed the process to need and be denied.
func (r *Result) Needs() []startup.Record {
	var records []startup.Record
	hidden := slices.ContainsFunc(r.denials, func(d denial) bool { return d.harmful })
	for _, d := range r.denials {
		switch {
		case d.harmful, !r.Worked() && !hidden && d.isCause():
		case r.Worked() && d.lost && !d.tentative, !r.Worked() && (d.lost || !d.tentative && d.Op < startup.Own):
			d.Level = startup.Possible
			if r.Worked() && !d.lasting {
				d.Outcome = startup.Survived
			}
		case d.tentative:
			continue
		default:
			d.Level = startup.Tolerated
		}
		records = append(records, d.Record)
	}
	if r.Worked() {
		return records
	}
	for _, socket := range watch.Missing(r.own.Sockets, r.Sockets) {
		evidence := report.Evidence{Source: r.own.Name, Text: "listened on " + socket.String()}
		if record, denied := r.ask(startup.Need{Op: startup.Listen, Port: socket.Port, Evidence: evidence}); denied {
			records = append(records, record)
		}
	}
	return append(records, r.complainedOf()...)
}

// complainedOf returns the needs that the log tells of and the model bears out. None of them opens a path.
func (r *Result) complainedOf() (records []startup.Record) {
	for _, complaint := range r.complaints {
		var needs []startup.Need
		switch complaint.Kind {
		case logs.Escalation:
			needs = []startup.Need{{Op: startup.Root, Why: "runs a setuid program"}}
		case logs.Nameless:
			needs = []startup.Need{{Op: startup.Passwd, Why: "says that it cannot look up its user"}}
		case logs.Ownership:
			for _, name := range complaint.Paths {
				needs = append(needs, startup.Need{Op: startup.Own, Path: name, Why: "checks its owner"})
			}
		}
		for _, need := range needs {
			need.Evidence = report.Evidence{Source: r.Name, Text: complaint.Line}
			if record, denied := r.ask(need); denied && (record.OwnUserMay || need.Op != startup.Own) {
				records = append(records, record)
			}
		}
	}
	return records
}

// LastResort returns the likeliest causes of a failure that nothing else explains. lastWords is the end of the run's log.
func (r *Result) LastResort(lastWords string) []startup.Record {
	switch {
	case !r.Traced():
		// A change of owner shows in a diff like a write, and root makes many that nobody else needs.
		return slices.DeleteFunc(r.closedWrites(), func(write startup.Record) bool { return write.Dir && r.Container.Tree.Lookup(write.Path) != nil })
	case r.Container.Pod.ReadOnlyRoot && len(r.denials) == 0:
		return nil // a volume may hide a file
	}
	evidence := report.Evidence{Source: r.Name, Text: lastWords}
	if record, denied := r.ask(startup.Need{Op: startup.Passwd, Why: "fails, and may look up its user", Evidence: evidence}); denied && record.OwnUserMay {
		return []startup.Record{record}
	}
	for _, d := range slices.Backward(r.denials) {
		if !slices.Contains(strings.Split(r.Container.Env["PATH"], ":"), path.Dir(d.subject)) {
			return []startup.Record{d.Record}
		}
	}
	// Nothing was denied, so all that differs from the own user's run is who the process is.
	record, denied := r.ask(startup.Need{
		Op: startup.Root, Evidence: evidence, Why: "is denied no call and yet fails, so it insists on a certain user or cannot take so large a UID",
		Advice: "read the run's log; drop the test of the user, or store the UID in a wider format",
	})
	if !denied {
		return nil
	}
	return []startup.Record{record}
}
