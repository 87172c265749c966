package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestFileCapabilities(t *testing.T) {
	server := func(effective bool) []ti.Entry {
		return []ti.Entry{ti.Program("/server").WithCapability(ti.NetBindService, effective)}
	}
	scantest.Run(t, scantest.Rule("file-capabilities"), []scantest.Case{
		{Name: "effective", Files: server(true), Script: "exec /server", Want: []string{"error file-capabilities /server"}},
		{Name: "permitted only", Files: server(false), Script: "exec /server"},
		{Name: "never run", Files: server(true), Script: "true"},
		{Name: "the pod adds it", Files: server(true), Script: "exec /server",
			Options: scanner.Options{Pod: report.Pod{Capabilities: []string{"NET_BIND_SERVICE"}}}},
	}...)
}
