package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// guard says why control is where it is. An exit is put down to its causes.
type guard struct {
	causes []*process.Cause
	// stmts are those of the branch.
	stmts []*syntax.Stmt
	// frames is the depth of calls at which the choice was made.
	frames int
	// passed is set when control is past a branch that would have left, rather than inside one.
	passed bool
	// started counts the programs that had been started before. With one more, the branch is no plain refusal.
	started int
}

// reasons gives the causes to which an exit can be put down.
func (sh *shell) reasons() []*process.Cause {
	g, worked := sh.guard, sh.Started > sh.guard.started
	return slices.DeleteFunc(slices.Clone(g.causes), func(c *process.Cause) bool { return worked && (g.passed || c.Kind == process.WrongUser) })
}

// ownReasons is for a status that merely reports what the current function has found.
func (sh *shell) ownReasons() []*process.Cause {
	if sh.guard.frames != len(sh.frames) {
		return nil
	}
	return sh.reasons()
}

// branch is one way that control can take.
type branch struct {
	// stmts tell in advance how it ends.
	stmts []*syntax.Stmt
	run   func() status
}

func (sh *shell) branchOf(stmts ...*syntax.Stmt) branch {
	return branch{stmts, func() status { return sh.list(stmts) }}
}

func (sh *shell) take(a branch) status {
	defer sh.ascend()
	if !sh.descend() {
		return undecided
	}
	return a.run()
}

func emptyBranch(result status) branch { return branch{run: func() status { return result }} }

func (sh *shell) ifClause(clause *syntax.IfClause) status {
	if len(clause.Cond) == 0 {
		return sh.list(clause.Then)
	}
	yes, no := sh.branchOf(clause.Then...), emptyBranch(success)
	if next := clause.Else; next != nil {
		no.run = func() status { return sh.ifClause(next) }
		if len(next.Cond) == 0 {
			no.stmts = next.Then
		}
	}
	var cond status
	if first := clause.Cond[0]; len(clause.Cond) == 1 && first.Negated {
		cond = sh.negation(first, sh.handlingUnder(yes))
	} else {
		cond = sh.condition(sh.handlingUnder(no), func() status { return sh.list(clause.Cond) })
	}
	return sh.choose(cond, yes, no)
}

// handlingUnder says what becomes of a command whose failure leads to a handler.
func (sh *shell) handlingUnder(handler branch) process.Handling {
	switch {
	case sh.dies(handler.stmts), sh.exitsOnError() && endsInFailure(handler.stmts):
		return process.Checked
	case doesNothing(handler.stmts):
		return process.Swallowed
	}
	return process.Handled
}

func (sh *shell) binary(cmd *syntax.BinaryCmd) status {
	left, right := func() status { return sh.statement(cmd.X) }, sh.branchOf(cmd.Y)
	switch cmd.Op {
	case syntax.AndStmt:
		cond := sh.condition(sh.Handling, left)
		if cond.OK == text.Maybe && (cond.Presumed || sh.Handling >= process.Checked) && sh.flow.kind == onward && !leaves(right.stmts) {
			return sh.combine(cond, right.run(), status.And)
		}
		return sh.combine(cond, sh.choose(cond, right, emptyBranch(status{OK: text.No, Code: cond.Code})), status.And)
	case syntax.OrStmt:
		handling := sh.handlingUnder(right)
		if handling == process.Handled && sh.Handling >= process.Checked && searchesText(cmd.Y) {
			// It excuses the failures that print some message, and a denial is hardly among them.
			handling = process.Ignored
		}
		cond := sh.condition(handling, left)
		return sh.combine(cond, sh.choose(cond, emptyBranch(success), right), status.Or)
	}
	return sh.pipeline(cmd)
}

// combine gives the result of a list the causes of both its sides.
func (sh *shell) combine(left, result status, operator func(status, status) status) status {
	switch {
	case sh.flow.kind != onward:
		return result
	case left.OK == result.OK && left.OK != text.Maybe:
		return result.Because(left.Causes...)
	case left.OK == text.Maybe && result.OK != text.Maybe:
		return operator(left, result)
	}
	return result
}

// choose takes the branch that a condition selects, or both.
func (sh *shell) choose(cond status, yes, no branch) status {
	if sh.flow.kind != onward {
		return cond
	}
	sh.last = cond
	if cond.OK == text.No {
		yes, no = no, yes
	}
	if sh.noteFirstRun(yes, no); cond.OK == text.Maybe {
		return sh.explore(yes, no)
	}
	sh.NoteSkip(cond.Causes, givesUp(yes.stmts))
	result, died := sh.guarded(cond.Causes, yes)
	if died {
		sh.last = success
		return sh.take(no)
	}
	sh.explainFlags(no.stmts, cond.Causes)
	if sh.flow.kind == onward && leaves(no.stmts) {
		sh.guard = guard{causes: cond.Causes, frames: len(sh.frames), started: sh.Started, passed: true}
	}
	return result
}

// guarded runs a branch that causes led to. If the container would die there, it blames them and backs out.
func (sh *shell) guarded(causes []*process.Cause, a branch) (result status, died bool) {
	outer := sh.guard
	if outer.passed {
		outer = guard{}
	}
	sh.guard = guard{causes: causes, stmts: a.stmts, frames: len(sh.frames), started: sh.Started}
	if len(causes) == 0 {
		sh.guard.causes = slices.DeleteFunc(slices.Clone(outer.causes), func(c *process.Cause) bool { return c.Kind != process.Denied })
	}
	result = sh.take(a)
	reasons := sh.reasons()
	sh.guard = outer
	if sh.flow.kind != exiting || sh.ParentHandling < process.Checked {
		return result, false
	}
	// Leaving with status 0 for not being root is a refusal too, but only in the main script: a hook just skips its part.
	refuses := result.OK == text.Yes && len(sh.running) == 1 && sh.Handling >= process.Ignored && sh.complains(a.stmts) &&
		slices.ContainsFunc(reasons, func(c *process.Cause) bool { return c.Kind == process.WrongUser })
	if result.OK != text.No && !refuses {
		return result, false
	}
	if result = result.Because(reasons...); len(result.Causes) == 0 {
		sh.Note("the script seems to exit here for any user; it was followed as if it did not")
	}
	sh.Blame(result.Causes)
	sh.flow = flow{}
	return success, true
}

