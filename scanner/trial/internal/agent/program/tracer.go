//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

const (
	maxEvents = 5000
	// maxPath keeps an event within one write to a pipe, which the kernel does not split.
	maxPath = 1024
)

// syscallInfo is the kernel's ptrace_syscall_info. At the end of a call, number holds its result.
type syscallInfo struct {
	_      [24]byte
	number uint64
	args   [6]uint64
	_      uint64
}

type tracer struct {
	// missed are the entries of "/" whose absence is reported.
	missed []string
	// pending holds the call that each thread is in, and latest the last event of each process.
	pending map[int]syscallInfo
	latest  map[int]wire.Event
	// looked holds the paths that were only looked for, as a search of PATH does again and again.
	looked map[string]bool
	events int
}

// traceParent traces the process that started it, and all that this starts. Its standard input is a pipe for the outcome.
func traceParent(names string) {
	const options = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD |
		unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE
	errno := ptrace(unix.PTRACE_SEIZE, os.Getppid(), 0, options)
	if _, _ = unix.Write(0, []byte{byte(errno)}); errno != 0 {
		return
	}
	t := tracer{missed: strings.Split(names, "/"), pending: map[int]syscallInfo{}, latest: map[int]wire.Event{}, looked: map[string]bool{}}
	for {
		var status unix.WaitStatus
		switch tid, err := unix.Wait4(-1, &status, unix.WALL, nil); {
		case err == unix.EINTR:
		case err != nil:
			return
		case status.Stopped():
			t.stopped(tid, status)
		default:
			if _, wasDenied := t.latest[tid]; wasDenied && status.ExitStatus() == 0 {
				t.emit(wire.Event{Action: wire.Succeeded, PID: tid})
			} else if wasDenied && status.Signal() != unix.SIGTERM {
				t.emit(wire.Event{Action: wire.Failed, PID: tid})
			}
			delete(t.latest, tid)
			delete(t.pending, tid)
		}
	}
}

func ptrace(request, tid int, address, data uintptr) unix.Errno {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), address, data, 0, 0)
	return errno
}

// stopped handles one stop of a thread, and lets it go on.
func (t *tracer) stopped(tid int, status unix.WaitStatus) {
	request, passOn := unix.PTRACE_CONT, unix.Signal(0)
	switch signal, event := status.StopSignal(), int(status>>16); {
	case event == unix.PTRACE_EVENT_SECCOMP:
		t.pending[tid], request = t.info(tid), unix.PTRACE_SYSCALL
	case signal == unix.SIGTRAP|0x80:
		t.finished(tid, t.pending[tid], unix.Errno(-t.info(tid).number))
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		request = unix.PTRACE_LISTEN // it was told to stop, and stays so
	case event == 0:
		passOn = signal
	}
	_ = ptrace(request, tid, 0, uintptr(passOn)) // it may just have been killed
}

func (t *tracer) info(tid int) (info syscallInfo) {
	_, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(tid), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno == unix.EIO { // before Linux 5.3
		t.emit(wire.Event{Action: wire.Impossible, Errno: "the kernel is too old"})
	}
	return info
}

var errnos = map[unix.Errno]string{unix.EACCES: "EACCES", unix.EPERM: "EPERM", unix.EROFS: "EROFS", unix.ENOENT: "ENOENT"}

// finished reports a call that was denied.
func (t *tracer) finished(tid int, entry syscallInfo, errno unix.Errno) {
	c, known := calls[entry.number]
	if !known || errnos[errno] == "" || errno == unix.ENOENT && t.missed[0] == "" {
		return
	}
	p := process{tid, entry.args}
	action, subjects := c.describe(p)
	for _, subject := range subjects {
		top, _, _ := strings.Cut(strings.TrimLeft(subject, "/"), "/")
		if errno == unix.ENOENT && !slices.Contains(t.missed, top) || action == wire.Search && t.looked[subject] {
			continue
		}
		if action == wire.Search && t.events < maxEvents {
			t.looked[subject] = true
		}
		event := wire.Event{Action: action, PID: p.id(), Call: c.name, Errno: errnos[errno], Subject: subject}
		event.Program = strings.TrimSpace(procFile(event.PID, "comm"))
		if t.latest[event.PID] != event {
			t.latest[event.PID] = event
			t.emit(event)
		}
	}
}

func (t *tracer) emit(event wire.Event) {
	if t.events++; t.events < maxEvents {
		emit(event)
	} else if t.events == maxEvents {
		emit(wire.Event{Action: wire.Overflowed})
	}
}

// process is a stopped thread, with the arguments of its call.
type process struct {
	tid  int
	args [6]uint64
}

func procPath(tid int, name string) string { return "/proc/" + strconv.Itoa(tid) + "/" + name }

func procFile(tid int, name string) string {
	content, _ := os.ReadFile(procPath(tid, name))
	return string(content)
}

func (p process) id() int {
	_, rest, _ := strings.Cut(procFile(p.tid, "status"), "Tgid:\t")
	number, _, _ := strings.Cut(rest, "\n")
	id, _ := strconv.Atoi(number)
	return id
}

// memory reads up to size bytes. It stops after a word with a zero byte if that is to end them.
func (p process) memory(address uint64, size int, untilZero bool) (data []byte) {
	for word := make([]byte, 8); len(data) < size; {
		n, _ := unix.PtracePeekData(p.tid, uintptr(address)+uintptr(len(data)), word)
		if data = append(data, word[:n]...); n < len(word) || untilZero && bytes.IndexByte(word, 0) >= 0 {
			break
		}
	}
	return data
}

// path joins the name in one argument to the directory in another. A negative position stands for none of it.
// The result is "" where the process may not be looked into.
func (p process) path(dirAt, nameAt int) string {
	name := ""
	if nameAt >= 0 && p.args[nameAt] != 0 {
		text, _, whole := bytes.Cut(p.memory(p.args[nameAt], maxPath, true), []byte{0})
		if name = string(text); !whole {
			return ""
		}
	}
	return p.absolute(dirAt, name)
}

func (p process) absolute(dirAt int, name string) string {
	link := "cwd"
	if fd, ok := strings.CutPrefix(name, "/proc/self/fd/"); ok { // how glibc changes a mode without following links
		link, name = "fd/"+fd, ""
	} else if strings.HasPrefix(name, "/") {
		return name
	} else if dirAt >= 0 && int32(p.args[dirAt]) != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(int32(p.args[dirAt])))
	}
	dir, _ := os.Readlink(procPath(p.tid, link))
	switch {
	case !strings.HasPrefix(dir, "/") || len(dir) > maxPath:
		return ""
	case name == "":
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}
