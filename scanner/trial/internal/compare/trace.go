package compare

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// denial is a traced call that the model denies too, and grants the image's own user.
// So a forged line can name only a path that really is closed.
type denial struct {
	startup.Record
	// subject is the path as the call gave it.
	subject string
	phase   logs.Phase
	// tentative is set when the call only asked, or when the start is known to put up with its failure.
	tentative bool
	// lost is set for a write that the own user's run made, and that is no cache or log. lasting is set if it is data.
	lost, lasting bool
	// final is set when its process got no further, and fatal when that process then ended badly.
	final, fatal bool
	// harmful is set when it is the fault of a run that looked well.
	harmful bool
}

// isCause reports whether a denial explains a run that failed.
func (d denial) isCause() bool { return d.harmful || !d.tentative && (d.final || d.lost) }

// WantsTrace reports whether a trace could change what is said of the run. inferred are the needs that the scan found.
func (r *Result) WantsTrace(inferred []startup.Record) bool {
	if !r.Worked() || len(r.Absent) > 0 || len(r.closedWrites()) > 0 || slices.ContainsFunc(r.Checks, r.isAnotherPage) {
		return true
	}
	return slices.ContainsFunc(inferred, func(need startup.Record) bool {
		severity, counts := r.Revise(need, true).Severity()
		return counts && (severity == report.Error || severity == report.Warning && !need.Basis.IsConvention())
	})
}

func (r *Result) tracedName() string { return "traced " + r.Name }

// Explain takes in the same container's run under the tracer.
func (r *Result) Explain(traced *watch.Record, inferred []startup.Record) {
	r.trace = traced
	latest := map[int]int{}
	for _, call := range traced.Trace.Calls {
		if at, wasDenied := latest[call.PID]; call.Action == wire.Succeeded || call.Action == wire.Failed {
			if wasDenied {
				r.denials[at].final, r.denials[at].fatal = call.Action == wire.Failed, call.Action == wire.Failed
			}
			delete(latest, call.PID)
		} else if d, counts := r.denialOf(call, inferred); counts {
			if !d.tentative {
				if wasDenied {
					r.denials[at].final = false
				}
				d.final, latest[call.PID] = true, len(r.denials)
			}
			r.denials = append(r.denials, d)
		}
	}
	if r.Worked() {
		r.findHarm()
	}
}

func (r *Result) denialOf(call logs.Call, inferred []startup.Record) (denial, bool) {
	need, tentative, known := r.needOf(call.Event)
	if !known || pathkind.IsOptional(need.Path) {
		return denial{}, false
	}
	what := strings.TrimSpace(call.Call + " " + call.Subject)
	need.Evidence = report.Evidence{Source: r.tracedName(), Text: call.Program + ": " + what + ": " + call.Errno}
	record, denied := r.ask(need)
	if !denied || !record.OwnUserMay {
		return denial{}, false
	}
	d := denial{Record: record, subject: call.Subject, phase: call.Phase}
	if record.Op.Writes() {
		written := r.ownWrote(record)
		d.lasting = slices.ContainsFunc(written, r.isLasting)
		d.lost = slices.ContainsFunc(written, func(name string) bool { return !pathkind.OfWrite(name).Transient() })
	}
	d.tentative = tentative && !d.lost || isGuarded(record, inferred)
	return d, true
}

