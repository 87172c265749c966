package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/logs"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
	"github.com/uidready/uidready/scanner/trial/internal/watch"
	"github.com/uidready/uidready/testimages"
)

// compareRecords compares two records of one image, whose own user is user.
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
	return Against(t.Context(), run(own, report.Pod{UsesImageUser: true}), run(restricted, report.Pod{}), inferred)
}

func job(code int) watch.Record { return watch.Record{Ending: &sandbox.Ending{Code: code}} }

func server(port int, processes ...string) watch.Record {
	return watch.Record{Sockets: []watch.Socket{{Network: "tcp", Port: port, Public: true}}, Processes: processes}
}

func writing(r watch.Record, writes ...watch.Write) watch.Record {
	r.Writes = writes
	return r
}

func made(name string, inside ...string) watch.Write {
	return watch.Write{Path: name, Action: watch.Made, Dir: len(inside) > 0, Inside: inside}
}

func saying(r watch.Record, phase logs.Phase, lines ...string) watch.Record {
	var log logs.Log
	log.Enter(phase)
	fmt.Fprint(&log, strings.Join(lines, "\n"))
	r.Tail, r.Denials = log.Result()
	return r
}

func answering(r watch.Record, grade watch.Grade) watch.Record {
	r.Checks = []watch.Check{{Name: "GET", Grade: grade}}
	return r
}

func spell(records []startup.Record) string {
	var words []string
	for _, record := range records {
		subject := record.Path
		if record.Op == startup.Listen {
			subject = fmt.Sprint(record.Port)
		}
		words = append(words, []string{"info", "warning", "error", "error"}[record.Level]+" "+subject)
	}
	return strings.Join(slices.Compact(words), ", ")
}

func TestAgainst(t *testing.T) {
	const denied = "open /data/dump: permission denied"
	for name, c := range map[string]struct {
		user     string
		own, run watch.Record
		worked   bool
		needs    string
	}{
		"the same": {"app", job(0), job(0), true, ""},
		"a failure gets every write at once": {
			"app", writing(job(0), made("/data/dump"), made("/var/log/app/a.log"), made("/tmp/x")), job(1), false, "error /data/dump, error /var/log/app/a.log",
		},
		"bytecode is optional": {"app", writing(job(0), made("/app/__pycache__", "/app/__pycache__/a.pyc")), job(1), false, ""},
		"a chown is no write":  {"", writing(job(0), watch.Write{Path: "/data/db", Action: watch.Touched}), job(1), false, ""},
		"root's own steps":     {"", writing(job(0), made("/etc/timezone")), job(0), true, ""},
		"HOME moves": {
			"app", writing(job(0), made("/home/app/.m2", "/home/app/.m2/x")), saying(job(1), logs.Starting, "mkdir /.m2: permission denied"), false, "error /.m2",
		},
		"a home that the program names itself": {
			"app", writing(job(0), made("/home/app/.m2")), saying(job(1), logs.Starting, "mkdir /home/app/.m2: permission denied"), false, "error /home/app/.m2",
		},
		"a fallback to another place": {"app", writing(job(0), made("/app/state.json")), writing(job(0), made("/tmp/state.json")), true, ""},
		"a job that loses its output": {"app", writing(job(0), made("/data/dump")), saying(job(0), logs.Starting, denied), false, "error /data/dump"},
		"a job that only warns":       {"app", writing(job(0), made("/data/dump")), saying(job(0), logs.Starting, "WARN "+denied), true, "warning /data/dump"},
		"a denial of nothing written": {"app", server(8080), saying(server(8080), logs.Serving, denied), true, ""},
		"a denial in both runs": {
			"app", writing(saying(job(0), logs.Starting, "7 "+denied), made("/data/dump")), saying(job(0), logs.Starting, "9 "+denied), true, "warning /data/dump",
		},
		"a server without its pid file": {
			"", writing(server(8080), made("/run/a.pid")), saying(server(8080), logs.Starting, "cannot write /run/a.pid"), true, "warning /run/a.pid",
		},
		"a server that cannot save when it stops": {
			"app", writing(server(8080), made("/app/dump.rdb")), saying(server(8080), logs.Stopping, "Failed opening temp-1.rdb: Permission denied"), false, "error /app/dump.rdb",
		},
		"a low port":              {"", server(80), watch.Record{}, false, "error 80"},
		"a server that exits 0":   {"app", server(8080), job(0), false, ""},
		"a job that hangs":        {"app", job(0), watch.Record{}, false, ""},
		"a request that fails":    {"app", answering(server(8080), watch.Passed), answering(server(8080), watch.Refused), false, ""},
		"a request both refuse":   {"app", answering(server(8080), watch.Failed), answering(server(8080), watch.Failed), true, ""},
		"a lost child":            {"app", server(8080, "web", "worker"), server(8080, "web"), false, ""},
		"a child only root has":   {"", server(8080, "web", "cron"), server(8080, "web"), true, ""},
		"root's child, and a cry": {"", server(8080, "web", "cron"), saying(server(8080, "web"), logs.Starting, "seteuid: Operation not permitted"), false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result := compareRecords(t, c.user, c.own, c.run)
			if needs := spell(result.Needs(false)); result.Worked() != c.worked || needs != c.needs {
				t.Errorf("faults %q and needs %q; want it to work: %v, and needs %q", result.Faults, needs, c.worked, c.needs)
			}
		})
	}
}

