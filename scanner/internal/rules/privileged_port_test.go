package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestPrivilegedPort(t *testing.T) {
	exposed := ti.Image{Ports: []string{"80/tcp", "1024/tcp"}}
	direct := ti.Image{Cmd: []string{"/server", "--listen", ":80"}}
	server := []ti.Entry{ti.Program("/server")}
	capable := []ti.Entry{ti.Program("/server").WithCapability(ti.NetBindService, true)}
	added := scanner.Options{Pod: report.Pod{Capabilities: []string{"NET_BIND_SERVICE"}}}
	refused := []string{"error privileged-port 80"}
	scantest.Run(t, scantest.Rule("privileged-port"), []scantest.Case{
		{Name: "EXPOSE alone", Image: exposed, Want: []string{"warning privileged-port 80"}},
		{Name: "EXPOSE left over", Image: exposed, Files: server, Script: "/server --listen :8080", Want: []string{"info privileged-port 80"}},
		{Name: "flag", Image: direct, Files: server, Want: refused},
		{Name: "sysctl", Image: direct, Files: server, Options: scanner.Options{Pod: report.Pod{FirstUnprivilegedPort: new(0)}}},
		{Name: "containerd", Image: direct, Files: server, Options: scanner.Options{Profile: report.Kubernetes}},
		{Name: "added capability alone", Image: direct, Files: server, Options: added, Want: refused},
		{Name: "file capability, started directly", Image: direct, Files: capable, Options: added},
		{Name: "file capability behind a shell", Files: capable, Script: "exec /server --listen :80", Options: added, Want: refused},
	}...)
}
