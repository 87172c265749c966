package manifest

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/parse"
	"github.com/uidready/uidready/scanner/internal/needs/shell/programs"
	"github.com/uidready/uidready/scanner/internal/platform"
)

// command is what a container's manifest says that it runs. It serves where the image is not at hand.
type command struct {
	calls [][]string
	// writes are the files into which it redirects output.
	writes []string
}

func commandOf(container *corev1.Container) (c command) {
	argv := slices.Concat(container.Command, container.Args)
	if len(argv) == 0 {
		return c
	}
	if !parse.IsShell(argv[0]) {
		return command{calls: [][]string{argv}}
	}
	flag := slices.IndexFunc(argv, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
	})
	if flag < 0 || flag+1 == len(argv) {
		return c
	}
	stmts, complete := parse.Statements(argv[flag+1], syntax.LangBash)
	if !complete {
		return c
	}
	syntax.Walk(&syntax.File{Stmts: stmts}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			if file := literalStart(node.Word.Parts); node.Op != syntax.DplOut && file != "/dev/null" {
				c.writes = append(c.writes, file)
			}
		case *syntax.CallExpr:
			var call []string
			for _, word := range node.Args {
				call = append(call, literalStart(word.Parts))
			}
			if len(call) > 1 && call[0] == "exec" {
				call = call[1:]
			}
			if len(call) > 0 {
				c.calls = append(c.calls, call)
			}
		}
		return true
	})
	return c
}

// literalStart returns a word up to its first expansion.
func literalStart(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			return text + literalStart(part.Parts)
		default:
			return text
		}
	}
	return text
}

// chownCompanions are the commands that go with chown in a container that only prepares a volume.
var chownCompanions = strings.Fields("chown chgrp chmod mkdir find xargs id cut ls echo printf set true : exit test [")

// Chown reports whether a container's command runs chown, and whether preparing permissions is all that it does.
func Chown(container *corev1.Container) (runs, only bool) {
	if !slices.ContainsFunc(slices.Concat(container.Command, container.Args), func(arg string) bool { return strings.Contains(arg, "chown") }) {
		return false, false
	}
	c := commandOf(container)
	only = len(c.writes) == 0
	for _, call := range c.calls {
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

// Sysctls names the kernel's settings that a container's command changes.
func Sysctls(container *corev1.Container) (names []string) {
	c := commandOf(container)
	for _, call := range c.calls {
		if path.Base(call[0]) == "sysctl" {
			names = append(names, programs.SysctlsOf(call)...)
		}
	}
	for _, file := range c.writes {
		if name := platform.SysctlAt(file); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// RootCommand names a program in a container's command that only root may run, or returns "".
func RootCommand(container *corev1.Container) string {
	for _, call := range commandOf(container).calls {
		if programs.TakesRoot(call) {
			return path.Base(call[0])
		}
	}
	if runs, _ := Chown(container); runs {
		return "chown"
	}
	if len(Sysctls(container)) > 0 {
		return "sysctl"
	}
	return ""
}
