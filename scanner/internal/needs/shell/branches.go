package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// guard says why control is where it is. An exit is put down to its causes.
type guard struct {
	causes []*cause
	// stmts are those of the branch.
	stmts []*syntax.Stmt
	// frames is the depth of calls at which the choice was made.
	frames int
	// passed is set when control is past a branch that would have left, rather than inside one.
	passed bool
	// worked is set once a program has been started since: then the branch is no plain refusal.
	worked bool
}

func (sh *shell) restoreGuard(outer guard) {
	outer.worked = outer.worked || sh.guard.worked
	sh.guard = outer
}

// reasons gives the causes to which an exit can be put down.
func (g guard) reasons() []*cause {
	return slices.DeleteFunc(slices.Clone(g.causes), func(c *cause) bool { return g.worked && (g.passed || c.kind == wrongUser) })
}

// ownReasons is for a status that merely reports what the current function has found.
func (sh *shell) ownReasons() []*cause {
	if sh.guard.frames != len(sh.frames) {
		return nil
	}
	return sh.guard.reasons()
}

// arm is one way that control can take.
type arm struct {
	// stmts tell in advance how it ends.
	stmts []*syntax.Stmt
	run   func() status
}

func (sh *shell) armOf(stmts ...*syntax.Stmt) arm {
	return arm{stmts, func() status { return sh.list(stmts) }}
}

func (sh *shell) take(a arm) status {
	defer sh.ascend()
	if !sh.descend() {
		return undecided
	}
	return a.run()
}

func emptyArm(result status) arm { return arm{run: func() status { return result }} }

func (sh *shell) ifClause(clause *syntax.IfClause) status {
	if len(clause.Cond) == 0 {
		return sh.list(clause.Then)
	}
	yes, no := sh.armOf(clause.Then...), emptyArm(success)
	if next := clause.Else; next != nil {
		no.run = func() status { return sh.ifClause(next) }
		if len(next.Cond) == 0 {
			no.stmts = next.Then
		}
	}
	var cond status
	if first := clause.Cond[0]; len(clause.Cond) == 1 && first.Negated {
		cond = sh.negation(first, sh.stakesUnder(yes))
	} else {
		cond = sh.condition(sh.stakesUnder(no), func() status { return sh.list(clause.Cond) })
	}
	return sh.choose(cond, yes, no)
}

// stakesUnder says what is at stake in a command whose failure leads to a handler.
func (sh *shell) stakesUnder(handler arm) stakes {
	switch {
	case sh.dies(handler.stmts):
		return checked
	case doesNothing(handler.stmts):
		return swallowed
	}
	return handled
}

func (sh *shell) binary(cmd *syntax.BinaryCmd) status {
	left, right := func() status { return sh.statement(cmd.X) }, sh.armOf(cmd.Y)
	switch cmd.Op {
	case syntax.AndStmt:
		cond := sh.condition(sh.stakes, left)
		if cond.ok == text.Maybe && (cond.presumed || sh.stakes >= checked) && sh.flow.kind == onward && !leaves(right.stmts) {
			return sh.combine(cond, right.run(), status.and)
		}
		return sh.combine(cond, sh.choose(cond, right, emptyArm(status{ok: text.No, code: cond.code})), status.and)
	case syntax.OrStmt:
		cond := sh.condition(sh.stakesUnder(right), left)
		return sh.combine(cond, sh.choose(cond, emptyArm(success), right), status.or)
	}
	return sh.pipeline(cmd)
}

// combine gives the result of a list the causes of both its sides.
func (sh *shell) combine(left, result status, operator func(status, status) status) status {
	switch {
	case sh.flow.kind != onward:
		return result
	case left.ok == result.ok && left.ok != text.Maybe:
		return result.because(left.causes...)
	case left.ok == text.Maybe && result.ok != text.Maybe:
		return operator(left, result)
	}
	return result
}

// choose takes the arm that a condition selects, or both.
func (sh *shell) choose(cond status, yes, no arm) status {
	if sh.flow.kind != onward {
		return cond
	}
	sh.last = cond
	if cond.ok == text.No {
		yes, no = no, yes
	}
	if sh.noteFirstRun(yes, no); cond.ok == text.Maybe {
		return sh.explore(yes, no)
	}
	result, died := sh.guarded(cond.causes, yes)
	if died {
		sh.last = success
		return sh.take(no)
	}
	sh.explainFlags(no.stmts, cond.causes)
	if sh.flow.kind == onward && leaves(no.stmts) {
		sh.guard = guard{causes: cond.causes, frames: len(sh.frames), passed: true}
	}
	return result
}

