package plan_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/plan"
	"github.com/uidready/uidready/scanner/report"
)

func TestWritable(t *testing.T) {
	for name, c := range map[string]struct {
		image
		path, want, note string
	}{
		"a tree": {
			image: image{paths: "/d/ 750 33:33\n/d/run.sh 700 33:33\n/d/l -> /etc/passwd\n/d/ro 400 0:0"},
			path:  "/d", want: "/d/ 770 33:0; /d/ro 440 0:0; /d/run.sh 770 33:0",
		},
		"a missing directory": {image: image{user: "app"}, path: "/var/lib/a/b", want: "/var/lib/a/ 755 0:0; /var/lib/a/b/ 775 1500:0"},
		"a parent that the user could have made": {
			image: image{user: "app", paths: "/d/ 755 1500:1500"}, path: "/d/a/b", want: "/d/a/ 775 1500:0; /d/a/b/ 775 1500:0",
		},
		"a parent that any UID could have made": {image: image{paths: "/tmp/ 1777 0:0"}, path: "/tmp/a/b", want: "/tmp/a/ 775 0:0; /tmp/a/b/ 775 0:0"},
		"a missing pid file":                    {path: "/run/a.pid", want: "/run/a.pid 664 0:0"},
		"a missing /tmp":                        {path: "/tmp", want: "/tmp/ 1777 0:0"},
		"a shared directory":                    {path: "/run", want: "/run/ 775 0:0"},
		"the own user keeps its group's access": {
			image: image{user: "app", paths: "/d/ 750 0:1500\n/d/f 640 0:1500"},
			path:  "/d", want: "/d/ 570 1500:0; /d/f 460 1500:0", note: "now owned by app",
		},
		"hard links stay together": {
			image: image{paths: "/d/ 775 0:0\n/d/f 644 0:0\n/other = /d/f"}, path: "/d", want: "/d/f 664 0:0; /other 664 0:0",
		},
		"a link to /etc":           {image: image{paths: "/d -> /etc"}, path: "/d", note: "/etc: not made writable"},
		"a dangling link":          {image: image{paths: "/d -> /etc/ld.so.preload"}, path: "/d", note: "libraries"},
		"a hard link to passwd":    {image: image{paths: "/d/ 775 0:0\n/d/f = /etc/passwd"}, path: "/d", note: "hard link to /etc/passwd"},
		"a hard link to shadow":    {image: image{paths: "/d/ 775 0:0\n/d/f = /etc/shadow"}, path: "/d", note: "hard link to /etc/shadow"},
		"where a crontab lies":     {image: image{paths: "/d/ 755 0:0\n/d/job 644 0:0\n/etc/cron.d/j -> /d/job"}, path: "/d", note: "leads to /etc/cron.d"},
		"a whiteout's name":        {path: "/etc/.wh.passwd", note: "deletes a file"},
		"a system library":         {path: "/usr/lib/cache", note: "programs or libraries"},
		"setuid and setgid files":  {image: image{paths: "/d/ 775 0:0\n/d/a 4755 0:0\n/d/b 2755 0:4"}, path: "/d", note: "setuid or setgid"},
		"a PostgreSQL cluster":     {image: image{paths: "/d/ 755 0:0\n/d/c/ 700 33:33\n/d/c/PG_VERSION 600 33:33"}, path: "/d", want: "/d/ 775 0:0", note: "PGDATA"},
		"a directory on PATH":      {image: image{env: []string{"PATH=/d/bin"}, paths: "/d/ 775 0:0\n/d/bin/ 700 0:0\n/d/bin/x 700 0:0"}, path: "/d", want: "/d/bin/ 750 0:0; /d/bin/x 750 0:0"},
		"a way through a file":     {path: "/etc/group/x", note: "runs through a file"},
		"files that must be tight": {image: image{paths: "/d/ 775 0:0\n/d/.erlang.cookie 400 0:0\n/d/.pgpass 600 0:0\n/d/id_rsa 600 0:0\n/d/filebeat.yml 644 0:0\n/d/.bashrc 644 0:0"}, path: "/d"},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.plan()
			p.Writable(c.path)
			check(t, p, c.want, c.note)
		})
	}
}

func grant(name, access string) report.Remedy {
	return report.Remedy{Kind: report.Grant, Path: name, Access: access}
}

func grantTree(name, access string) report.Remedy {
	return report.Remedy{Kind: report.Grant, Path: name, Access: access, Recursive: true}
}

