package heuristics_test

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/heuristics"
	"github.com/uidready/uidready/scanner/internal/scantest"
	ti "github.com/uidready/uidready/testimages"
)

// daemon is an image that runs the unknown program widgetd as app, who owns its state and log directories.
type daemon struct {
	name, args string
	// compiled are the strings in the binary, and config is /etc/widget.conf or, if it starts with "---", /etc/widget.yml.
	compiled, config string
	env, ports, want []string
	files            []ti.Entry
}

func check(t *testing.T, daemons ...daemon) {
	t.Helper()
	for _, d := range daemons {
		binary := ti.Program("/opt/widgetd")
		binary.Content += d.compiled
		files := []ti.Entry{binary, ti.Dir("/var/lib/widget", 0o755).Owned(ti.AppID, ti.AppID), ti.Dir("/var/log/widget", 0o755).Owned(ti.AppID, ti.AppID)}
		if strings.HasPrefix(d.config, "---") {
			files = append(files, ti.File("/etc/widget.yml", 0o644, d.config))
		} else if d.config != "" {
			files = append(files, ti.File("/etc/widget.conf", 0o644, d.config))
		}
		scantest.Run(t, scantest.Errors, scantest.Case{
			Name: d.name, Files: append(files, d.files...), Want: d.want,
			Image: ti.Image{User: "app", Env: d.env, Ports: d.ports, Cmd: append([]string{"/opt/widgetd"}, strings.Fields(d.args)...)},
		})
	}
}

var (
	state = []string{"error unwritable-path /var/lib/widget"}
	logs  = []string{"error unwritable-path /var/log/widget"}
	port  = []string{"error privileged-port 80"}
)

func TestFlagsAndVariables(t *testing.T) {
	check(t,
		daemon{name: "nothing but named directories"},
		daemon{name: "long flag", args: "--storage.path=/var/lib/widget", want: state},
		daemon{name: "short flag", args: "-b /var/lib/widget", want: state},
		daemon{name: "a path that is read", args: "--template-dir /var/lib/widget"},
		daemon{name: "the own user is denied too", args: "--data-dir /srv"},
		daemon{name: "port", args: "--http-addr 0.0.0.0:80", want: port},
		daemon{name: "another's port", args: "--upstream-addr db:80 --smtp-port 25 --timeout 30"},
		daemon{name: "variable", env: []string{"WIDGET_LOG_DIR=/var/log/widget"}, want: logs},
		daemon{name: "port variable", env: []string{"PORT=80", "SMTP_PORT=25"}, want: port},
		daemon{name: "only the version", args: "--version", env: []string{"PORT=80"}},
	)
}

func TestConfigFiles(t *testing.T) {
	secret := ti.File("/etc/widget.key", 0o600, "x").Owned(ti.AppID, ti.AppID)
	check(t,
		daemon{name: "default file", config: `server.errorlog = "/var/log/widget/error.log"` + "\r\n", want: logs},
		daemon{name: "comment", config: "# LogFile /var/log/widget/a.log\n;Port 80"},
		daemon{name: "another file is named", args: "-c /etc/own.conf", config: "Port 80", files: []ti.Entry{ti.File("/etc/own.conf", 0o644, "Port 8080")}},
		daemon{name: "include", config: "include /etc/more/*.conf", files: []ti.Entry{ti.File("/etc/more/a.conf", 0o644, "Port 80")}, want: port},
		daemon{name: "nested keys", config: "---\nstorage:\n  filesystem:\n    root: /var/lib/widget\nsmtp:\n  port: 25\n", want: state},
		daemon{name: "disabled section", config: "[metrics]\nenabled = false\nbind-address = \":80\""},
		daemon{name: "private key", config: "tls_key /etc/widget.key", files: []ti.Entry{secret}, want: []string{"error unreadable-path /etc/widget.key"}},
		daemon{name: "EXPOSE and no other port", config: "verbose on", ports: []string{"80/tcp"}},
		daemon{name: "EXPOSE and another port", config: "port 8080", ports: []string{"80/tcp"}},
	)
}

