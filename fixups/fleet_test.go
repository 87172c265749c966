package fixups_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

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
	var jobs []fixups.Job
	for i, image := range []string{broken.Push(t, host+"/a:1"), host + "/late:1", ready.Push(t, host+"/b:1")} {
		jobs = append(jobs, fixups.Job{Targets: targets(image), Destination: fmt.Sprintf("%s/fixed/%d:1", host, i)})
	}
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

func TestFleetLeavesAloneWhatHasNothingToChange(t *testing.T) {
	host, client := ti.Registry(t), layers.NewClient(layers.Options{})
	source := app(ti.Dir("data", 0o775)).Push(t, host+"/a:1")
	jobs := []fixups.Job{{Targets: targets(source), Destination: host + "/fixed:1"}}
	run := func(options fixups.Options) (fixups.Result, report.Fix) {
		options.Skip = fixups.SkipUnchanged
		result := must(fixups.RepairAll(t.Context(), client, jobs, options))(t)[0]
		return result, *result.Images[0].Fix
	}
	if result, fix := run(fixups.Options{}); !result.LeftAlone || result.Images[0].Reference != source || fix.Destination+fix.Digest != "" || fix.NeedsSigning {
		t.Errorf("got %+v of %s", fix, result.Images[0].Reference)
	}
	if _, err := client.Open(t.Context(), jobs[0].Destination, ""); err == nil {
		t.Error("it was copied")
	}
	// What was asked for once is a change, also to a later run that does not ask.
	for _, options := range []fixups.Options{{Env: []string{"A=1"}}, {}} {
		if result, fix := run(options); result.LeftAlone || fix.Destination != jobs[0].Destination || !fix.NeedsSigning {
			t.Errorf("with %q: %+v", options.Env, fix)
		}
	}
}

func TestFleetLeavesAloneWhatIsReadyDespiteAWarning(t *testing.T) {
	host, client := ti.Registry(t), layers.NewClient(layers.Options{})
	for i, test := range []struct {
		mode    int64
		options fixups.Options
		alone   bool
	}{
		{0o775, fixups.Options{Skip: fixups.SkipReady}, true},
		{0o755, fixups.Options{Skip: fixups.SkipReady}, false},
		{0o775, fixups.Options{Skip: fixups.SkipReady, Env: []string{"A=1"}}, false},
		{0o775, fixups.Options{Skip: fixups.SkipUnchanged}, false},
	} {
		image := app(ti.Dir("data", test.mode))
		image.User, image.Cmd = "app", []string{"sh", "-ec", "date > /data/x"}
		jobs := []fixups.Job{{Targets: []scanner.Target{{Reference: image.Push(t, host+"/a:1")}}, Destination: fmt.Sprintf("%s/fixed:%d", host, i)}}
		if result := must(fixups.RepairAll(t.Context(), client, jobs, test.options))(t)[0]; result.LeftAlone != test.alone || result.Images[0].Verdict != report.Ready {
			t.Errorf("case %d: left alone is %v, with %+v", i, result.LeftAlone, result.Images[0])
		}
	}
}
