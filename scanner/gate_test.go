package scanner_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

func closedPath(severity report.Severity, path string) report.Finding {
	return report.Finding{Rule: "unwritable-path", Severity: severity, Path: path, Cure: report.CureFix}
}

func imageWith(reference string, findings ...report.Finding) report.Image {
	return report.Image{Reference: reference, Verdict: report.VerdictOf(findings), Findings: findings}
}

func reportOf(images ...report.Image) *report.Report { return &report.Report{Images: images} }

func TestGateOutcome(t *testing.T) {
	broken, risky := imageWith("a", closedPath(report.Error, "/d")), imageWith("b", closedPath(report.Warning, "/d"))
	opaque := report.Image{Verdict: report.Ready, Unknowns: []string{"a binary"}}
	unread := report.Image{Verdict: report.Failed}
	undecided := report.Image{Verdict: report.Inconclusive, Findings: broken.Findings}
	for name, c := range map[string]struct {
		gate   scanner.Gate
		report *report.Report
		want   report.Outcome
	}{
		"an error":                   {scanner.Gate{}, reportOf(broken), report.GateFailed},
		"a warning":                  {scanner.Gate{}, reportOf(risky), report.GatePassed},
		"a warning that counts":      {scanner.Gate{FailOn: report.FailOnWarning}, reportOf(risky), report.GateFailed},
		"info never counts":          {scanner.Gate{FailOn: report.FailOnWarning}, reportOf(imageWith("c", closedPath(report.Info, "/d"))), report.GatePassed},
		"never":                      {scanner.Gate{FailOn: report.FailOnNever}, reportOf(broken), report.GatePassed},
		"an unknown":                 {scanner.Gate{}, reportOf(opaque), report.GatePassed},
		"an unknown that counts":     {scanner.Gate{FailOnUnknown: true}, reportOf(opaque), report.GateFailed},
		"unreadable wins":            {scanner.Gate{}, reportOf(broken, unread, undecided), report.GateIncomplete},
		"unreadable under never":     {scanner.Gate{FailOn: report.FailOnNever}, reportOf(unread), report.GateIncomplete},
		"inconclusive":               {scanner.Gate{}, reportOf(undecided, risky), report.GateInconclusive},
		"an error beats a doubt":     {scanner.Gate{}, reportOf(undecided, broken), report.GateFailed},
		"a workload's error":         {scanner.Gate{}, &report.Report{Workloads: []report.Workload{{Findings: broken.Findings}}}, report.GateFailed},
		"a manifest that is unread":  {scanner.Gate{}, &report.Report{Notices: []report.Notice{{Severity: report.Error}}}, report.GateIncomplete},
		"no waiver for unread image": {scanner.Gate{Waivers: []scanner.Waiver{{Rule: "needs-root", Reason: "r"}}}, reportOf(unread), report.GateIncomplete},
		"a waiver for everything":    {scanner.Gate{Waivers: []scanner.Waiver{{Image: "*", Reason: "r"}}}, reportOf(imageWith("a", closedPath(report.Error, "/d"))), report.GateIncomplete},
		"nothing judged":             {scanner.Gate{}, reportOf(), report.GateIncomplete},
		"an empty shard":             {scanner.Gate{}, &report.Report{Shards: []report.Shard{{Index: 0, Count: 2}}}, report.GatePassed},
	} {
		if got := c.gate.Apply(c.report); got != c.want || c.report.Gate.Outcome != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestWaivers(t *testing.T) {
	lastDay := time.Date(2030, 5, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		waiver scanner.Waiver
		now    time.Time
		// notice is empty where the waiver must hold.
		notice string
	}{
		"by rule":             {waiver: scanner.Waiver{Rule: "unwritable-path"}},
		"by tree":             {waiver: scanner.Waiver{Path: "/app/**"}},
		"by the given name":   {waiver: scanner.Waiver{Image: "quay.io/shop/web"}},
		"by workload":         {waiver: scanner.Waiver{Workload: "deployment/shop/*"}},
		"on its last day":     {waiver: scanner.Waiver{Path: "/app/data", Expires: lastDay}, now: lastDay.Add(23 * time.Hour)},
		"a day later":         {waiver: scanner.Waiver{Path: "/app/data", Expires: lastDay}, now: lastDay.Add(24 * time.Hour), notice: "expired on 2030-05-01"},
		"another rule":        {waiver: scanner.Waiver{Rule: "needs-root", Path: "/app/data"}, notice: "no finding matches"},
		"the parent alone":    {waiver: scanner.Waiver{Path: "/app"}, notice: "no finding matches"},
		"another image":       {waiver: scanner.Waiver{Image: "quay.io/shop/api"}, notice: "names nothing"},
		"one of its two pods": {waiver: scanner.Waiver{Workload: "*/shop/web"}, notice: "names nothing"},
	} {
		image := imageWith("mirror.example/web:1", closedPath(report.Error, "/app/data"))
		image.Requested = "quay.io/shop/web:1"
		image.UsedBy = []report.ContainerRef{{Kind: "Deployment", Namespace: "shop", Name: "web"}, {Kind: "Deployment", Namespace: "shop", Name: "canary"}}
		r := reportOf(image)
		c.waiver.Reason = "accepted"
		outcome := scanner.Gate{Waivers: []scanner.Waiver{c.waiver}, Now: c.now}.Apply(r)
		got := r.Images[0]
		switch {
		case c.notice == "" && (outcome != report.GatePassed || got.Verdict != report.Ready || got.Findings[0].Waiver.Reason != "accepted" || len(r.Notices) > 0):
			t.Errorf("%s: not waived: %+v", name, r)
		case c.notice != "" && (outcome != report.GateFailed || len(r.Notices) != 1 || !strings.Contains(r.Notices[0].Message, c.notice)):
			t.Errorf("%s: %s with %+v, want %q", name, outcome, r.Notices, c.notice)
		}
	}
}

func TestOneShardCallsNoWaiverUnused(t *testing.T) {
	r := reportOf(imageWith("a"))
	r.Shards = []report.Shard{{Index: 0, Count: 2}}
	scanner.Gate{Waivers: []scanner.Waiver{{Rule: "needs-root", Reason: "r"}}}.Apply(r)
	if len(r.Notices) > 0 {
		t.Errorf("notices: %+v", r.Notices)
	}
}

func TestAStoredWaiverExpires(t *testing.T) {
	lastDay := time.Date(2030, 5, 1, 0, 0, 0, 0, time.UTC)
	r := reportOf(imageWith("a", closedPath(report.Error, "/d")))
	scanner.Gate{Waivers: []scanner.Waiver{{Path: "/d", Reason: "r", Expires: lastDay}}, Now: lastDay}.Apply(r)
	if got := (scanner.Gate{Now: lastDay}).Apply(r); got != report.GatePassed {
		t.Errorf("on the last day: %s", got)
	}
	if got := (scanner.Gate{Now: lastDay.AddDate(0, 0, 1)}).Apply(r); got != report.GateFailed || r.Images[0].Verdict != report.NotReady || len(r.Notices) != 1 {
		t.Errorf("a day later: %s with %+v", got, r)
	}
}

func TestAWaiverThatOneMergedReportUsesIsNotUnused(t *testing.T) {
	gate := scanner.Gate{Waivers: []scanner.Waiver{{Path: "/d", Reason: "r"}}}
	clean, broken := reportOf(imageWith("a")), reportOf(imageWith("b", closedPath(report.Error, "/d")))
	gate.Apply(clean)
	merged := report.Merge(clean, broken)
	if gate.Apply(merged); len(clean.Notices) != 1 || len(merged.Notices) > 0 {
		t.Errorf("alone %+v, merged %+v", clean.Notices, merged.Notices)
	}
}

func TestSummary(t *testing.T) {
	from := func(digest, path string) report.Finding {
		finding := closedPath(report.Error, path)
		finding.SetBy = &report.Origin{Layer: 1, Digest: digest, Step: "RUN " + digest}
		return finding
	}
	port := report.Finding{Rule: "privileged-port", Severity: report.Error, Port: 80, Cure: report.CurePod}
	root := report.Finding{Rule: "needs-root", Severity: report.Error, Cure: report.CurePerson}
	r := reportOf(
		imageWith("a"),
		imageWith("b", closedPath(report.Warning, "/w")),
		imageWith("c", from("small", "/data"), from("small", "/logs")),
		imageWith("d", from("small", "/data")),
		// More images have this layer, but its repair alone cures none of them.
		imageWith("e", from("wide", "/run"), port),
		imageWith("f", port, from("wide", "/data")),
		imageWith("g", root, from("wide", "/run"), port),
		report.Image{Verdict: report.Failed},
	)
	scanner.Gate{}.Apply(r)
	want := &report.Summary{
		Images: 8, Ready: 1, AtRisk: 1, CurableByFix: 2, NeedPodSetting: 2, NeedPerson: 1, Unfinished: 1,
		Causes: []report.Cause{
			{Rule: "unwritable-path", Severity: report.Error, Images: 5, Subject: "/data", SubjectImages: 3},
			{Rule: "privileged-port", Severity: report.Error, Images: 3, Subject: "port 80", SubjectImages: 3},
			{Rule: "needs-root", Severity: report.Error, Images: 1},
			{Rule: "unwritable-path", Severity: report.Warning, Images: 1, Subject: "/w", SubjectImages: 1},
		},
		BaseLayer: &report.BaseLayer{Digest: "small", Step: "RUN small", Affects: 2, Cures: 2, Example: "c"},
	}
	if !reflect.DeepEqual(r.Summary, want) {
		t.Errorf("got  %+v %+v\nwant %+v %+v", r.Summary, r.Summary.BaseLayer, want, want.BaseLayer)
	}
}

// The first release gave notices no kind.
func TestAMergeSettlesTheNoticesOfAnEarlierRelease(t *testing.T) {
	stored, err := report.Decode(strings.NewReader(`{"schemaVersion": 1, "images": [], "shards": [{"index": 0, "count": 2}], "notices": [
		{"severity": "error", "message": "shards are missing: 1/2; add their reports to cover the whole list"},
		{"severity": "warning", "message": "the waiver for rule unwritable-path, path /d is unused: no finding matches it"},
		{"severity": "info", "message": "the waiver for rule unwritable-path is unused: it names nothing that this run judged"},
		{"severity": "info", "message": "an assumption"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	other := reportOf(imageWith("a", closedPath(report.Error, "/d")))
	other.Shards = []report.Shard{{Index: 1, Count: 2}}
	merged := report.Merge(stored, other)
	outcome := scanner.Gate{Waivers: []scanner.Waiver{{Rule: "unwritable-path", Path: "/d", Reason: "r"}}}.Apply(merged)
	want := []report.Notice{{Severity: report.Info, Message: "an assumption"}, {
		Severity: report.Info, Kind: report.UnusedWaiver, Waiver: "rule unwritable-path",
		Message: "the waiver for rule unwritable-path is unused: it names nothing that this run judged",
	}}
	if outcome != report.GatePassed || !reflect.DeepEqual(merged.Notices, want) {
		t.Errorf("%s with %+v", outcome, merged.Notices)
	}
}
