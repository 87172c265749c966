package logins

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func fileWith(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func auth(login string) string {
	return fmt.Sprintf(`{"auth": %q}`, base64.StdEncoding.EncodeToString([]byte(login)))
}

func describe(found Found) string {
	var parts []string
	for _, l := range found.Logins {
		parts = append(parts, l.Secret.Username+":"+l.Secret.Password+l.Secret.IdentityToken)
	}
	return strings.Join(append(parts, found.Problems...), " ")
}

func TestFind(t *testing.T) {
	const extract = "it is a Kubernetes object; take the logins out of it with: oc extract secret/NAME"
	nested := `{"auths": {"quay.io": ` + auth("all:1") + `, "quay.io/shop": ` + auth("shop:2") + `, "quay.io/shop/web": {}}}`
	tests := []struct{ name, content, repository, want string }{
		{"host", nested, "quay.io/shopping/web", "all:1"},
		{"longest path", nested, "quay.io/shop/web", "shop:2"},
		{"other port", nested, "quay.io:8443/shop/web", ""},
		{"other host", nested, "quay.io.test/shop", ""},
		{"wildcard", `{"auths": {"*.azurecr.io": ` + auth("a:b") + `}}`, "shop.azurecr.io/app", "a:b"},
		{"wildcard in a URL", `{"auths": {"https://app*.*.io:8443": ` + auth("a:b") + `}}`, "app1.jfrog.io:8443/app", "a:b"},
		{"a wildcard is one label", `{"auths": {"*.azurecr.io": ` + auth("a:b") + `}}`, "a.b.azurecr.io/app", ""},
		{"a wildcard is no port", `{"auths": {"quay.*": ` + auth("a:b") + `}}`, "quay.io:8443/app", ""},
		{"exact before wildcard", `{"auths": {"*.test/app": ` + auth("a:b") + `, "r.test": ` + auth("c:d") + `}}`, "r.test/app", "c:d"},
		{"IPv6", `{"auths": {"[::1]:5000": ` + auth("a:b") + `}}`, "[::1]:5000/app", "a:b"},
		{"Docker Hub", `{"auths": {"https://index.docker.io/v1/": ` + auth("a:b:c") + `}}`, "docker.io/library/app", "a:b:c"},
		{"old format", `{"quay.io": ` + auth("a:b") + `}`, "quay.io/app", "a:b"},
		{"plain fields", `{"auths": {"quay.io": {"username": "a", "password": "b"}}}`, "quay.io/app", "a:b"},
		{"identity token", `{"auths": {"quay.io": {"identitytoken": "t"}}}`, "quay.io/app", ":t"},
		{"as typed on Windows", "\ufeff{\r\n\"Auths\": {\"Quay.io/\": " + auth("a:b\r\n") + "}}\r\n", "quay.io/app", "a:b"},
		{"empty", "\n", "quay.io/app", ""},
		{"broken", "{\n\"auths\": hush}", "quay.io/app", "FILE: line 2 is not valid JSON"},
		{"a whole Secret", `{"kind": "Secret", "type": "kubernetes.io/dockerconfigjson"}`, "quay.io/app", "FILE: " + extract},
		{"a whole Secret in YAML", "kind: Secret\ntype: kubernetes.io/dockercfg", "quay.io/app", "FILE: " + extract},
		{"not base64", `{"auths": {"quay.io": {"auth": "a:hush"}}}`, "quay.io/app", `FILE: "auth" for quay.io is not USER:PASSWORD in base64`},
	}
	for _, tt := range tests {
		path := fileWith(t, "auth.json", tt.content)
		host, repository, _ := strings.Cut(tt.repository, "/")
		if got := strings.ReplaceAll(describe(New(path).Find(t.Context(), host, repository)), path, "FILE"); got != tt.want {
			t.Errorf("%s: %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestHelpers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	helper := fileWith(t, "docker-credential-test", `#!/bin/sh
read -r server
echo "$server" >> "$0.log"
case $server in
https://index.docker.io/v1/) echo '{"Username": "hub", "Secret": "1"}' ;;
token.test) echo '{"Username": "<token>", "Secret": "2"}' ;;
broken.test) echo hush; exit 3 ;;
*) echo 'credentials not found in native keychain'; exit 1 ;;
esac`)
	t.Setenv("PATH", filepath.Dir(helper))
	keychain := New(fileWith(t, "config.json", `{"credsStore": "test", "credHelpers": {"cloud.test": "absent"}, "auths": {"file.test": `+auth("file:3")+`}}`))
	wants := map[string]string{
		"docker.io": "hub:1", "token.test": ":2", "file.test": "file:3",
		"broken.test": "it failed (exit status 3); run it by hand to see why", "cloud.test": "it is not on PATH",
	}
	for range 2 {
		for host, want := range wants {
			if got := describe(keychain.Find(t.Context(), host, "app")); !strings.HasSuffix(got, want) {
				t.Errorf("%s: %q, want %q", host, got, want)
			}
		}
	}
	keychain.files = func() []file { return nil }
	if got := describe(keychain.Find(t.Context(), "docker.io", "app", "test")); got != "hub:1" {
		t.Errorf("a helper of registries.conf gave %q", got)
	}
	if log, _ := os.ReadFile(helper + ".log"); strings.Count(string(log), "\n") != 4 {
		t.Errorf("the helper was not asked once for each host:\n%s", log)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(`{"auths": {"https://quay.io/v1/": ` + auth("a:b") + `}, "credHelpers": {"quay.io": "x"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseFile([]byte(text))
		if err != nil {
			return
		}
		parsed.helperFor("quay.io")
		if secret, _ := parsed.secretFor("quay.io/app"); secret.Password != "" && len(parsed.Auths) == 0 {
			t.Errorf("a password from nowhere in %q", text)
		}
	})
}
