package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"

	ti "github.com/uidready/uidready/testimages"
)

func TestWritablePasswd(t *testing.T) {
	scantest.Run(t, scantest.Rule("writable-passwd"), []scantest.Case{
		{Name: "closed"},
		{Name: "both open", Files: []ti.Entry{ti.File("/etc/passwd", 0o664, ti.Passwd).Owned(0, 7), ti.File("/etc/group", 0o646, ti.Group)},
			Want: []string{"warning writable-passwd /etc/passwd", "warning writable-passwd /etc/group"}},
	}...)
}
