package sandbox

import (
	"errors"
	"os/exec"
	"regexp"

	"github.com/uidready/uidready/layers/engine"
)

// ErrAdjusted says that a container could not start, and that the next one starts in another way.
var ErrAdjusted = errors.New("its settings were changed for another try")

// settings are the choices that a host may refuse. They change only when it has done so.
type settings struct {
	// runc replaces podman's default runtime, crun, which refuses some hosts, such as those with hybrid cgroups.
	runc bool
	// files and processes are ulimits. podman's own exceed the hard limits of some hosts, and then nothing starts.
	files, processes uint64
}

// leastUlimit is where lowering ends.
const leastUlimit = 1024

func defaultSettings() *settings {
	// The second counts the user's processes on the whole host, so it stays well above processLimit.
	files, processes := withinHardLimits(65536, 32768)
	return &settings{files: files, processes: processes}
}

// runc names a ulimit by its number, and crun by its name.
var (
	tooManyFiles     = regexp.MustCompile(`rlimit type 7\b|RLIMIT_NOFILE`)
	tooManyProcesses = regexp.MustCompile(`rlimit type 6\b|RLIMIT_NPROC`)
	runtimeFault     = regexp.MustCompile(`OCI runtime|crun`)
)

// adjust answers a runtime's refusal to start a container with the settings used, and reports whether others are left to try.
// An engine on another machine has hard limits of its own, and tells them in no other way.
func (e *Engine) adjust(used *settings, refusal string) bool {
	next := *used
	switch {
	case tooManyFiles.MatchString(refusal):
		next.files = min(used.files, max(used.files/2, leastUlimit))
	case tooManyProcesses.MatchString(refusal):
		next.processes = min(used.processes, max(used.processes/2, leastUlimit))
	case e.Name == engine.Podman && !e.remote:
		_, err := exec.LookPath("runc")
		next.runc = used.runc || err == nil
	}
	if next == *used {
		return false
	}
	e.settings.CompareAndSwap(used, &next) // a run beside this one may have got there first
	return true
}
