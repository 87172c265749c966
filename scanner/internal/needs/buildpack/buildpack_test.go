package buildpack_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

const metadata = `
[[buildpacks]]
id = "acme/tools"
api = "0.10"

[[processes]]
type = "web"
command = ["save"]
args = ["/etc/web"]
direct = true

[[processes]]
type = "worker"
command = "date > $SPOOL/$QUEUE"

[[processes]]
type = "relative"
command = ["save", "here"]
direct = true
working-dir = "/usr"
`

func launching(name, metadata, want string, args ...string) scantest.Case {
	const layer = "/layers/acme_tools/base/"
	c := scantest.Case{Name: name, Image: testimages.Image{User: "0", Cmd: args}, Files: []testimages.Entry{
		testimages.Program("/cnb/lifecycle/launcher"),
		testimages.Program("/usr/bin/bash"),
		testimages.File("/layers/config/metadata.toml", 0o644, metadata),
		testimages.File(layer+"bin/save", 0o755, "#!/bin/sh -e\ndate > $1\n"),
		testimages.File(layer+"env/SPOOL.default", 0o644, "/etc"),
		testimages.File(layer+"env.launch/worker/SPOOL.append", 0o644, "spool"),
		testimages.File(layer+"env.launch/worker/SPOOL.delim", 0o644, "/"),
		testimages.File("/etc/spool/mail", 0o644, "x"),
		testimages.File("/workspace/.profile", 0o644, "export QUEUE=mail\n"),
	}}
	for _, kind := range []string{"web", "worker", "relative", "other"} {
		c.Files = append(c.Files, testimages.Symlink("/cnb/process/"+kind, "/cnb/lifecycle/launcher"))
	}
	if want != "" {
		c.Want = []string{want}
	}
	return c
}

func TestTheLauncherIsFollowed(t *testing.T) {
	scantest.Run(t, func(f report.Finding) bool { return scantest.Errors(f) || f.Rule == "unread-start" },
		launching("a layer's program", metadata, "error unwritable-path /etc/web", "/cnb/process/web"),
		launching("arguments replace the default ones", metadata, "", "/cnb/process/web", "/tmp/web"),
		launching("variables and the profile", metadata, "error unwritable-path /etc/spool/mail", "/cnb/process/worker"),
		launching("its own directory", metadata, "error unwritable-path /usr/here", "/cnb/process/relative"),
		launching("the user's command", metadata, "error unwritable-path /etc/mine", "/cnb/lifecycle/launcher", "--", "save", "/etc/mine"),
		launching("no such process", metadata, "warning unread-start", "/cnb/process/other"),
		launching("broken metadata", "[[", "warning unread-start", "/cnb/process/web"),
	)
}
