package fixups_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

// A fleet's summary counts the images that fix cures from the scan alone.
func TestAScanPromisesWhatARepairDoes(t *testing.T) {
	for script, want := range map[string]report.Cure{
		"echo > /data/f":             report.CureFix,
		"echo > /run/a.pid":          report.CureFix,
		"echo > /etc/app.conf":       report.CureFix,
		"echo > /tools/out.txt":      report.CureFix,
		"mkdir -p /var/lib/new":      report.CureFix,
		"mkdir /var/lib/new":         report.CurePerson,
		"echo > /etc/cron.d/job":     report.CurePerson,
		"echo > /etc/ld.so.preload":  report.CurePerson,
		"mkdir -p /usr/lib/app/logs": report.CurePerson,
		"echo >> /tools/run":         report.CurePerson,
		"echo >> /data/setuid":       report.CurePerson,
		"cat /data/id_rsa":           report.CurePerson,
	} {
		t.Run(script, func(t *testing.T) {
			img := app(ti.File("/start", 0o755, "#!/bin/sh\nset -e\n"+script+"\n"), ti.Dir("/tools", 0o755), ti.File("/tools/run", 0o755, "x"),
				ti.Dir("/etc/cron.d", 0o755), ti.Dir("/data", 0o755), ti.File("/data/setuid", 0o4755, "x"), ti.File("/data/id_rsa", 0o600, "x"))
			img.User, img.Cmd, img.Env = "", []string{"/start"}, append(img.Env, "PATH=/tools:/usr/bin:/bin")
			layout := img.Layout(t)
			source := must(layers.NewClient(layers.Options{}).Open(t.Context(), layout, ""))(t)[0]
			defer source.Close()
			before := must(scanner.Judge(t.Context(), must(scanner.Load(t.Context(), source.Images[0]))(t), scanner.Options{}))(t)
			if got := report.CureOf(before.Findings); got != want {
				t.Fatalf("the scan says %q, want %q: %+v", got, want, before.Findings)
			}
			if advice := before.Findings[0].Advice; strings.HasPrefix(advice, "RUN ") != (want == report.CureFix) {
				t.Errorf("the advice is %q", advice)
			}
			after := must(tryRepair(t, layout, fixups.Options{}))(t).Images[0]
			if (after.Verdict != report.NotReady) != (want == report.CureFix) {
				t.Errorf("the repair left it %s", after.Verdict)
			}
		})
	}
}

func TestWhatMustStayClosedDoesNotFailAWritableTree(t *testing.T) {
	img := app(ti.Dir("/app", 0o755).Owned(1500, 1500), ti.File("/app/.bashrc", 0o644, "x").Owned(1500, 1500),
		ti.Dir("/app/bin", 0o755).Owned(1500, 1500), ti.File("/app/bin/run", 0o755, "x").Owned(1500, 1500))
	img.Env = append(img.Env, "PATH=/app/bin:/bin")
	fixed := repair(t, img, fixups.Options{}, writable("/app"))
	fixed.wantLayer(t, "app/ 775 1500:0")
	fixed.wantNote(t, "/app/.bashrc: not made writable")
	if image := fixed.Images[0]; image.Verdict != report.Ready {
		t.Errorf("it remains %s: %+v", image.Verdict, image.Findings)
	}
}

func TestWhatARepairAddsNeedsNoSecondRepair(t *testing.T) {
	fixed := repair(t, app(), fixups.Options{}, writable("/run/app/app.pid", "/var/lib/app/data"))
	if image := fixed.Images[0]; image.Verdict != report.Ready {
		t.Errorf("it remains %s: %+v", image.Verdict, image.Findings)
	}
	seeded := app(ti.Dir("/data", 0o775).Owned(1500, 0), ti.File("/data/seed.db", 0o644, "old").Owned(1500, 0))
	options := fixups.Options{Copy: []fixups.Copy{{Source: hostFile(t, "seed.db", "new"), Destination: "/data/seed.db"}}}
	repair(t, seeded, options).wantLayer(t, "data/ 775 1500:0", "data/seed.db 664 1500:0 new")
}

func TestARefusedPushGetsAdviceOnTheDestination(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer registry.Close()
	job := fixups.Job{Targets: []scanner.Target{{Reference: app().Layout(t)}}, Destination: registry.Listener.Addr().String() + "/app:1"}
	client := layers.NewClient(layers.Options{AuthFile: hostFile(t, "auth.json", "{}"), Advise: func(obstacle layers.Obstacle, pushing bool) string {
		return fmt.Sprint("advice: ", obstacle == layers.NeedsLogin, pushing)
	}})
	if _, err := fixups.Repair(t.Context(), client, job, fixups.Options{}); err == nil || !strings.Contains(err.Error(), "advice: true true") {
		t.Errorf("got %v", err)
	}
}
