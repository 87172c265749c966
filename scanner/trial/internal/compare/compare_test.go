package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/agent/wire"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
	"github.com/uidready/uidready/testimages"
)

// compareRecords compares two records of one image, whose own user is user. The second also serves as the traced run.
func compareRecords(t *testing.T, user string, own, restricted watch.Record, inferred ...startup.Record) *Result {
	t.Helper()
	ofApp := func(name string) testimages.Entry {
		return testimages.Dir(name, 0o755).Owned(testimages.AppID, testimages.AppID)
	}
	image := testimages.Image{User: user, Cmd: []string{"true"}, WorkingDir: "/app", Layers: []testimages.Layer{testimages.Base(), testimages.Step("COPY",
		ofApp("/app"), ofApp("/data"), ofApp("/home/app"), ofApp("/var/log/app"),
		testimages.File("/etc/app.conf", 0o600, "x").Owned(testimages.AppID, 0), testimages.File("/data/db", 0o644, "x").Owned(testimages.AppID, 0),
	)}}
	snapshot := scantest.Load(t, image)
	run := func(record watch.Record, pod report.Pod) Run {
		c, err := platform.Setup(t.Context(), snapshot, "", pod)
		if err != nil {
			t.Fatal(err)
		}
		return Run{Record: &record, Container: c, Name: "run"}
	}
	result := Against(t.Context(), run(own, report.Pod{UsesImageUser: true}), run(restricted, report.Pod{}))
	if result.WantsTrace(inferred) || len(restricted.Trace.Calls) > 0 {
		result.Explain(&restricted, inferred)
	}
	return result
}

func job(code int) watch.Record { return watch.Record{Ending: &sandbox.Ending{Code: code}} }

func server(port int, processes ...string) watch.Record {
	return watch.Record{Sockets: []watch.Socket{{Network: "tcp", Port: port, Public: true}}, Processes: processes}
}

func writing(r watch.Record, writes ...watch.Write) watch.Record {
	r.Writes = writes
	return r
}

func made(name string) watch.Write {
	return watch.Write{Path: name, Action: watch.Made}
}

// denied adds events to a trace, each spelled "PID ACTION [CALL SUBJECT]".
func denied(r watch.Record, phase logs.Phase, events ...string) watch.Record {
	for _, text := range events {
		event := wire.Event{Errno: "EACCES"}
		_, _ = fmt.Sscan(text, &event.PID, &event.Action, &event.Call, &event.Subject, &event.Errno) // all but the first two are optional
		r.Trace.Calls = append(slices.Clip(r.Trace.Calls), logs.Call{Event: event, Phase: phase})
	}
	return r
}

func serving(r watch.Record, page string) watch.Record {
	r.Checks = []watch.Check{{Name: "GET", Grade: watch.Passed, Page: page}}
	return r
}

func saying(r watch.Record, lines ...string) watch.Record {
	var log logs.Log
	fmt.Fprint(&log, strings.Join(lines, "\n"))
	r.Tail, r.Complaints = log.Result()
	return r
}

func answering(r watch.Record, grade watch.Grade) watch.Record {
	r.Checks = []watch.Check{{Name: "GET", Grade: grade}}
	return r
}

func spell(records []startup.Record) string {
	var words []string
	for _, record := range records {
		subject := cmp.Or(record.Path, "root")
		if record.Op == startup.Listen {
			subject = fmt.Sprint(record.Port)
		}
		words = append(words, []string{"info", "warning", "error", "error"}[record.Level]+" "+subject)
	}
	return strings.Join(slices.Compact(words), ", ")
}

