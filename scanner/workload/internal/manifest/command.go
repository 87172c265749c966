package manifest

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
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

func argvOf(container *corev1.Container) []string {
	return slices.Concat(container.Command, container.Args)
}

func commandOf(argv []string) (c command) {
	shell := slices.IndexFunc(argv, parse.IsShell)
	if shell != 0 && len(argv) > 0 { // before a shell, it is a wrapper such as env or tini
		c.calls = [][]string{argv}
	}
	if shell < 0 {
		return c
	}
	argv = argv[shell:]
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
	if !slices.ContainsFunc(argvOf(container), func(arg string) bool { return strings.Contains(arg, "chown") }) {
		return false, false
	}
	return commandOf(argvOf(container)).chown()
}

// groupWritable matches the modes of chmod that do no more than fsGroup.
var groupWritable = regexp.MustCompile(`^([0-7]{1,2}[67][0-7]|[ugoa]*\+[rwXs]+|g[=+]u)$`)

// BeyondFSGroup says what a container that only prepares permissions does that no fsGroup does, or returns "".
func BeyondFSGroup(container *corev1.Container) string {
	for _, call := range commandOf(argvOf(container)).calls {
		for i, word := range call { // find and xargs have the program among their arguments
			switch path.Base(word) {
			case "mkdir":
				return "makes directories"
			case "chmod":
				mode := slices.IndexFunc(call[i+1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
				if mode < 0 || !groupWritable.MatchString(call[i+1+mode]) {
					return "sets a mode that the program may count on"
				}
			}
		}
	}
	return ""
}

func (c command) chown() (runs, only bool) {
	only = len(c.writes) == 0
	for _, call := range c.calls {
		program := path.Base(call[0])
		if program == "find" || program == "xargs" {
			// What matters is the program that they start.
			started := slices.ContainsFunc(call, func(arg string) bool { return arg == "chown" || arg == "chmod" || arg == "chgrp" })
			runs = runs || slices.Contains(call, "chown")
			only = only && !slices.Contains(call, "-delete") && (started || program == "find" && !slices.Contains(call, "-exec"))
		}
		runs, only = runs || program == "chown", only && slices.Contains(chownCompanions, program)
	}
	return runs, runs && only
}

// Sysctls names the kernel's settings that a container's command changes.
func Sysctls(container *corev1.Container) []string { return commandOf(argvOf(container)).sysctls() }

func (c command) sysctls() (names []string) {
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
	return commandOf(argvOf(container)).rootProgram()
}

// RootHook is RootCommand for what the kubelet runs in a container, and holds a failure against it: the probes and postStart.
func RootHook(container *corev1.Container) string {
	var actions []*corev1.ExecAction
	if container.Lifecycle != nil && container.Lifecycle.PostStart != nil {
		actions = append(actions, container.Lifecycle.PostStart.Exec)
	}
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
		if probe != nil {
			actions = append(actions, probe.Exec)
		}
	}
	for _, action := range actions {
		if program := commandOf(ptr.Deref(action, corev1.ExecAction{}).Command).rootProgram(); program != "" {
			return program
		}
	}
	return ""
}

// WorksAtStart reports whether a container's postStart hook runs a command that does more than wait.
func WorksAtStart(container *corev1.Container) bool {
	if container.Lifecycle == nil || container.Lifecycle.PostStart == nil || container.Lifecycle.PostStart.Exec == nil {
		return false
	}
	c := commandOf(container.Lifecycle.PostStart.Exec.Command)
	return len(c.calls) != 1 || len(c.writes) > 0 || path.Base(c.calls[0][0]) != "sleep"
}

func (c command) rootProgram() string {
	for _, call := range c.calls {
		if programs.TakesRoot(call) {
			return path.Base(call[0])
		}
	}
	if runs, _ := c.chown(); runs {
		return "chown"
	}
	if len(c.sysctls()) > 0 {
		return "sysctl"
	}
	return ""
}
