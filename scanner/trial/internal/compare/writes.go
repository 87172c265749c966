package compare

import (
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
)

// writeLimit bounds the writes that are looked into.
const writeLimit = 2000

// unmet is a write of the own user's run that the restricted container is denied.
type unmet struct {
	watch.Write
	record startup.Record
	// denials are the lines of the restricted run that name it.
	denials []logs.Denial
	// optional, fleeting and lasting tell what was written; see package pathkind.
	optional, fleeting, lasting bool
	// rootsOwn is set when it looks like a step that only root takes.
	rootsOwn bool
	// elsewhere is set when the restricted run wrote the same in another place.
	elsewhere bool
	// harmful is set when its denial is the fault of a run that otherwise worked.
	harmful bool
}

// essential reports whether a program is unlikely to do its work without the write.
func (u unmet) essential() bool {
	return !u.fleeting && !u.elsewhere && !u.rootsOwn && u.Action != watch.Removed
}

func (r *Result) findUnmet() {
	for _, write := range r.own.Writes[:min(len(r.own.Writes), writeLimit)] {
		u := unmet{Write: write}
		need := needOf(write)
		need.Evidence.Source = r.own.Name
		// A program that wrote to its own user's home will turn to this container's, unless it says otherwise.
		inHome, moves := r.moveHome(write.Path)
		if moves && len(r.naming(write, write.Path)) == 0 && (isDotted(inHome, r.Container.Env["HOME"]) || len(r.naming(write, inHome)) > 0) {
			need.Path, need.InHome = inHome, true
		}
		record, denied := r.ask(need)
		if !denied {
			continue
		}
		u.record, u.denials = record, r.naming(write, record.Path)
		if write.Action == watch.Touched && len(u.denials) == 0 {
			continue // most often a chown behind a root test
		}
		r.weigh(&u, need.Path != write.Path)
		r.unmet = append(r.unmet, u)
	}
	// A line that names no path, as SQLite's do, is about the data.
	for _, denial := range r.denials {
		for i, u := range r.unmet {
			if denial.Kind == logs.Access && len(denial.Paths) == 0 && u.lasting {
				r.unmet[i].denials = append(u.denials, denial)
			}
		}
	}
}

func needOf(write watch.Write) startup.Need {
	need := startup.Need{Op: startup.Write, Path: write.Path, Dir: write.Dir, Level: startup.Certain}
	// Some things must not be made in advance: a program insists on owning its private directory, and takes a lock file for a rival's.
	exclusive := write.Socket || write.Action == watch.Made && pathkind.IsExclusive(write.Path)
	need.Fresh = exclusive || write.Private && !pathkind.IsShared(path.Dir(write.Path))
	verb := "changed "
	switch {
	case write.Action == watch.Made:
		verb = "made "
	case write.Action == watch.Removed:
		need.Op, verb = startup.Replace, "removed "
	case write.Dir:
		verb = "wrote in "
	}
	need.Evidence = report.Evidence{Text: verb + write.Path}
	return need
}

// moveHome returns where a path in the own user's HOME lies for the restricted container.
func (r *Result) moveHome(name string) (string, bool) {
	from, to := r.own.Container.Tree.Resolve(r.own.Container.Env["HOME"]).Path, r.Container.Env["HOME"]
	rest, inside := strings.CutPrefix(name, strings.TrimSuffix(from, "/")+"/")
	return path.Join(to, rest), inside && from != "/" && from != r.Container.Tree.Resolve(to).Path
}

func isDotted(name, home string) bool {
	return strings.HasPrefix(name, strings.TrimSuffix(home, "/")+"/.")
}

func (r *Result) weigh(u *unmet, moved bool) {
	files := append([]string{u.Path}, u.Inside...)
	if u.Dir && len(u.Inside) > 0 {
		files = leaves(u.Inside)
	}
	all := func(holds func(string) bool) bool {
		return !slices.ContainsFunc(files, func(name string) bool { return !holds(name) })
	}
	volumes := r.Container.Image.Config.Volumes
	u.optional = all(pathkind.IsOptional)
	u.fleeting = all(func(name string) bool { return pathkind.OfWrite(name).Transient() }) || isDotted(u.Path, r.own.Container.Env["HOME"])
	u.lasting = !u.fleeting && slices.ContainsFunc(files, func(name string) bool { return pathkind.IsLasting(name, volumes) })
	u.rootsOwn = r.own.Container.Identity.UID == 0 && !moved && len(u.denials) == 0 &&
		(pathkind.InSystem(u.Path) || rootfs.Within(u.Path, "/root") || u.Dir && u.Action == watch.Made && len(u.Inside) == 0)
	u.elsewhere = slices.ContainsFunc(r.Writes, func(other watch.Write) bool {
		return other.Action != watch.Touched && slices.ContainsFunc(append([]string{other.Path}, other.Inside...), func(name string) bool {
			return path.Base(name) == path.Base(files[0]) && !r.own.wrote(name)
		})
	})
}

