package compare

import (
	"path"
	"slices"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// inApplication reports whether a file is the source of a program that may act only on a request.
func inApplication(file string) bool { return pathkind.IsScript(file) && path.Ext(file) != ".sh" }

// madeAtStart reports whether a daemon makes a path before it serves, if it makes it at all.
func madeAtStart(name string) bool {
	return pathkind.IsExclusive(name) || pathkind.Runtime.Enclosing(name) != ""
}

// Cap returns the highest level that an inferred need can keep after this run. A run speaks only
// for what it exercised: a job has run to its end, but a server has only started, answered and stopped.
func (r *Result) Cap(need startup.Record) startup.Level {
	switch {
	case !r.Worked(), need.Basis == startup.Declared:
		return startup.Certain
	case r.exercised(need):
		return startup.Tolerated
	case r.Completed() && len(r.Sockets) == 0, r.survived(need):
		// Other input may yet take the job there, and a server that goes on without something may lack a feature.
		return startup.Possible
	}
	return startup.Certain
}

// exercised reports whether the run got past the point at which the need would have arisen.
func (r *Result) exercised(need startup.Record) bool {
	job, server := r.Completed(), len(r.Sockets) > 0
	started := job || server && !inApplication(need.Evidence.Source) && !r.isRunning(need.Evidence.Source)
	switch need.Op {
	case startup.Listen:
		// A run that did bind the port owes that to podman, which makes a pod's capabilities ambient.
		return (job || server) && !slices.ContainsFunc(r.Sockets, func(s watch.Socket) bool { return s.Port == need.Port })
	case startup.Root, startup.Own:
		return started && len(r.Doubts) == 0
	case startup.Unread:
		return r.showedWork()
	case startup.Passwd:
		return job
	case startup.Execute:
		return r.isRunning(need.Path)
	case startup.Search, startup.Read:
		return false
	}
	if r.wrote(need.Path) {
		// The model was wrong. A directory, though, may hold one path that is open and another that is not.
		return !slices.ContainsFunc(r.unmet, func(u unmet) bool { return rootfs.Within(u.record.Path, need.Path) }) && !r.isImageDir(need.Path)
	}
	return started && !r.own.wrote(need.Path) && madeAtStart(need.Path) || pathkind.IsOptional(need.Path)
}

// survived reports whether a server must have met a need on its way up, and serves all the same.
func (r *Result) survived(need startup.Record) bool {
	source := need.Evidence.Source
	switch {
	case len(r.Sockets) == 0, inApplication(source):
		return false
	case r.doesWithout(source):
		return true // the need comes from settings that the server cannot have read
	case need.Op == startup.Search || need.Op == startup.Read:
		return r.doesWithout(need.Path)
	case need.Op < startup.Write || need.Op > startup.Replace:
		return false
	}
	// A daemon opens its pid file and its log at the start. Its own user's run shows whether it has them.
	return path.Dir(need.Path) == "/var/log" || r.own.wrote(need.Path) && (madeAtStart(need.Path) || pathkind.IsPidOrLog(need.Path))
}

// doesWithout reports whether a path holds settings that are closed to the run, and that it did not say it missed.
func (r *Result) doesWithout(name string) bool {
	c := r.Container
	if pathkind.OfFile(name) != pathkind.Config && path.Dir(name) != "/etc" || c.Tree.Resolve(name).Node == nil || c.Tree.Access(c.Identity, name).Has(rootfs.Read) {
		return false
	}
	return !slices.ContainsFunc(r.denials, func(denial logs.Denial) bool {
		return slices.ContainsFunc(denial.Paths, func(given string) bool { return rootfs.Within(c.Tree.Resolve(r.absolute(given)).Path, name) })
	})
}

func (r *Result) isImageDir(name string) bool {
	node := r.Container.Tree.Lookup(name)
	return node != nil && node.Type == rootfs.Dir
}

// isRunning reports whether a program or script was still at work at the end of the run.
func (r *Result) isRunning(file string) bool {
	const nameLimit = 15 // the kernel's
	name := path.Base(file)
	return path.IsAbs(file) && (slices.Contains(r.Processes, name) || slices.Contains(r.Processes, name[:min(len(name), nameLimit)]))
}
