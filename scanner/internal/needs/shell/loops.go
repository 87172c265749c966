package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// round runs a loop's body once, and says whether the loop goes on.
func (sh *shell) round(body []*syntax.Stmt, at stakes) (result status, again bool) {
	mark := len(sh.strays)
	result = sh.within(at, func() status { return sh.list(body) })
	result = sh.rejoin(mark, continuing, result)
	return result, sh.flow.kind == onward && sh.spend(statementCost)
}

func (sh *shell) endLoop(mark int, result status) status {
	if sh.flow.kind == breaking && sh.flow.loops > 0 {
		sh.flow.loops--
		return result
	}
	resumes := sh.flow.resumes
	if result = sh.rejoin(mark, breaking, result); resumes {
		sh.flow.kind = continuing
	}
	return result
}

// perhaps runs the body of a loop of which it is not known how often it runs.
func (sh *shell) perhaps(body []*syntax.Stmt) status {
	return sh.explore(arm{run: func() status {
		result, _ := sh.round(body, min(sh.stakes, ignored))
		return result
	}}, emptyArm(success))
}

func (sh *shell) forClause(clause *syntax.ForClause) status {
	sh.at(clause)
	words, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return sh.countedLoop(clause.Loop.(*syntax.CStyleLoop), clause.Do)
	}
	items := sh.params
	if words.InPos.IsValid() {
		items = sh.fields(words.Items)
	}
	mark, sleeps, result, again := len(sh.strays), sh.sleeps, success, true
	for i := 0; i < len(items) && again && (sh.sleeps-sleeps < maxWaits || !isNumber(items[i])); i++ {
		sh.set(words.Name.Value, items[i])
		switch {
		case items[i] == unknown:
			result = sh.perhaps(clause.Do)
			again = sh.flow.kind == onward
		case i < len(items)-1:
			result, again = sh.round(clause.Do, min(sh.stakes, ignored))
		default:
			result, again = sh.round(clause.Do, sh.stakes)
		}
	}
	return sh.endLoop(mark, result)
}

// maxWaits is how many rounds of a loop that sleeps and only counts are followed; the others would be alike.
const maxWaits = 8

func (sh *shell) countedLoop(loop *syntax.CStyleLoop, body []*syntax.Stmt) status {
	sh.arithmetic(loop.Init)
	started := false
	return sh.repeat(body, func() status {
		if started {
			sh.arithmetic(loop.Post)
		}
		if started = true; loop.Cond == nil {
			return success
		}
		return sh.arithmeticTest(loop.Cond)
	})
}

func (sh *shell) whileClause(clause *syntax.WhileClause) status {
	if doesNothing(clause.Cond) && !clause.Until && !sh.serving && !sh.mentions(clause.Do, loopExit) {
		sh.serving = true
		defer func() { sh.serving = false }()
	}
	return sh.repeat(clause.Do, func() status {
		cond := sh.condition(handled, func() status { return sh.list(clause.Cond) })
		if clause.Until {
			return cond.not()
		}
		return cond
	})
}

func (sh *shell) repeat(body []*syntax.Stmt, goesOn func() status) status {
	mark, sleeps, result := len(sh.strays), sh.sleeps, success
	var before map[string]variable
	for rounds := 0; ; rounds++ {
		cond := goesOn()
		if cond.ok == text.No || sh.flow.kind != onward {
			break
		}
		if cond.ok == text.Maybe {
			result = sh.perhaps(body)
			break
		}
		waited := sh.sleeps-sleeps >= maxWaits && !sh.assignedSince(before, isNumber)
		if rounds == maxRounds || waited {
			if !waited && !sh.serving && sh.assignedSince(before, func(string) bool { return false }) {
				sh.gap("this loop has too many rounds to be followed to its end")
			}
			// It may wait for ever for something that it is denied.
			if sh.outer >= checked {
				sh.blame(slices.DeleteFunc(slices.Clone(cond.causes), func(c *cause) bool { return c.kind != denied }))
			}
			result = sh.perhaps(body)
			break
		}
		before = sh.copyVars()
		var again bool
		result, again = sh.round(body, min(sh.stakes, ignored))
		mayHaveLeft := slices.ContainsFunc(sh.strays[mark:], func(s stray) bool { return !s.errorCheck })
		if !again || mayHaveLeft {
			break
		}
	}
	return sh.endLoop(mark, result)
}

// assignedSince reports whether a variable has got a new value, other than one that is beside the point.
func (sh *shell) assignedSince(before map[string]variable, besideThePoint func(value string) bool) bool {
	for name, v := range sh.vars {
		if !slices.Equal(v.values, before[name].values) && (len(v.values) != 1 || !besideThePoint(v.values[0])) {
			return true
		}
	}
	return false
}
