package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// round runs a loop's body once, and says whether the loop goes on.
func (sh *shell) round(body []*syntax.Stmt, at process.Handling) (result status, again bool) {
	mark := len(sh.earlyExits)
	result = sh.Within(at, func() status { return sh.list(body) })
	result = sh.mergeEarlyExits(mark, continuing, result)
	return result, sh.flow.kind == onward && sh.Spend(process.StatementCost)
}

func (sh *shell) endLoop(mark int, result status) status {
	if sh.flow.kind == breaking && sh.flow.loops > 0 {
		sh.flow.loops--
		return result
	}
	resumes := sh.flow.resumes
	if result = sh.mergeEarlyExits(mark, breaking, result); resumes {
		sh.flow.kind = continuing
	}
	return result
}

// unknownRounds runs the body of a loop of which it is not known how often it runs.
func (sh *shell) unknownRounds(body []*syntax.Stmt) status {
	return sh.explore(branch{run: func() status {
		result, _ := sh.round(body, min(sh.Handling, process.Ignored))
		return result
	}}, emptyBranch(success))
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
	mark, sleeps, result, again := len(sh.earlyExits), sh.Sleeps, success, true
	for i := 0; i < len(items) && again && (sh.Sleeps-sleeps < maxWaits || !text.IsNumber(items[i])); i++ {
		sh.set(words.Name.Value, items[i])
		switch {
		case items[i] == unknown:
			result = sh.unknownRounds(clause.Do)
			again = sh.flow.kind == onward
		case i < len(items)-1:
			result, again = sh.round(clause.Do, min(sh.Handling, process.Ignored))
		default:
			result, again = sh.round(clause.Do, sh.Handling)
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
	if doesNothing(clause.Cond) && !clause.Until && !sh.Serving && !sh.mentions(clause.Do, loopExit) {
		sh.Serving = true
		defer func() { sh.Serving = false }()
	}
	return sh.repeat(clause.Do, func() status {
		cond := sh.condition(process.Handled, func() status { return sh.list(clause.Cond) })
		if clause.Until {
			return cond.Not()
		}
		return cond
	})
}

func (sh *shell) repeat(body []*syntax.Stmt, goesOn func() status) status {
	mark, sleeps, result := len(sh.earlyExits), sh.Sleeps, success
	var before map[string]variable
	for rounds := 0; ; rounds++ {
		unread := len(sh.Stdin.Rest)
		cond := goesOn()
		if cond.OK == text.No || sh.flow.kind != onward {
			break
		}
		if cond.OK == text.Maybe {
			// Known lines may follow one that is not.
			if result = sh.unknownRounds(body); sh.Stdin.Rest != "" && len(sh.Stdin.Rest) < unread && sh.flow.kind == onward && rounds < process.MaxRounds {
				continue
			}
			break
		}
		waited := sh.Sleeps-sleeps >= maxWaits && !sh.assignedSince(before, text.IsNumber)
		if rounds == process.MaxRounds || waited {
			if !waited && !sh.Serving && sh.assignedSince(before, func(string) bool { return false }) {
				sh.Gap("this loop has too many rounds to be followed to its end")
			}
			// It may wait for ever for something that it is denied.
			if sh.ParentHandling >= process.Checked {
				sh.Blame(slices.DeleteFunc(slices.Clone(cond.Causes), func(c *process.Cause) bool { return c.Kind != process.Denied }))
			}
			result = sh.unknownRounds(body)
			break
		}
		before = sh.copyVars()
		var again bool
		result, again = sh.round(body, min(sh.Handling, process.Ignored))
		mayHaveLeft := slices.ContainsFunc(sh.earlyExits[mark:], func(s earlyExit) bool { return !s.errorCheck })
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
