package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestNeedsRoot(t *testing.T) {
	data := []ti.Entry{ti.Dir("/data", 0o775)}
	root := scanner.Options{Pod: report.Pod{UID: new(int64(0)), Capabilities: []string{"CHOWN", "SETUID", "SETGID"}}}
	scantest.Run(t, scantest.Rule("needs-root"), []scantest.Case{
		{Name: "switches user", Script: "su app -c true", Want: []string{"error needs-root"}},
		{Name: "gives away what it made", Files: data, Script: "touch /data/f; chown app /data/f", Want: []string{"error needs-root"}},
		{Name: "behind a root test", Files: data, Script: `if [ "$(id -u)" = 0 ]; then chown app /data; fi`},
		{Name: "the pod runs as root", Files: data, Script: "chown app /data; su app -c true", Options: root},
	}...)
}