func TestDefaults(t *testing.T) {
	unit := ti.File("/etc/systemd/system/gadget.service", 0o644, "[Service]\nExecStart=/opt/widgetd\nStateDirectory=gadget\n")
	check(t,
		daemon{name: "compiled in", compiled: "\x00/var/lib/widget/db\x00/var/log/widget/a.log\x00", want: state},
		daemon{name: "moved by a flag", compiled: "\x00/var/lib/widget/db\x00", args: "--data-dir /tmp/widget"},
		daemon{name: "turned off", compiled: "\x00/var/log/widget/a.log\x00", config: "logfile stderr"},
		daemon{name: "unit", compiled: "\x00/var/lib/gadget\x00", files: []ti.Entry{unit, ti.Dir("/var/lib/gadget", 0o755).Owned(ti.AppID, 5)},
			want: []string{"error unwritable-path /var/lib/gadget"}},
		daemon{name: "empty directory of the user's", files: []ti.Entry{ti.Dir("/data", 0o755).Owned(ti.AppID, 5)}},
	)
}

func TestPrecedence(t *testing.T) {
	const stored = "---\nstorage:\n  root-directory: /var/lib/widget\n"
	check(t,
		daemon{name: "variable over file", config: stored, env: []string{"WIDGET_STORAGE_ROOTDIRECTORY=/tmp"}},
		daemon{name: "variable for another key", config: stored, env: []string{"WIDGET_CACHE_DIR=/tmp"}, want: state},
		daemon{name: "flag over file", config: stored, args: "--storage-root-directory /tmp"},
		daemon{name: "short port flag", config: "port 80", args: "-p 8080"},
		daemon{name: "short pid flag", config: "pidfile /var/lib/widget/a.pid", args: "-P /tmp/a.pid"},
		daemon{name: "later line", config: "port 80\nlogfile /var/log/widget/a.log\nport 8080\nlogfile /dev/stderr"},
		daemon{name: "listeners add up", config: "listen :80\nlisten :8080", want: port},
	)
}

func TestLookAlikes(t *testing.T) {
	cache := ti.Dir("/var/cache/widget", 0o755).Owned(ti.AppID, 5)
	check(t,
		daemon{name: "crash dumps", config: "coredump_dir /var/lib/widget"},
		daemon{name: "heap dumps", args: "-XX:HeapDumpPath=/var/lib/widget -XX:ErrorFile=/var/log/widget/hs.log"},
		daemon{name: "large requests", config: "upload-dirs = /var/cache/widget", files: []ti.Entry{cache}},
		daemon{name: "log directory", config: "logdir /var/log/widget", want: logs},
		daemon{name: "log directory left over", config: "logdir /var/log/widget\naccesslog -"},
		daemon{name: "attached to the terminal", config: "logdir /var/log/widget", args: "--no-daemon"},
		daemon{name: "port in a block", config: "backend default {\n  .port = \"80\";\n}"},
		daemon{name: "port after a block", config: "backend default {\n}\nport 80", want: port},
		daemon{name: "port in the main section", config: "[Global]\nPorts = 80", want: port},
		daemon{name: "section turned off", config: "remote-control:\n  control-enable: no\n  log: /var/log/widget/a.log"},
		daemon{name: "file that the binary does not know", compiled: "\x00/etc/hosts\x00", config: "port 80"},
		daemon{name: "database that came with the package", compiled: "\x00/var/lib/widget/db\x00",
			files: []ti.Entry{ti.File("/var/lib/widget/db", 0o644, "a b").Owned(ti.AppID, 5)}},
		daemon{name: "comment block", config: "/*\n * log /var/log/widget/a.log\n */"},
		daemon{name: "selector, not a comment", config: "*.* /var/log/widget/a.log", want: logs},
		daemon{name: "state moved by a short flag", compiled: "\x00/var/lib/widget\x00", args: "-n /tmp/widget"},
	)
}

