package shell

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

const (
	unaryTests  = "-a -b -c -d -e -f -g -h -k -n -o -p -r -s -t -u -v -w -x -z -G -L -N -O -S"
	binaryTests = "= == != < > -eq -ne -lt -le -gt -ge -nt -ot -ef"
)

const refusesUnlessOwner = "exits unless it is the owner"

var malformedTest = status{OK: text.No, Code: 2}

// test is the builtin, also known as [.
func (sh *shell) test(args []string) status {
	if args[0] == "[" {
		if args[len(args)-1] != "]" {
			return malformedTest
		}
		args = args[:len(args)-1]
	}
	if len(args) == 1 {
		return sh.unaryTest("-n", "")
	}
	p := testParser{sh: sh, args: args[1:]}
	result := p.disjunction()
	if len(p.args) > 0 {
		if !text.Known(args...) {
			return undecided
		}
		return malformedTest
	}
	return result
}

type testParser struct {
	sh   *shell
	args []string
}

func (p *testParser) accept(token string) bool {
	if len(p.args) < 2 || p.args[0] != token {
		return false
	}
	p.args = p.args[1:]
	return true
}

func (p *testParser) disjunction() status {
	result := p.conjunction()
	for p.accept("-o") {
		result = result.Or(p.conjunction())
	}
	return result
}

func (p *testParser) conjunction() status {
	result := p.primary()
	for p.accept("-a") {
		result = result.And(p.primary())
	}
	return result
}

func (p *testParser) primary() status {
	args := p.args
	switch {
	case len(args) >= 3 && text.Among(args[1], binaryTests):
		p.args = args[3:]
		return p.sh.binaryTest(args[0], args[1], args[2])
	case p.accept("!"):
		return p.primary().Not()
	case p.accept("("):
		result := p.disjunction()
		if len(p.args) > 0 && p.args[0] == ")" {
			p.args = p.args[1:]
		}
		return result
	case len(args) >= 2 && text.Among(args[0], unaryTests):
		p.args = args[2:]
		return p.sh.unaryTest(args[0], args[1])
	case len(args) == 1 && text.Among(args[0], unaryTests) && p.sh.seen.empty != "":
		p.args = nil
		return success.Because(p.sh.seen.withMissing()...)
	}
	p.args = args[1:]
	return p.sh.unaryTest("-n", args[0])
}

// extendedTest is [[ ]]. The parser hangs all that follows an operator below it, so the precedence is restored here:
// ! binds most tightly, and || least.
func (sh *shell) extendedTest(expr syntax.TestExpr) status {
	result, rest := sh.extendedConjunction(expr)
	for rest != nil && result.OK != text.Yes {
		var next status
		next, rest = sh.extendedConjunction(rest)
		result = result.Or(next)
	}
	return result
}

// extendedConjunction evaluates up to the next ||, and returns what follows that.
func (sh *shell) extendedConjunction(expr syntax.TestExpr) (result status, rest syntax.TestExpr) {
	for first := true; ; first = false {
		negated, joined := false, false
		for not, ok := expr.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot; not, ok = expr.(*syntax.UnaryTest) {
			negated, expr = !negated, not.X
		}
		rest = nil
		if junction, ok := expr.(*syntax.BinaryTest); ok && (junction.Op == syntax.AndTest || junction.Op == syntax.OrTest) {
			expr, rest, joined = junction.X, junction.Y, junction.Op == syntax.AndTest
		}
		if first || result.OK != text.No {
			operand := sh.extendedPrimary(expr)
			if negated {
				operand = operand.Not()
			}
			if !first {
				operand = result.And(operand)
			}
			result = operand
		}
		if expr = rest; !joined {
			return result, rest
		}
	}
}

func (sh *shell) extendedPrimary(expr syntax.TestExpr) status {
	sh.seen = seen{}
	defer sh.ascend()
	if !sh.descend() || !sh.Spend(process.StatementCost) {
		return undecided
	}
	switch expr := expr.(type) {
	case *syntax.ParenTest:
		return sh.extendedTest(expr.X)
	case *syntax.UnaryTest:
		return sh.unaryTest(expr.Op.String(), sh.testOperand(expr.X, nil))
	case *syntax.BinaryTest:
		return sh.extendedBinary(expr)
	}
	return sh.unaryTest("-n", sh.testOperand(expr, nil))
}

func (sh *shell) testOperand(expr syntax.TestExpr, protect func(string) string) string {
	word, ok := expr.(*syntax.Word)
	if !ok {
		return unknown
	}
	var value string
	sh.Within(min(sh.Handling, process.Handled), func() status {
		value = flatten(sh.pieces(word.Parts, unquoted), protect)
		return success
	})
	return value
}

