package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

var number = regexp.MustCompile(`^[-+]?[0-9][0-9a-zA-Z#]*$`)

// sum is one arithmetic expression. It shows package expand the shell's variables, and notes whether any was unknown.
type sum struct {
	sh                 *shell
	doubtful, identity bool
}

func (s *sum) operand(value string) string {
	value = strings.TrimSpace(value)
	s.identity = s.identity || s.sh.IsOwnIdentity(value)
	if value != "" && !number.MatchString(value) && !syntax.ValidName(value) {
		s.doubtful = true
		return "1"
	}
	return value
}

// Get is part of expand.WriteEnviron.
func (s *sum) Get(name string) expand.Variable {
	if name == "IFS" {
		return expand.Variable{}
	}
	s.sh.seen.causes = status{Causes: s.sh.seen.causes}.Because(s.sh.lookup(name).causes...).Causes
	return expand.Variable{Set: true, Kind: expand.String, Str: s.operand(s.sh.Value(name))}
}

// Set is part of expand.WriteEnviron.
func (s *sum) Set(name string, v expand.Variable) error {
	if s.doubtful {
		v.Str = unknown
	}
	if syntax.ValidName(name) {
		s.sh.set(name, v.Str)
	}
	return nil
}

// Each is part of expand.WriteEnviron.
func (s *sum) Each(func(string, expand.Variable) bool) {}

// plain gives an expression with its words expanded.
func (s *sum) plain(expr syntax.ArithmExpr) syntax.ArithmExpr {
	value := unknown
	defer s.sh.ascend()
	if !s.sh.descend() || !s.sh.Spend(4) {
		expr = nil
	}
	switch expr := expr.(type) {
	case *syntax.ParenArithm:
		return s.plain(expr.X)
	case *syntax.UnaryArithm:
		operand := s.plain(expr.X)
		if _, isWord := operand.(*syntax.Word); isWord || expr.Op != syntax.Inc && expr.Op != syntax.Dec {
			return &syntax.UnaryArithm{Op: expr.Op, Post: expr.Post, X: operand}
		}
	case *syntax.BinaryArithm:
		return &syntax.BinaryArithm{Op: expr.Op, X: s.plain(expr.X), Y: s.plain(expr.Y)}
	case *syntax.Word:
		value = s.sh.literal(expr)
	}
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: s.operand(value)}}}
}

func (s *sum) evaluate(expr syntax.ArithmExpr) string {
	if expr == nil {
		return "0"
	}
	n, err := expand.Arithm(&expand.Config{Env: s}, s.plain(expr))
	if err != nil || s.doubtful {
		return unknown
	}
	return strconv.Itoa(n)
}

func (sh *shell) arithmetic(expr syntax.ArithmExpr) string { return (&sum{sh: sh}).evaluate(expr) }

func (sh *shell) arithmeticTest(expr syntax.ArithmExpr) status {
	s := sum{sh: sh}
	sh.seen = seen{}
	result := status{OK: text.Equal(s.evaluate(expr), "0").Not()}
	if s.identity {
		return result.Because(sh.WrongUser(""))
	}
	return result.Because(sh.seen.causes...)
}