func TestUnexplainedPaths(t *testing.T) {
	private := ti.File("/etc/widget.d/a.ldif", 0o600, "a b").Owned(ti.AppID, 5)
	check(t,
		daemon{name: "directory of config files", args: "-c /etc/own", files: []ti.Entry{ti.File("/etc/own/a.conf", 0o644, "Port 80")}, want: port},
		daemon{name: "compiled-in drop-in directory", compiled: "\x00/etc/widget.d\x00", files: []ti.Entry{private},
			want: []string{"error unreadable-path /etc/widget.d"}},
	)
	program := ti.Program("/opt/widgetd")
	scantest.Run(t, scantest.Errors,
		scantest.Case{
			Name: "empty directory called data", Image: ti.Image{User: "0", Cmd: []string{"/opt/widgetd", "-sd", "/data"}},
			Files: []ti.Entry{program, ti.Dir("/data", 0o755)},
		},
		scantest.Case{
			Name: "started in its state directory", Image: ti.Image{User: "app", WorkingDir: "/var/lib/widget", Cmd: []string{"/opt/widgetd"}},
			Files: []ti.Entry{program, ti.Dir("/var/lib/widget", 0o755).Owned(ti.AppID, 5)}, Want: state,
		},
	)
}

func TestWhatASettingShows(t *testing.T) {
	spool := ti.Dir("/srv/out", 0o755).Owned(ti.AppID, 5)
	filled := []ti.Entry{spool, ti.File("/srv/out/rates", 0o644, "a b")}
	written := []string{"error unwritable-path /srv/out"}
	check(t,
		daemon{name: "data that the image brings", config: "data_dir /srv/out", files: filled},
		daemon{name: "the same in its state directory", config: "data_dir /var/lib/widget", files: []ti.Entry{ti.File("/var/lib/widget/a", 0o644, "a b")}, want: state},
		daemon{name: "operand after a switch", args: "--no-log /srv/out", files: []ti.Entry{spool}},
		daemon{name: "operand after what may be a switch", args: "--cache /srv/out", files: filled},
		daemon{name: "value of a flag", args: "--cache-dir /srv/out", files: filled, want: written},
		daemon{name: "variable of another program", env: []string{"RELEASE_TMP=/srv/out"}, files: []ti.Entry{spool}},
		daemon{name: "variable that it reads", env: []string{"SPOOL_DIR=/srv/out"}, compiled: "\x00SPOOL_DIR\x00", files: []ti.Entry{spool}, want: written},
		daemon{name: "part of another name", env: []string{"SPOOL_DIR=/srv/out"}, compiled: "\x00MAIL_SPOOL_DIR\x00", files: []ti.Entry{spool}},
		daemon{name: "closed file in a variable", env: []string{"LICENCE=/srv/licence"}, files: []ti.Entry{ti.File("/srv/licence", 0o600, "a b").Owned(ti.AppID, 5)},
			want: []string{"error unreadable-path /srv/licence"}},
	)
}

func TestHelpers(t *testing.T) {
	files := []ti.Entry{ti.Program("/opt/sizer"), ti.Program("/opt/widgetd"), ti.Dir("/srv/out", 0o755).Owned(1001, 5)}
	scantest.Run(t, scantest.Errors,
		scantest.Case{Name: "helper", Files: files, Script: "/opt/sizer --cache-dir /srv/out\nexec /opt/widgetd"},
		scantest.Case{Name: "helper of an application", Files: append(files, ti.Program("/opt/python3")),
			Script: `/opt/python3 -c 'subprocess.check_call(["/opt/sizer", "--cache-dir", "/srv/out"])'`},
		scantest.Case{Name: "main", Files: files, Script: "/opt/sizer\nexec /opt/widgetd --cache-dir /srv/out", Want: []string{"error unwritable-path /srv/out"}},
	)
}

