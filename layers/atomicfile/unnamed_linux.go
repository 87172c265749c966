package atomicfile

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func createUnnamed(dir string, perm os.FileMode) (*os.File, bool) {
	// Without /proc the file could never be given a name.
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return nil, false
	}
	file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, perm)
	return file, err == nil
}

func link(file *os.File, name string) error {
	self := "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
	if err := unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &os.PathError{Op: "link", Path: name, Err: err}
	}
	return nil
}
