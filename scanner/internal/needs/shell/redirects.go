package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/programs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

// redirected runs the command of a statement with its redirections in place.
func (sh *shell) redirected(stmt *syntax.Stmt) status {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	sh.at(stmt)
	sh.seen = seen{}
	var args []string
	if isCall {
		args = sh.arguments(call.Args)
	}
	seen, here := sh.seen, sh.Here
	stdin, stdout, silenced := sh.Stdin, sh.Stdout, sh.Silenced
	var files []func()
	defer func() {
		for _, flush := range files {
			flush()
		}
		sh.Stdin, sh.Stdout, sh.Silenced = stdin, stdout, silenced
	}()
	for _, r := range stmt.Redirs {
		if !isCall {
			sh.at(r)
		}
		at := sh.Handling
		// A shell other than bash exits when the redirection of a special builtin fails.
		if len(args) > 0 && text.Among(args[0], "exec : eval") && sh.dialect != bash {
			at = process.Fatal
		}
		result := sh.Within(at, func() status { return sh.redirect(r, &files) })
		if result.OK == text.No {
			if at == process.Fatal && sh.ParentHandling < process.Checked {
				sh.flow.kind = exiting
			}
			return sh.notRun(args, result)
		}
	}
	sh.seen, sh.Here = seen, here
	if isCall {
		return sh.simple(call.Assigns, args)
	}
	return sh.command(stmt.Cmd)
}

// arguments expands the words of a command. What a test substitutes is handled by that test.
func (sh *shell) arguments(words []*syntax.Word) (args []string) {
	at := sh.Handling
	if len(words) > 0 && text.Among(words[0].Lit(), "[ test") {
		at = min(at, process.Handled)
	}
	sh.Within(at, func() status {
		args = sh.fields(words)
		return success
	})
	return args
}

func (sh *shell) redirect(r *syntax.Redirect, files *[]func()) status {
	fd := ""
	if r.N != nil {
		fd = r.N.Value
	}
	feed := func(content string) {
		if fd == "" || fd == "0" {
			sh.Stdin = &process.Input{Rest: content}
		}
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		feed(sh.document(r))
		return success
	case syntax.WordHdoc:
		feed(sh.literal(r.Word) + "\n")
		return success
	case syntax.DplIn:
		feed(unknown)
		return success
	}
	target := sh.literal(r.Word)
	if r.Op == syntax.RdrIn {
		content, result := sh.Read(target)
		feed(content)
		return result
	}
	both := r.Op == syntax.RdrAll || r.Op == syntax.AppAll
	isStdout := both || fd == "1" || fd == "" && r.Op != syntax.RdrInOut
	if target == "/dev/null" && (both || fd == "2") || r.Op == syntax.DplOut && fd == "2" && sh.Stdout.Discarded {
		sh.Silenced = true
	}
	if target == "/dev/stdout" || r.Op == syntax.DplOut && target == "1" {
		return success
	}
	out := &process.Output{Discarded: target == "/dev/null"}
	if isStdout {
		sh.Stdout = out
	}
	if r.Op == syntax.DplOut && (!text.Known(target) || strings.Trim(target, "0123456789-") == "") {
		return success
	}
	appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut
	fill, result := sh.Open(target, appends, sh.options["noclobber"])
	*files = append(*files, func() { fill(out.String()) })
	return result
}

func (sh *shell) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	content := r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		sh.Within(min(sh.Handling, process.Ignored), func() status {
			content = flatten(sh.pieces(r.Hdoc.Parts, inDocument), nil)
			return success
		})
	}
	if r.Op != syntax.DashHdoc || !sh.Spend(len(content)) {
		return content
	}
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\t")
	}
	return strings.Join(lines, "\n")
}

// notRun deals with a command whose redirection failed.
func (sh *shell) notRun(args []string, result status) status {
	if len(args) == 0 {
		return result
	}
	if _, isFunction := sh.funcs[args[0]]; isFunction || builtin(args[0]) != nil && (args[0] != "exec" || len(args) == 1) {
		return result
	}
	return programs.NotRun(&sh.Process, args, result)
}
