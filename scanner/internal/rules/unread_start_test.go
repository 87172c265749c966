package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func comments(size int) string { return strings.Repeat("#"+strings.Repeat(" x", 511)+"\n", size/1024) }

func numbered(count int, format string) (all []string) {
	for i := range count {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func manyFiles(count int, format string) (files []ti.Entry) {
	for _, name := range numbered(count, format) {
		files = append(files, ti.File(name, 0o664, ""))
	}
	return files
}

func starting(script string, files ...ti.Entry) scantest.Case {
	return scantest.Case{Script: script, Files: files}
}

func TestAStartThatWasNotReadIsNeverReady(t *testing.T) {
	python, nginx := ti.Program("/usr/bin/python3"), ti.Program("/usr/sbin/nginx")
	for name, c := range map[string]scantest.Case{
		"long script":           starting(comments(500<<10) + "date >/x"),
		"script over 1 MiB":     starting(comments(1200<<10) + "date >/x"),
		"script over 2 MiB":     starting(comments(2200<<10) + "date >/x"),
		"script with a NUL":     starting("# \x00\ndate >/x"),
		"syntax error":          starting("true\nfi\ndate >/x"),
		"long sourced file":     starting(". /lib.sh", ti.File("/lib.sh", 0o644, comments(1200<<10)+"date >/x")),
		"huge sourced file":     starting(". /lib.sh", ti.File("/lib.sh", 0o644, comments(2200<<10)+"date >/x")),
		"huge script for sh":    starting("sh /lib.sh || true", ti.File("/lib.sh", 0o644, comments(2200<<10)+"date >/x")),
		"huge, with no #!":      starting("exec /run.sh", ti.File("/run.sh", 0o755, comments(2200<<10)+"date >/x")),
		"recursion":             starting("f() { f; }; f"),
		"hooks that find runs":  starting(`find /h -type f -exec sh {} \;`, append(manyFiles(700, "/h/%03d"), ti.File("/h/z", 0o664, "date >/x"))...),
		"hooks that find lists": starting(`for f in $(find /h -type f); do . $f; done`, append(manyFiles(700, "/h/%03d.sh"), ti.File("/h/z.sh", 0o664, "date >/x"))...),
		"launches":              starting(strings.Repeat("env ", 30) + "touch /x"),
		"rounds":                starting(`i=0; while [ $i -lt 300 ]; do i=$((i+1)); [ $i != 250 ] || date >/x; done`),
		"words":                 starting("touch " + strings.Repeat("/tmp/a ", 5000) + "/x"),
		"xargs":                 starting("xargs touch </list", ti.File("/list", 0o644, strings.Repeat("/tmp/a\n", 5000)+"/x\n")),
		"pattern":               starting("touch /d/*", manyFiles(4200, "/d/%d")...),
		"find acts on too many": starting("find /d -type f -exec touch {} +", manyFiles(700, "/d/%d/f")...),
		"find visits too many":  starting("find /d -name z -delete", manyFiles(20100, "/d/%d")...),
		"huge entry script":     starting("exec python3 /app.py", python, ti.File("/app.py", 0o644, comments(2200<<10))),
		"the same with #!":      starting("exec /app.py", python, ti.File("/app.py", 0o755, "#!/usr/bin/python3\n"+comments(2200<<10))),
		"deep entry script":     starting("exec python3 /app.py", python, ti.File("/app.py", 0o644, "x = "+strings.Repeat("(", 200))),
		"huge config":           starting("exec nginx", nginx, ti.File("/etc/nginx/nginx.conf", 0o644, comments(2200<<10))),
		"deep includes":         starting("exec nginx", nginx, ti.File("/etc/nginx/nginx.conf", 0o644, "include /etc/nginx/nginx.conf;\n")),
		"deep blocks":           starting("exec nginx", nginx, ti.File("/etc/nginx/nginx.conf", 0o644, strings.Repeat("a {", 70))),
		"many includes": starting("exec nginx",
			append(manyFiles(2100, "/etc/nginx/d/%d"), nginx, ti.File("/etc/nginx/nginx.conf", 0o644, "include /etc/nginx/d/*;\n"))...),
	} {
		t.Run(name, func(t *testing.T) {
			got := c.Judge(t)
			if got.Verdict == report.Ready || len(got.Unknowns) == 0 || !slices.ContainsFunc(got.Findings, scantest.Rule("unread-start")) {
				t.Errorf("%s, with the unknowns %q and the findings %+v", got.Verdict, got.Unknowns, got.Findings)
			}
		})
	}
}

func TestWhatALimitDoesNotHideIsJudged(t *testing.T) {
	wanting := func(name string, c scantest.Case, want ...string) scantest.Case {
		c.Name, c.Want, c.Files = name, want, append(c.Files, ti.Dir("/closed", 0o755))
		return c
	}
	const denied = "error unwritable-path /closed"
	dirs := strings.Join(numbered(12, "/tmp/d%d"), " ") + " /closed/d"
	scantest.Run(t, func(report.Finding) bool { return true },
		wanting("text payload", starting("date >/closed/x\nexit 0\n"+strings.Repeat("QUFB\n", 300<<10)), denied),
		wanting("binary payload", starting("exit 0\nPK\x00\x00")),
		wanting("endless loop", starting("while :; do n=$((n+1)); done")),
		wanting("retries", starting("i=0; while [ $i -lt 600 ]; do i=$((i+1)); sleep 1; done; for i in $(seq 60); do sleep 1; done")),
		wanting("for that sleeps", starting("for d in "+dirs+"; do sleep 1; mkdir $d; done"), denied),
		wanting("while that sleeps", starting("set -- "+dirs+"; while [ $# -gt 0 ]; do d=$1; shift; sleep 1; mkdir $d; done"), denied),
		wanting("one closed file of many", starting("find /d -type f -exec touch {} +", append(manyFiles(400, "/d/%d"), ti.File("/d/z", 0o644, ""))...),
			"error unwritable-path /d/z"),
	)
}

func TestAccountsThatCannotBeReadAreRefused(t *testing.T) {
	image := ti.Image{Layers: []ti.Layer{ti.Base(), ti.Step("COPY", ti.File("/etc/passwd", 0o644, comments(2200<<10)))}}
	if _, err := scanner.Judge(t.Context(), scantest.Load(t, image), scanner.Options{}); err == nil || !strings.Contains(err.Error(), "/etc/passwd") {
		t.Errorf("got %v", err)
	}
}
