package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var denialLines = []struct {
	line string
	kind Kind
	path string
	mild bool
}{
	{"/app/run.sh: line 3: can't create /app/data/started: Permission denied", Access, "/app/data/started", false},
	{"PermissionError: [Errno 13] Permission denied: '/.cache'", Access, "/.cache", false},
	{"EACCES: permission denied, mkdir '/usr/src/app/.cache'", Access, "/usr/src/app/.cache", false},
	{`[emerg] 1#1: open() "/run/nginx.pid" failed (13: Permission denied)`, Access, "/run/nginx.pid", false},
	{"java.io.FileNotFoundException: /var/log/app.log (Permission denied)", Access, "/var/log/app.log", false},
	{"PHP Warning:  fopen(/srv/x): Failed to open stream: Permission denied in /srv/index.php on line 3", Access, "/srv/x", true},
	{"mkdir: cannot create directory ‘/data/x’: Read-only file system", Access, "/data/x", false},
	{"open state/db: permission denied", Access, "state/db", false},
	{"sqlite3.OperationalError: attempt to write a readonly database", Access, "", false},
	{"chmod: changing permissions of '/var/run/postgresql': Operation not permitted", Ownership, "/var/run/postgresql", false},
	{`FATAL:  data directory "/srv/pgdata" has wrong ownership`, Ownership, "/srv/pgdata", false},
	{"chown: /data: Operation not permitted", Privilege, "/data", false},
	{"Error: Can't drop privilege as nonroot user", Privilege, "", false},
	{"This program must be run as root", Privilege, "", false},
	{"WARNING: setgid: Operation not permitted, continuing", Privilege, "", true},
	{`sudo: The "no new privileges" flag is set`, Escalation, "", false},
	{"No user exists for uid 1000680000", Identity, "", false},
	{"INFO exited: web (exit status 1; not expected)", Death, "", true},
}

func TestDenials(t *testing.T) {
	for _, want := range denialLines {
		got, ok := parseDenial(want.line)
		if first := append(got.Paths, "")[0]; !ok || got.Kind != want.kind || first != want.path || got.Mild != want.mild {
			t.Errorf("%s\ngave %+v", want.line, got)
		}
	}
	for _, line := range []string{"Ready to accept connections", "document root is /srv", "GET /permissions 200", "you need /root/x for that"} {
		if got, ok := parseDenial(line); ok {
			t.Errorf("%s\ngave %+v", line, got)
		}
	}
}

func TestLogKeepsEachDenialOnceWithItsPhase(t *testing.T) {
	var log Log
	fmt.Fprint(&log, "12:00 \x1b[31mopen /a: perm")
	fmt.Fprint(&log, "ission denied\x1b[0m\r\n\n")
	log.Enter(Stopping)
	fmt.Fprint(&log, "12:01 open /a: permission denied\nopen /b: permission denied")
	tail, denials := log.Result()
	if len(tail) != 3 || len(denials) != 2 || denials[0].Line != "12:00 open /a: permission denied" || denials[0].Phase != Starting || denials[1].Phase != Stopping {
		t.Errorf("got %q and %+v", tail, denials)
	}
	if log.Progress() != 2 {
		t.Errorf("a repeated line counted as progress: %d", log.Progress())
	}
}

func TestLogIsBounded(t *testing.T) {
	var log Log
	fmt.Fprint(&log, strings.Repeat("line\n", 1000))
	if log.Flooded() {
		t.Fatal("flooded too early")
	}
	fmt.Fprint(&log, strings.Repeat("x", floodBytes))
	tail, _ := log.Result()
	if !log.Flooded() || len(tail) != tailLines || len(tail[tailLines-1]) != lineLimit {
		t.Errorf("flooded: %v, with %d lines", log.Flooded(), len(tail))
	}
}

func FuzzLog(f *testing.F) {
	for _, seed := range denialLines {
		f.Add(seed.line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var log Log
		fmt.Fprint(&log, text)
		tail, denials := log.Result()
		if len(tail) > tailLines || slices.ContainsFunc(denials, func(d Denial) bool { return slices.Contains(d.Paths, "") }) {
			t.Errorf("got %q and %+v", tail, denials)
		}
		if shape := Shape(text); Shape(shape) != shape {
			t.Errorf("the shape of %q is not stable", text)
		}
	})
}