func remedy(kind report.RemedyKind, name string) report.Remedy {
	return report.Remedy{Kind: kind, Path: name}
}

type remedyCase struct {
	image
	remedy     report.Remedy
	want, note string
}

func runRemedies(t *testing.T, severity report.Severity, cases map[string]remedyCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			p := c.plan()
			settle(p, finding(severity, c.remedy))
			check(t, p, c.want, c.note)
		})
	}
}

func TestGrants(t *testing.T) {
	const pkg = "/usr/lib/python3/dist-packages/tool"
	runRemedies(t, report.Error, map[string]remedyCase{
		"read gives no write":                      {image: image{paths: "/f 660 0:4"}, remedy: grant("/f", "r"), want: "/f 640 0:0"},
		"group 0 keeps others' bits":               {image: image{paths: "/f 604 33:33"}, remedy: grant("/f", "x"), want: "/f 654 33:0"},
		"a program on PATH":                        {image: image{paths: "/usr/bin/x 744 0:0"}, remedy: grant("/usr/bin/x", "rx"), want: "/usr/bin/x 754 0:0"},
		"the sticky bit stays":                     {image: image{paths: "/d/ 1755 0:0"}, remedy: grant("/d", "rwx"), want: "/d/ 1775 0:0"},
		"a missing WORKDIR":                        {remedy: grant("/w", "rwx"), want: "/w/ 775 0:0"},
		"hashes stay unreadable":                   {remedy: grant("/etc/shadow", "r"), note: "password hashes"},
		"root's home stays closed to another user": {image: image{user: "app"}, remedy: grant("/root", "rwx"), note: "--writable opens it"},
		"a secret behind the door": {
			image: image{paths: "/d/ 700 0:0\n/d/.aws/ 755 0:0"}, remedy: grant("/d", "rx"), want: "/d/ 750 0:0", note: "/d/.aws: may hold a secret",
		},
		"the parent of a PATH directory": {
			image:  image{env: []string{"PATH=/d/bin"}, paths: "/d/ 755 0:0\n/d/bin/ 755 0:0"},
			remedy: grant("/d", "rwx"), want: "/d/ 775 0:0", note: "/d/bin: on PATH",
		},
		"a needed key is reported":       {image: image{paths: "/tls.key 600 0:0"}, remedy: grant("/tls.key", "r"), want: "/tls.key 640 0:0", note: "may hold a secret"},
		"the one member of a root image": {image: image{paths: "/f 640 0:33"}, remedy: grant("/f", "r"), want: "/f 440 33:0"},
		"the member that is switched to": {
			image: image{paths: "/f 640 0:50", script: "exec gosu web server"}, remedy: grant("/f", "r"), want: "/f 440 33:0", note: "app loses access",
		},
		"two accounts that both run": {
			image: image{paths: "/d/ 750 1500:33", script: "if [ $(id -u) = 0 ]; then exec gosu web server; fi"}, remedy: grant("/d", "rwx"), note: "web would lose",
		},
		"a member that never runs": {
			image: image{paths: "/d/ 775 65534:65534", script: "sync"}, remedy: grant("/d", "rwx"), want: "/d/ 775 65534:0", note: "sync loses access",
		},
		"code in a written tree": {
			image:  image{paths: "/a/ 755 0:0\n/a/notes.db 644 0:0\n/a/app.py 644 0:0\n/a/lib/ 755 0:0\n/a/lib/x 644 0:0"},
			remedy: grantTree("/a", "rwx"), want: "/a/ 775 0:0; /a/notes.db 664 0:0", note: "stays read-only",
		},
		"state that looks like config": {
			image:  image{paths: "/var/lib/a/ 775 0:0\n/var/lib/a/state.json 644 0:0\n/var/lib/a/hook.sh 755 0:0"},
			remedy: grantTree("/var/lib/a", "rwx"), want: "/var/lib/a/state.json 664 0:0",
		},
		"closed files in a written tree": {
			image:  image{paths: "/a/ 755 0:0\n/a/x.db 600 0:0\n/a/site.yml 600 0:0\n/a/api.token 600 0:0"},
			remedy: grantTree("/a", "rwx"), want: "/a/ 775 0:0; /a/x.db 660 0:0", note: "/a/api.token, /a/site.yml: not opened",
		},
		"a new file beside code": {image: image{paths: "/a/ 755 0:0\n/a/a.py 644 0:0"}, remedy: grant("/a", "rwx"), want: "/a/ 1775 0:0"},
		"a new file beside config": {
			image:  image{paths: "/a/ 755 0:0\n/a/a.ini 644 0:0"},
			remedy: report.Remedy{Kind: report.Grant, Path: "/a", Access: "rwx", Name: "b"}, want: "/a/ 1775 0:0",
		},
		"data in a package": {
			image: image{paths: pkg + "/state.json 644 0:0"}, remedy: grant(pkg+"/state.json", "rw"), want: pkg + "/state.json 664 0:0",
		},
		"code in a package":     {image: image{paths: pkg + "/a.py 644 0:0"}, remedy: grant(pkg+"/a.py", "rw"), note: "programs or libraries"},
		"a package's manifest":  {image: image{paths: pkg + "/package.json 644 0:0"}, remedy: grant(pkg+"/package.json", "rw"), note: "programs or libraries"},
		"a package's directory": {image: image{paths: pkg + "/ 755 0:0"}, remedy: grant(pkg, "rwx"), note: "programs or libraries"},
		"a file in a directory that stays closed": {
			image:  image{env: []string{"PATH=/a"}, paths: "/a/ 755 0:0"},
			remedy: report.Remedy{Kind: report.Grant, Path: "/a", Access: "rwx", Name: "out.txt"}, want: "/a/out.txt 664 0:0",
		},
	})
}

