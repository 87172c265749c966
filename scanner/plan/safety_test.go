package plan_test

import (
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/report"
)

func TestWhatEvenAnErrorDoesNotChange(t *testing.T) {
	const loader = "/etc/ld.so.conf 644 0:0\n/opt/libs/ 755 0:0"
	podPath := []report.Pod{{Env: []report.EnvVar{{Name: "PATH", Value: "/a"}}}}
	runRemedies(t, report.Error, map[string]remedyCase{
		"a new name on PATH": {
			image: image{env: []string{"PATH=/a"}, paths: "/a/ 755 0:0"}, remedy: remedy(report.CreateFile, "/a/ls"), note: "a writable name on the search path",
		},
		"a pod's PATH":                  {image: image{pods: podPath, paths: "/a/ 755 0:0"}, remedy: grant("/a", "rwx"), note: "on PATH"},
		"a directory of the loader":     {image: image{paths: loader}, remedy: grant("/opt/libs", "rwx"), note: "library path"},
		"a shared directory on the way": {remedy: remedy(report.CreateDir, "/srv/a"), want: "/srv/ 755 0:0; /srv/a/ 775 0:0"},
		"the access of a pod's account": {
			image:  image{user: "app", pods: []report.Pod{{UID: new(int64(33))}}, paths: "/f 640 1500:33"},
			remedy: grant("/f", "r"), note: "web would lose",
		},
		"a secret in a cache": {image: image{paths: "/cache/ 775 0:0\n/cache/tls.key 644 0:0"}, remedy: grantTree("/cache", "rwx")},
		"a file that has a name elsewhere": {
			image: image{paths: "/cache/ 775 0:0\n/cache/f 644 0:0\n/other = /cache/f"}, remedy: grantTree("/cache", "rwx"),
		},
		"a passwd with accounts": {remedy: remedy(report.CreatePasswd, "/etc/passwd")},
		"where passwd links to": {
			image: image{paths: "/etc/passwd -> /a"}, remedy: remedy(report.CreatePasswd, "/etc/passwd"), note: "it is a link",
		},
	})
}

func TestWhatAGuessDoesNotChange(t *testing.T) {
	const opened = "/root/ 1770 0:0; HOME=/root"
	runRemedies(t, report.Warning, map[string]remedyCase{
		"another account's access": {image: image{user: "app", paths: "/d/ 770 1500:33"}, remedy: grant("/d", "rwx"), note: "web would lose access"},
		"a cached file that has a name elsewhere": {
			image: image{paths: "/root/.npm/ 775 0:0\n/root/.npm/f 644 0:0\n/other = /root/.npm/f"}, remedy: setHome, want: opened,
		},
		"what lies below a directory of logins": {image: image{paths: "/root/.aws/ 775 0:0\n/root/.aws/cli/ 700 0:0"}, remedy: setHome, want: opened},
	})
}

func TestTheStickyBitStays(t *testing.T) {
	for _, c := range []struct {
		image
		severity   report.Severity
		file, want string
	}{
		{image{}, report.Error, "/root/a", "/root/ 1770 0:0; HOME=/root"},
		{image{user: "app", paths: "/home/app/ 755 1500:1500"}, report.Warning, "/home/app/a", "/home/app/ 1775 1500:0; HOME=/home/app"},
	} {
		p := c.plan()
		settle(p, finding(c.severity, setHome, remedy(report.RemovePath, c.file)))
		check(t, p, c.want, "")
	}
}

func withCapability(t *testing.T) *plan.Plan {
	t.Helper()
	img := image{paths: "/server 755 0:0"}
	tree := img.tree()
	tree.Lookup("/server").Xattrs = map[string]string{rootfs.CapabilityXattr: "x"}
	return img.planOver(tree, plan.NewHistory())
}

func TestAWarningDropsNoCapability(t *testing.T) {
	p := withCapability(t)
	settle(p, finding(report.Warning, remedy(report.DropCapability, "/server")))
	check(t, p, "", "")
}

func TestACopyTakesNeitherACapabilityNorADirectorysPlace(t *testing.T) {
	p := withCapability(t)
	if err := p.Copy(&plan.File{Path: "/server"}); err != nil || len(p.Tree.Lookup("/server").Xattrs) > 0 {
		t.Errorf("got %v, %v", p.Tree.Lookup("/server").Xattrs, err)
	}
	if p.Copy(&plan.File{Path: "/var"}) == nil {
		t.Error("a file may be copied over a directory")
	}
}