// needOf says what a call needs. tentative is set where its failure says little.
func (r *Result) needOf(call wire.Event) (need startup.Need, tentative, known bool) {
	at := r.Container.Tree.Resolve(call.Subject)
	isDir, isRoot := at.Node.IsDir(), r.Container.Own.UID == 0
	need = startup.Need{Path: call.Subject, Dir: isDir}
	switch call.Action {
	case wire.Switch:
		need = startup.Need{Op: startup.Root, Capability: "SETUID", Why: "calls " + call.Call}
		return need, false, isRoot || call.Call != "setgroups"
	case wire.Administer:
		return startup.Need{Op: startup.Root, Capability: "SYS_ADMIN", Why: "calls " + call.Call}, false, isRoot
	case wire.Listen:
		port, err := strconv.Atoi(call.Subject)
		return startup.Need{Op: startup.Listen, Port: port}, false, err == nil
	case wire.GiveAway:
		return startup.Need{Op: startup.Root, Capability: "CHOWN", Why: "gives a file to another user"}, false, true
	case wire.Own:
		need.Op, need.Why = startup.Own, "calls "+call.Call+" on it"
		if call.Errno != "EPERM" {
			need.Op = startup.Write // as for touch, which does not ask for the owner
		}
	case wire.Replace:
		need.Op, need.Dir = startup.Replace, false
	case wire.Write, wire.WriteNew, wire.MakeDir, wire.MakePrivateDir:
		need.Op, need.Dir = startup.Write, isDir || call.Action == wire.MakeDir || call.Action == wire.MakePrivateDir
		// A name that the own user's run did not leave is random, or gone again.
		need.Fresh = at.Node == nil && (call.Action == wire.WriteNew || call.Action == wire.MakePrivateDir ||
			pathkind.IsExclusive(at.Path) || !strings.HasPrefix(at.Path, "/.") && !r.ownMade(at.Path))
	case wire.Read, wire.Execute, wire.Search:
		switch {
		case at.Node == nil && call.Errno != "ENOENT":
			// A search of PATH meets this all the time, but some programs die of a refusal where they would not of an absence.
			return startup.Need{Op: startup.Search, Path: at.Parent.Path, Dir: true}, true, path.IsAbs(call.Subject) && !at.Broken
		case call.Action == wire.Read || at.Node == nil:
			need.Op = startup.Read
		case call.Action == wire.Execute && !isDir:
			need.Op = startup.Execute
		case call.Action == wire.Execute || call.Call == "chdir":
			need.Op = startup.Search
		default:
			need.Op = startup.Create // for what exists, that takes only the way there
		}
	default:
		return need, false, false
	}
	need.InHome = call.Errno == "ENOENT"
	return need, call.Call == "access" || call.Errno == "ENOENT" && need.Op == startup.Read, path.IsAbs(call.Subject)
}

// isGuarded reports whether each line of the start that the scan found to need this puts up with its failure.
func isGuarded(call startup.Record, inferred []startup.Record) (guarded bool) {
	for _, need := range inferred {
		if need.Denied && need.Basis == startup.Literal && need.Op == call.Op && need.Path == call.Path && need.Port == call.Port {
			if guarded = need.Level == startup.Tolerated; !guarded {
				return false
			}
		}
	}
	return guarded
}

// findHarm finds the failures of a run that looks well from outside. Each takes a denial and a worse outcome.
func (r *Result) findHarm() {
	otherPage := r.servesAnotherPage()
	for i := range r.denials {
		d := &r.denials[i]
		switch {
		case d.tentative:
		case d.lasting && d.phase > logs.Starting:
			d.harmful = true
			if r.Worked() {
				r.fault("could not store %s, as its own user did", d.Path)
			}
		case otherPage != "" && (d.lost || d.Op == startup.Read):
			d.harmful = true
			if r.Worked() {
				r.fault("%s gave another page than to its own user", otherPage)
			}
		case d.fatal && len(r.Absent) > 0:
			d.harmful = true
			r.loseProcesses()
		}
	}
}

// servesAnotherPage returns a request whose answer is the same in two restricted runs, and not the own user's.
func (r *Result) servesAnotherPage() string {
	for _, check := range r.Checks {
		if again, _ := r.trace.Check(check.Name); r.isAnotherPage(check) && check.Page == again.Page {
			return check.Name
		}
	}
	return ""
}

func (r *Result) isAnotherPage(check watch.Check) bool {
	own, _ := r.own.Check(check.Name)
	return own.Page != "" && check.Page != own.Page
}
