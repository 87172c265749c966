package main

import (
	"maps"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
)

const auditArch = unix.AUDIT_ARCH_X86_64

// amd64 still has the calls that take no directory.
func init() {
	maps.Copy(calls, map[uint64]call{
		unix.SYS_OPEN:    {"open", opens(none, 0, 1)},
		unix.SYS_CREAT:   {"open", onPath(wire.Write, none, 0)},
		unix.SYS_MKDIR:   {"mkdir", makesDir(none, 0, 1)},
		unix.SYS_MKNOD:   {"mknod", onPath(wire.WriteNew, none, 0)},
		unix.SYS_SYMLINK: {"symlink", onPath(wire.WriteNew, none, 1)},
		unix.SYS_LINK:    {"link", onPath(wire.WriteNew, none, 1)},
		unix.SYS_UNLINK:  {"unlink", onPath(wire.Replace, none, 0)},
		unix.SYS_RMDIR:   {"rmdir", onPath(wire.Replace, none, 0)},
		unix.SYS_RENAME:  {"rename", renames(none, 0, none, 1)},
		unix.SYS_CHMOD:   {"chmod", onPath(wire.Own, none, 0)},
		unix.SYS_UTIME:   {"utimes", onPath(wire.Own, none, 0)},
		unix.SYS_UTIMES:  {"utimes", onPath(wire.Own, none, 0)},
		unix.SYS_CHOWN:   {"chown", chowns(none, 0, 1)},
		unix.SYS_LCHOWN:  {"chown", chowns(none, 0, 1)},
		unix.SYS_ACCESS:  {"access", tests(none, 0, 1)},
		unix.SYS_STAT:    {"stat", onPath(wire.Search, none, 0)},
		unix.SYS_LSTAT:   {"stat", onPath(wire.Search, none, 0)},
	})
}
