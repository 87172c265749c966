package manifest

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
)

// chownCompanions are the commands that go with chown in a container that only prepares a volume.
var chownCompanions = strings.Fields("chown chgrp chmod mkdir find xargs id cut ls echo printf set true : exit test [")

// Chown reports whether a container's command runs chown, and whether preparing permissions is all that it does.
func Chown(container *corev1.Container) (runs, only bool) {
	argv := slices.Concat(container.Command, container.Args)
	if !slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "chown") }) {
		return false, false
	}
	calls, writes := [][]string{argv}, false
	if parse.IsShell(argv[0]) {
		flag := slices.IndexFunc(argv, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		})
		if flag < 0 || flag+1 == len(argv) {
			return false, false
		}
		calls, writes = callsOf(argv[flag+1])
	}
	only = !writes
	for _, call := range calls {
		program := path.Base(call[0])
		if program == "find" || program == "xargs" {
			// What matters is the program that they start.
			started := slices.ContainsFunc(call, func(arg string) bool { return arg == "chown" || arg == "chmod" || arg == "chgrp" })
			runs = runs || slices.Contains(call, "chown")
			only = only && (started || program == "find" && !slices.Contains(call, "-exec") && !slices.Contains(call, "-delete"))
		}
		runs, only = runs || program == "chown", only && slices.Contains(chownCompanions, program)
	}
	return runs, runs && only
}

// callsOf lists the commands of a script, and whether it redirects output into a file.
func callsOf(script string) (calls [][]string, writes bool) {
	stmts, complete := parse.Statements(script, syntax.LangBash)
	if !complete {
		return nil, false
	}
	syntax.Walk(&syntax.File{Stmts: stmts}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			writes = writes || node.Op != syntax.DplOut && node.Word.Lit() != "/dev/null"
		case *syntax.CallExpr:
			var call []string
			for _, word := range node.Args {
				call = append(call, word.Lit())
			}
			if len(call) > 0 {
				calls = append(calls, call)
			}
		}
		return true
	})
	return calls, writes
}
