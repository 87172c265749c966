//go:build unix

package sandbox

import "golang.org/x/sys/unix"

// withinHardLimits lowers the limits on open files and processes to what this process could pass on.
func withinHardLimits(files, processes uint64) (uint64, uint64) {
	return within(unix.RLIMIT_NOFILE, files), within(unix.RLIMIT_NPROC, processes)
}

func within(resource int, wanted uint64) uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return wanted
	}
	return min(wanted, limit.Max)
}
