package relocate

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/scanner"
)

func jobsBelow(t *testing.T, prefix string, images ...string) []fixups.Job {
	t.Helper()
	jobs, err := Jobs(Naming{Prefix: prefix}, targetsOf(images...))
	if err != nil {
		t.Fatal(err)
	}
	return jobs
}

func targetsOf(images ...string) []scanner.Target {
	var targets []scanner.Target
	for _, image := range images {
		targets = append(targets, scanner.Target{Reference: image})
	}
	return targets
}

const digest = "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

func TestFlatNamesAreValidAndApart(t *testing.T) {
	long := "quay.io/" + strings.Repeat("a_b/", 50)
	images := []string{
		"quay.io/a/b-c:1", "quay.io/a-b/c:1", "quay.io/a/b/c:1", "quay.io/a/b_c:1", "quay.io/a/b__c:1", "quay.io/a/b.c:1", "quay.io/a/b-c:2",
		"ghcr.io/a/b-c:1", "quay.io:8443/a/b-c:1", "[::1]:5000/a/b-c:1", "nginx", "library/library/nginx", long + "x", long + "z/x", "quay.io/z/" + long[8:] + "x",
		"quay.io/app:1" + digest, "quay.io/app:1-0123456789ab", "quay.io/app" + digest, "quay.io/app:" + strings.Repeat("t", 128) + digest,
		"oci:/a:web", "oci:/b/a:web", "./My App.tar.gz", "oci:/-",
	}
	naming := Naming{Prefix: "quay.io/team", Flat: true}
	jobs, err := Jobs(naming, targetsOf(images...))
	if err != nil || len(jobs) != len(images) {
		t.Fatalf("%d jobs for %d images: %v", len(jobs), len(images), err)
	}
	valid := regexp.MustCompile(`^quay\.io/team/([a-z0-9]+(?:-[a-z0-9]+)*):\w[\w.-]{0,127}$`)
	for i, job := range jobs {
		if parts := valid.FindStringSubmatch(job.Destination); parts == nil || len(parts[1]) > 63 {
			t.Errorf("%s goes to %s", images[i], job.Destination)
		}
	}
	// A later run, with other images or another spelling, has to find the earlier repair.
	want := fmt.Sprintf("quay.io/team/nginx-%.8x:latest", sha256.Sum256([]byte("docker.io/library/nginx")))
	if alone, _ := Jobs(naming, targetsOf("docker.io/library/nginx:latest")); alone[0].Destination != want || jobs[slices.Index(images, "nginx")].Destination != want {
		t.Errorf("nginx goes to %s, want %s", alone[0].Destination, want)
	}
}

func TestTwoImagesNeverShareADestination(t *testing.T) {
	if _, err := Jobs(Naming{Prefix: "r.example"}, targetsOf("quay.io/app:1"+digest, "quay.io/app:1-0123456789ab")); err == nil {
		t.Error("one image would be deployed for the other")
	}
}

func TestKustomizationDoesNotRenameWhatWasLeftAlone(t *testing.T) {
	jobs := jobsBelow(t, "r.example", "quay.io/app", "quay.io/app:2")
	repaired := func(i int) fixups.Result { return fixups.Result{Job: jobs[i], Digest: "sha256:new"} }
	left := func(i int) fixups.Result { return fixups.Result{Job: jobs[i], Digest: "sha256:old", LeftAlone: true} }
	const stepAside = `images:
- name: quay.io/app:2
  newName: quay.io/app-uidready-unchanged
- digest: sha256:new
  name: quay.io/app
  newName: r.example/quay.io/app
- name: quay.io/app-uidready-unchanged
  newName: quay.io/app
`
	var file []byte
	for _, run := range []struct {
		results []fixups.Result
		want    string
	}{
		{[]fixups.Result{repaired(1), left(0)}, "images:\n- digest: sha256:new\n  name: quay.io/app:2\n  newName: r.example/quay.io/app\n"},
		{[]fixups.Result{repaired(0), left(1)}, stepAside},
		{[]fixups.Result{repaired(0)}, stepAside},
		{[]fixups.Result{left(0)}, "images: []\n"},
	} {
		var err error
		if file, err = Kustomization(file, run.results); err != nil || string(file) != run.want {
			t.Fatalf("got (%v):\n%s\nwant:\n%s", err, file, run.want)
		}
	}
}

func TestDestinations(t *testing.T) {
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
		if _, err := Jobs(Naming{Prefix: prefix}, nil); err == nil {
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
