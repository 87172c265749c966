package engine

import (
	"os/exec"
	"syscall"
)

// shieldFromTerminal keeps Ctrl-C from the client, which would leave its work half done. We stop it ourselves.
func shieldFromTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// withinHardLimits changes nothing: the engine runs on another machine.
func withinHardLimits(files, processes uint64) (uint64, uint64) { return files, processes }