func TestADataDirectoryDoesNotVouchForItsClosedFiles(t *testing.T) {
	img := image{user: "app", paths: "/data/ 775 1500:0\n/data/signing.dat 600 1500:1500\n/data/x.db 600 1500:1500\n/data/roots.db 600 0:0"}
	for basis, want := range map[report.Basis]string{
		report.Convention: "/data/x.db 660 1500:0",
		report.Setting:    "/data/x.db 660 1500:0",
		report.Literal:    "/data/x.db 660 1500:0",
		report.Recipe:     "/data/signing.dat 660 1500:0; /data/x.db 660 1500:0",
	} {
		p, f := img.plan(), finding(report.Error, grantTree("/data", "rwx"))
		f.Basis = basis
		settle(p, f)
		check(t, p, want, "/data/roots.db")
	}
}

func TestWarningsChangeOnlyWhatIsCheapAndSafe(t *testing.T) {
	runRemedies(t, report.Warning, map[string]remedyCase{
		"data beside code": {
			image: image{user: "app", paths: "/a/ 755 1500:1500\n/a/main.js 644 1500:1500\n/a/README 644 1500:1500\n/a/data/ 755 1500:1500\n" +
				"/a/data/x.db 644 1500:1500\n/a/plugins/ 755 1500:1500\n/a/node_modules/ 755 1500:1500\n/a/node_modules/m/ 755 1500:1500"},
			remedy: grantTree("/a", "w"), want: "/a/data/ 775 1500:0; /a/data/x.db 664 1500:0",
		},
		"closed files stay closed, whatever they are called": {
			image:  image{user: "app", paths: "/a/ 700 1500:1500\n/a/run 700 1500:1500\n/a/site.yml 640 1500:1500\n/a/x.pid 600 1500:1500 0"},
			remedy: grantTree("/a", "rwx"), want: "/a/ 750 1500:0; /a/x.pid 660 1500:0", note: "/a/run, /a/site.yml: not opened",
		},
		"a large file": {
			image:  image{user: "app", paths: "/data/ 755 1500:1500\n/data/big 644 1500:1500 9000000"},
			remedy: grantTree("/data", "w"), want: "/data/ 775 1500:0", note: "too large",
		},
		"a volume of config": {image: image{paths: "/v/ 755 0:0\n/v/a.yaml 644 0:0"}, remedy: grant("/v", "rwx"), note: "stays read-only"},
		"an empty volume, whatever it is called": {
			image: image{volumes: []string{"/config"}, paths: "/config/ 755 33:33"}, remedy: grant("/config", "rwx"), want: "/config/ 775 33:0",
		},
		"a user's volume that comes with settings": {
			image:  image{volumes: []string{"/config"}, paths: "/config/ 755 33:33\n/config/a.yaml 644 33:33"},
			remedy: grant("/config", "rwx"), want: "/config/ 1775 33:0",
		},
		"packages that are named like state": {
			image: image{user: "app", paths: "/e/ 755 1500:1500\n/e/lib/ 755 1500:1500\n/e/lib/orm/ 755 1500:1500\n/e/lib/orm/db/ 755 1500:1500\n" +
				"/e/lib/orm/db/native.bin 644 1500:1500\n/e/orm/ 755 1500:1500\n/e/orm/cache/ 755 1500:1500\n/e/orm/cache/x.pyi 644 1500:1500"},
			remedy: grantTree("/e", "w"), note: "/e/lib/orm/db: not made writable",
		},
		"/run, for a pid file":       {remedy: grant("/run", "rwx"), want: "/run/ 1775 0:0"},
		"a missing place for config": {remedy: remedy(report.CreateDir, "/etc/app"), note: "stays read-only"},
		"a shared directory":         {remedy: grant("/var/log", "rwx"), note: "shares"},
	})
}

