package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestVerdictsKeepTheirPromises(t *testing.T) {
	store, inTmp := ti.Dir("/data", 0o755).Owned(ti.AppID, ti.AppID), []string{"HOME=/tmp"}
	opaque := func(edit func(*ti.Image)) ti.Image {
		image := ti.Image{User: "app", Env: inTmp, Cmd: []string{"/opt/widgetd"}}
		edit(&image)
		return image
	}
	asItIs := func(*ti.Image) {}
	onVolume := func(i *ti.Image) { i.Volumes = []string{"/data"} }
	for name, c := range map[string]struct {
		scantest.Case
		want report.Verdict
	}{
		"an opaque program that loses nothing": {scantest.Case{Image: opaque(asItIs)}, report.Ready},
		"one that loses a low port":            {scantest.Case{Image: opaque(func(i *ti.Image) { i.Ports = []string{"80/tcp"} })}, report.AtRisk},
		"root loses its working directory":     {scantest.Case{Image: opaque(func(i *ti.Image) { i.User = "0" })}, report.AtRisk},
		"access through a group is lost too": {
			scantest.Case{Image: opaque(asItIs), Files: []ti.Entry{ti.Dir("/srv", 0o775).Owned(7, ti.AppID)}}, report.AtRisk,
		},
		"a loss that a script does not use": {scantest.Case{Image: opaque(onVolume), Files: []ti.Entry{store}, Script: "true"}, report.Ready},
		"one convention":                    {scantest.Case{Image: opaque(asItIs), Files: []ti.Entry{store}}, report.AtRisk},
		"an empty WORKDIR of the user's is one fact": {
			scantest.Case{Image: opaque(func(i *ti.Image) { i.WorkingDir = "/data" }), Files: []ti.Entry{store}}, report.AtRisk,
		},
		"two conventions, of which one says data": {scantest.Case{Image: opaque(onVolume), Files: []ti.Entry{store}}, report.NotReady},
		"the same, for a helper": {
			scantest.Case{Image: opaque(onVolume), Files: []ti.Entry{store, ti.Program("/usr/bin/memcached")}, Script: "/opt/widgetd\nexec memcached"}, report.AtRisk,
		},
	} {
		c.Files = append(c.Files, ti.Program("/opt/widgetd"), ti.Dir("/home/app", 0o775).Owned(ti.AppID, 0))
		if got := c.Judge(t); got.Verdict != c.want {
			t.Errorf("%s: %s, want %s: %+v", name, got.Verdict, c.want, got.Findings)
		}
	}
}

func TestAClosedDirectoryIsOneCause(t *testing.T) {
	scantest.Run(t, scantest.Errors, scantest.Case{
		Script: "mkdir /run/a /run/b\nmktemp -d /run/c.XXXXXX", Want: []string{"error unwritable-path /run"},
	})
}
