package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"

	ti "github.com/uidready/uidready/testimages"
)

func TestRootGroup(t *testing.T) {
	tree := func(gid int, mode int64) []ti.Entry {
		return []ti.Entry{ti.Dir("/site", mode).Owned(1001, gid), ti.Dir("/site/a", mode).Owned(1001, gid), ti.Dir("/site/b", mode).Owned(1001, gid)}
	}
	scantest.Run(t, scantest.Rule("root-group"), []scantest.Case{
		{Name: "rolls up", Files: tree(1001, 0o775), Want: []string{"warning root-group /site"}},
		{Name: "nothing is lost", Files: tree(1001, 0o777)},
		{Name: "in group 0", Files: tree(0, 0o755)},
		{Name: "another account's tree", Image: ti.Image{User: "1002"}, Files: tree(1001, 0o775)},
		{Name: "a declared tree", Image: ti.Image{User: "1002"}, Files: tree(1001, 0o775), Options: scanner.Options{Writable: []string{"/site"}},
			Want: []string{"warning root-group /site"}},
	}...)
}
