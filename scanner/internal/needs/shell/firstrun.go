package shell

import (
	"path"
	"regexp"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// This file finds the paths that a repair must not make in advance: see startup.Need.Fresh.

// noteFirstRun remembers the path that a test has just found missing, if the script would do less, or stop, with it there.
func (sh *shell) noteFirstRun(taken, skipped branch) {
	if name, _, _ := ending(skipped.stmts); sh.LastAbsent != "" && (text.Among(name, "exit exec") || sh.setsUp(taken.stmts)) {
		sh.FirstRun[sh.LastAbsent] = true
	}
	sh.LastAbsent = ""
}

// dispensable are the commands that are not missed once their path is there.
var dispensable = regexp.MustCompile(`^(mkdir|touch|install|chown|chgrp|chmod|echo|printf|true|:|\[|test|exit|return|log\w*|info|debug|warn)$`)

// setsUp says whether a branch does more than make empty paths and say so.
func (sh *shell) setsUp(stmts []*syntax.Stmt) (found bool) {
	syntax.Walk(&syntax.Block{Stmts: stmts}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if sh.dies([]*syntax.Stmt{node}) {
				return false
			}
		case *syntax.Word:
			return false // what it substitutes only serves its command
		case *syntax.Redirect:
			found = found || node.Op != syntax.DplOut && !rootfs.Within(node.Word.Lit(), "/dev")
		case *syntax.Assign:
			found = found || node.Value != nil && isFlag(node.Value.Lit())
		case *syntax.CallExpr:
			found = found || len(node.Args) > 0 && !dispensable.MatchString(path.Base(node.Args[0].Lit()))
		}
		return sh.Spend(4) && !found
	})
	return found
}

// InSetup is part of process.Shell.
func (sh *shell) InSetup() bool { return sh.setsUp(sh.guard.stmts) }
