package shell

import (
	"path"
	"regexp"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/programs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// This file tells from their syntax alone how statements will end.

// ending gives the name and arguments of the last command of stmts, and whether that is the only one.
func ending(stmts []*syntax.Stmt) (name string, args []*syntax.Word, alone bool) {
	alone = true
	for len(stmts) > 0 {
		alone = alone && len(stmts) == 1
		switch cmd := stmts[len(stmts)-1].Cmd.(type) {
		case *syntax.Block:
			stmts = cmd.Stmts
			continue
		case *syntax.CallExpr:
			if len(cmd.Args) > 0 {
				return cmd.Args[0].Lit(), cmd.Args[1:], alone
			}
		}
		break
	}
	return "", nil, false
}

func leaves(stmts []*syntax.Stmt) bool {
	name, args, _ := ending(stmts)
	return name == "exit" || name == "return" || name == "exec" && len(args) > 0
}

func doesNothing(stmts []*syntax.Stmt) bool {
	name, _, alone := ending(stmts)
	return alone && (name == "true" || name == ":")
}

// endsInFailure says whether stmts end in false or (exit 1), which leaves it to set -e to end the process.
func endsInFailure(stmts []*syntax.Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	switch cmd := stmts[len(stmts)-1].Cmd.(type) {
	case *syntax.Block:
		return endsInFailure(cmd.Stmts)
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && endsInFailure([]*syntax.Stmt{cmd.Y})
	case *syntax.Subshell:
		name, args, _ := ending(cmd.Stmts)
		return name == "exit" && len(args) == 1 && args[0].Lit() != "0" && args[0].Lit() != ""
	}
	name, _, _ := ending(stmts)
	return name == "false"
}

// searchesText says whether stmt is a grep, alone or at the end of a pipe.
func searchesText(stmt *syntax.Stmt) bool {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		stmt = pipe.Y
	}
	name, _, _ := ending([]*syntax.Stmt{stmt})
	return name == "grep"
}

// dies says whether stmts end the process in failure.
func (sh *shell) dies(stmts []*syntax.Stmt) bool {
	const maxCalls = 4
	for calls := range maxCalls {
		name, args, alone := ending(stmts)
		if f, ok := sh.funcs[name]; ok {
			stmts = []*syntax.Stmt{f.body}
			continue
		}
		fatalReturn := name == "return" && calls == 0 && len(sh.frames) > 0 && sh.frames[len(sh.frames)-1].handling >= process.Checked
		switch {
		case name != "exit" && !fatalReturn:
			return false
		case len(args) > 0 && args[0].Lit() != "":
			return args[0].Lit() != "0"
		}
		return alone || calls > 0 && len(args) > 0
	}
	return false
}

// passesStatusOn says whether stmt leaves with the status of the command before it.
func passesStatusOn(stmt *syntax.Stmt) bool {
	name, args, alone := ending([]*syntax.Stmt{stmt})
	if name != "exit" && name != "return" || !alone {
		return false
	}
	if len(args) == 0 {
		return true
	}
	parts := args[0].Parts
	if quoted, ok := parts[0].(*syntax.DblQuoted); ok && len(quoted.Parts) > 0 {
		parts = quoted.Parts
	}
	param, ok := parts[0].(*syntax.ParamExp)
	return ok && param.Param != nil && param.Param.Value == "?"
}

// mentions says whether any literal text in stmts matches.
func (sh *shell) mentions(stmts []*syntax.Stmt, re *regexp.Regexp) (found bool) {
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Lit:
				found = found || re.MatchString(node.Value)
			case *syntax.SglQuoted:
				found = found || re.MatchString(node.Value)
			}
			return sh.Spend(4) && !found
		})
	}
	return found
}

var (
	complaint = regexp.MustCompile(`(?i)\b(must|please|requires?|needs?|error|sudo)\b`)
	loopExit  = regexp.MustCompile(`^(break|return)$`)
)

func (sh *shell) complains(stmts []*syntax.Stmt) bool { return sh.mentions(stmts, complaint) }

// callsOnly says whether stmts do not loop, and call nothing but commands of some kind.
func (sh *shell) callsOnly(isOfKind func(name string) bool, stmts ...*syntax.Stmt) bool {
	only := true
	syntax.Walk(&syntax.Block{Stmts: stmts}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WhileClause:
			only = false
		case *syntax.CallExpr:
			only = only && (len(node.Args) == 0 || isOfKind(node.Args[0].Lit()))
		}
		return sh.Spend(4) && only
	})
	return only
}

// endsWithoutWaiting says whether the container ends soon after a job of its main script, which then was not its work.
func (sh *shell) endsWithoutWaiting(job *syntax.Stmt) bool {
	i := slices.Index(sh.script.stmts, job)
	isBrief := func(name string) bool {
		return programs.IsUtility(name) && !text.Among(path.Base(name), "sleep tail cat service invoke-rc.d run-parts")
	}
	return i >= 0 && i+1 < len(sh.script.stmts) && len(sh.running) == 1 && len(sh.frames) == 0 && sh.script.path != "" &&
		sh.callsOnly(isBrief, sh.script.stmts[i+1:]...)
}

// givesUp says whether stmts leave without starting anything in their place.
func givesUp(stmts []*syntax.Stmt) bool {
	name, _, _ := ending(stmts)
	return name == "exit" || name == "return"
}
