package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestNumericUser(t *testing.T) {
	relies := scanner.Options{Pod: report.Pod{UsesImageUser: true, RunAsNonRoot: true}}
	scantest.Run(t, scantest.Rule("numeric-user"), []scantest.Case{
		{Name: "number", Image: ti.Image{User: "1001:app"}, Options: relies},
		{Name: "name", Image: ti.Image{User: "app"}, Want: []string{"warning numeric-user"}},
		{Name: "root", Image: ti.Image{User: "0:0"}, Want: []string{"warning numeric-user"}},
		{Name: "the pod relies on it", Image: ti.Image{User: "app"}, Options: relies, Want: []string{"error numeric-user"}},
	}...)
}