func TestALimitOfOursDecidesNothing(t *testing.T) {
	if result := compareRecords(t, "app", server(8080), watch.Record{CutShort: true}); !result.Undecided {
		t.Errorf("decided on %q", result.Faults)
	}
}

func TestASwallowedFailureIsNoFault(t *testing.T) {
	swallowed := startup.Record{Denied: true, Need: startup.Need{Op: startup.Write, Path: "/data/dump", Evidence: report.Evidence{Line: 3}}}
	run := saying(job(0), logs.Starting, "can't create /data/dump: Permission denied")
	if result := compareRecords(t, "app", writing(job(0), made("/data/dump")), run, swallowed); !result.Worked() {
		t.Errorf("got %q", result.Faults)
	}
}

func TestClaims(t *testing.T) {
	type claim struct {
		op   startup.Op
		path string
	}
	for line, want := range map[string][]claim{
		"open /etc/app.conf: permission denied":     {{startup.Read, "/etc/app.conf"}},
		"/app/run.sh: 3: cannot create /data/x: no": {{startup.Write, "/data/x"}},
		"chmod: /data: Operation not permitted":     {{startup.Own, "/data"}},
		"setgid: operation not permitted":           {{startup.Root, ""}},
		"open /tmp/x: permission denied":            nil, // the model allows it
		"open /etc/new: permission denied":          nil, // the own user is denied it too
	} {
		var got []claim
		for _, c := range compareRecords(t, "app", job(0), saying(job(1), logs.Starting, line)).Claims() {
			got = append(got, claim{c.Op, c.Path})
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

func TestARunRefutesOnlyWhatItExercised(t *testing.T) {
	need := func(op startup.Op, name, source string) startup.Need {
		return startup.Need{Op: op, Path: name, Port: 80, Evidence: report.Evidence{Source: source}}
	}
	web := server(8080, "start.sh")
	for name, c := range map[string]struct {
		run  watch.Record
		need startup.Need
		want startup.Level
	}{
		"data that a request may write":     {web, need(startup.Write, "/data", "VOLUME"), startup.Certain},
		"a log that a request may write":    {web, need(startup.Write, "/var/log/app", "/app/main.py"), startup.Certain},
		"a file that a request may read":    {web, need(startup.Read, "/etc/app.conf", "/app/main.py"), startup.Certain},
		"a lookup that a request may make":  {web, need(startup.Passwd, "", "CMD"), startup.Certain},
		"a script that is not yet done":     {web, need(startup.Root, "", "/start.sh"), startup.Certain},
		"a script that is done":             {web, need(startup.Root, "", "/entrypoint.sh"), startup.Tolerated},
		"a port that nobody listened on":    {web, need(startup.Listen, "", "EXPOSE"), startup.Tolerated},
		"a pid file that nobody made":       {web, need(startup.Write, "/run/app.pid", "CMD"), startup.Tolerated},
		"settings that it does without":     {web, need(startup.Write, "/data", "/etc/app.conf"), startup.Possible},
		"settings that it misses":           {saying(web, logs.Starting, "cannot open /etc/app.conf"), need(startup.Read, "/etc/app.conf", "CMD"), startup.Certain},
		"a guess about a job that finished": {job(0), need(startup.Write, "/data", "VOLUME"), startup.Possible},
		"what the user declared":            {job(0), startup.Need{Op: startup.Write, Path: "/data", Basis: startup.Declared}, startup.Certain},
		"a worker shows nothing":            {watch.Record{}, need(startup.Root, "", "/entrypoint.sh"), startup.Certain},
	} {
		own := c.run
		own.Denials = nil
		if got := compareRecords(t, "app", own, c.run).Cap(startup.Record{Need: c.need, Denied: true}); got != c.want {
			t.Errorf("%s: capped at %d, want %d", name, got, c.want)
		}
	}
}

func TestALimitOfARunNeverPassesInSilence(t *testing.T) {
	if r := compareRecords(t, "1500", watch.Record{CutShort: true}, watch.Record{CutShort: true}); !r.Undecided {
		t.Error("a start that was stopped before it showed any work has decided")
	}
	busy := server(8080)
	busy.CutShort = true
	if r := compareRecords(t, "1500", busy, busy); r.Undecided || len(r.Gaps()) > 0 {
		t.Errorf("a busy server is undecided, or has the gaps %q", r.Gaps())
	}
	own := writing(job(0), slices.Repeat([]watch.Write{made("/tmp/a")}, writeLimit+1)...)
	own.Unseen = []string{"the log was too long"}
	if gaps := compareRecords(t, "1500", own, job(0)).Gaps(); len(gaps) != 2 {
		t.Errorf("gaps = %q", gaps)
	}
}

func TestOnlyARunThatShowedWorkSettlesAnUnreadStart(t *testing.T) {
	unread := startup.Record{Need: startup.Need{Op: startup.Unread, Level: startup.Possible}, Denied: true}
	for want, run := range map[startup.Level]watch.Record{startup.Tolerated: server(8080), startup.Certain: {}} {
		if got := compareRecords(t, "1500", run, run).Cap(unread); got != want {
			t.Errorf("after a run that %s the level is at most %d, want %d", run.Outcome(), got, want)
		}
	}
}
