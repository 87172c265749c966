package pathkind_test

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/pathkind"
)

func checkKinds(t *testing.T, of func(string) pathkind.Kind, want map[pathkind.Kind]string) {
	t.Helper()
	for kind, names := range want {
		for name := range strings.FieldsSeq(names) {
			if got := of(name); got != kind {
				t.Errorf("%s is of kind %d, want %d", name, got, kind)
			}
		}
	}
}

func TestFiles(t *testing.T) {
	checkKinds(t, pathkind.OfFile, map[pathkind.Kind]string{
		pathkind.Code:    "/a/token.py /a/libz.so.1 /a/App.JAR /a/x.pyi",
		pathkind.Socket:  "/a/mysqld.sock /a/.s.PGSQL.5432 /a/control-socket",
		pathkind.Lock:    "/a/db.lock /a/LOCK",
		pathkind.Pid:     "/a/nginx.pid /a/pid",
		pathkind.Log:     "/a/error_log /a/token.log /a/catalina.out",
		pathkind.Secret:  "/a/tls.key /a/prod.env /a/.env.local /a/secrets.yaml /a/id_rsa /a/.pgpass /a/.git-credentials /etc/shadow-",
		pathkind.Config:  "/a/site.yml /a/.gitconfig /a/Caddyfile /a/ca.pem /a/id_rsa.pub /a/tokenizer.json",
		pathkind.Data:    "/a/x.sqlite3",
		pathkind.Unknown: "/a/catalog /a/rapid /a/README /a/clock",
	})
}

func TestDirectoriesAndPlaces(t *testing.T) {
	checkKinds(t, pathkind.OfDir, map[pathkind.Kind]string{pathkind.Code: "/a/node_modules", pathkind.Config: "/a/conf.d /config", pathkind.Secret: "/root/.aws", pathkind.Cache: "/root/.npm /a/Temp", pathkind.Data: "/a/uploads", pathkind.Unknown: "/a/b"})
	checkKinds(t, pathkind.OfPlace, map[pathkind.Kind]string{pathkind.Log: "/var/log/a", pathkind.Cache: "/run/a/b", pathkind.Data: "/var/spool/a", pathkind.Config: "/etc/a", pathkind.Unknown: "/var/log /var/logs/a /opt/a"})
}

func TestWrites(t *testing.T) {
	checkKinds(t, pathkind.OfWrite, map[pathkind.Kind]string{
		pathkind.Data:    "/var/lib/a/x.json /srv/data/x /a/x.db /var/spool/mail/a",
		pathkind.Cache:   "/tmp/x.db /var/lib/a/cache/x /a/__pycache__/x.pyc /run",
		pathkind.Log:     "/var/log/a/x /data/x.log",
		pathkind.Unknown: "/var/www/x /opt/a/out.txt",
	})
}

func TestPredicates(t *testing.T) {
	for _, c := range []struct {
		is      func(string) bool
		yes, no string
	}{
		{pathkind.IsShared, "/ /opt /srv /var/mail /usr/local/bin /tmp /home", "/opt/a /var/www /usr/lib/a"},
		{pathkind.InSystem, "/etc /etc/a /usr/lib/a /usr/share/a", "/etcd /opt/a /var/lib/a"},
		{pathkind.InLibrary, "/opt/env/lib/a /a/node_modules/b /var/lib/a/vendor/b", "/var/lib/a /a/lib"},
		{pathkind.IsSecret, "/a/.ssh/deploy /a/.kube/config /a/secrets/db", "/etc/passwd /a/.ssh/config /a/secrets/load.py /a/x.conf"},
		{pathkind.IsPidOrLog, "/run/a.pid /a.log", "/var/log /a/log /a.lock"},
		{pathkind.IsExclusive, "/a.pid /a.lock /a.sock", "/a.log"},
		{pathkind.IsScript, "/a.py /a.sh", "/a.p /a.pyc /a"},
		{pathkind.IsPackageData, "/l/site-packages/a/b.json", "/l/site-packages/b.json /node_modules/a/package.json /l/site-packages/a.dist-info/entry_points.txt"},
	} {
		for name := range strings.FieldsSeq(c.yes + " " + c.no) {
			if got, want := c.is(name), strings.Contains(" "+c.yes+" ", " "+name+" "); got != want {
				t.Errorf("%s: got %t beside %q", name, got, c.yes)
			}
		}
	}
}
