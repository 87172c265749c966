// Package appcode finds plain writes, reads, ports and user look-ups in an application's entry script.
//
// It is one lenient reader for five languages, not a parser of any. It follows literals, variables,
// environment look-ups and path helpers, and takes everything else for unknown.
package appcode

import (
	"path"
	"regexp"
	"strings"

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

// Setting is a name that the code binds to a known text.
type Setting struct {
	Name, Value string
	Evidence    report.Evidence
}

// Result is what a reading leaves for the general signs.
type Result struct {
	// WritesUnknown is set when the code writes to a path that could not be worked out.
	WritesUnknown bool
	// ListensUnknown is the same for a port.
	ListensUnknown bool
	Settings       []Setting
	// Configs are the config files that the code reads, each as a Value.
	Configs []Setting
}

// application is the state that the files of one program share.
type application struct {
	run      *startup.Run
	cmd      startup.Command
	language Language
	// root is the entry script's directory.
	root string
	// variables has one scope for all. That is wrong for locals, but code mostly binds a name just before it uses it.
	variables map[string]value
	read      map[string]bool
	// code is all that was read, for questions such as whether a function is ever called.
	code    strings.Builder
	pending []pendingNeed
	result  Result
}

// pendingNeed waits until all files are read, as its level depends on who calls its function.
type pendingNeed struct {
	startup.Need
	function string
	// ifChangesData is set for a database, which is written only if some statement changes it.
	ifChangesData bool
}

var changesData = regexp.MustCompile(`(?i)\b(insert\s+(or\s+\w+\s+)?into|update\s+\w+\s+set|delete\s+from|create\s+(table|index)|` +
	`journal_mode|session\.(add|commit)|create_all|django|\.save\(|\.create\()`)

// Read records the needs of the script at an absolute path, and of the application's own files that it imports.
func Read(run *startup.Run, cmd startup.Command, language Language, script string) Result {
	app := newApplication(run, cmd, language, path.Dir(run.Resolve(script)))
	app.readFile(script, report.Evidence{}, startup.Certain)
	return app.finish()
}

// ReadInline is Read for code given on the command line.
func ReadInline(run *startup.Run, cmd startup.Command, language Language, code string) Result {
	app := newApplication(run, cmd, language, cmd.Dir)
	app.readCode("", code)
	return app.finish()
}

func newApplication(run *startup.Run, cmd startup.Command, language Language, root string) *application {
	return &application{run: run, cmd: cmd, language: language, root: root, variables: map[string]value{}, read: map[string]bool{}}
}

func (a *application) readFile(name string, evidence report.Evidence, level startup.Level) {
	resolved := a.run.Resolve(name)
	if a.read[resolved] {
		return
	}
	if len(a.read) >= maxFiles {
		a.run.NoteUnknown("the application in " + a.root + " imports more files than are read")
		return
	}
	a.read[resolved] = true
	a.run.Need(a.cmd, startup.Need{Op: startup.Read, Path: name, Level: level, Evidence: evidence})
	code, ok := a.run.ReadFile(name)
	switch whole := ok && !strings.HasSuffix(code, "\n"+startup.Unknown); {
	case whole:
	case len(a.read) == 1 && a.run.IsOfImage(name):
		a.run.NoteGap(a.cmd.Origin, resolved+" could not be read to its end")
	default:
		a.run.NoteUnknown(resolved + " could not be read to its end")
	}
	if ok {
		a.readCode(resolved, code)
	}
}

func (a *application) readCode(name, code string) {
	a.code.WriteString(code)
	lines := strings.Split(code, "\n")
	tokens := tokenize(a.language, code)
	// The first pass only binds names, since a function may use a constant that stands below it.
	for _, records := range []bool{false, true} {
		r := &reader{application: a, file: name, lines: lines, tokens: tokens, records: records}
		for r.at < len(r.tokens) {
			r.statements()
			r.at++
		}
	}
}

func (a *application) finish() Result {
	code := a.code.String()
	changes := changesData.MatchString(code)
	called := map[string]bool{"": true}
	for _, need := range a.pending {
		if _, known := called[need.function]; !known {
			called[need.function] = strings.Count(code, need.function) > 1
		}
		if !called[need.function] || need.ifChangesData && !changes && a.exists(need.Path) {
			need.Level = min(need.Level, startup.Possible)
		}
		a.run.Need(a.cmd, need.Need)
	}
	return a.result
}

func (a *application) exists(name string) bool {
	_, presence := a.run.Stat(a.cmd.Abs(name))
	return presence == startup.Present
}