func TestAgainst(t *testing.T) {
	const start, dump = logs.Starting, "1 write open /data/dump"
	web := server(8080)
	for name, c := range map[string]struct {
		user     string
		own, run watch.Record
		worked   bool
		needs    string
	}{
		"the same":                       {"app", job(0), job(0), true, ""},
		"the last denial is the cause":   {"app", job(0), denied(job(1), start, "1 write open /var/log/app/a.log", "1 read open /etc/app.conf"), false, "warning /var/log/app/a.log, error /etc/app.conf"},
		"so is each write that was lost": {"app", writing(job(0), made("/data/dump")), denied(job(1), start, dump, "1 read open /etc/app.conf"), false, "error /data/dump, error /etc/app.conf"},
		"a process that got over it":     {"", job(0), denied(job(1), start, "2 switch setgroups", "2 succeeded", dump), false, "info root, error /data/dump"},
		"bytecode is optional":           {"app", job(0), denied(job(1), start, "1 make-dir mkdir /app/__pycache__"), false, ""},
		"what the own user is denied":    {"app", job(0), denied(job(1), start, "1 write open /etc/new", "1 switch setgroups"), false, ""},
		"what the model allows":          {"app", job(0), denied(job(1), start, "1 write open /tmp/x"), false, ""},
		"a cache in HOME":                {"app", job(0), denied(job(1), start, "1 make-dir mkdir /.m2"), false, "error /.m2"},
		"a chmod":                        {"app", job(0), denied(job(1), start, "1 own chmod /data EPERM"), false, "error /data"},
		"a check of an owner":            {"app", job(0), saying(job(1), `FATAL: data directory "/data" has wrong ownership`), false, "error /data"},
		"a log line alone":               {"app", job(0), saying(job(1), "open /etc/app.conf: permission denied"), false, ""},
		"a job that shrugs it off":       {"app", writing(job(0), made("/data/dump")), denied(job(0), start, dump), true, "warning /data/dump"},
		"a server without its pid file":  {"", writing(web, made("/run/a.pid")), denied(web, start, "1 write open /run/a.pid"), true, "info /run/a.pid"},
		"a server that cannot save when it stops": {
			"app", writing(web, made("/app/dump.rdb")), denied(web, logs.Stopping, "1 write open /app/temp-1.rdb"), false, "error /app/temp-1.rdb",
		},
		"a server with the stock page": {
			"app", writing(serving(web, "ours"), made("/app/index.html")), denied(serving(web, "stock"), start, "1 write open /app/index.html"), false, "error /app/index.html",
		},
		"another page, and no denial": {"app", serving(web, "app"), serving(web, "guest"), true, ""},
		"a low port":                  {"", server(80), watch.Record{}, false, "error 80"},
		"a server that exits 0":       {"app", web, job(0), false, ""},
		"a job that hangs":            {"app", job(0), watch.Record{}, false, ""},
		"a request that fails":        {"app", answering(web, watch.Passed), answering(web, watch.Refused), false, ""},
		"a request both refuse":       {"app", answering(web, watch.Failed), answering(web, watch.Failed), true, ""},
		"a child only root has":       {"", server(8080, "web", "cron"), denied(server(8080, "web"), start, "1 switch setgroups"), true, "info root"},
		"a child that died of it":     {"", server(8080, "web", "cron"), denied(server(8080, "web"), start, "2 switch setresuid", "2 failed"), false, "error root"},
	} {
		t.Run(name, func(t *testing.T) {
			result := compareRecords(t, c.user, c.own, c.run)
			if needs := spell(result.Needs()); result.Worked() != c.worked || needs != c.needs {
				t.Errorf("faults %q and needs %q; want it to work: %v, and needs %q", result.Faults, needs, c.worked, c.needs)
			}
		})
	}
}

func TestARunThatLooksWellIsTracedIfItMayHaveLostSomething(t *testing.T) {
	web := server(8080)
	if !compareRecords(t, "app", serving(web, "app"), serving(web, "template")).WantsTrace(nil) {
		t.Error("another page is not looked into")
	}
	same := compareRecords(t, "app", web, web)
	for basis, want := range map[startup.Basis]bool{startup.Literal: true, startup.Loss: false} {
		need := startup.Need{Op: startup.Replace, Path: "/app/page", Basis: basis, Level: startup.Possible}
		if got := same.WantsTrace([]startup.Record{{Need: need, Denied: true, OwnUserMay: true}}); got != want {
			t.Errorf("a warning by %s: traced is %t", basis.Name(), got)
		}
	}
}

