package fixups_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func targets(names ...string) []scanner.Target {
	var list []scanner.Target
	for _, image := range names {
		list = append(list, scanner.Target{Reference: image, Options: writable("/data")})
	}
	return list
}

func TestFleetRedoesOnlyWhatIsMissing(t *testing.T) {
	host := ti.Registry(t)
	broken, ready := app(ti.Dir("data", 0o755)), app(ti.Dir("data", 0o775))
	jobs := must(fixups.JobsBelow(host+"/fixed", targets(broken.Push(t, host+"/a:1"), host+"/late:1", ready.Push(t, host+"/b:1"))))(t)
	run := func(options fixups.Options, want string) []fixups.Result {
		t.Helper()
		results := must(fixups.RepairAll(t.Context(), layers.NewClient(layers.Options{}), jobs, options))(t)
		var states []string
		for _, result := range results {
			switch image := result.Images[0]; {
			case image.Verdict == report.Failed:
				states = append(states, "failed")
			case image.Fix.AlreadyDone:
				states = append(states, "kept")
			default:
				states = append(states, "written")
			}
		}
		if got := strings.Join(states, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		return results
	}
	first := run(fixups.Options{}, "written failed written")
	broken.Push(t, host+"/late:1")
	if second := run(fixups.Options{}, "kept written kept"); second[0].Digest != first[0].Digest {
		t.Errorf("digests %s and %s", first[0].Digest, second[0].Digest)
	}
	app(ti.Dir("data", 0o700)).Push(t, host+"/a:1")
	run(fixups.Options{}, "written kept kept")
	run(fixups.Options{Env: []string{"A=1"}}, "written written written")
	run(fixups.Options{Env: []string{"A=1"}}, "kept kept kept")
	run(fixups.Options{Env: []string{"A=2"}}, "written written written")
	run(fixups.Options{}, "kept kept kept")
	run(fixups.Options{Remove: []string{"/etc/group"}}, "written written written")
	run(fixups.Options{Remove: []string{"/etc/group"}}, "kept kept kept")
	// A new source is repaired afresh, but not with less than was asked for before.
	app(ti.Dir("data", 0o750)).Push(t, host+"/a:1")
	if refused := run(fixups.Options{}, "failed kept kept")[0].Images[0].Error; !strings.Contains(refused, "--remove /etc/group, --set-env A,") {
		t.Errorf("got %s", refused)
	}
	run(fixups.Options{Env: []string{"A=2"}, Remove: []string{"/etc/group"}}, "written kept kept")
}

func TestFleetDoesNotReplaceWhatItCannotRead(t *testing.T) {
	host := ti.Registry(t)
	earlier := app(ti.Dir("data", 0o775)).Push(t, host+"/fixed:1")
	registry := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPut && strings.Contains(r.URL.Path, "/manifests/") {
			http.NotFound(w, r)
			return
		}
		registry.ServeHTTP(w, r)
	}))
	defer front.Close()
	job := fixups.Job{
		Targets:     targets(app(ti.Dir("data", 0o755)).Push(t, host+"/a:1")),
		Destination: strings.Replace(earlier, host, front.Listener.Addr().String(), 1),
	}
	results := must(fixups.RepairAll(t.Context(), layers.NewClient(layers.Options{}), []fixups.Job{job}, fixups.Options{}))(t)
	if got := results[0].Images[0].Error; !strings.Contains(got, "was not replaced") {
		t.Errorf("got %q", got)
	}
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
		got := must(fixups.JobsBelow("r.example/fixed/", targets(image)))(t)[0].Destination
		if _, err := name.NewTag(got, name.StrictValidation); err != nil || !strings.HasPrefix(got, "r.example/fixed/"+want) {
			t.Errorf("%s goes to %s, want %s (%v)", image, got, want, err)
		}
	}
	if jobs := must(fixups.JobsBelow("localhost:5000", targets("nginx", "quay.io/nginx", "docker.io/library/nginx:latest")))(t); len(jobs) != 2 {
		t.Errorf("two spellings of one image should share a job: %+v", jobs)
	}
	for _, prefix := range []string{"", "fixed", "oci:out", "./out", "r.example/Fixed", "r.example/a:1"} {
		if _, err := fixups.JobsBelow(prefix, nil); err == nil {
			t.Errorf("%q was taken for a prefix", prefix)
		}
	}
}

func TestKustomizationKeepsEarlierEntries(t *testing.T) {
	entry := func(name, digest string) string {
		return fmt.Sprintf("- digest: %s\n  name: quay.io/%s\n  newName: r.example/quay.io/%[2]s\n", digest, name)
	}
	result := fixups.Result{Job: must(fixups.JobsBelow("r.example", targets("quay.io/b")))(t)[0], Digest: "new"}
	got := must(fixups.Kustomization([]byte("images:\n"+entry("a", "old")+entry("b", "old")), []fixups.Result{result}))(t)
	if want := "images:\n" + entry("a", "old") + entry("b", "new"); string(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	for _, foreign := range []string{"# notes", "resources: [a]", "images: [{name: a, newTag: b}]", "images: [{name: a, newName: b}]", "images: []\n---\nkind: Pod"} {
		if fixups.IsKustomization([]byte(foreign)) {
			t.Errorf("%q is taken for a map", foreign)
		}
	}
}

func TestKustomization(t *testing.T) {
	var results []fixups.Result
	for i, job := range must(fixups.JobsBelow("r.example:5000/f", targets("quay.io/app", "quay.io/app:2", "quay.io/failed")))(t) {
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
	if got := string(must(fixups.Kustomization(nil, results))(t)); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
