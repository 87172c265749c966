package secrets

import (
	"strings"
	"testing"
)

func TestMaskHidesSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://app:hunter2@db/shop":                                             "postgres://app:***@db/shop",
		"redis://:p@ss@cache":                                                        "redis://:***@cache",
		"ENV DB_PASSWORD=hunter2 PORT=80":                                            "ENV DB_PASSWORD=*** PORT=80",
		"ENV API_KEY hunter2":                                                        "ENV API_KEY ***",
		`export AWS_SECRET_ACCESS_KEY="two words"`:                                   `export AWS_SECRET_ACCESS_KEY="***"`,
		`PGPASSWORD='$ecret' psql`:                                                   `PGPASSWORD='***' psql`,
		`: "${DB_PASS:-hunter2}"`:                                                    `: "${DB_PASS:-***}"`,
		`JAVA_OPTS="-Xmx1g -Ddb.password=hunter2"`:                                   `JAVA_OPTS="-Xmx1g -Ddb.password=***"`,
		"server --auth-token hunter2 --port 80":                                      "server --auth-token *** --port 80",
		"server --password=hunter2":                                                  "server --password=***",
		`CMD ["server", "--password", "hunter2"]`:                                    `CMD ["server", "--password", "***"]`,
		"requirepass hunter2":                                                        "requirepass ***",
		"  clientSecret: hunter2\r\n":                                                "  clientSecret: ***\r\n",
		`{"token":"hunter2"}`:                                                        `{"token":"***"}`,
		`SECRET_KEY = 'hunter2'`:                                                     `SECRET_KEY = '***'`,
		`os.getenv("DB_PASSWORD", "hunter2")`:                                        `os.getenv("DB_PASSWORD", "***")`,
		`<user password="hunter2"/>`:                                                 `<user password="***"/>`,
		`curl -H "Authorization: Bearer hunter2abc" x`:                               `curl -H "Authorization: *** ***" x`,
		"curl -fsS -u ci:hunter2 https://example.com":                                "curl -fsS -u ci:*** https://example.com",
		"mysql -uroot -phunter2 shop":                                                "mysql -uroot -p*** shop",
		"echo 'root:hunter2' | chpasswd":                                             "echo 'root:***' | chpasswd",
		"mosquitto_passwd -b -c /etc/pw sensor hunter2":                              "mosquitto_passwd -b -c /etc/pw sensor ***",
		"a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\nb": "a\n***\n\n\nb",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskLeavesTheRest(t *testing.T) {
	for _, text := range []string{
		`PASSWORD="$1"`, `PASSWORD=$(cat "$f")`, `PASSWORD="${X:-}"`, `PASSWORD=`, `[ "$PASSWORD" = x ]`, `--password=*) shift ;;`,
		"password_file /etc/mosquitto/passwd", "ssl_certificate_key /etc/ssl/a.key;", "proxy_pass http://app:8080/;",
		"getent passwd app", "echo x >> /etc/passwd", "PWD=/app", "ALLOW_EMPTY_PASSWORD=yes", "mkdir -p /data", passwdFile,
		`SECRET_KEY = os.environ["SECRET_KEY"]`, "https://example.com:8443/a@b",
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

const passwdFile = "root:x:0:0:root:/root:/bin/bash\nkeycloak:x:1000:0:keycloak user:/opt/keycloak:/sbin/nologin\n"

func TestMaskerHidesKnownValues(t *testing.T) {
	if got, want := NewMasker("1", "tiger", "tiger-lily").Mask("1 tiger-lily, 1 tiger"), "1 ***, 1 ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("A_TOKEN=\"x\\\"y\" ${B_PASS:-z} --secret 'q'\npassword: w\n")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Mask(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("Mask(%q) = %q changes the count of lines", text, got)
		}
	})
}
