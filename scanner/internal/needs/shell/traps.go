package shell

import (
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/shell/options"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// trap keeps the two traps that spring without a signal.
func (sh *shell) trap(args []string) status {
	o := options.Leading(args[1:], "")
	action, conditions := o.Operand(0), o.After(1)
	if len(o.Operands) == 1 {
		action, conditions = "-", o.Operands
	}
	for _, condition := range conditions {
		switch name := strings.ToUpper(condition); {
		case name == "EXIT" || name == "0":
			sh.onExit = nil
			if action != "-" && text.Known(action) {
				sh.onExit = &exitTrap{action, sh.Here}
			}
		case name == "ERR" && sh.dialect != dash:
			stmts := sh.parse("", action).stmts
			last, operands, _ := ending(stmts)
			sh.diesOnError, sh.quitsOnError = sh.dies(stmts), last == "exit" && len(operands) > 0 && operands[0].Lit() == "0"
		}
	}
	return success
}

// exitsOnError says whether a failing command ends the script, by set -e or by a trap that exits.
func (sh *shell) exitsOnError() bool {
	return !sh.tested && sh.options["errexit"] || sh.diesOnError && sh.trapsErrors()
}

// trapsErrors says whether a failure here would spring an ERR trap.
func (sh *shell) trapsErrors() bool {
	return !sh.tested && (len(sh.frames) == 0 || sh.options["errtrace"])
}

// exitTrap is the text of an EXIT trap, and where it was set.
type exitTrap struct {
	action string
	place  report.Evidence
}

// runExitTrap runs the EXIT trap. Only under set -e does a failure in it change the script's status.
func (sh *shell) runExitTrap(result status) {
	trap := sh.onExit
	if trap == nil || sh.flow.kind == replaced {
		return
	}
	sh.onExit, sh.Here, sh.flow, sh.last = nil, trap.place, flow{}, result
	// After a program that may be a server, this is the cleanup of a container that is being stopped.
	if sh.StartedProgram || sh.Sleeps > 0 {
		sh.Limit = min(sh.Limit, startup.Possible)
	}
	sh.Within(process.Ignored, func() status { return sh.evaluate(sh.parse("", trap.action)) })
}
