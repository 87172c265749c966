package mirrors

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/imageref"
)

const sample = `
unqualified-search-registries = ["quay.io"]

[[registry]]
location = "quay.io"
[[registry.mirror]]
location = "near.test/quay/"
[[registry.mirror]]
location = "pinned.test"
pull-from-mirror = "digest-only"
[[registry.mirror]]
location = "tagged.test"
pull-from-mirror = "tag-only"

[[registry]]
prefix = "quay.io/shop"
location = "inside.test:5000/copies"
insecure = true

[[registry]]
location = "docker.io/library/nginx"
blocked = true
mirror-by-digest-only = true
[[registry.mirror]]
location = "near.test/nginx"

[[registry]]
prefix = "*.wild.test"
[[registry.mirror]]
location = "near.test/wild"
`

func sources(t *testing.T, config Config, image string) string {
	t.Helper()
	name, err := imageref.ParseName(image)
	if err != nil {
		t.Fatal(err)
	}
	endpoints, err := config.Sources(name)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, e := range endpoints {
		if names = append(names, e.Name.String()); e.Insecure {
			names = append(names, "(insecure)")
		}
	}
	return strings.Join(names, " ")
}

func TestSources(t *testing.T) {
	config := Config{}
	if err := config.add("site.conf", sample); err != nil {
		t.Fatal(err)
	}
	digest := "@sha256:" + strings.Repeat("a", 64)
	for image, want := range map[string]string{
		"quay.io/a/b:1":         "near.test/quay/a/b:1 tagged.test/a/b:1 quay.io/a/b:1",
		"quay.io/a/b@D":         "near.test/quay/a/b@D pinned.test/a/b@D quay.io/a/b@D",
		"quay.io/shop/web:1":    "inside.test:5000/copies/web:1 (insecure)",
		"quay.io/shopping:1":    "near.test/quay/shopping:1 tagged.test/shopping:1 quay.io/shopping:1",
		"quay.io:8443/a:1":      "quay.io:8443/a:1",
		"quay.io.other/a:1":     "quay.io.other/a:1",
		"nginx@D":               "near.test/nginx@D",
		"nginx:1":               "docker.io/library/nginx is blocked in site.conf",
		"eu.wild.test/a:1":      "near.test/wild/a:1 eu.wild.test/a:1",
		"wild.test/wild.test:1": "wild.test/wild.test:1",
	} {
		if got := sources(t, config, strings.ReplaceAll(image, "@D", digest)); strings.ReplaceAll(got, digest, "@D") != want {
			t.Errorf("%s: %s, want %s", image, got, want)
		}
	}
}

func TestCredentialHelpersOfTheLastFileThatNamesAny(t *testing.T) {
	var config Config
	for _, text := range []string{`credential-helpers = ["old"]`, `credential-helpers = ["containers-auth.json", "pass"]`, ""} {
		if err := config.add("site.conf", text); err != nil {
			t.Fatal(err)
		}
	}
	if got := strings.Join(config.CredentialHelpers, " "); got != "pass" {
		t.Errorf("helpers %q", got)
	}
}

func TestLoad(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CONTAINERS_REGISTRIES_CONF", "")
	t.Setenv("REGISTRIES_CONFIG_PATH", "")
	dir := filepath.Join(home, ".config", "containers")
	write := func(name, text string) {
		if os.MkdirAll(filepath.Join(dir, "registries.conf.d"), 0o755) != nil || os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	check := func(image, want string) {
		t.Helper()
		config, err := Load()
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = sources(t, config, image)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s, want %s", image, got, want)
		}
	}
	write("registries.conf", "\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n"))
	write("registries.conf.d/10.conf", "[[registry]]\nprefix = 'quay.io'\nlocation = 'first.test'")
	write("registries.conf.d/20.conf", "[[registry]]\nprefix = 'quay.io'\nlocation = 'last.test'")
	write("registries.conf.d/30.conf.bak", "not read")
	check("quay.io/a:1", "last.test/a:1")
	check("quay.io/shop/a:1", "inside.test:5000/copies/a:1")

	t.Setenv("CONTAINERS_REGISTRIES_CONF", filepath.Join(dir, "chosen"))
	check("old.test/a:1", "chosen")
	write("chosen", "[registries.insecure]\nregistries = ['old.test']")
	check("old.test/a:1", "(insecure)")
	write("chosen", "[[registry]]\nlocation = 'https://old.test'")
	check("old.test/a:1", "begins with https://")
	write("chosen", "\n[[registry]")
	check("old.test/a:1", "line 2")
}

func FuzzConfig(f *testing.F) {
	f.Add(sample, "quay.io/shop/web:1")
	f.Fuzz(func(t *testing.T, text, image string) {
		config := Config{}
		name, err := imageref.ParseName(image)
		if err != nil || config.add("fuzz.conf", text) != nil {
			return
		}
		endpoints, err := config.Sources(name)
		for _, e := range endpoints {
			if name.Digest != "" && e.Name.Digest != name.Digest {
				t.Errorf("%s lost its digest as %s", name, e.Name)
			}
		}
		if err == nil && len(endpoints) == 0 {
			t.Error("neither a source nor an error")
		}
	})
}
