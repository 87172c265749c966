// Package jvm reads what a JVM application carries on its class path: its properties, its log files and the names of
// its libraries. It says what they are; recipes say what needs follow from them.
package jvm

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// classDirs are where resources lie in an archive, packed or not.
var classDirs = []string{"", "BOOT-INF/classes/", "WEB-INF/classes/"}

// Application is what one java command loads.
type Application struct {
	run   *startup.Run
	cmd   startup.Command
	roots []root
	// Libraries are the base names of its jars.
	Libraries []string
	// given holds the properties of the command line and the environment, and filed those of files, which yield to them.
	given, filed map[string]Setting
	// Incomplete is set when settings may come from somewhere that was not read.
	Incomplete bool
}

// root is a directory on the class path or, with members, an archive.
type root struct {
	path    string
	members map[string]string
}

// Open reads a class path. Each archive costs a pass over its layer, so of those only the first is opened, which
// launchers make the application's own. args are the JVM's and the application's, and home is user.home.
func Open(run *startup.Run, cmd startup.Command, classpath, args []string, home string) *Application {
	a := &Application{run: run, cmd: cmd}
	opened := false
	for _, entry := range classpath {
		entry = cmd.Abs(entry)
		switch found, presence := run.Stat(entry); {
		case !run.Step():
		case presence == startup.Unseen:
			a.Incomplete = true
		case path.Base(entry) == "*":
			a.addLibraries(path.Dir(entry))
		case found != nil && found.Type == rootfs.Dir:
			a.roots = append(a.roots, root{path: entry})
			a.addLibraries(entry+"/BOOT-INF/lib", entry+"/WEB-INF/lib")
		case found != nil:
			a.Libraries = append(a.Libraries, path.Base(entry))
			if !opened {
				opened = true
				a.addArchive(a.ownArchive(entry))
			}
		}
	}
	a.readProperties(args, home)
	return a
}

// ownArchive passes over the launcher of Quarkus, which has the application in app and its libraries in lib/main.
func (a *Application) ownArchive(file string) string {
	dir := path.Dir(file)
	if own := a.run.Glob(dir + "/app/*.jar"); path.Base(file) == "quarkus-run.jar" && len(own) > 0 {
		a.addLibraries(dir + "/lib/main")
		return own[0]
	}
	return file
}

func (a *Application) addLibraries(dirs ...string) {
	for _, dir := range dirs {
		names := a.run.ReadDir(dir)
		if a.run.Handle(len(names) * 16) {
			a.Libraries = append(a.Libraries, slices.DeleteFunc(names, func(name string) bool { return !hasArchiveName(name) })...)
		}
	}
}

func (a *Application) addArchive(file string) {
	digest, _ := a.run.ReadBytes(file)
	members := membersOf(digest)
	if why, failed := members[problem]; failed {
		a.Incomplete = true
		a.run.NoteUnknown("the settings in " + file + " were not read: it " + why)
		return
	}
	a.roots = append(a.roots, root{file, members})
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if hasArchiveName(name) {
			a.Libraries = append(a.Libraries, path.Base(name))
		}
	}
}

// resource is a file of settings. One in an archive is named as in "/app.jar!/logback.xml".
type resource struct {
	name, text string
}

// resource returns the first of the names that the class path holds.
func (a *Application) resource(names ...string) (resource, bool) {
	for _, name := range names {
		for _, r := range a.roots {
			for _, dir := range classDirs {
				if text, ok := r.members[dir+name]; ok {
					return resource{r.path + "!/" + dir + name, text}, true
				}
				if found, ok := a.file(path.Join(r.path, dir, name)); ok {
					return found, true
				}
			}
		}
	}
	return resource{}, false
}

func (a *Application) file(name string) (resource, bool) {
	name = path.Clean(a.cmd.Abs(name))
	_, presence := a.run.Stat(name)
	text, ok := a.run.ReadFile(name)
	a.Incomplete = a.Incomplete || presence != startup.Absent && !ok
	return resource{name, text}, ok
}

// hasLibrary reports whether the name of some jar starts so.
func (a *Application) hasLibrary(prefix string) bool {
	return slices.ContainsFunc(a.Libraries, func(name string) bool { return strings.HasPrefix(name, prefix) })
}
