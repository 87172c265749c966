package scanner_test

import (
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

func TestBaseline(t *testing.T) {
	data, waived := closedPath(report.Error, "/data"), closedPath(report.Error, "/waived")
	waived.Waiver = &report.Waiver{Reason: "for now"}
	su := func(line int, text string) report.Finding {
		return report.Finding{Rule: "needs-root", Severity: report.Error, Evidence: []report.Evidence{{Source: "/run.sh", Line: line, Text: text}}}
	}
	inPod := func(workload string, image report.Image) report.Image {
		image.UsedBy = []report.ContainerRef{{Kind: "Deployment", Name: workload, Container: "main"}}
		return image
	}
	baseline := reportOf(
		imageWith("quay.io/shop/web:1", data, closedPath(report.Warning, "/cache"), waived, su(3, "su app")),
		imageWith("quay.io/shop/job:old", data, su(3, "su app")),
		imageWith("quay.io/shop/job:mended", su(3, "su app")),
		inPod("bare", imageWith("quay.io/shop/db:1", data)),
		inPod("mounted", imageWith("quay.io/shop/db:1")),
		imageWith("docker-archive:ci.tar:app:1", data),
	)
	for name, c := range map[string]struct {
		image report.Image
		known bool
	}{
		"the same":                    {imageWith("quay.io/shop/web:1", data), true},
		"the next build":              {imageWith("quay.io/shop/web:2", data), true},
		"the next build, not pushed":  {imageWith("docker-daemon:quay.io/shop/web:2", data), true},
		"a line that moved":           {imageWith("quay.io/shop/web:2", su(9, "su app")), true},
		"another command":             {imageWith("quay.io/shop/web:2", su(3, "sudo true")), false},
		"a new path":                  {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/logs")), false},
		"a warning grown":             {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/cache")), false},
		"a waiver that is gone":       {imageWith("quay.io/shop/web:2", closedPath(report.Error, "/waived")), false},
		"another image":               {imageWith("quay.io/shop/api:1", data), false},
		"the tag that had it":         {imageWith("quay.io/shop/job:old", data), true},
		"the tag that was mended":     {imageWith("quay.io/shop/job:mended", data), false},
		"a new tag that regresses":    {imageWith("quay.io/shop/job:new", data), false},
		"what every tag had":          {imageWith("quay.io/shop/job:new", su(3, "su app")), true},
		"the pod that had it":         {inPod("bare", imageWith("quay.io/shop/db:2", data)), true},
		"a pod that lost its volume":  {inPod("mounted", imageWith("quay.io/shop/db:1", data)), false},
		"the next build's archive":    {imageWith("docker-archive:next.tar:app:2", data), true},
		"another image in an archive": {imageWith("docker-archive:ci.tar:tool:1", data), false},
	} {
		r := reportOf(c.image)
		if got := (scanner.Gate{Baseline: baseline}).Apply(r); (got == report.GatePassed) != c.known || r.Images[0].Verdict != report.NotReady {
			t.Errorf("%s: %s and %s", name, got, r.Images[0].Verdict)
		}
	}
}

func TestBaselineSaysWhichOtherImageItUsed(t *testing.T) {
	r := reportOf(imageWith("oci:dir:db", closedPath(report.Error, "/data")))
	scanner.Gate{Baseline: reportOf(imageWith("oci:dir:web"))}.Apply(r)
	if notes := r.Images[0].Notes; len(notes) != 1 || !strings.Contains(notes[0], "oci:dir:web") {
		t.Errorf("notes: %q", notes)
	}
}

func TestBaselineFollowsAManifestThatMoved(t *testing.T) {
	audit := func(files string) *report.Report {
		r := reportOf()
		for file := range strings.FieldsSeq(files) {
			r.Workloads = append(r.Workloads, report.Workload{Kind: "Deployment", Name: "web", Findings: []report.Finding{
				{Rule: "scc-rejected", Severity: report.Error, Evidence: []report.Evidence{{Source: file, Text: "runAsUser"}}},
			}})
		}
		return r
	}
	for _, test := range []struct{ before, now, known string }{
		{"/builds/1/web.yaml", "/builds/2/web.yaml", "/builds/2/web.yaml"},
		{"dev.yaml", "dev.yaml prod.yaml", "dev.yaml"},
		{"dev.yaml test.yaml", "prod.yaml", ""},
	} {
		r := audit(test.now)
		scanner.Gate{Baseline: audit(test.before)}.Apply(r)
		var known []string
		for _, workload := range r.Workloads {
			if finding := workload.Findings[0]; finding.InBaseline {
				known = append(known, finding.Evidence[0].Source)
			}
		}
		if got := strings.Join(known, " "); got != test.known {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestBaselineExcusesOnlyKnownReasonsOfARejection(t *testing.T) {
	audit := func(reasons string) *report.Report {
		rejected := report.Finding{Rule: "scc-rejected", Severity: report.Error}
		for reason := range strings.FieldsSeq(reasons) {
			rejected.Evidence = append(rejected.Evidence, report.Evidence{Source: "web.yaml", Text: reason})
		}
		r := reportOf()
		r.Workloads = []report.Workload{{Kind: "Deployment", Name: "web", Findings: []report.Finding{rejected}}}
		return r
	}
	for now, known := range map[string]bool{"fsGroup runAsUser": true, "runAsUser": true, "fsGroup privileged": false, "hostPID": false} {
		r := audit(now)
		scanner.Gate{Baseline: audit("fsGroup runAsUser")}.Apply(r)
		if got := r.Workloads[0].Findings[0].InBaseline; got != known {
			t.Errorf("refused for %s: known is %v", now, got)
		}
	}
}