// leaves drops the directories from a sorted list of paths.
func leaves(names []string) []string {
	dirs := map[string]bool{}
	for _, name := range names {
		dirs[path.Dir(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return dirs[name] })
}

// wrote reports whether the run changed a path or something below it.
func (r Run) wrote(name string) bool {
	return slices.ContainsFunc(r.Writes, func(write watch.Write) bool {
		return write.Action != watch.Touched && (rootfs.Within(write.Path, name) || rootfs.Within(name, write.Path) && slices.Contains(write.Inside, name))
	})
}

// naming returns the denials that are about a write, which for this container goes to target.
func (r *Result) naming(write watch.Write, target string) []logs.Denial {
	target = path.Clean(target)
	tree, dir := r.Container.Tree, path.Dir(target)
	return slices.DeleteFunc(slices.Clone(r.denials), func(denial logs.Denial) bool {
		return denial.Kind != logs.Access || !slices.ContainsFunc(denial.Paths, func(given string) bool {
			at := tree.Resolve(r.absolute(given))
			switch {
			case rootfs.Within(at.Path, target), !path.IsAbs(given) && path.Base(given) == path.Base(target):
				return true
			case write.Action == watch.Touched, pathkind.IsShared(dir):
				return false
			}
			// The line may name the directory, or a temporary file that was to take the write's place.
			return at.Path == dir || at.Node == nil && path.Dir(at.Path) == dir && !write.Dir && path.IsAbs(given) == path.IsAbs(denial.Paths[0])
		})
	})
}

func (r *Result) absolute(name string) string {
	return startup.Command{Dir: r.Container.WorkDir}.Abs(name)
}

// level says how much an unmet write weighs, and whether it is worth telling at all.
// lastResort is set when the run failed and nothing else explains why.
func (r *Result) level(u unmet, lastResort bool) (startup.Level, bool) {
	named := len(u.denials) > 0
	switch {
	case u.harmful:
		return startup.Certain, true
	case u.optional && (!named || !lastResort), u.elsewhere:
		return 0, false
	case r.Worked() || slices.ContainsFunc(r.unmet, func(other unmet) bool { return other.harmful }):
		if named || !u.rootsOwn && !u.fleeting && (u.lasting || r.own.Container.Identity.UID != 0) {
			return startup.Possible, true
		}
		return startup.Tolerated, !u.rootsOwn
	case lastResort, slices.ContainsFunc(u.denials, func(d logs.Denial) bool { return !d.Mild }):
		return startup.Certain, true
	case u.rootsOwn:
		return startup.Tolerated, true
	case u.record.InHome && !named:
		return startup.Possible, true
	}
	return startup.Certain, true
}

// Needs returns what the own user's run was seen to do and this container is denied. Their remedies may be trusted.
// lastResort raises the doubtful ones to errors, for a failure that nothing else explains.
func (r *Result) Needs(lastResort bool) []startup.Record {
	var records []startup.Record
	for _, u := range r.unmet {
		level, worthTelling := r.level(u, lastResort)
		if !worthTelling {
			continue
		}
		record := u.record
		record.Level, record.OwnUserMay = level, true
		if len(u.denials) > 0 {
			denied := record
			denied.Evidence = r.quote(u.denials[0])
			records = append(records, denied)
		}
		records = append(records, record)
	}
	for _, socket := range watch.Missing(r.own.Sockets, r.Sockets) {
		evidence := report.Evidence{Source: r.own.Name, Text: "listened on " + socket.String()}
		if record, denied := r.ask(startup.Need{Op: startup.Listen, Port: socket.Port, Level: startup.Certain, Evidence: evidence}); denied && !r.Worked() {
			records = append(records, record)
		}
	}
	return records
}
