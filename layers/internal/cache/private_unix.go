//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"
)

// readFlags keep a FIFO or link that someone put in the cache from blocking or misleading us.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOFOLLOW

// isPrivate tells that no other user can have written the file, and so chosen a verdict.
func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode()&0o022 == 0
}
