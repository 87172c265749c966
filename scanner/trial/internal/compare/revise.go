package compare

import (
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// Revise returns a need that the scan found, as this run leaves it. A run speaks only for what it exercised: a job has
// run to its end, but a server has only started, answered and stopped. opaque says that the scan could not read the program.
func (r *Result) Revise(need startup.Record, opaque bool) startup.Record {
	if !need.Denied || !r.Worked() || need.Basis == startup.Declared {
		return need
	}
	writes := need.Op.Writes()
	isData := writes && (need.Basis.KeepsData() || r.isLasting(need.Path))
	isGuess := need.Basis.IsConvention() || need.Level < startup.Likely
	awaitsRequest := !r.Probed() && (isData && opaque || writes && need.Basis == startup.Recipe)
	switch {
	case r.gotPast(need):
		need.Level = startup.Tolerated
	case !r.ShowedWork():
		if need.Basis.IsConvention() {
			need.Level = min(need.Level, startup.Possible)
		}
	case r.Completed() && len(r.Sockets) == 0, !isData && r.shruggedOff(need), isGuess && !awaitsRequest:
		// Other input may yet take the program there, so the warning stays.
		need.Level, need.Outcome = min(need.Level, startup.Possible), startup.Survived
	case isGuess:
		need.Level, need.Outcome = min(need.Level, startup.Possible), startup.Unreached
	default:
		need.Outcome = startup.Unreached
	}
	return need
}

// inApplication reports whether a file is the source of a program that may act only on a request.
func inApplication(file string) bool { return pathkind.IsScript(file) && path.Ext(file) != ".sh" }

// gotPast reports whether the run is beyond the point at which the need would have arisen, and did without.
func (r *Result) gotPast(need startup.Record) bool {
	job, server := r.Completed(), len(r.Sockets) > 0
	started := job || server && !inApplication(need.Evidence.Source) && !r.isRunning(need.Evidence.Source)
	switch need.Op {
	case startup.Listen:
		// A run that did bind the port owes that to podman, which makes a pod's capabilities ambient.
		return (job || server) && !slices.ContainsFunc(r.Sockets, func(s watch.Socket) bool { return s.Port == need.Port })
	case startup.Root, startup.Own:
		return started && len(r.Absent) == 0
	case startup.Unread:
		return r.ShowedWork()
	case startup.Passwd:
		return job
	case startup.Execute:
		return r.isRunning(need.Path)
	case startup.Search, startup.Read:
		return false
	}
	// A daemon makes its pid file and its sockets before it serves, if it makes them at all.
	return started && (pathkind.IsExclusive(need.Path) || pathkind.Runtime.Enclosing(need.Path) != "") || pathkind.IsOptional(need.Path)
}

// shruggedOff reports whether a server serves although it was denied the need, or the settings that ask for it.
// It has opened its log by then, too, if it ever does.
func (r *Result) shruggedOff(need startup.Record) bool {
	source := need.Evidence.Source
	return need.Op == startup.Write && pathkind.OfWrite(need.Path) == pathkind.Log && !inApplication(source) ||
		slices.ContainsFunc(r.denials, func(d denial) bool {
			if need.Path == "" {
				return d.Op == need.Op
			}
			return d.Op == startup.Read && d.Path == source || (d.Op < startup.Write) == (need.Op < startup.Write) && rootfs.Within(d.Path, need.Path)
		})
}

// isRunning reports whether a program or script was still at work at the end of the run.
func (r *Result) isRunning(file string) bool {
	const nameLimit = 15 // the kernel's
	name := path.Base(file)
	return path.IsAbs(file) && (slices.Contains(r.Processes, name) || slices.Contains(r.Processes, name[:min(len(name), nameLimit)]))
}
