package shell

import (
	"fmt"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
)

func TestPlaceholdersInATree(t *testing.T) {
	const js = "certain replace /www/js/a.js"
	files := []rootfs.Entry{file("www/index.html", 0o644, "<p>\n"), file("www/js/a.js", 0o644, "a\nAPI_URL\n")}
	for i := range 600 {
		files = append(files, file(fmt.Sprintf("open/%d.js", i), 0o644, "a\n"))
	}
	files = append(files, file("open/z/last.js", 0o644, "a\n"))
	expect(t, []scriptCase{
		{`grep -rl API_URL /www | xargs sed -i s/API_URL/a/`, js},
		{`grep -rlZ --include='*.js' ^API /www | xargs -0 -r sed -i s/API_URL/a/`, js},
		{`set -e; for f in $(grep -Rl API_URL /www); do sed -i s/API_URL/a/ "$f"; done; app`, js},
		{`grep -l API_URL /www/*/*.js | xargs -i sed -i s/API_URL/a/ {}`, js},
		{`grep -rl OTHER /www | xargs -r sed -i s/OTHER/a/`, ""},
		{`grep -rl --exclude-dir js API_URL /www | xargs -r sed -i s/API_URL/a/`, ""},
		{`find /www -name '*.js' | xargs sed -i s/API_URL/a/`, js},
		{`find /www -name '*.js' -exec sed -i s/API_URL/a/ {} +`, js},
		{`find /open -name '*.js' -exec sed -i s/a/b/ {} +`, "certain replace /open/z/last.js"},
	}, start{files: files}, followed.denials)
}

func TestSQLiteWrites(t *testing.T) {
	const dir = "certain write /closed"
	expect(t, []scriptCase{
		{`sqlite3 /closed/shared 'UPDATE t SET a=1'`, dir},
		{"sqlite3 -batch /open/conf <<E\nBEGIN;\ninsert into t values (1);\nE", "certain write /open/conf"},
		{`echo 'CREATE TABLE IF NOT EXISTS t (a);' | sqlite3 /closed/new`, "certain create /closed/new"},
		{`sqlite3 /closed/shared 'CREATE TABLE IF NOT EXISTS t (a)'`, "possible write /closed"},
		{`sqlite3 /closed/shared 'PRAGMA journal_mode=OFF; DELETE FROM t'`, ""},
		{`sqlite3 /closed/conf "SELECT 'update t'; CREATE TEMP TABLE t (a)"`, ""},
		{`cd /closed; sqlite3 :memory: 'CREATE TABLE t (a)'`, ""},
	}, start{}, followed.denials)
}

func TestChangers(t *testing.T) {
	files := []rootfs.Entry{
		file("fix.diff", 0o644, "--- a/conf\n+++ b/conf\n"),
	}
	expect(t, []scriptCase{
		{`patch /closed/shared /fix.diff`, "certain replace /closed/shared"},
		{`patch -d /closed -p1 < /fix.diff`, "certain replace /closed/conf"},
		{`patch --dry-run /closed/conf /fix.diff; patch -o /tmp/a /closed/conf /fix.diff; patch /open/conf /fix.diff`, ""},
		{`cd /closed; split -l 1 conf`, "certain write /closed"},
		{`cd /closed; split -l 1 conf /tmp/part`, ""},
		{`sg root -c 'touch /closed/a'`, "certain write /closed/a"},
	}, start{files: files}, followed.denials)
}
