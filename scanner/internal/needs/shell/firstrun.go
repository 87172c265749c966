package shell

import (
	"path"
	"regexp"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// This file finds the paths that a repair must not make in advance: see startup.Need.Fresh.

// noteFirstRun remembers the path that a test has just found missing, if the script would do less, or stop, with it there.
func (sh *shell) noteFirstRun(taken, skipped arm) {
	if name, _, _ := ending(skipped.stmts); sh.lastAbsent != "" && (among(name, "exit exec") || sh.setsUp(taken.stmts)) {
		sh.firstRun[sh.lastAbsent] = true
	}
	sh.lastAbsent = ""
}

// marksFirstRun says whether a path that a test found missing stands for a setup that has yet to be done.
func (sh *shell) marksFirstRun(name string) bool {
	return sh.firstRun[sh.resolve(name)] || sh.setsUp(sh.guard.stmts)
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
		return sh.spend(4) && !found
	})
	return found
}

// mustMakeItself notes that a path which the process was denied to make, alone or on the way to another, cannot be made for it.
func (sh *shell) mustMakeItself(resolved string) {
	if sh.atStake() < checked || sh.run.Container.Tree.Lookup(resolved) != nil {
		return
	}
	for _, c := range sh.causes[max(0, len(sh.causes)-maxCauses):] {
		if (c.record.Op == startup.Create || c.record.Op == startup.Write) && rootfs.Within(c.record.Path, resolved) {
			c.record.Fresh = true
		}
	}
}
