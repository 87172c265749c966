package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"

	ti "github.com/uidready/uidready/testimages"
)

func TestUnreadablePath(t *testing.T) {
	home, script := ti.Dir("/home/app", 0o750).Owned(ti.AppID, ti.AppID), ti.File("/home/app/job.sh", 0o755, "#!/bin/sh\ntrue\n")
	scantest.Run(t, scantest.Rule("unreadable-path"), []scantest.Case{
		{Name: "closed parent", Files: []ti.Entry{home, script}, Script: "sh /home/app/job.sh", Want: []string{"error unreadable-path /home/app"}},
		{Name: "closed link hop", Files: []ti.Entry{home, script, ti.Symlink("/job", "/home/app/job.sh")}, Script: "/job",
			Want: []string{"error unreadable-path /home/app"}},
		{Name: "a private home that nothing uses", Files: []ti.Entry{home, script}, Script: "true"},
		{Name: "closed WORKDIR alone", Image: ti.Image{User: "app", WorkingDir: "/home/app"}, Files: []ti.Entry{home}, Script: "true",
			Want: []string{"warning unreadable-path /home/app"}},
		{Name: "private file", Files: []ti.Entry{ti.File("/settings", 0o600, "A=1\n")}, Script: ". /settings", Want: []string{"error unreadable-path /settings"}},
	}...)
}
