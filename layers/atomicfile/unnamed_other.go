//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

func createUnnamed(string, os.FileMode) (*os.File, bool) { return nil, false }

func link(*os.File, string) error { return errors.ErrUnsupported }