func (sh *shell) extendedBinary(expr *syntax.BinaryTest) status {
	left := sh.testOperand(expr.X, nil)
	switch expr.Op {
	case syntax.TsMatch, syntax.TsMatchShort, syntax.TsNoMatch:
		right := sh.testOperand(expr.Y, quoteGlob)
		result := status{OK: sh.Match(right, left, sh.caseMode()), Causes: sh.whyDifferent(left, right)}
		if expr.Op == syntax.TsNoMatch {
			return result.Not()
		}
		return result
	case syntax.TsReMatch:
		return sh.regexpTest(left, sh.testOperand(expr.Y, regexp.QuoteMeta))
	case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
		return sh.binaryTest(sh.numeric(left), expr.Op.String(), sh.numeric(sh.testOperand(expr.Y, nil)))
	}
	return sh.binaryTest(left, expr.Op.String(), sh.testOperand(expr.Y, nil))
}

// numeric reads an operand as [[ ]] does: a name stands for its value, and nothing for 0.
func (sh *shell) numeric(operand string) string {
	if syntax.ValidName(operand) {
		operand = sh.Value(operand)
	}
	return cmp.Or(operand, "0")
}

func (sh *shell) regexpTest(subject, expr string) status {
	re := text.Regexp(expr, true, sh.options["nocasematch"])
	if re == nil || !text.Known(subject) || !sh.Spend(process.PatternCost+len(expr)*(8+len(subject)/16)) {
		sh.store("BASH_REMATCH", variable{keys: []string{unknown}, values: []string{unknown}})
		return undecided
	}
	groups := re.FindStringSubmatch(subject)
	sh.store("BASH_REMATCH", array(groups))
	return status{OK: text.Is(groups != nil), Causes: sh.seen.causes}
}

func (sh *shell) binaryTest(left, operator, right string) status {
	if text.Among(operator, "= == !=") {
		result := status{OK: text.Equal(left, right), Causes: sh.whyDifferent(left, right)}
		if operator == "!=" {
			return result.Not()
		}
		return result
	}
	if !text.Known(left, right) || text.Among(operator, "-nt -ot") {
		return undecided
	}
	switch operator {
	case "<", ">":
		return status{OK: text.Is(left != right && (left < right) == (operator == "<"))}
	case "-ef":
		return status{OK: text.Is(sh.Resolve(left) == sh.Resolve(right))}
	}
	a, errA := strconv.ParseInt(strings.TrimSpace(left), 10, 64)
	b, errB := strconv.ParseInt(strings.TrimSpace(right), 10, 64)
	if errA != nil || errB != nil {
		return malformedTest
	}
	holds := [...]string{"-lt -le -ne", "-eq -le -ge", "-gt -ge -ne"}[cmp.Compare(a, b)+1]
	return status{OK: text.Is(text.Among(operator, holds)), Causes: sh.whyDifferent(left, right)}
}

// whyDifferent gives the causes behind a comparison.
func (sh *shell) whyDifferent(a, b string) []*process.Cause {
	if strings.HasPrefix(a, "x") && strings.HasPrefix(b, "x") {
		a, b = a[1:], b[1:] // the old guard against empty operands
	}
	if !sh.IsOwnIdentity(a) {
		a, b = b, a
	}
	switch {
	case a == b && a != "":
	case sh.IsOwnIdentity(a) && b == sh.LastStat.Owner && b != "":
		return []*process.Cause{sh.Judge(process.Probed, startup.Need{Op: startup.Own, Path: sh.LastStat.Path, Why: refusesUnlessOwner})}
	case sh.IsOwnIdentity(a):
		return []*process.Cause{sh.WrongUser(b)}
	case a != b && (a == "" || b == "") && len(sh.seen.causes) == 0 && sh.seen.empty != "":
		return []*process.Cause{{Kind: process.MissingValue, Variable: sh.seen.empty, IsSwitch: true}}
	case a == "" || b == "":
		return sh.seen.withMissing()
	}
	return sh.seen.causes
}

func (sh *shell) unaryTest(operator, operand string) status {
	switch operator {
	case "-z", "-n":
		result := status{OK: text.Empty(operand)}
		if operand == "" {
			result.Causes = sh.seen.withMissing()
		}
		if operator == "-n" {
			return result.Not()
		}
		return result
	case "-v":
		value, set := sh.lookup(operand).get("0")
		if value == unknown {
			return undecided
		}
		return status{OK: text.Is(set)}
	case "-o":
		return status{OK: text.Is(sh.options[operand])}
	case "-t":
		return failure
	}
	if operand == "" {
		return failure.Because(sh.seen.withMissing()...)
	}
	return sh.fileTest(operator[1], operand)
}
