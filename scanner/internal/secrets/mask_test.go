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
		`curl -H "Authorization: Bearer hunter2abc" x`:                               `curl -H "Authorization: Bearer ***" x`,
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

// In each text, what stands between « and » is the secret.
var marked = []string{
	"password= «hunter2»", "password =«hunter2»", `"password" : "«hunter2»"`, `{"pin_token":«1234»,"port":80}`, "x = {password: '«hunter2»'}",
	"password: «two words» # note", "db.password=«two words»", "PASSWORD=«a(b;c<d»", "password = «p(a)ss;w0rd»", "PASSWORD=«#hunter2»",
	"password: &pw «hunter2»", "- DB_PASS1=«hunter2»", "API_KEY_PROD=«hunter2» app", "PRIVATE_KEY_B64=«hunter2»", "client-key-data: «LS0t»",
	"$password = '«hunter2»';", "$cfg['db']['password'] = \"«hunter2»\";", "define('DB_PASSWORD', '«hunter2»');", "SECRET_KEY = b'«hunter2»'",
	`secret = """«hunter2»"""`, "password: «str = 'hunter2'»", "const s = process.env.JWT_SECRET || '«hunter2»';", `if token == "«hunter2»":`,
	`sh -c "PASSWORD=\"«two words»\" app"`, `echo "{\"password\":\"«hunter2»\"}" > a.json`, "TOKEN=«pre»$(date) mkdir /a", `TOKEN="«pre»$(cat "$f")"`,
	"TOKEN=«hunter2»&&mkdir /a", `printf "password=«hunter2»\nport=80"`, "sed -i 's/password=.*/password=«hunter2»/g' a", `echo "requirepass «hunter2»" >> a`,
	"${DB_PASSWORD-«hunter2»}", "url: ${DB_PASSWORD:«hunter2»}", "<password>«a b»</password>", "<password><![CDATA[«a»]]></password>",
	`<property name="password" value="«hunter2»"/>`, "<name>db.password</name>\n<value>«hunter2»</value>", "- name: DB_PASSWORD\n  value: «hunter2»",
	"password: |\n  «hunter2»\nport: 80", "machine a login b password «hunter2»", "npm config set //r/:_authToken «hunter2»",
	"keytool -storepass «hunter2» -list", "openssl rsa -passin pass:«hunter2» -in a", "redis-cli -a «hunter2» ping", "mysql \\\n  -p'«a&b»' shop",
	"echo «hunter2» | docker login -u ci --password-stdin", "echo '«hunter2»' >> /data/db_password", "rabbitmqctl add_user ci «hunter2»",
	"CREATE USER a PASSWORD '«hunter2»';", "CREATE USER a IDENTIFIED BY '«hunter2»';", "admin:«$2y$10$abcdefghijklmnopqrstuv»",
	"https://«0123456789abcdef01234567»@example.com/a", "postgres://app:«ab/cd»@db/shop", "https://example.com/?token=«hunter2»",
	"blob «" + strings.Repeat("Ab3+", 16) + "»", `k="«-----BEGIN PRIVATE KEY-----\nMIIE\n-----END PRIVATE KEY-----»"`, "PASSWORD=«hunter2»\r\nA=b",
	`printf 'a' "password: «hunter2»" 'b'`, "token: «/Ab3/xY9»",
	`app "--token=«two words»" --port 80`, `ARGS="--token=«hunter2» --dir /data"`, `curl -H "X-Api-Key: «hunter2»" a`,
}

func TestMaskHidesExactlyTheSecret(t *testing.T) {
	for _, text := range marked {
		before, rest, _ := strings.Cut(text, "«")
		secret, after, _ := strings.Cut(rest, "»")
		if got, want := Mask(before+secret+after), before+Hidden+after; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMaskLeavesTheRest(t *testing.T) {
	for _, text := range []string{
		`PASSWORD="$1"`, `PASSWORD=$(cat "$f")`, `PASSWORD="${X:-}"`, `PASSWORD=`, `[ "$PASSWORD" = x ]`, `--password=*) shift ;;`,
		"password_file /etc/mosquitto/passwd", "ssl_certificate_key /etc/ssl/a.key;", "proxy_pass http://app:8080/;",
		"getent passwd app", "echo x >> /etc/passwd", "PWD=/app", "ALLOW_EMPTY_PASSWORD=yes", "mkdir -p /data", passwdFile,
		`SECRET_KEY = os.environ["SECRET_KEY"]`, "https://example.com:8443/a@b",
		`grep -q "password=" "$conf"`, `read -p "Password: " pw && mkdir "$d"`, `sed -i 's/password=.*/password='"$PW"'/' /etc/a`,
		"grep -q -- '-----BEGIN RSA PRIVATE KEY-----' a\nmkdir /data", "find /var/lib/mysql ! -user mysql -print0", "SECRETS=/vault/app",
		"app ALL=(ALL) NOPASSWD: ALL", "NSS_WRAPPER_PASSWD=/passwd", "cat: /etc/passwd: Permission denied", "server --no-auth data",
		"auth: &defaults", "auth: {user: a}", "env PASSWORD= app", `echo "$u:x:$(id -u):0" >> /etc/passwd`, "${TOKEN:0:4}", "${TOKEN:?is needed}",
		`["server", "--auth", "--port"]`, "http://db:5432/a@b", "ssh://git@example.com:22/a", "password: '{{ pw }}'", `TLS_KEY="/etc/$APP/key"`,
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

const passwdFile = "root:x:0:0:root:/root:/bin/bash\nkeycloak:x:1000:0:keycloak user:/opt/keycloak:/sbin/nologin\n"

func TestMaskerHidesKnownValues(t *testing.T) {
	if got, want := (Masker{}).With("1", "tiger", "tiger-lily").Mask("1 tiger-lily, 1 tiger"), "1 ***, 1 ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMaskerInPaths(t *testing.T) {
	masker := (Masker{}).With("mysql", "Acme", "north south", "k3y9")
	if got, want := masker.Mask("/run/mysqld /a/acme /b/south /c/xk3y9x, ACME in the south"), "/run/mysqld /a/*** /b/*** /c/x***x, ACME in the south"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMaskerSparesPiecesOfNames(t *testing.T) {
	masker := (Masker{}).With("ROOT_", "_HOST", "HUNTER", "K3Y9_")
	for text, want := range map[string]string{
		"set DB_RANDOM_ROOT_PASSWORD or DB_HOST_NAME": "set DB_RANDOM_ROOT_PASSWORD or DB_HOST_NAME",
		"got ROOT_ and x_ROOT_ and _HOST":             "got *** and x_*** and ***",
		"A_HUNTER_B A_K3Y9_B":                         "A_***_B A_***B",
	} {
		if got := masker.Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("A_TOKEN=\"x\\\"y\" ${B_PASS:-z} --secret 'q'\npassword: w\n")
	for _, text := range marked {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Mask(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("Mask(%q) = %q changes the count of lines", text, got)
		}
	})
}

// BenchmarkMask reads a mebibyte of each text, as one line and as many.
func BenchmarkMask(b *testing.B) {
	for _, piece := range []string{"exec app --port 80 ", "a=key=", "${pass:-", "pass=$", "pass=a(", `pass="`, "pass=/a/", "a://b:c", "curl -x;", "curl -x ", "pass ", "$1$", "-----BEGIN "} {
		for name, text := range map[string]string{"long": piece, "short": strings.Repeat(piece, 8) + "\n"} {
			text = strings.Repeat(text, 1<<20/len(text))
			b.Run(name+"/"+piece, func(b *testing.B) {
				for b.Loop() {
					Mask(text)
				}
			})
		}
	}
}