// guarded runs an arm that causes led to. If the container would die there, it blames them and backs out.
func (sh *shell) guarded(causes []*cause, a arm) (result status, died bool) {
	outer := sh.guard
	if outer.passed {
		outer = guard{}
	}
	sh.guard = guard{causes: causes, stmts: a.stmts, frames: len(sh.frames)}
	if len(causes) == 0 {
		sh.guard.causes = slices.DeleteFunc(slices.Clone(outer.causes), func(c *cause) bool { return c.kind != denied })
	}
	result = sh.take(a)
	reasons := sh.guard.reasons()
	sh.restoreGuard(outer)
	if sh.flow.kind != exiting || sh.outer < checked {
		return result, false
	}
	// Leaving with status 0 for not being root is a refusal too, but only in the main script: a hook just skips its part.
	refuses := result.ok == text.Yes && len(sh.running) == 1 && sh.stakes >= ignored && sh.complains(a.stmts) &&
		slices.ContainsFunc(reasons, func(c *cause) bool { return c.kind == wrongUser })
	if result.ok != text.No && !refuses {
		return result, false
	}
	if result = result.because(reasons...); len(result.causes) == 0 {
		sh.note("the script seems to exit here for any user; it was followed as if it did not")
	}
	sh.blame(result.causes)
	sh.flow = flow{}
	return success, true
}

// stray is a way through the script that left early, on a condition that is not known.
type stray struct {
	flow   flow
	result status
	vars   map[string]variable
	// errorCheck is set when that way ends the script in failure, so that it casts no doubt on the other.
	errorCheck bool
}

// outcome is the state in which an arm ends.
type outcome struct {
	stray
	params  []string
	dir     string
	printed string
}

// explore runs both arms and merges what they leave behind.
func (sh *shell) explore(yes, no arm) status {
	a, b := sh.tryArm(yes, sh.dies(no.stmts)), sh.tryArm(no, sh.dies(yes.stmts))
	if a.flow != b.flow || a.errorCheck != b.errorCheck {
		if a.errorCheck || !b.errorCheck && a.flow.kind > b.flow.kind {
			a, b = b, a
		}
		sh.strays = append(sh.strays, b.stray)
		if !b.errorCheck {
			a.printed = text.Either(a.printed, b.printed)
		}
	} else {
		a.result = a.result.either(b.result)
		sh.mergeVars(a.vars, b.vars)
		a.params, a.dir, a.printed = text.EitherList(a.params, b.params), text.Either(a.dir, b.dir), text.Either(a.printed, b.printed)
	}
	sh.flow, sh.vars, sh.params, sh.dir = a.flow, a.vars, a.params, a.dir
	sh.print(a.printed)
	return a.result
}

// tryArm runs an arm on a copy of the state. If it is not the only one to survive, its needs are merely possible.
func (sh *shell) tryArm(a arm, survivor bool) outcome {
	before := *sh
	sh.vars, sh.stdout, sh.guard = sh.copyVars(), &output{}, guard{}
	if !survivor {
		sh.limit = min(sh.limit, startup.Possible)
	}
	result := sh.take(a)
	o := outcome{stray{flow: sh.flow, result: result, vars: sh.vars}, sh.params, sh.dir, sh.stdout.String()}
	o.errorCheck = sh.flow.kind >= returning && sh.dies(a.stmts) || sh.flow.kind == exiting && result.ok == text.No
	sh.vars, sh.stdout, sh.params, sh.dir, sh.limit = before.vars, before.stdout, before.params, before.dir, before.limit
	sh.flow, sh.last = before.flow, before.last
	sh.restoreGuard(before.guard)
	return o
}

// rejoin ends the scope that a kind of flow leaves, and merges the strays since mark that left it early.
func (sh *shell) rejoin(mark int, kind flowKind, result status) status {
	if sh.flow.kind == kind {
		sh.flow = flow{}
	}
	kept := sh.strays[:mark:mark]
	for _, s := range sh.strays[mark:] {
		switch {
		case s.flow.kind > kind:
			kept = append(kept, s)
		case s.errorCheck:
			result = result.and(presumed)
		case sh.flow.kind != onward:
			// The main way has gone further than this one, so they change places.
			kept = append(kept, stray{sh.flow, result, sh.vars, sh.flow.kind == exiting && result.ok == text.No})
			sh.flow, sh.vars, result = flow{}, s.vars, s.result
		default:
			sh.mergeVars(sh.vars, s.vars)
			result = result.either(s.result)
		}
	}
	sh.spend(len(sh.strays))
	sh.strays = kept
	return result
}

func (sh *shell) caseClause(clause *syntax.CaseClause) status {
	sh.at(clause)
	sh.seen = seen{}
	subject := sh.literal(clause.Word)
	causes := sh.seen.causes
	if subject == "" {
		causes = sh.seen.withMissing()
	} else if sh.isOwnIdentity(subject) {
		causes = []*cause{sh.wrongUser("")}
	}
	return sh.caseItems(subject, causes, clause.Items)
}

func (sh *shell) caseItems(subject string, causes []*cause, items []*syntax.CaseItem) status {
	for i, item := range items {
		matches := failure
		for _, word := range item.Patterns {
			matches = matches.or(status{ok: sh.match(sh.pattern(word), subject)})
		}
		rest := func() status { return sh.caseItems(subject, causes, items[i+1:]) }
		body := arm{item.Stmts, func() status {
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
		case matches.ok == text.Yes:
			result, _ := sh.guarded(causes, body)
			return result
		case matches.ok == text.Maybe && sh.spend(statementCost):
			return sh.explore(body, arm{run: rest})
		}
	}
	return success
}
