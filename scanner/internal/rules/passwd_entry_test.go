package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestPasswdEntry(t *testing.T) {
	passwd := func(mode int64, content string) []ti.Entry { return []ti.Entry{ti.File("/etc/passwd", mode, content)} }
	warning := []string{"warning passwd-entry /etc/passwd"}
	scantest.Run(t, scantest.Rule("passwd-entry"), []scantest.Case{
		{Name: "injected", Script: "whoami"},
		{Name: "missing", Files: []ti.Entry{ti.Whiteout("/etc/passwd")}, Want: warning},
		{Name: "empty", Files: passwd(0o644, ""), Want: warning},
		{Name: "no final newline", Files: passwd(0o644, "root:x:0:0::/root:/bin/sh"), Want: warning},
		{Name: "containerd", Options: scanner.Options{Profile: report.Kubernetes}, Want: warning},
		{Name: "looked up", Image: ti.Image{User: "app"}, Files: passwd(0o664, ti.Passwd), Script: "whoami", Want: []string{"error passwd-entry /etc/passwd"}},
		{Name: "appended first", Files: passwd(0o664, ti.Passwd), Script: "echo \"me:x:$(id -u):0::/:\" >> /etc/passwd\nwhoami",
			Want: []string{"info passwd-entry /etc/passwd"}},
	}...)
}