func TestVolumeInTheBinary(t *testing.T) {
	written := []string{"error unwritable-path /ledger"}
	for compiled, want := range map[string][]string{
		"\x00/ledger/wal\x00": written, strings.Repeat("go", 200) + "/ledgerclosed": written,
		"\x00/ledgers\x00": nil, "\x00example.com/ledger/wal.go\x00": nil,
	} {
		binary := ti.Program("/opt/widgetd")
		binary.Content += compiled
		scantest.Run(t, scantest.Errors, scantest.Case{
			Name: compiled[len(compiled)-8:], Image: ti.Image{User: "0", Volumes: []string{"/ledger"}, Cmd: []string{"/opt/widgetd"}},
			Files: []ti.Entry{binary, ti.Dir("/ledger", 0o755)}, Want: want,
		})
	}
}

func TestAFlagThatPointsIntoAVolume(t *testing.T) {
	for _, volume := range []string{"/ledger", "ledger", "./ledger/", "/books"} {
		scantest.Run(t, scantest.Errors, scantest.Case{
			Name: volume, Image: ti.Image{User: "app", WorkingDir: "/opt", Volumes: []string{volume}, Cmd: []string{"/opt/widgetd", "-b", "/ledger/main"}},
			Files: []ti.Entry{ti.Program("/opt/widgetd"), ti.Symlink("/books", "ledger"), ti.Dir("/ledger/main", 0o755).Owned(ti.AppID, ti.AppID)},
			Want:  []string{"error unwritable-path /ledger/main"},
		})
	}
}

func TestUserNameInTheBinary(t *testing.T) {
	warned := []string{"warning needs-root"}
	for compiled, want := range map[string][]string{
		"\x00getpwuid\x00app\x00": warned, "\x00os/user.Current\x00run it as 'app'": warned,
		"\x00app\x00": nil, "\x00getpwuid\x00append\x00/var/app\x00": nil,
	} {
		binary := ti.Program("/opt/widgetd")
		binary.Content += compiled
		scantest.Run(t, scantest.Rule("needs-root"), scantest.Case{
			Name: compiled, Image: ti.Image{User: "app", Env: []string{"HOME=/tmp"}, Cmd: []string{"/opt/widgetd"}}, Files: []ti.Entry{binary}, Want: want,
		})
	}
}

func TestToolAsDaemon(t *testing.T) {
	scantest.Run(t, scantest.Errors, scantest.Case{
		Name: "default config", Image: ti.Image{Cmd: []string{"/usr/bin/rsync", "--daemon"}}, Want: port,
		Files: []ti.Entry{ti.Program("/usr/bin/rsync"), ti.File("/etc/rsync.conf", 0o644, "port = 80")},
	})
}

func TestLoginNames(t *testing.T) {
	for command, want := range map[string][]string{
		"/opt/psql --username app": nil, "/opt/shopsql --host db --user app": nil, "/opt/shopd --host 0.0.0.0 --user app": {"warning needs-root"},
	} {
		args := strings.Fields(command)
		scantest.Run(t, scantest.Rule("needs-root"), scantest.Case{Name: command, Image: ti.Image{Cmd: args}, Files: []ti.Entry{ti.Program(args[0])}, Want: want})
	}
}

func TestCompiledPathsAcrossChunks(t *testing.T) {
	for offset := 64<<10 - 100; offset < 64<<10+10; offset++ {
		got := heuristics.CompiledPaths(strings.NewReader(strings.Repeat("\x00", offset) + "/var/run/a.pid\x00/usr/bin\x00/etc/a.conf"))
		if string(got) != "/var/run/a.pid\n/etc/a.conf" {
			t.Fatalf("at offset %d: got %q", offset, got)
		}
	}
}
