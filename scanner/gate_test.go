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
		"an error":                   {scanner.Gate{}, reportOf(broken), report.Stopped},
		"a warning":                  {scanner.Gate{}, reportOf(risky), report.Passed},
		"a warning that counts":      {scanner.Gate{FailOn: report.FailOnWarning}, reportOf(risky), report.Stopped},
		"info never counts":          {scanner.Gate{FailOn: report.FailOnWarning}, reportOf(imageWith("c", closedPath(report.Info, "/d"))), report.Passed},
		"never":                      {scanner.Gate{FailOn: report.FailNever}, reportOf(broken), report.Passed},
		"an unknown":                 {scanner.Gate{}, reportOf(opaque), report.Passed},
		"an unknown that counts":     {scanner.Gate{FailOnUnknown: true}, reportOf(opaque), report.Stopped},
		"unreadable wins":            {scanner.Gate{}, reportOf(broken, unread, undecided), report.Incomplete},
		"unreadable under never":     {scanner.Gate{FailOn: report.FailNever}, reportOf(unread), report.Incomplete},
		"inconclusive":               {scanner.Gate{}, reportOf(undecided, risky), report.Undecided},
		"an error beats a doubt":     {scanner.Gate{}, reportOf(undecided, broken), report.Stopped},
		"a workload's error":         {scanner.Gate{}, &report.Report{Workloads: []report.Workload{{Findings: broken.Findings}}}, report.Stopped},
		"a manifest that is unread":  {scanner.Gate{}, &report.Report{Notices: []report.Notice{{Severity: report.Error}}}, report.Incomplete},
		"no waiver for unread image": {scanner.Gate{Waivers: []scanner.Waiver{{Image: "**"}}}, reportOf(unread), report.Incomplete},
	} {
		if got := c.gate.Apply(c.report); got != c.want || c.report.Gate.Outcome != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestMatchImage(t *testing.T) {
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
		{"oci:/tmp/a[1]", "oci:/tmp/a[1]:latest", true},
	} {
		if got := scanner.MatchImage(c.pattern, c.reference); got != c.want {
			t.Errorf("MatchImage(%q, %q) = %t", c.pattern, c.reference, got)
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
		case c.notice == "" && (outcome != report.Passed || got.Verdict != report.Ready || got.Findings[0].Waiver.Reason != "accepted" || len(r.Notices) > 0):
			t.Errorf("%s: not waived: %+v", name, r)
		case c.notice != "" && (outcome != report.Stopped || len(r.Notices) != 1 || !strings.Contains(r.Notices[0].Message, c.notice)):
			t.Errorf("%s: %s with %+v, want %q", name, outcome, r.Notices, c.notice)
		}
	}
}

func TestOneShardCallsNoWaiverUnused(t *testing.T) {
	r := reportOf(imageWith("a"))
	r.Shards = []report.Shard{{Index: 0, Count: 2}}
	scanner.Gate{Waivers: []scanner.Waiver{{Rule: "needs-root"}}}.Apply(r)
	if len(r.Notices) > 0 {
		t.Errorf("notices: %+v", r.Notices)
	}
}

func TestBaseline(t *testing.T) {
	waived := closedPath(report.Error, "/waived")
	waived.Waiver = &report.Waiver{Reason: "for now"}
	su := func(line int, text string) report.Finding {
		return report.Finding{Rule: "needs-root", Severity: report.Error, Evidence: []report.Evidence{{Source: "/run.sh", Line: line, Text: text}}}
	}
	baseline := reportOf(
		imageWith("quay.io/shop/web:1", closedPath(report.Error, "/data"), closedPath(report.Warning, "/cache"), waived, su(3, "su app")),
		imageWith("quay.io/shop/web:clean"),
	)
	for name, c := range map[string]struct {
		image report.Image
		want  report.Outcome
	}{
		"the same":              {imageWith("quay.io/shop/web:1", closedPath(report.Error, "/data")), report.Passed},
		"the next build":        {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/data")), report.Passed},
		"a line that moved":     {imageWith("quay.io/shop/web:2", su(9, "su app")), report.Passed},
		"another command":       {imageWith("quay.io/shop/web:2", su(3, "sudo true")), report.Stopped},
		"a new path":            {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/logs")), report.Stopped},
		"a warning grown":       {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/cache")), report.Stopped},
		"a waiver that is gone": {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/waived")), report.Stopped},
		"a tag that was clean":  {imageWith("quay.io/shop/web:clean", closedPath(report.Error, "/data")), report.Stopped},
		"another image":         {imageWith("quay.io/shop/api:1", closedPath(report.Error, "/data")), report.Stopped},
	} {
		r := reportOf(c.image)
		if got := (scanner.Gate{Baseline: baseline}).Apply(r); got != c.want || r.Images[0].Verdict != report.NotReady {
			t.Errorf("%s: %s and %s, want %s and not-ready", name, got, r.Images[0].Verdict, c.want)
		}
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
		Images: 8, Ready: 1, AtRisk: 1, CuredByFix: 2, NeedPodSetting: 2, NeedPerson: 1, Unreadable: 1,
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
