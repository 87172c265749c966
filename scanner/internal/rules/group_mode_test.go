package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"

	ti "github.com/uidready/uidready/testimages"
)

func TestGroupMode(t *testing.T) {
	site := ti.Dir("/site", 0o775).Owned(1001, 0)
	scantest.Run(t, scantest.Rule("group-mode"), []scantest.Case{
		{Name: "a file has less", Files: []ti.Entry{site, ti.File("/site/f", 0o644, "x").Owned(1001, 0)}, Want: []string{"warning group-mode /site"}},
		{Name: "g=u", Files: []ti.Entry{site, ti.File("/site/f", 0o664, "x").Owned(1001, 0)}},
		{Name: "root's code", Image: ti.Image{User: "0"}, Files: []ti.Entry{ti.Dir("/site", 0o755)}},
	}...)
}
