// Package appcode finds plain writes, reads, ports and user look-ups in an application's entry script.
//
// It is one lenient reader for five languages, not a parser of any. It follows literals, variables,
// environment look-ups and path helpers, and takes everything else for unknown.
package appcode

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// Language is that of a script.
type Language int

// The languages.
const (
	Python Language = iota + 1
	JavaScript
	Ruby
	Perl
	PHP
)

// Bounds for one application.
const (
	maxFiles       = 24
	maxNesting     = 100
	maxValueLength = 4096
)

// Script is where an application starts.
type Script struct {
	Language Language
	// Path is absolute. It is empty for Code, which stands on the command line.
	Path, Code string
	// Entries are the functions that a server calls, where it imports the file rather than runs it.
	Entries []string
}

// Config is a config file that the code reads.
type Config struct {
	Path     string
	Evidence report.Evidence
}

// Result is what a reading leaves for the heuristics.
type Result struct {
	// WritesUnknown is set when the code writes to a path that could not be worked out, and ListensUnknown for such a port.
	WritesUnknown, ListensUnknown bool
	// Installed is set when the application is an installed package, of which only the first files are read.
	Installed bool
	Configs   []Config
	// Variables are those of the environment that the code reads.
	Variables []string
}

// application is the state that the files of one program share.
type application struct {
	run      *startup.Run
	cmd      startup.Command
	language Language
	// root is the entry script's directory, and main the file that runs as a script.
	root, main string
	entries    []string
	first      *source
	// variables has one scope for all but parameters. Code mostly binds a name just before it uses it.
	variables map[string]value
	// assignments counts those of each name.
	assignments map[string]int
	// keys holds those that the code sets in each dictionary.
	keys map[string][]string
	// keywords holds the names under which some call passes a value.
	keywords map[string]bool
	// exported holds the variables that the code adds to its environment.
	exported map[string]string
	// dir is the working directory, if the code changes it.
	dir string
	// passed holds the arguments of the latest call of each name.
	passed  map[string]arguments
	sources map[string]*source
	// aliases holds the imported names of libraries, and sites the directories in which Python's are installed.
	aliases map[alias]library
	sites   []string
	// visited holds the files of this pass. The first pass only binds names, since a function may stand above what it uses.
	visited              map[string]bool
	recording            bool
	changesData, usesGit bool
	steps                []step
	result               Result
}

// step is a need, or with args a program that is started in Path. It waits until it is known who calls its function.
type step struct {
	startup.Need
	args []string
	// library is the directory of an installed package, which args use rather than start.
	library  string
	source   *source
	function *block
	// ifChangesData is set for a database that is there, and is written only if some statement changes it.
	ifChangesData bool
}

var changesData = regexp.MustCompile(`(?i)\b(insert\s+(or\s+\w+\s+)?into|update\s+\w+\s+set|delete\s+from|create\s+(table|index)|` +
	`journal_mode|session\.(add|commit)|create_all|django|\.save\(|\.create\()`)

// Read records the needs of a script, and of the application's own files that it imports.
func Read(run *startup.Run, cmd startup.Command, script Script) Result {
	a := &application{
		run: run, cmd: cmd, language: script.Language, root: cmd.Dir, entries: script.Entries,
		variables: map[string]value{}, passed: map[string]arguments{}, sources: map[string]*source{}, aliases: map[alias]library{},
		assignments: map[string]int{}, exported: map[string]string{}, keys: map[string][]string{}, keywords: map[string]bool{},
	}
	if script.Path == "" {
		a.add("", script.Code)
	} else if a.root = path.Dir(run.Resolve(script.Path)); script.Entries == nil {
		a.main = run.Resolve(script.Path)
	}
	for _, a.recording = range []bool{false, true} {
		if a.visited = map[string]bool{}; script.Path == "" {
			a.readSource(a.sources[""])
		} else {
			a.readFile(script.Path, startup.Need{})
		}
	}
	a.finish()
	return a.result
}

// readFile reads a file once in each pass. need says where and how surely it is loaded.
func (a *application) readFile(name string, need startup.Need) {
	resolved := a.run.Resolve(name)
	if a.visited[resolved] {
		return
	}
	if len(a.visited) >= maxFiles {
		a.run.NoteUnknown("the application in " + a.root + " imports more files than are read")
		return
	}
	if a.visited[resolved] = true; a.recording {
		need.Op, need.Path, need.Level = startup.Read, name, startup.Certain
		a.run.Need(a.cmd, need)
	}
	if a.sources[resolved] == nil {
		code, ok := a.run.ReadFile(name)
		switch whole := ok && !strings.HasSuffix(code, "\n"+startup.Unknown); {
		case whole:
		case len(a.sources) == 0 && a.run.IsOfImage(name):
			a.run.NoteGap(a.cmd.Origin, resolved+" could not be read to its end")
		default:
			a.run.NoteUnknown(resolved + " could not be read to its end")
		}
		a.add(resolved, code)
	}
	a.readSource(a.sources[resolved])
}

func (a *application) add(file, code string) {
	s := parse(a.language, file, code)
	s.installed = sitePackage.MatchString(file) || strings.Contains(file, "/node_modules/")
	a.first = cmp.Or(a.first, s)
	a.sources[file], a.result.Installed = s, a.result.Installed || s.installed
	a.changesData = a.changesData || changesData.MatchString(code)
	if loadsDotenv.MatchString(code) {
		a.addDotenv()
	}
	a.usesGit = a.usesGit || gitLibrary.MatchString(code)
}

func (a *application) readSource(s *source) {
	r := &reader{application: a, source: s, tokens: s.all, records: a.recording, functions: s.blocks}
	for ; r.at < len(r.tokens); r.at++ {
		r.statements()
	}
	if r.followScopes(); r.records {
		r.noteUserChecks()
	}
}

func (a *application) finish() {
	reach := newReach(a)
	if a.usesGit {
		a.steps = append(a.steps, step{Need: startup.Need{Path: a.cmd.Dir, Level: startup.Certain, Guarded: true}, args: askGit("."), source: &source{}})
	}
	env := sync.OnceValue(a.libraryEnv)
	for _, s := range a.steps {
		s.Basis = startup.Code
		s.Guarded = s.Guarded || !reach.reaches(s.source, s.function) || s.ifChangesData && !a.changesData
		switch {
		case s.source.installed && (s.Guarded || s.Level == startup.Tolerated):
			// A package can do much that this start does not ask of it.
		case s.args == nil:
			a.run.Need(a.cmd, s.Need)
		case s.Level > startup.Tolerated && s.library != "":
			use := a.cmd.Child(s.args, s.Need)
			use.Path = s.library
			a.run.Use(use, env)
		case s.Level > startup.Tolerated:
			a.run.Start(a.cmd.Child(s.args, s.Need))
		}
	}
}

func (a *application) exists(name string) bool { return a.run.Exists(a.cmd.Abs(name)) }

func (a *application) isDir(name string) bool { return a.run.IsDir(a.cmd.Abs(name)) }
