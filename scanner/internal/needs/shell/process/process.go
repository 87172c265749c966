// Package process is an imagined process: its user, directory and streams, and what it does to files.
//
// Each operation is a need that a startup.Run judges. A denial becomes a Cause, which the Status of the command
// carries along, so that it is graded by what the script makes of it. The package knows no shell syntax and no program.
package process

import (
	"maps"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

const unknown = startup.Unknown

// The bounds on the work for one start command.
const (
	MaxWork       = 16 << 20 // in units of about one byte handled
	stepSize      = 100
	StatementCost = 40
	PatternCost   = 100
	MaxFields     = 4096
	MaxQuote      = 240
	MaxRounds     = 200 // of one while loop
)

// Shell is what a process asks of the shell that it is, or that started it.
type Shell interface {
	// Value gives a variable, and Environment those that are exported.
	Value(name string) string
	Environment() map[string]string
	// Supply gives a value to a variable without which the script exits.
	Supply(name string)
	// InSetup says whether the current branch does more than make empty paths.
	InSetup() bool
	// MayHaveLeft says whether control may have left before it got here.
	MayHaveLeft() bool
	// Interpret runs file, which is a shell or a program that shells have built in, as a child of parent.
	Interpret(parent *Process, file string, args []string) Status
}

// shared is what all the processes of one start command have in common.
type shared struct {
	Run *startup.Run
	// causes are the denials, and the tests that proved fatal. Their levels are final only at the end.
	causes []*Cause
	// unmade are the denied attempts to make a path.
	unmade []*Cause
	skips  []skip
	// madeUnseen holds the names that were made in unknown directories, and searches counts those looked for everywhere.
	madeUnseen map[string]bool
	searches   int
	recorded   map[recordKey]startup.Level
	// Absent holds the paths that a test found missing, and unseen those that a program may have filled.
	Absent map[string]bool
	unseen []string
	// FirstRun holds the absent paths on which a setup depends, and LastAbsent is the one that the latest test found.
	FirstRun   map[string]bool
	LastAbsent string
	// Pipes holds the output of each process substitution by its name.
	Pipes map[string]string
	// LastName and LastStat are the latest answers about the user and about an owner, to recognise tests of them.
	LastName                       string
	LastStat                       StatAnswer
	Budget, Temps, Sleeps, Fetches int
	Spent                          bool
	// StartedProgram is set once anything has been started that is not followed to its end.
	StartedProgram bool
}

// Process is one imagined process.
type Process struct {
	*shared
	Shell Shell
	User  Account
	Dir   string
	Umask uint32
	Depth int
	// OwnEnv, unless nil, takes the place of the shell's variables.
	OwnEnv map[string]string
	// OpenEnv is set when a variable that was never assigned may still have a value.
	OpenEnv bool
	// Limit caps the level of every need.
	Limit startup.Level
	// ServiceLimit is the limit at which an init script was started.
	ServiceLimit startup.Level
	// Handling says what a failure of the current command does to this process, and ParentHandling what one of this process does.
	Handling, ParentHandling Handling
	Here                     report.Evidence
	Stdin                    *Input
	Stdout                   *Output
	// Silenced is set while errors go to /dev/null, and Serving inside a loop that never ends.
	Silenced, Serving bool
	// Started counts the programs that this process started and that are not followed to their end.
	Started int
}

// New gives the first process of a start command. The caller sets its Shell.
func New(run *startup.Run, cmd startup.Command, budget int) Process {
	p := Process{
		shared: &shared{
			Run: run, Budget: budget, recorded: map[recordKey]startup.Level{}, madeUnseen: map[string]bool{},
			Absent: map[string]bool{}, FirstRun: map[string]bool{}, Pipes: map[string]string{},
		},
		Dir: cmd.Dir, Umask: 0o022, Depth: cmd.Depth, OpenEnv: run.Container.Pod.MoreEnv,
		Limit: cmd.Level, Handling: Fatal, ParentHandling: Fatal, Here: cmd.Origin, Stdin: &Input{}, Stdout: &Output{},
	}
	p.User = p.ContainerAccount()
	return p
}

// Fork gives a child, whose failure counts as that of the current command.
func (p *Process) Fork() *Process {
	child := *p
	child.Limit, child.Handling, child.ParentHandling = p.Ceiling(), Fatal, p.Impact()
	return &child
}

// Getenv gives the value of a variable.
func (p *Process) Getenv(name string) string {
	if p.OwnEnv == nil {
		return p.Shell.Value(name)
	}
	if value, set := p.OwnEnv[name]; set || !p.OpenEnv {
		return value
	}
	return unknown
}

// Environ gives a copy of the environment.
func (p *Process) Environ() map[string]string {
	if p.OwnEnv == nil {
		return p.Shell.Environment()
	}
	return maps.Clone(p.OwnEnv)
}

// Spend takes from the budget, and says whether any is left.
func (p *Process) Spend(amount int) bool {
	if p.Spent {
		return false
	}
	// The run has a budget too, for all its start commands together.
	for steps := p.Budget/stepSize - (p.Budget-amount)/stepSize; steps > 0 && !p.Spent; steps-- {
		p.Spent = !p.Run.Step()
	}
	if p.Budget -= amount; p.Spent || p.Budget < 0 {
		p.Spent = true
		p.Gap("the start script does too much to be followed to its end")
	}
	return !p.Spent
}

// Note says what stayed unknown at the current place.
func (p *Process) Note(what string) {
	p.Run.NoteUnknown(p.Here.Place() + ": " + what)
}

// Gap says that a limit, or text that cannot be read, hides a part of the start at the current place.
func (p *Process) Gap(what string) { p.Run.NoteGap(p.Here, what) }

// Within runs something under another handling of failures.
func (p *Process) Within(at Handling, run func() Status) Status {
	previous := p.Handling
	p.Handling = at
	defer func() { p.Handling = previous }()
	return run()
}
