package imageref

import "testing"

func TestRepository(t *testing.T) {
	for reference, want := range map[string]string{
		"nginx":                             "nginx",
		"nginx:1@sha256:ab":                 "nginx",
		"docker://localhost:5000/a/b:1":     "localhost:5000/a/b",
		"localhost:5000/a":                  "localhost:5000/a",
		"oci:/tmp/layout:shop/web:1":        "oci:/tmp/layout",
		`oci-archive:C:\images\web.tar:1`:   `oci-archive:C:\images\web.tar`,
		"docker-archive:web.tar:shop/web:1": "docker-archive:web.tar",
		"docker-daemon:web:ci":              "docker-daemon:web",
		"containers-storage:localhost/web":  "containers-storage:localhost/web",
	} {
		if got := Split(reference).Repository(); got != want {
			t.Errorf("Repository(%q) = %q, want %q", reference, got, want)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, reference string
		want               bool
	}{
		{"quay.io/shop/web", "quay.io/shop/web:1.4", true},
		{"quay.io/shop/web", "quay.io/shop/web@sha256:ab", true},
		{"quay.io/shop/web", "quay.io/shop/webhook:1", false},
		{"quay.io/shop/web:1.*", "docker://quay.io/shop/web:1.4", true},
		{"quay.io/shop/web:1.*", "quay.io/shop/web:2.0", false},
		{"quay.io/*", "quay.io/shop/web:1", false},
		{"quay.io/**", "quay.io/shop/web:1", true},
		{"**/web", "localhost:5000/shop/web:1", true},
		{"*", "quay.io/shop/web:1", true},
		{"nginx", "docker.io/library/nginx:1", true},
		{"docker.io/library/nginx", "nginx:1", true},
		{"docker.io/bitnami/*", "bitnami/redis:7", true},
		{"docker.io/**", "quay.io/shop/web:1", false},
		{"nginx", "quay.io/nginx:1", false},
		{"app", "docker-daemon:app:ci", true},
		{"quay.io/shop/*", "docker-archive:web.tar:quay.io/shop/web:1", true},
		{"web", "oci:dir:web", false},
		{"oci:/tmp/a[1]", "oci:/tmp/a[1]:latest", true},
	} {
		if got := Match(c.pattern, c.reference); got != c.want {
			t.Errorf("Match(%q, %q) = %t", c.pattern, c.reference, got)
		}
	}
}

func TestTag(t *testing.T) {
	for image, want := range map[string]string{
		"host:5000/web": "", "docker://web:1@sha256:ab": "1", "oci:dir": "", "oci:dir:shop/web:1": "shop/web:1", "oci:dir:@1": "", "docker-daemon:web:ci": "ci",
	} {
		if got := Split(image).Tag(); got != want {
			t.Errorf("the tag of %q is %q, want %q", image, got, want)
		}
	}
}

func TestParsePrefix(t *testing.T) {
	for prefix, valid := range map[string]bool{
		"docker://quay.io/shop/": true, "localhost": true, "shop": false, "./out": false, "oci:/tmp/out": false, "quay.io/shop:1": false, "": false,
	} {
		if _, err := ParsePrefix(prefix); (err == nil) != valid {
			t.Errorf("ParsePrefix(%q): %v", prefix, err)
		}
	}
}
