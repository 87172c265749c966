package relocate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/scanner"
)

func jobsBelow(t *testing.T, prefix string, images ...string) []fixups.Job {
	t.Helper()
	var targets []scanner.Target
	for _, image := range images {
		targets = append(targets, scanner.Target{Reference: image})
	}
	jobs, err := Jobs(prefix, targets)
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func TestDestinations(t *testing.T) {
	const digest = "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	for image, want := range map[string]string{
		"nginx":                        "docker.io/library/nginx:latest",
		"docker://quay.io/org/app:1.2": "quay.io/org/app:1.2",
		"127.0.0.1:5000/app:1":         "127.0.0.1_5000/app:1",
		"quay.io/app" + digest:         "quay.io/app:digest-0123456789ab",
		"quay.io/app:1" + digest:       "quay.io/app:1-0123456789ab",
		"oci:/srv/Images:web":          "local/images-web:",
		"./My App.tar.gz":              "local/my-app:",
	} {
		got := jobsBelow(t, "r.example/fixed/", image)[0].Destination
		if _, err := name.NewTag(got, name.StrictValidation); err != nil || !strings.HasPrefix(got, "r.example/fixed/"+want) {
			t.Errorf("%s goes to %s, want %s (%v)", image, got, want, err)
		}
	}
	if jobs := jobsBelow(t, "localhost:5000", "nginx", "quay.io/nginx", "docker.io/library/nginx:latest"); len(jobs) != 2 {
		t.Errorf("two spellings of one image should share a job: %+v", jobs)
	}
	for _, prefix := range []string{"", "fixed", "oci:out", "./out", "r.example/Fixed", "r.example/a:1"} {
		if _, err := Jobs(prefix, nil); err == nil {
			t.Errorf("%q was taken for a prefix", prefix)
		}
	}
}

func TestKustomizationKeepsEarlierEntries(t *testing.T) {
	entry := func(name, digest string) string {
		return fmt.Sprintf("- digest: %s\n  name: quay.io/%s\n  newName: r.example/quay.io/%[2]s\n", digest, name)
	}
	result := fixups.Result{Job: jobsBelow(t, "r.example", "quay.io/b")[0], Digest: "new"}
	got, err := Kustomization([]byte("images:\n"+entry("a", "old")+entry("b", "old")), []fixups.Result{result})
	if want := "images:\n" + entry("a", "old") + entry("b", "new"); err != nil || string(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	for _, foreign := range []string{"# notes", "resources: [a]", "images: [{name: a, newTag: b}]", "images: [{name: a, newName: b}]", "images: []\n---\nkind: Pod"} {
		if IsKustomization([]byte(foreign)) {
			t.Errorf("%q is taken for a map", foreign)
		}
	}
}

func TestKustomization(t *testing.T) {
	var results []fixups.Result
	for i, job := range jobsBelow(t, "r.example:5000/f", "quay.io/app", "quay.io/app:2", "quay.io/failed") {
		results = append(results, fixups.Result{Job: job, Digest: fmt.Sprint("sha256:", i)})
	}
	results[2].Digest = ""
	want := `images:
- digest: sha256:1
  name: quay.io/app:2
  newName: r.example:5000/f/quay.io/app
- digest: sha256:0
  name: quay.io/app
  newName: r.example:5000/f/quay.io/app
`
	if got, err := Kustomization(nil, results); err != nil || string(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
