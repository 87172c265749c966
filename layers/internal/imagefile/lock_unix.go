//go:build unix

package imagefile

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// lockLayout keeps other writers out until the result is closed. It locks the directory itself, so it leaves no file.
func lockLayout(dir string) (io.Closer, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		// Some network file systems cannot lock a directory. A single writer must still work there.
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); !errors.Is(err, syscall.EINTR) {
			return file, nil
		}
	}
}
