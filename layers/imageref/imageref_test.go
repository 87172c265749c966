package imageref

import (
	"os"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"nginx", "layout"} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range map[string]string{"layout/oci-layout": "{}", "app": "\x7fELF", "saved": "\x1f\x8b\x08", "two.tar": ""} {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	digest := "@sha256:" + strings.Repeat("a", 64)
	for spelled, want := range map[string]string{
		"app:1":                         "docker.io/library/app:1",
		"app":                           "docker.io/library/app:latest",
		"nginx":                         "docker.io/library/nginx:latest",
		"docker:27":                     "docker.io/library/docker:27",
		"layout:1":                      "docker.io/library/layout:1",
		"index.docker.io/shop/web":      "docker.io/shop/web:latest",
		"docker://Quay.io/shop/web:1":   "quay.io/shop/web:1",
		"localhost/web":                 "localhost/web:latest",
		"[::1]:5000/web:1" + digest:     "[::1]:5000/web:1" + digest,
		"host:5000/web" + digest:        "host:5000/web" + digest,
		"oci:dir:quay.io/shop/web:1":    "oci:dir:quay.io/shop/web:1",
		"docker-archive:a.tar:@1":       "docker-archive:a.tar:@1",
		"containers-storage:[/root]a:1": "containers-storage:[/root]a:1",
		"layout":                        "oci:layout",
		"./layout:1":                    "oci:./layout:1",
		"./new":                         "oci:./new",
		"saved":                         "archive:saved",
		"two.tar:app:1":                 "archive:two.tar:app:1",
		"out/new.tar.gz":                "archive:out/new.tar.gz",
		"":                              "error: is empty",
		"oci:":                          "error: a path must follow",
		"docker-daemon:--help":          "error: an image name must follow",
		"https://quay.io/shop/web":      `error: unknown transport "https"`,
		"dir:/tmp/image":                `error: unknown transport "dir"`,
		"quay.io/Shop/web":              "error: lower case",
		"quay.io/shop/../web":           "error: not a valid image name",
		"quay.io/shop/web:":             "error: not a valid tag",
		"quay.io/shop/web@sha256:abc":   "error: 64 hexadecimal digits",
		"alice:secret@quay.io/shop/web": "error: cannot hold a login",
	} {
		ref, err := Parse(spelled)
		if message, fails := strings.CutPrefix(want, "error: "); fails {
			if err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("Parse(%q) = %v, %v; want an error that says %q", spelled, ref, err, message)
			}
		} else if err != nil || ref.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", spelled, ref, err, want)
		}
	}
}

func FuzzParseName(f *testing.F) {
	f.Add("quay.io:443/shop/web:1@sha256:" + strings.Repeat("a", 64))
	f.Add("app")
	f.Fuzz(func(t *testing.T, s string) {
		name, err := ParseName(s)
		if err != nil {
			return
		}
		if again, err := ParseName(name.String()); err != nil || again != name {
			t.Errorf("%q is %+v, but its spelling %q is %+v, %v", s, name, name, again, err)
		}
	})
}
