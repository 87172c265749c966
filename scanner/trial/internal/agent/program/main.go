//go:build linux && (amd64 || arm64)

// Command program is the agent that verify puts into a container. It needs nothing from the image.
//
//	agent                          answers requests on standard input
//	agent trace NAMES COMMAND...   runs a command, and prints the system calls that it is denied
//
// NAMES are entries of "/", separated by slashes, whose absence is reported too.
// After a change here or in package wire, run "make agent".
package main

import (
	"os"
	"runtime"
)

// A seccomp filter and ptrace both belong to one thread.
func init() { runtime.LockOSThread() }

func main() {
	switch args := os.Args[1:]; {
	case len(args) > 2 && args[0] == "trace":
		os.Exit(startTraced(args[1], args[2:]))
	case len(args) == 2 && args[0] == "tracer":
		traceParent(args[1])
	default:
		serve()
	}
}
