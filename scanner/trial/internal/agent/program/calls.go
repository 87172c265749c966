//go:build linux && (amd64 || arm64)

package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

// call is a system call on a path, a port or an identity.
type call struct {
	name     string
	describe describer
}

// describer says what a call asked for, and of which paths or port.
type describer func(process) (wire.Action, []string)

// none is the position of an argument that a call does not have.
const none = -1

// calls holds those that every architecture has.
var calls = map[uint64]call{
	unix.SYS_OPENAT:     {"open", opens(0, 1, 2)},
	unix.SYS_OPENAT2:    {"open", opensHow},
	unix.SYS_TRUNCATE:   {"truncate", onPath(wire.Write, none, 0)},
	unix.SYS_MKDIRAT:    {"mkdir", makesDir(0, 1, 2)},
	unix.SYS_MKNODAT:    {"mknod", onPath(wire.WriteNew, 0, 1)},
	unix.SYS_SYMLINKAT:  {"symlink", onPath(wire.WriteNew, 1, 2)},
	unix.SYS_LINKAT:     {"link", onPath(wire.WriteNew, 2, 3)},
	unix.SYS_UNLINKAT:   {"unlink", onPath(wire.Replace, 0, 1)},
	unix.SYS_RENAMEAT:   {"rename", renames(0, 1, 2, 3)},
	unix.SYS_RENAMEAT2:  {"rename", renames(0, 1, 2, 3)},
	unix.SYS_FCHMOD:     {"chmod", onPath(wire.Own, 0, none)},
	unix.SYS_FCHMODAT:   {"chmod", onPath(wire.Own, 0, 1)},
	unix.SYS_FCHMODAT2:  {"chmod", onPath(wire.Own, 0, 1)},
	unix.SYS_UTIMENSAT:  {"utimes", onPath(wire.Own, 0, 1)},
	unix.SYS_FCHOWN:     {"chown", chowns(0, none, 1)},
	unix.SYS_FCHOWNAT:   {"chown", chowns(0, 1, 2)},
	unix.SYS_FACCESSAT:  {"access", tests(0, 1, 2)},
	unix.SYS_FACCESSAT2: {"access", tests(0, 1, 2)},
	unix.SYS_NEWFSTATAT: {"stat", onPath(wire.Search, 0, 1)},
	unix.SYS_STATX:      {"stat", onPath(wire.Search, 0, 1)},
	unix.SYS_CHDIR:      {"chdir", onPath(wire.Search, none, 0)},
	unix.SYS_EXECVE:     {"execve", onPath(wire.Execute, none, 0)},
	unix.SYS_EXECVEAT:   {"execve", onPath(wire.Execute, 0, 1)},
	unix.SYS_BIND:       {"bind", binds},
	unix.SYS_SETUID:     {"setuid", only(wire.Switch)},
	unix.SYS_SETGID:     {"setgid", only(wire.Switch)},
	unix.SYS_SETREUID:   {"setreuid", only(wire.Switch)},
	unix.SYS_SETREGID:   {"setregid", only(wire.Switch)},
	unix.SYS_SETRESUID:  {"setresuid", only(wire.Switch)},
	unix.SYS_SETRESGID:  {"setresgid", only(wire.Switch)},
	unix.SYS_SETGROUPS:  {"setgroups", only(wire.Switch)},
	unix.SYS_CAPSET:     {"capset", only(wire.Administer)},
	unix.SYS_CHROOT:     {"chroot", only(wire.Administer)},
	unix.SYS_SOCKET:     {"socket", only(wire.Administer)},
}

func only(action wire.Action) describer {
	return func(process) (wire.Action, []string) { return action, []string{""} }
}

func onPath(action wire.Action, dir, name int) describer {
	return func(p process) (wire.Action, []string) { return action, []string{p.path(dir, name)} }
}

func opens(dir, name, flags int) describer {
	return func(p process) (wire.Action, []string) {
		action := wire.Read
		switch set := p.args[flags]; {
		case set&unix.O_PATH != 0:
			action = wire.Search
		case set&unix.O_CREAT != 0 && set&unix.O_EXCL != 0:
			action = wire.WriteNew
		case set&(unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT) != 0:
			action = wire.Write
		}
		return onPath(action, dir, name)(p)
	}
}

// opensHow reads openat2, whose flags come first in a struct.
func opensHow(p process) (wire.Action, []string) {
	if how := p.memory(p.args[2], 8, false); len(how) == 8 {
		p.args[2] = binary.NativeEndian.Uint64(how)
	}
	return opens(0, 1, 2)(p)
}

func makesDir(dir, name, mode int) describer {
	return func(p process) (wire.Action, []string) {
		if p.args[mode]&0o077 == 0 {
			return onPath(wire.MakePrivateDir, dir, name)(p)
		}
		return onPath(wire.MakeDir, dir, name)(p)
	}
}

func renames(fromDir, from, toDir, to int) describer {
	return func(p process) (wire.Action, []string) {
		return wire.Replace, []string{p.path(fromDir, from), p.path(toDir, to)}
	}
}

func chowns(dir, name, owner int) describer {
	return func(p process) (wire.Action, []string) {
		if uid := int32(p.args[owner]); uid != -1 && int(uid) != os.Getuid() {
			return onPath(wire.GiveAway, dir, name)(p)
		}
		return onPath(wire.Own, dir, name)(p)
	}
}

func tests(dir, name, mode int) describer {
	return func(p process) (wire.Action, []string) {
		action := wire.Search
		switch asked := p.args[mode]; {
		case asked&unix.W_OK != 0:
			action = wire.Write
		case asked&unix.R_OK != 0:
			action = wire.Read
		case asked&unix.X_OK != 0:
			action = wire.Execute
		}
		return onPath(action, dir, name)(p)
	}
}

func binds(p process) (wire.Action, []string) {
	address := p.memory(p.args[1], min(int(uint32(p.args[2])), unix.SizeofSockaddrUnix), false)
	if len(address) < 4 {
		return wire.Listen, nil
	}
	switch binary.NativeEndian.Uint16(address) {
	case unix.AF_INET, unix.AF_INET6:
		return wire.Listen, []string{strconv.Itoa(int(binary.BigEndian.Uint16(address[2:])))}
	case unix.AF_UNIX:
		name, _, _ := bytes.Cut(address[2:max(2, min(len(address), int(uint32(p.args[2]))))], []byte{0})
		return wire.WriteNew, []string{p.absolute(none, string(name))}
	}
	return wire.Listen, nil
}
