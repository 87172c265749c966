// Package shell follows a start command through wrappers and shell scripts, and tells a startup.Run what it needs.
//
// It is an abstract interpreter: nothing is executed, text that cannot be known is startup.Unknown, and an exit status
// is success, failure or unknown. A failure carries its causes along, so that a denial is graded by what the script
// makes of it. After a fatal one the script is followed on as if it had worked, which finds every cause in one pass.
//
// This package holds the language: words, variables, control flow, tests and builtins. Package programs models the
// commands, and package process is what both act on.
package shell

import (
	"maps"
	"slices"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/programs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// maxNesting bounds the statements, branches and expressions inside one another, calls included.
const maxNesting = 600

const unknown = startup.Unknown

// Short names for what nearly every function here returns.
type status = process.Status

var success, failure, undecided, presumed = process.Success, process.Failure, process.Undecided, process.Presumed

// Start follows a command and everything that it starts.
func Start(run *startup.Run, cmd startup.Command) { follow(run, cmd, process.MaxWork) }

func follow(run *startup.Run, cmd startup.Command, budget int) {
	if len(cmd.Args) == 0 {
		return
	}
	sh := newShell(process.New(run, cmd, budget), &scripts{parsed: map[string]*script{}}, cmd.Env)
	sh.End(programs.Launch(&sh.Process, cmd.Args))
}

// scripts is what all the shells of one start command share.
type scripts struct {
	parsed  map[string]*script
	running []string
	nesting int
}

// shell is a process that evaluates shell text.
type shell struct {
	process.Process
	*scripts
	dialect dialect
	script  *script
	via     []string
	name    string
	params  []string
	vars    map[string]variable
	funcs   map[string]function
	options map[string]bool
	frames  []*frame
	dirs    []string
	onExit  *exitTrap
	// diesOnError is set by an ERR trap that exits in failure, and quitsOnError by one that exits with 0.
	diesOnError, quitsOnError bool
	// tested is set where set -e is suspended.
	tested       bool
	last         status
	flow         flow
	guard        guard
	earlyExits   []earlyExit
	seen         seen
	optionOffset int
	lastArgument string
}

func newShell(p process.Process, shared *scripts, env map[string]string) *shell {
	sh := &shell{Process: p, scripts: shared, vars: map[string]variable{}, funcs: map[string]function{}, options: map[string]bool{}}
	sh.Shell, sh.OwnEnv = sh, nil
	for name, value := range env {
		sh.export(name, value)
	}
	return sh
}

// subshell gives a copy of the shell, whose failure counts as that of the current command.
func (sh *shell) subshell() *shell {
	child := *sh
	child.Process = *sh.Fork()
	child.Shell = &child
	child.vars, child.funcs, child.options = sh.copyVars(), maps.Clone(sh.funcs), maps.Clone(sh.options)
	sh.Spend(len(sh.funcs) + len(sh.frames))
	child.frames = slices.Clone(sh.frames)
	if n := len(child.frames); n > 0 {
		child.frames[n-1] = &frame{name: sh.frames[n-1].name, handling: process.Fatal}
	}
	child.earlyExits, child.dirs = nil, slices.Clip(sh.dirs)
	child.onExit, child.diesOnError = nil, sh.diesOnError && sh.options["errtrace"]
	child.quitsOnError = sh.quitsOnError && sh.options["errtrace"]
	return &child
}

func (sh *shell) copyVars() map[string]variable {
	sh.Spend(len(sh.vars))
	return maps.Clone(sh.vars)
}

// descend enters one more level of nesting, and says whether that is still followed. Each call needs one of ascend.
func (sh *shell) descend() bool {
	if sh.nesting++; sh.nesting > maxNesting {
		sh.Gap("the script nests too deeply to be followed here")
	}
	return sh.nesting <= maxNesting
}

func (sh *shell) ascend() { sh.nesting-- }
