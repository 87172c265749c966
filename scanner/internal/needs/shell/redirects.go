package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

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
	seen, here := sh.seen, sh.here
	stdin, stdout, silenced := sh.stdin, sh.stdout, sh.silenced
	var files []func()
	defer func() {
		for _, flush := range files {
			flush()
		}
		sh.stdin, sh.stdout, sh.silenced = stdin, stdout, silenced
	}()
	for _, r := range stmt.Redirs {
		if !isCall {
			sh.at(r)
		}
		at := sh.stakes
		// A shell other than bash exits when the redirection of a special builtin fails.
		if len(args) > 0 && among(args[0], "exec : eval") && sh.dialect != bash {
			at = fatal
		}
		result := sh.within(at, func() status { return sh.redirect(r, &files) })
		if result.ok == text.No {
			if at == fatal && sh.outer < checked {
				sh.flow.kind = exiting
			}
			return sh.notRun(args, result)
		}
	}
	sh.seen, sh.here = seen, here
	if isCall {
		return sh.simple(call.Assigns, args)
	}
	return sh.command(stmt.Cmd)
}

// arguments expands the words of a command. What a test substitutes is handled by that test.
func (sh *shell) arguments(words []*syntax.Word) (args []string) {
	at := sh.stakes
	if len(words) > 0 && among(words[0].Lit(), "[ test") {
		at = min(at, handled)
	}
	sh.within(at, func() status {
		args = sh.fields(words)
		return success
	})
	return args
}

// notRun deals with a command whose redirection failed. A program that never starts does not do its work.
func (sh *shell) notRun(args []string, result status) status {
	if len(args) > 0 && sh.atStake() >= ignored && sh.isProgram(args) {
		for _, c := range result.causes {
			c.raise(sh.programLevel())
		}
	}
	return result
}

func (sh *shell) redirect(r *syntax.Redirect, files *[]func()) status {
	fd := ""
	if r.N != nil {
		fd = r.N.Value
	}
	feed := func(content string) {
		if fd == "" || fd == "0" {
			sh.stdin = &input{content}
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
		content, result := sh.read(target)
		feed(content)
		return result
	}
	both := r.Op == syntax.RdrAll || r.Op == syntax.AppAll
	isStdout := both || fd == "1" || fd == "" && r.Op != syntax.RdrInOut
	if target == "/dev/null" && (both || fd == "2") || r.Op == syntax.DplOut && fd == "2" && sh.stdout.discarded {
		sh.silenced = true
	}
	if target == "/dev/stdout" || r.Op == syntax.DplOut && target == "1" {
		return success
	}
	out := &output{discarded: target == "/dev/null"}
	if isStdout {
		sh.stdout = out
	}
	if r.Op == syntax.DplOut && (!known(target) || strings.Trim(target, "0123456789-") == "") {
		return success
	}
	appends := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut
	fill, result := sh.open(target, appends)
	*files = append(*files, func() { fill(out.String()) })
	return result
}

func (sh *shell) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	content := r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		sh.within(min(sh.stakes, ignored), func() status {
			content = flatten(sh.pieces(r.Hdoc.Parts, inDocument), nil)
			return success
		})
	}
	if r.Op != syntax.DashHdoc || !sh.spend(len(content)) {
		return content
	}
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, "\t")
	}
	return strings.Join(lines, "\n")
}
