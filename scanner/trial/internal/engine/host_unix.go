//go:build unix

package engine

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// shieldFromTerminal keeps Ctrl-C from the client, which would leave its work half done. We stop it ourselves.
func shieldFromTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// withinHardLimits lowers the limits on open files and processes to what this process could pass on.
func withinHardLimits(files, processes uint64) (uint64, uint64) {
	return within(unix.RLIMIT_NOFILE, files), within(unix.RLIMIT_NPROC, processes)
}

func within(resource int, wanted uint64) uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return wanted
	}
	return min(wanted, limit.Max)
}
