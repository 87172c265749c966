package startup

import (
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// Basis is the kind of evidence for a need. A source says what it saw, and the table below says what that weighs.
type Basis int

// The kinds. Those from Loss on are conventions.
const (
	// Literal is a step that a script spells out.
	Literal Basis = iota
	// Code is a step that the application's code spells out. That code is read, but not followed as a script is.
	Code
	// Setting is a flag, a variable or a directive whose name says what the program does with its value.
	Setting
	Recipe
	// Observed is a call that a run made, or a write that it left.
	Observed
	// Declared is a path that the user gave as writable.
	Declared
	// Loss is something that the image's own user has, with no sign that it is used: HOME, the working directory, an exposed port.
	Loss
	// Prepared is a directory that the build set up for the program: it is empty and belongs to the image's user,
	// or WORKDIR or a setting that says too little points at it. These come together, so they are one fact.
	Prepared
	// Default is a path that the program's binary spells out, or that its package prepares.
	Default
	// Volume is a VOLUME.
	Volume
	// StateDir is a directory for lasting data that is named after the program.
	StateDir
)

// weights gives each kind of evidence its name in a report and the most that it can show by itself.
// keepsData marks the conventions that make an error together with any other but a mere loss.
var weights = [...]struct {
	name      report.Basis
	most      Level
	keepsData bool
}{
	Literal:  {report.Literal, Certain, false},
	Code:     {report.Literal, Likely, false},
	Setting:  {report.Setting, Likely, false},
	Recipe:   {report.Recipe, Certain, false},
	Observed: {report.Observed, Certain, false},
	Declared: {report.Declared, Certain, false},
	Loss:     {report.Convention, Possible, false},
	Prepared: {report.Convention, Possible, false},
	Default:  {report.Convention, Possible, false},
	Volume:   {report.Convention, Possible, true},
	StateDir: {report.Convention, Possible, true},
}

// Name is what a report calls the kind.
func (b Basis) Name() report.Basis { return weights[b].name }

// IsConvention reports whether the kind shows only what programs tend to do.
func (b Basis) IsConvention() bool { return b.Name() == report.Convention }

// KeepsData reports whether the kind says that data is kept at a path.
func (b Basis) KeepsData() bool { return weights[b].keepsData }

// weigh gives the level of a need of a command.
func (n Need) weigh(cmd Command) Level {
	level := min(n.Level, cmd.Level, weights[n.Basis].most)
	if n.Guarded {
		return min(level, Possible)
	}
	return level
}

// Severity weighs a need. It does not count unless it is denied, and a guess only where the image's own user is granted it.
func (r Record) Severity() (severity report.Severity, counts bool) {
	severities := [...]report.Severity{Tolerated: report.Info, Possible: report.Warning, Likely: report.Error, Certain: report.Error}
	return severities[r.Level], r.Denied && (r.Level == Certain || r.OwnUserMay)
}

// Corroborate weighs the guesses once the main program is known. Its records start at the index main.
// A setting of an earlier program, a helper, is a mere convention. Two conventions on one path, neither about a helper,
// bear each other out if one of them says that data is kept there.
func (r *Run) Corroborate(main int) {
	for i, record := range r.records[:main] {
		if record.Basis == Setting {
			r.records[i].Basis, r.records[i].Level = Prepared, min(record.Level, Possible)
		}
	}
	counts := func(record Record) bool {
		return record.Denied && record.Op == Write && record.Basis > Loss && record.Level == Possible
	}
	records := r.records[main:]
	hints := slices.DeleteFunc(slices.Clone(records), func(record Record) bool { return !counts(record) })
	for i, record := range records {
		if counts(record) && slices.ContainsFunc(hints, func(other Record) bool {
			return other.Path == record.Path && other.Basis != record.Basis && (other.Basis.KeepsData() || record.Basis.KeepsData())
		}) {
			records[i].Level = Likely
		}
	}
}
