package parse

import (
	"runtime/debug"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func TestDeepNestingEndsTheText(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	for _, level := range []string{"(", "$[", "if ", "${a:-", "a|", "coproc "} {
		stmts, complete := Statements("echo first\n"+strings.Repeat(level, 200_000)+"a", syntax.LangBash)
		if len(stmts) != 1 || complete {
			t.Errorf("%q: got %d statements, complete: %t", level, len(stmts), complete)
		}
	}
}

func TestLongScriptsAreReadWhole(t *testing.T) {
	line := strings.Repeat("a && ", 100) + "b\n"
	if stmts, complete := Statements(strings.Repeat(line, 50), syntax.LangBash); len(stmts) != 50 || !complete {
		t.Errorf("got %d statements, complete: %t", len(stmts), complete)
	}
}
