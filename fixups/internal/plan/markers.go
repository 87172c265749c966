package plan

import (
	"bytes"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/report"
)

// chores are what a script does to have a path in place. Skipping them costs nothing once the path is there.
var chores = []string{"mkdir", "touch", "install", "chown", "chgrp", "chmod", "echo", "printf", "log", ":", "true", "rm"}

// startTestsFor reports whether a script that makes a path also decides by its absence what work to do,
// as a first start does. Such a path must not be made ahead of the script.
func (p *Plan) startTestsFor(name string, evidence []report.Evidence) bool {
	return slices.ContainsFunc(evidence, func(e report.Evidence) bool {
		script := p.Tree.Lookup(e.Source)
		if script == nil || !strings.HasPrefix(e.Source, "/") {
			return false
		}
		spellings := append(strings.Fields(bare(strings.NewReplacer(">", " ", ";", " ").Replace(e.Text))), name)
		return branchesOn(script.Kept, spellings)
	})
}

// bare drops the quotes and braces by which two spellings of one word may differ.
func bare(word string) string {
	return strings.NewReplacer(`"`, "", `'`, "", "{", "", "}", "").Replace(word)
}

func branchesOn(script []byte, spellings []string) bool {
	file, err := syntax.NewParser().Parse(bytes.NewReader(script), "")
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.IfClause:
			tested := slices.ContainsFunc(node.Cond, func(s *syntax.Stmt) bool { return testsExistence(s, spellings) })
			if tested && (slices.ContainsFunc(node.Then, doesWork) || node.Else != nil && slices.ContainsFunc(node.Else.Then, doesWork)) {
				return true
			}
		case *syntax.BinaryCmd:
			if (node.Op == syntax.AndStmt || node.Op == syntax.OrStmt) && testsExistence(node.X, spellings) && doesWork(node.Y) {
				return true
			}
		}
	}
	return false
}

func testsExistence(stmt *syntax.Stmt, spellings []string) bool {
	var text strings.Builder
	if syntax.NewPrinter().Print(&text, stmt) != nil {
		return false
	}
	words := strings.Fields(bare(text.String()))
	if !slices.ContainsFunc(words, func(word string) bool { return word == "[" || word == "[[" || word == "test" }) {
		return false
	}
	for i := 1; i < len(words); i++ {
		if slices.Contains([]string{"-e", "-f", "-d"}, words[i-1]) && slices.Contains(spellings, words[i]) {
			return true
		}
	}
	return false
}

func doesWork(stmt *syntax.Stmt) bool {
	for node := range syntax.Preorder(stmt) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Args) > 0 && !slices.Contains(chores, node.Args[0].Lit()) {
				return true
			}
		case *syntax.Redirect:
			if (node.Op == syntax.RdrOut || node.Op == syntax.AppOut) && !strings.HasPrefix(node.Word.Lit(), "/dev/") {
				return true
			}
		}
	}
	return false
}