func TestAFailureWithNoDeniedCallGetsACause(t *testing.T) {
	own, untraced := writing(job(0), made("/data/dump")), job(1)
	untraced.Trace.Gap = "the engine allows no tracing"
	for want, run := range map[string]watch.Record{
		"error root": job(1), "error /data/dump": untraced, "error /app": denied(job(1), logs.Starting, "1 write access /app"),
	} {
		if got := spell(compareRecords(t, "app", own, run).LastResort("")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALimitOfOursDecidesNothing(t *testing.T) {
	if result := compareRecords(t, "app", server(8080), watch.Record{CutShort: true}); !result.Undecided() {
		t.Errorf("decided on %q", result.Faults)
	}
}

func TestAWriteThatTheScriptOnlyTriesIsNotBlamed(t *testing.T) {
	tried := startup.Record{Denied: true, Need: startup.Need{Op: startup.Write, Path: "/etc/app.conf"}}
	run := denied(job(1), logs.Starting, "2 write open /etc/app.conf", "2 failed", "1 write open /data/dump")
	if got := spell(compareRecords(t, "app", job(0), run, tried).Needs()); got != "error /data/dump" {
		t.Errorf("got %q", got)
	}
}

func TestARunSpeaksOnlyForWhatItExercised(t *testing.T) {
	need := func(basis startup.Basis, op startup.Op, name, source string) startup.Need {
		return startup.Need{Basis: basis, Op: op, Path: name, Port: 80, Level: startup.Likely, Evidence: report.Evidence{Source: source}}
	}
	const literal, write = startup.Literal, startup.Write
	cache := need(startup.Recipe, write, "/app/cache", "CMD")
	cache.Level = startup.Possible
	web := server(8080, "start.sh")
	probed := web
	probed.Checks = []watch.Check{{Kind: watch.Probe, Grade: watch.Passed}}
	for name, c := range map[string]struct {
		run  watch.Record
		need startup.Need
		want string
	}{
		"data that a recipe knows of":       {web, need(startup.Recipe, write, "/data", "CMD"), "error, unreached"},
		"a place that looks like data":      {web, need(startup.Volume, write, "/data", "VOLUME"), "warning, unreached"},
		"the same, after a probe":           {probed, need(startup.Volume, write, "/data", "VOLUME"), "warning, survived"},
		"a cache that a recipe warns of":    {web, cache, "warning, unreached"},
		"the cache, after a probe":          {probed, cache, "warning, survived"},
		"any other convention":              {web, need(startup.Prepared, write, "/app", "WORKDIR"), "warning, survived"},
		"a log that a request may write":    {web, need(literal, write, "/var/log/app", "/app/main.py"), "error, unreached"},
		"a lookup that a request may make":  {web, need(literal, startup.Passwd, "", "CMD"), "error, unreached"},
		"a script that is not yet done":     {web, need(literal, startup.Root, "", "/start.sh"), "error, unreached"},
		"a script that is done":             {web, need(literal, startup.Root, "", "/entrypoint.sh"), "info"},
		"a port that nobody listened on":    {web, need(startup.Setting, startup.Listen, "", "CMD"), "info"},
		"a pid file that nobody made":       {web, need(startup.Setting, write, "/run/app.pid", "CMD"), "info"},
		"a denial that it shrugged off":     {denied(web, logs.Starting, "1 make-dir mkdir /app/site"), need(startup.Recipe, write, "/app", "CMD"), "warning, survived"},
		"settings that it does without":     {denied(web, logs.Starting, "1 read open /etc/app.conf"), need(startup.Setting, write, "/app", "/etc/app.conf"), "warning, survived"},
		"code that a finished job left out": {job(0), need(literal, write, "/data", "/app/main.py"), "warning, survived"},
		"what the user declared":            {job(0), need(startup.Declared, write, "/data", "--writable"), "error"},
		"a worker shows nothing":            {watch.Record{}, need(literal, startup.Root, "", "/entrypoint.sh"), "error"},
		"nor does it settle an unread part": {watch.Record{}, need(literal, startup.Unread, "", "CMD"), "error"},
		"which a server does":               {web, need(literal, startup.Unread, "", "CMD"), "info"},
	} {
		revised := compareRecords(t, "app", c.run, c.run).Revise(startup.Record{Need: c.need, Denied: true}, true)
		severity, _ := revised.Severity()
		if got := string(severity) + []string{"", ", survived", ", unreached"}[revised.Outcome]; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestALimitOfARunNeverPassesInSilence(t *testing.T) {
	if r := compareRecords(t, "1500", watch.Record{CutShort: true}, watch.Record{CutShort: true}); !r.Undecided() {
		t.Error("a start that was stopped before it showed any work has decided")
	}
	busy := server(8080)
	busy.CutShort = true
	if r := compareRecords(t, "1500", busy, busy); r.Undecided() || len(r.Gaps()) > 0 {
		t.Errorf("a busy server is undecided, or has the gaps %q", r.Gaps())
	}
	own := writing(job(0), slices.Repeat([]watch.Write{made("/tmp/a")}, writeLimit+1)...)
	own.Unseen = []string{"the log was too long"}
	if gaps := compareRecords(t, "1500", own, job(0)).Gaps(); len(gaps) != 2 {
		t.Errorf("gaps = %q", gaps)
	}
}
