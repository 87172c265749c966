package rules_test

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestUnwritablePath(t *testing.T) {
	data := ti.Dir("/data", 0o755)
	const write = "date > /data/started"
	closed := []string{"error unwritable-path /data"}
	pod := func(pod report.Pod) scanner.Options { return scanner.Options{Pod: pod} }
	scantest.Run(t, scantest.Rule("unwritable-path"), []scantest.Case{
		{Name: "root's directory", Files: []ti.Entry{data}, Script: write, Want: closed},
		{Name: "group 0 may write", Files: []ti.Entry{data.WithMode(0o775)}, Script: write},
		{Name: "another group may write", Files: []ti.Entry{data.WithMode(0o775).Owned(0, 50)}, Script: write, Want: closed},
		{Name: "1777 in another group", Files: []ti.Entry{data.WithMode(0o1777).Owned(999, 999)}, Script: write},
		{Name: "group bits win over other bits", Files: []ti.Entry{data.WithMode(0o757)}, Script: write, Want: closed},
		{Name: "link is resolved", Files: []ti.Entry{ti.Dir("/store", 0o755), ti.Symlink("/data", "store")}, Script: write,
			Want: []string{"error unwritable-path /store"}},
		{Name: "log linked to stdout", Files: []ti.Entry{data, ti.Symlink("/data/started", "/dev/stdout")}, Script: write},
		{Name: "pid file in a system directory", Script: "echo 1 > /var/run/app.pid", Want: []string{"error unwritable-path /run/app.pid"}},
		{Name: "implied parent closes /tmp", Files: []ti.Entry{ti.File("/tmp/left", 0o644, "x")}, Script: "touch /tmp/a",
			Want: []string{"error unwritable-path /tmp"}},
		{Name: "containerd keeps /tmp open", Files: []ti.Entry{ti.File("/tmp/left", 0o644, "x")}, Script: "touch /tmp/a",
			Options: scanner.Options{Profile: report.Kubernetes}},
		{Name: "sticky directory", Files: []ti.Entry{data.WithMode(0o1777), ti.File("/data/f", 0o666, "x")}, Script: "rm /data/f",
			Want: []string{"error unwritable-path /data/f"}},
		{Name: "HOME is /", Image: ti.Image{User: "0"}, Script: `mkdir -p "$HOME/.cache/x"`, Want: []string{"error unwritable-path /.cache"}},
		{Name: "CRI-O makes a missing VOLUME", Image: ti.Image{Volumes: []string{"/data"}}, Script: write},
		{Name: "containerd leaves it to root", Image: ti.Image{Volumes: []string{"/data"}}, Script: write,
			Options: scanner.Options{Profile: report.Kubernetes}, Want: closed},
		{Name: "a missing WORKDIR is root's", Image: ti.Image{WorkingDir: "/data"}, Script: "date > started", Want: closed},
		{Name: "a claim covers it", Files: []ti.Entry{data}, Script: write,
			Options: pod(report.Pod{Mounts: []report.Mount{{Path: "/data", Kind: report.MountClaim}}})},
		{Name: "read-only root", Script: "touch /tmp/a", Options: pod(report.Pod{ReadOnlyRoot: true}), Want: []string{"error unwritable-path /tmp"}},
		{Name: "restricted-v3 meets the image's UID 1000", Script: write, Options: scanner.Options{Profile: report.RestrictedV3}, Want: closed,
			Files: []ti.Entry{data.WithMode(0o775), ti.File("/etc/passwd", 0o644, ti.Passwd+"node:x:1000:1000::/:/bin/sh\n")}},
		{Name: "declared", Files: []ti.Entry{data}, Options: scanner.Options{Writable: []string{"/data", "/run/app.pid"}},
			Want: []string{"error unwritable-path /data", "error unwritable-path /run/app.pid"}},
		{Name: "a guess that the own user is denied too", Image: ti.Image{Volumes: []string{"/data"}}, Files: []ti.Entry{data}, Script: "true"},
		{Name: "a guess that the own user is granted", Image: ti.Image{Volumes: []string{"/data"}}, Files: []ti.Entry{data.Owned(1001, 1001)},
			Script: "true", Want: []string{"warning unwritable-path /data"}},
		{Name: "siblings roll up", Script: "for f in a b c; do echo > /data/$f; done", Want: closed,
			Files: []ti.Entry{data, ti.File("/data/a", 0o644, ""), ti.File("/data/b", 0o644, ""), ti.File("/data/c", 0o644, "")}},
	}...)
}

func TestADeclaredPathInHomeIsAdvisedAsFixMakesIt(t *testing.T) {
	for _, user := range []string{"0", "1001"} {
		got := scantest.Case{Image: ti.Image{User: user}, Options: scanner.Options{Writable: []string{"/.cache"}}}.Judge(t).Findings[0]
		if got.Path != "/.cache" || got.Cure != report.CureFix || !strings.Contains(got.Advice, "mkdir -p /.cache") {
			t.Errorf("USER %s: %s is cured by %s with %q", user, got.Path, got.Cure, got.Advice)
		}
	}
}
