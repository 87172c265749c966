package appcode_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/testimages"
)

func TestNoVisitorsInANodePackage(t *testing.T) {
	running := func(name, file string, want ...string) scantest.Case {
		return scantest.Case{Name: name, Image: testimages.Image{User: "0", Cmd: []string{"node", file}}, Want: want, Files: []testimages.Entry{
			testimages.Program("/usr/bin/node"),
			testimages.File(file, 0o644, "if (request.log) {\n  fs.writeFileSync('/etc/a', 'x')\n}\n"),
		}}
	}
	scantest.Run(t, scantest.Errors,
		running("the application", "/srv/cli.js", "error unwritable-path /etc/a"),
		running("a package, which serves many uses", "/srv/node_modules/tool/cli.js"),
	)
}