// earlyExit is a way through the script that left early, on a condition that is not known.
type earlyExit struct {
	flow   flow
	result status
	vars   map[string]variable
	// errorCheck is set when that way ends the script in failure, so that it casts no doubt on the other.
	errorCheck bool
}

// outcome is the state in which a branch ends.
type outcome struct {
	earlyExit
	params  []string
	dir     string
	printed string
}

// explore runs both branches and merges what they leave behind.
func (sh *shell) explore(yes, no branch) status {
	a, b := sh.tryBranch(yes, sh.dies(no.stmts)), sh.tryBranch(no, sh.dies(yes.stmts))
	if a.flow != b.flow || a.errorCheck != b.errorCheck {
		if a.errorCheck || !b.errorCheck && a.flow.kind > b.flow.kind {
			a, b = b, a
		}
		sh.earlyExits = append(sh.earlyExits, b.earlyExit)
		if !b.errorCheck {
			a.printed = text.Either(a.printed, b.printed)
		}
	} else {
		a.result = a.result.Either(b.result)
		sh.mergeVars(a.vars, b.vars)
		a.params, a.dir, a.printed = text.EitherList(a.params, b.params), text.Either(a.dir, b.dir), text.Either(a.printed, b.printed)
	}
	sh.flow, sh.vars, sh.params, sh.Dir = a.flow, a.vars, a.params, a.dir
	sh.Print(a.printed)
	return a.result
}

// tryBranch runs a branch on a copy of the state. If it is not the only one to survive, its needs are merely possible.
func (sh *shell) tryBranch(a branch, survivor bool) outcome {
	before := *sh
	sh.vars, sh.Stdout, sh.guard = sh.copyVars(), &process.Output{}, guard{}
	if !survivor {
		sh.Limit = min(sh.Limit, startup.Possible)
	}
	result := sh.take(a)
	o := outcome{earlyExit{flow: sh.flow, result: result, vars: sh.vars}, sh.params, sh.Dir, sh.Stdout.String()}
	o.errorCheck = sh.flow.kind >= returning && sh.dies(a.stmts) || sh.flow.kind == exiting && result.OK == text.No
	sh.vars, sh.Stdout, sh.params, sh.Dir, sh.Limit = before.vars, before.Stdout, before.params, before.Dir, before.Limit
	sh.flow, sh.last = before.flow, before.last
	sh.guard = before.guard
	return o
}

// mergeEarlyExits ends the scope that a kind of flow leaves, and merges the early exits since mark that left it early.
func (sh *shell) mergeEarlyExits(mark int, kind flowKind, result status) status {
	if sh.flow.kind == kind {
		sh.flow = flow{}
	}
	kept := sh.earlyExits[:mark:mark]
	for _, s := range sh.earlyExits[mark:] {
		switch {
		case s.flow.kind > kind:
			kept = append(kept, s)
		case s.errorCheck:
			result = result.And(presumed)
		case sh.flow.kind != onward:
			// The main way has gone further than this one, so they change places.
			kept = append(kept, earlyExit{sh.flow, result, sh.vars, sh.flow.kind == exiting && result.OK == text.No})
			sh.flow, sh.vars, result = flow{}, s.vars, s.result
		default:
			sh.mergeVars(sh.vars, s.vars)
			result = result.Either(s.result)
		}
	}
	sh.Spend(len(sh.earlyExits))
	sh.earlyExits = kept
	return result
}

func (sh *shell) caseClause(clause *syntax.CaseClause) status {
	sh.at(clause)
	sh.seen = seen{}
	subject := sh.literal(clause.Word)
	causes := sh.seen.causes
	if subject == "" {
		causes = sh.seen.withMissing()
	} else if sh.IsOwnIdentity(subject) {
		causes = []*process.Cause{sh.WrongUser("")}
	}
	return sh.caseItems(subject, causes, clause.Items)
}

func (sh *shell) caseItems(subject string, causes []*process.Cause, items []*syntax.CaseItem) status {
	for i, item := range items {
		matches := failure
		for _, word := range item.Patterns {
			matches = matches.Or(status{OK: sh.Match(sh.pattern(word), subject, sh.caseMode())})
		}
		rest := func() status { return sh.caseItems(subject, causes, items[i+1:]) }
		body := branch{item.Stmts, func() status {
			result := sh.list(item.Stmts)
			for j := i; j+1 < len(items) && items[j].Op == syntax.Fallthrough && sh.flow.kind == onward; j++ {
				result = sh.list(items[j+1].Stmts)
			}
			if (item.Op == syntax.Resume || item.Op == syntax.ResumeKorn) && sh.flow.kind == onward {
				return rest()
			}
			return result
		}}
		switch {
		case matches.OK == text.Yes:
			result, _ := sh.guarded(causes, body)
			return result
		case matches.OK == text.Maybe && sh.Spend(process.StatementCost):
			return sh.explore(body, branch{run: rest})
		}
	}
	return success
}

// MayHaveLeft is part of process.Shell.
func (sh *shell) MayHaveLeft() bool {
	return slices.ContainsFunc(sh.earlyExits, func(s earlyExit) bool { return !s.errorCheck })
}