func TestMissingPaths(t *testing.T) {
	runRemedies(t, report.Error, map[string]remedyCase{
		"a pid file":                   {image: image{user: "app"}, remedy: remedy(report.CreateFile, "/run/a.pid"), want: "/run/a.pid 664 1500:0"},
		"a log file":                   {remedy: remedy(report.CreateFile, "/var/log/a.log"), want: "/var/log/a.log 660 0:0"},
		"a socket":                     {remedy: remedy(report.CreateFile, "/run/a.sock"), want: "/run/ 1775 0:0"},
		"a lock in a closed place":     {remedy: remedy(report.CreateFile, "/etc/a.lock"), note: "must find it missing"},
		"a cookie":                     {image: image{paths: "/a/ 755 0:0"}, remedy: remedy(report.CreateFile, "/a/.erlang.cookie"), want: "/a/ 775 0:0"},
		"a database":                   {image: image{paths: "/a/ 755 0:0"}, remedy: remedy(report.CreateFile, "/a/x.db"), want: "/a/ 775 0:0"},
		"below an account's folder":    {image: image{paths: "/a/ 755 33:33"}, remedy: remedy(report.CreateDir, "/a/b/c"), want: "/a/b/ 775 33:0; /a/b/c/ 775 33:0"},
		"PGDATA is left to the server": {image: image{env: []string{"PGDATA=/a/b/pg"}, paths: "/a/ 755 0:0"}, remedy: remedy(report.CreateDir, "/a/b/pg"), want: "/a/b/ 775 0:0"},
	})
}

func TestSystemRemedies(t *testing.T) {
	runRemedies(t, report.Warning, map[string]remedyCase{
		"/tmp":           {image: image{paths: "/tmp/ 755 0:0"}, remedy: remedy(report.RestoreTemp, "/tmp"), want: "/tmp/ 1777 0:0"},
		"/tmp as a link": {image: image{paths: "/tmp -> /etc"}, remedy: remedy(report.RestoreTemp, "/tmp")},
		"passwd":         {image: image{paths: "/etc/passwd 666 0:0"}, remedy: remedy(report.CloseAccounts, "/etc/passwd"), want: "/etc/passwd 644 0:0", note: "only its owner"},
		"a passwd that the start depends on": {
			image:  image{paths: "/etc/passwd 666 0:0"},
			remedy: report.Remedy{Kind: report.CloseAccounts, Path: "/etc/passwd", Access: "rw"}, want: "/etc/passwd 664 0:0", note: "left writable",
		},
		"not an account file": {image: image{paths: "/f 666 0:0"}, remedy: remedy(report.CloseAccounts, "/f")},
		"a named user":        {image: image{user: "app"}, remedy: report.Remedy{Kind: report.SetUser, Value: "0"}, want: "=1500"},
		"a named group":       {image: image{user: "app:team"}, remedy: report.Remedy{Kind: report.SetUser}, want: "=1500:50"},
		"root stays root":     {image: image{user: "root"}, remedy: report.Remedy{Kind: report.SetUser, Value: "1001"}},
	})
}

func TestReviewTakesBackWhatDidHarm(t *testing.T) {
	for name, c := range map[string]struct {
		remedyCase
		after report.Finding
	}{
		"the program must own the directory": {
			remedyCase{image: image{paths: "/a/ 755 0:0"}, remedy: remedy(report.CreateDir, "/a/b"), want: "/a/ 775 0:0"},
			report.Finding{Rule: "owner-required", Severity: report.Error, Path: "/a/b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			history, first := plan.NewHistory(), []report.Finding{finding(report.Error, c.remedy)}
			p := c.planOver(c.tree(), history)
			settle(p, first...)
			if p.Review(first, nil) || !p.Review(first, []report.Finding{c.after}) {
				t.Fatal("only the new error should call for another plan")
			}
			p = c.planOver(c.tree(), history)
			settle(p, first...)
			check(t, p, c.want, c.note)
		})
	}
}
