// Package shell follows a start command through wrappers and shell scripts, and tells a startup.Run what it needs.
//
// It is an abstract interpreter: nothing is executed, text that cannot be known is startup.Unknown, and an exit status
// is success, failure or unknown. A failure carries its causes along, so that a denial is graded by what the script
// makes of it. After a fatal one the script is followed on as if it had worked, which finds every cause in one pass.
package shell

import (
	"maps"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// The bounds on the work for one start command.
const (
	maxWork       = 16 << 20 // in units of about one byte handled
	stepSize      = 100
	statementCost = 40
	maxNesting    = 600 // statements, branches and expressions inside one another, calls included
	maxLaunches   = 24  // programs that start one another
	maxFields     = 4096
	maxPath       = 4096
	maxRounds     = 200 // of one while loop
)

const unknown = startup.Unknown

// Start follows a command and everything that it starts.
func Start(run *startup.Run, cmd startup.Command) { follow(run, cmd, maxWork) }

func follow(run *startup.Run, cmd startup.Command, budget int) {
	if len(cmd.Args) == 0 {
		return
	}
	sh := newShell(run, cmd, budget)
	result := sh.launch(cmd.Args)
	if result.ok == text.No {
		sh.blame(result.causes)
	}
	sh.recordCauses()
}

// session is what all the processes of one start command share.
type session struct {
	run *startup.Run
	// causes are the denials, and the tests that proved fatal. Their levels are final only at the end.
	causes []*cause
	// unmade are the denied attempts to make a path.
	unmade   []*cause
	recorded map[recordKey]startup.Level
	// absent holds the paths that a test found missing, and handed those that a program may have filled.
	absent map[string]bool
	handed []string
	// firstRun holds the absent paths on which a setup depends, and lastAbsent is the one that the latest test found.
	firstRun   map[string]bool
	lastAbsent string
	scripts    map[string]*script
	// pipes holds the output of each process substitution by its name.
	pipes   map[string]string
	running []string
	// toldName and lastStat are the latest answers about the user and about an owner, to recognise tests of them.
	toldName string
	lastStat statAnswer
	budget   int
	nesting  int
	temps    int
	sleeps   int
	fetches  int
	spent    bool
	// startedProgram is set once anything has been started that is not followed to its end.
	startedProgram bool
}

// shell is one process. A program that is no shell uses only the part up to the streams.
type shell struct {
	*session
	user  account
	dir   string
	umask uint32
	depth int
	vars  map[string]variable
	// openEnv is set when a variable that was never assigned may still have a value.
	openEnv bool
	// limit caps the level of every need.
	limit startup.Level
	// serviceLimit is the limit at which an init script was started.
	serviceLimit startup.Level
	// stakes says what a failure of the current command does to this process, and outer what one of this process does.
	stakes, outer stakes
	here          report.Evidence
	stdin         *input
	stdout        *output
	silenced      bool

	dialect dialect
	script  *script
	via     []string
	name    string
	params  []string
	funcs   map[string]function
	options map[string]bool
	frames  []*frame
	dirs    []string
	onExit  *exitTrap
	// diesOnError is set by an ERR trap that exits in failure, and quitsOnError by one that exits with 0.
	diesOnError, quitsOnError bool
	// tested is set where set -e is suspended, and serving inside a loop that never ends.
	tested, serving bool
	last            status
	flow            flow
	guard           guard
	strays          []stray
	seen            seen
	optionOffset    int
}

func newShell(run *startup.Run, cmd startup.Command, budget int) *shell {
	sh := &shell{
		session: &session{
			run: run, budget: budget, scripts: map[string]*script{}, recorded: map[recordKey]startup.Level{},
			absent: map[string]bool{}, firstRun: map[string]bool{}, pipes: map[string]string{},
		},
		dir: cmd.Dir, umask: 0o022, depth: cmd.Depth, vars: map[string]variable{},
		limit: cmd.Level, stakes: fatal, outer: fatal, here: cmd.Origin, stdin: &input{}, stdout: &output{},
	}
	sh.user, sh.openEnv = sh.containerAccount(), run.Container.Pod.MoreEnv
	for name, value := range cmd.Env {
		sh.export(name, value)
	}
	return sh
}

// subshell gives a copy of the process, whose failure counts as that of the current command.
func (sh *shell) subshell() *shell {
	child := *sh
	child.vars, child.funcs, child.options = sh.copyVars(), maps.Clone(sh.funcs), maps.Clone(sh.options)
	sh.spend(len(sh.funcs) + len(sh.frames))
	child.frames = slices.Clone(sh.frames)
	if n := len(child.frames); n > 0 {
		child.frames[n-1] = &frame{name: sh.frames[n-1].name, stakes: fatal}
	}
	child.limit, child.strays, child.dirs = sh.ceiling(), nil, slices.Clip(sh.dirs)
	child.onExit, child.diesOnError = nil, sh.diesOnError && sh.options["errtrace"]
	child.quitsOnError = sh.quitsOnError && sh.options["errtrace"]
	child.stakes, child.outer = fatal, sh.atStake()
	return &child
}

func (sh *shell) copyVars() map[string]variable {
	sh.spend(len(sh.vars))
	return maps.Clone(sh.vars)
}

// spend takes from the budget, and says whether any is left.
func (sh *shell) spend(amount int) bool {
	if sh.spent {
		return false
	}
	// The run has a budget too, for all its start commands together.
	for steps := sh.budget/stepSize - (sh.budget-amount)/stepSize; steps > 0 && !sh.spent; steps-- {
		sh.spent = !sh.run.Step()
	}
	if sh.budget -= amount; sh.spent || sh.budget < 0 {
		sh.spent = true
		sh.gap("the start script does too much to be followed to its end")
	}
	return !sh.spent
}

// descend enters one more level of nesting, and says whether that is still followed. Each call needs one of ascend.
func (sh *shell) descend() bool {
	if sh.nesting++; sh.nesting > maxNesting {
		sh.gap("the script nests too deeply to be followed here")
	}
	return sh.nesting <= maxNesting
}

func (sh *shell) ascend() { sh.nesting-- }

// note says what stayed unknown at the current place.
func (sh *shell) note(what string) {
	sh.run.NoteUnknown(startup.Place(sh.here) + ": " + what)
}

// gap says that a limit, or text that cannot be read, hides a part of the start at the current place.
func (sh *shell) gap(what string) { sh.run.NoteGap(sh.here, what) }

func known(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(s string) bool { return !startup.Known(s) })
}

// among says whether word is one of a list that is separated by spaces.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}
