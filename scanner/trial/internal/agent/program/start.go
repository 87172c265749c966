//go:build linux && (amd64 || arm64)

package main

import (
	"os"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// startTraced becomes the command, with a child as its tracer. So the command stays the container's first process,
// which init systems insist on. It returns only if that fails, with a shell's status.
func startTraced(names string, command []string) int {
	if err := attachTracer(names); err != nil {
		emit(wire.Event{Action: wire.Impossible, Errno: err.Error()})
		return 125
	}
	emit(wire.Event{Action: wire.Started})
	candidates := []string{command[0]}
	if !strings.Contains(command[0], "/") {
		candidates = nil
		for dir := range strings.SplitSeq(os.Getenv("PATH"), ":") {
			candidates = append(candidates, dir+"/"+command[0])
		}
	}
	for _, file := range candidates {
		_ = syscall.Exec(file, command, os.Environ()) // the tracer reports a refusal
	}
	return 127
}

func attachTracer(names string) error {
	var ready [2]int
	if err := unix.Pipe2(ready[:], unix.O_CLOEXEC); err != nil {
		return err
	}
	_ = unix.Prctl(unix.PR_SET_PTRACER, unix.PR_SET_PTRACER_ANY, 0, 0, 0) // it fails where there is no Yama to ask
	// A session of its own keeps the signals for the command's group away from it.
	attributes := &syscall.ProcAttr{Dir: "/", Files: []uintptr{uintptr(ready[1]), 1}, Sys: &syscall.SysProcAttr{Setsid: true}}
	if _, err := syscall.ForkExec("/proc/self/exe", []string{wire.Path, "tracer", names}, attributes); err != nil {
		return err
	}
	_ = unix.Close(ready[1])
	errno := []byte{byte(unix.ESRCH)}
	if _, _ = os.NewFile(uintptr(ready[0]), "").Read(errno); errno[0] != 0 {
		return unix.Errno(errno[0])
	}
	return installFilter()
}

// installFilter makes the calls of interest stop for the tracer. All others run at full speed.
func installFilter() error {
	const (
		load, ifEqual, answer  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		numberField, archField = 0, 4
	)
	filter := []unix.SockFilter{
		{Code: load, K: archField}, {Code: ifEqual, K: auditArch, Jt: 1}, {Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: load, K: numberField},
	}
	for number := range calls {
		filter = append(filter, unix.SockFilter{Code: ifEqual, K: uint32(number), Jf: 1}, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_TRACE})
	}
	filter = append(filter, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW})
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}

func emit(event wire.Event) { _, _ = unix.Write(1, []byte(event.Line())) }
