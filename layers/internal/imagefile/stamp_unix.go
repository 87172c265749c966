//go:build unix

package imagefile

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf names a file in its present state. Every write moves the time of change, and no user can set that back.
func stampOf(file *os.File) string {
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) != nil {
		return ""
	}
	// Until the file system's clock has ticked, another write would leave the same time.
	changed, tick := time.Unix(stat.Ctim.Unix()), 50*time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(changed) < tick {
		return ""
	}
	return fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Mtim.Nano(), changed.UnixNano())
}
