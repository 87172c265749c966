package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/programs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

type flowKind uint8

const (
	onward flowKind = iota
	continuing
	breaking
	returning
	exiting
	replaced // by exec
)

// flow says where control goes next.
type flow struct {
	kind flowKind
	// loops counts the further loops that a break leaves, and resumes is set if the one around those is continued.
	loops   int
	resumes bool
}

func (sh *shell) list(stmts []*syntax.Stmt) status {
	result := success
	for i, stmt := range stmts {
		if sh.flow.kind != onward || sh.Spent {
			break
		}
		at := sh.Handling
		if i < len(stmts)-1 && !passesStatusOn(stmts[i+1]) {
			at = min(at, process.Ignored)
		}
		result = sh.Within(at, func() status { return sh.statement(stmt) })
	}
	return result
}

func (sh *shell) statement(stmt *syntax.Stmt) status {
	defer sh.ascend()
	if !sh.descend() || !sh.Spend(process.StatementCost) {
		return undecided
	}
	switch {
	case stmt.Background:
		sh.background(stmt)
		sh.last = success
	case stmt.Negated:
		sh.last = sh.negation(stmt, process.Handled)
	default:
		sh.last = sh.checked(stmt)
	}
	return sh.last
}

func (sh *shell) negation(stmt *syntax.Stmt, at process.Handling) status {
	result := sh.condition(at, func() status { return sh.redirected(stmt) })
	if sh.flow.kind != onward {
		return result
	}
	return result.Not()
}

// condition runs something whose status is looked at, so that set -e does not apply.
func (sh *shell) condition(at process.Handling, run func() status) status {
	previous := sh.tested
	sh.tested = true
	defer func() { sh.tested = previous }()
	return sh.Within(at, run)
}

// background runs a job. Nobody waits for it, but unless it only calls utilities it is there to do the container's work.
func (sh *shell) background(stmt *syntax.Stmt) {
	child := sh.subshell()
	child.Stdin, child.Limit = &process.Input{}, min(child.Limit, startup.Likely)
	if sh.endsWithoutWaiting(stmt) {
		child.Limit = min(child.Limit, startup.Possible)
	}
	if sh.ParentHandling >= process.Ignored {
		child.ParentHandling = process.Fatal
		if sh.callsOnly(programs.IsUtility, stmt) {
			child.ParentHandling = process.Ignored
		}
	}
	child.finish(child.checked(stmt))
}

// checked runs a statement and applies set -e to it.
func (sh *shell) checked(stmt *syntax.Stmt) status {
	if isCompound(stmt.Cmd) {
		return sh.redirected(stmt)
	}
	if sh.quitsOnError && sh.trapsErrors() && !leaves([]*syntax.Stmt{stmt}) {
		// The script would end well here. It is followed on, for what it needs once this works.
		if result := sh.Within(min(sh.Handling, process.Ignored), func() status { return sh.redirected(stmt) }); result.OK != text.No || sh.flow.kind != onward {
			return result
		}
		return success
	}
	errexit, at := sh.exitsOnError(), sh.Handling
	if errexit {
		at = process.Fatal
	}
	result := sh.Within(at, func() status { return sh.redirected(stmt) })
	if result.OK != text.No || sh.flow.kind != onward {
		return result
	}
	if at >= process.Checked && sh.ParentHandling >= process.Checked {
		// A test that fails under a handler is blamed only once the handler is seen to exit.
		if errexit || result.HasNeed() && (at == process.Fatal || result.Causes[0].Kind == process.Denied) {
			sh.Blame(result.Causes)
			return success
		}
	} else if errexit {
		sh.flow.kind = exiting
	}
	return result
}

// isCompound says whether set -e looks at the commands inside rather than at the whole.
func isCompound(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.Block, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause:
		return true
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt
	}
	return false
}

func (sh *shell) command(cmd syntax.Command) status {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		return sh.list(cmd.Stmts)
	case *syntax.Subshell:
		child := sh.subshell()
		return child.finish(child.list(cmd.Stmts))
	case *syntax.IfClause:
		return sh.ifClause(cmd)
	case *syntax.CaseClause:
		return sh.caseClause(cmd)
	case *syntax.ForClause:
		return sh.forClause(cmd)
	case *syntax.WhileClause:
		return sh.whileClause(cmd)
	case *syntax.BinaryCmd:
		return sh.binary(cmd)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			sh.funcs[cmd.Name.Value] = function{cmd.Body, sh.script, sh.funcs[cmd.Name.Value].exported}
		}
	case *syntax.DeclClause:
		return sh.declare(cmd.Variant.Value, cmd.Args)
	case *syntax.TestClause:
		if sh.dialect == dash {
			return status{OK: text.No, Code: process.NotFound}
		}
		return sh.extendedTest(cmd.X)
	case *syntax.ArithmCmd:
		return sh.arithmeticTest(cmd.X)
	case *syntax.LetClause:
		result := success
		for _, expr := range cmd.Exprs {
			result = sh.arithmeticTest(expr)
		}
		return result
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return sh.statement(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		sh.background(cmd.Stmt)
	}
	return success
}

// finish ends a process, and gives its exit status.
func (sh *shell) finish(result status) status {
	defer sh.runExitTrap(result)
	for _, s := range sh.earlyExits {
		if !s.errorCheck || result.OK == text.Yes {
			result = result.Either(s.result)
			result.Presumed = result.Presumed || s.errorCheck
		}
	}
	if result.OK == text.No && sh.ParentHandling == process.Fatal && result.HasNeed() {
		sh.Blame(result.Causes)
		return success
	}
	return result
}

func (sh *shell) pipeline(cmd *syntax.BinaryCmd) status {
	pipefail := sh.options["pipefail"]
	left, right := sh.subshell(), sh.subshell()
	left.Stdout = &process.Output{}
	if !pipefail {
		left.ParentHandling = min(left.ParentHandling, process.Ignored)
	}
	first := left.finish(left.statement(cmd.X))
	right.Stdin = &process.Input{Rest: left.Stdout.String(), Endless: left.Started > sh.Started, Archive: left.Stdout.Archive}
	second := right.finish(right.statement(cmd.Y))
	if pipefail {
		return second.And(first)
	}
	if second.OK == text.No && first.OK == text.No {
		return second.Because(first.Causes...)
	}
	return second
}

// function is a shell function, with the script that holds its text.
type function struct {
	body   *syntax.Stmt
	script *script
	// exported is set by export -f, which hands the function to every bash below.
	exported bool
}

// frame is a call of a function or a sourced file.
type frame struct {
	name     string
	handling process.Handling
	// hidden holds the variables that local ones stand in for.
	hidden map[string]variable
}

// call runs the body of a function or a sourced file, up to its return.
func (sh *shell) call(name string, body func() status) status {
	f, outerGuard, mark := &frame{name: name, handling: sh.Handling}, sh.guard, len(sh.earlyExits)
	if len(sh.frames) == 0 && name != "source" && sh.ServiceLimit > startup.Tolerated {
		f.handling = process.Checked // an init script reports the status of its steps later on
	}
	sh.frames = append(slices.Clip(sh.frames), f)
	result := sh.mergeEarlyExits(mark, returning, body())
	for name, v := range f.hidden {
		sh.vars[name] = v
	}
	sh.frames = sh.frames[:len(sh.frames)-1]
	sh.guard = outerGuard
	return result
}

func (sh *shell) callFunction(f function, args []string) status {
	params := sh.params
	sh.params = args[1:]
	defer func() { sh.params = params }()
	defer sh.enter(f.script)()
	return sh.call(args[0], func() status { return sh.statement(f.body) })
}
