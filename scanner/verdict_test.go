package scanner_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

func errorFor(rule string, cure report.Cure) report.Finding {
	return report.Finding{Rule: rule, Severity: report.Error, Cure: cure}
}

// web returns a report on one admitted workload. Its containers a, b and so on run the images.
func web(images ...report.Image) *report.Report {
	r := &report.Report{Images: images, Workloads: []report.Workload{{Kind: "Pod", Namespace: "shop", Name: "web", Admitted: true}}}
	for i := range images {
		name := string(rune('a' + i))
		images[i].Reference = name
		images[i].UsedBy = []report.ContainerRef{{Kind: "Pod", Namespace: "shop", Name: "web", Container: name}}
		r.Workloads[0].Containers = append(r.Workloads[0].Containers, name)
	}
	return r
}

func needing(cure report.Cure) report.Image {
	return report.Image{Verdict: report.NotReady, Findings: []report.Finding{errorFor("of-image", cure)}}
}

func rejected(cure report.Cure, r *report.Report) *report.Report {
	r.Workloads[0].Admitted = false
	return withOwn(errorFor("scc-rejected", cure), r)
}

func withOwn(finding report.Finding, r *report.Report) *report.Report {
	r.Workloads[0].Findings = append(r.Workloads[0].Findings, finding)
	return r
}

func withUnnamed(r *report.Report) *report.Report {
	r.Workloads[0].Containers = append(r.Workloads[0].Containers, "unnamed")
	return r
}

func skipped(r *report.Report) *report.Report {
	r.Workloads[0].ImagesSkipped = true
	return withUnnamed(r)
}

func answer(gate scanner.Gate, r *report.Report) string {
	outcome := gate.Apply(r)
	return string(r.Workloads[0].Verdict) + " " + string(r.Workloads[0].Action) + " " + string(outcome)
}

func TestVerdictOfAWorkload(t *testing.T) {
	ready, atRisk, unread := report.Image{Verdict: report.Ready}, report.Image{Verdict: report.AtRisk}, report.Image{Verdict: report.Failed}
	fix, pod, person, admin := report.CureFix, report.CurePod, report.CurePerson, report.CureAdmin
	waiving := func(waiver scanner.Waiver) scanner.Gate {
		waiver.Reason = "agreed"
		return scanner.Gate{Waivers: []scanner.Waiver{waiver}}
	}
	for name, c := range map[string]struct {
		r    *report.Report
		gate scanner.Gate
		want string
	}{
		"ready":                  {r: web(ready), want: "ready none passed"},
		"a warning of its own":   {r: withOwn(report.Finding{Severity: report.Warning, Cure: person}, web(ready)), want: "ready none passed"},
		"the worst image":        {r: web(ready, atRisk), want: "at-risk verify passed"},
		"a layer cures":          {r: web(atRisk, needing(fix)), want: "not-ready fix failed"},
		"the image needs a port": {r: web(needing(pod)), want: "not-ready fix-and-patch failed"},
		"an error of its own":    {r: withOwn(errorFor("selinux-label-conflict", ""), web(ready)), want: "not-ready decide failed"},
		"a patch cures":          {r: rejected(pod, web(ready)), want: "rejected patch failed"},
		"both cure":              {r: rejected(pod, web(needing(fix))), want: "rejected fix-and-patch failed"},
		"a patch is not enough":  {r: rejected(pod, web(needing(person))), want: "rejected decide failed"},
		"a grant comes first":    {r: rejected(admin, web(needing(person))), want: "rejected admin failed"},
		"unread and at risk":     {r: web(unread, atRisk), want: "unchecked check incomplete"},
		"unread and failing":     {r: web(unread, needing(fix)), want: "not-ready fix incomplete"},
		"inconclusive":           {r: web(report.Image{Verdict: report.Inconclusive}), want: "unchecked check inconclusive"},
		"no image":               {r: web(), want: "unchecked check incomplete"},
		"an unnamed image":       {r: withUnnamed(web(ready)), want: "unchecked check incomplete"},
		"unnamed and rejected":   {r: withUnnamed(rejected(pod, web())), want: "rejected patch failed"},
		"images skipped":         {r: skipped(web()), want: "unchecked check passed"},

		"a waived image":      {web(needing(fix)), waiving(scanner.Waiver{Rule: "of-image"}), "ready none passed"},
		"a waived rejection":  {rejected(admin, web(ready)), waiving(scanner.Waiver{Rule: "scc-rejected"}), "rejected waived passed"},
		"waived but unnamed":  {withUnnamed(rejected(pod, web())), waiving(scanner.Waiver{Rule: "scc-rejected"}), "rejected waived incomplete"},
		"a waived workload":   {withUnnamed(web(ready)), waiving(scanner.Waiver{Workload: "Pod/shop/web"}), "unchecked check passed"},
		"in the baseline":     {web(needing(fix)), scanner.Gate{Baseline: web(needing(fix))}, "not-ready fix passed"},
		"baseline of unnamed": {withUnnamed(web(needing(fix))), scanner.Gate{Baseline: withUnnamed(web(needing(fix)))}, "not-ready fix incomplete"},
	} {
		if got := answer(c.gate, c.r); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		var stored bytes.Buffer
		if err := c.r.Encode(&stored); err != nil {
			t.Fatal(err)
		}
		if again, err := report.Decode(&stored); err != nil || answer(scanner.Gate{}, again) != c.want {
			t.Errorf("%s: the stored report gives another answer (%v)", name, err)
		}
	}
}

func TestWaiverOfAnUncheckedWorkloadExpires(t *testing.T) {
	r, day := withUnnamed(web()), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	scanner.Gate{Now: day, Waivers: []scanner.Waiver{{Workload: "Pod/shop/web", Reason: "injected", Expires: day}}}.Apply(r)
	if before, after := (scanner.Gate{Now: day}).Apply(r), (scanner.Gate{Now: day.AddDate(0, 0, 1)}).Apply(r); before != report.GatePassed || after != report.GateIncomplete {
		t.Errorf("%s on its last day, %s after it", before, after)
	}
}

func TestMergeJoinsAWorkloadAndItsImages(t *testing.T) {
	whole := web(report.Image{Verdict: report.Ready}, needing(report.CureFix))
	parts := []*report.Report{{Workloads: whole.Workloads}, {Images: whole.Images[:1]}, {Images: whole.Images[1:]}}
	if some, all := report.Merge(parts[:2]...), report.Merge(parts...); some.Workloads[0].Verdict != report.WorkloadUnchecked || all.Workloads[0].Verdict != report.WorkloadNotReady {
		t.Errorf("%s with one image, %s with both", some.Workloads[0].Verdict, all.Workloads[0].Verdict)
	}
}

func TestWorkloadsOfOneNameKeepTheirOwnImages(t *testing.T) {
	var parts []*report.Report
	for i, at := range []report.Location{{File: "prod.yaml", Line: 1}, {File: "prod.yaml", Line: 30}, {File: "test.yaml", Line: 30}} {
		r := web([]report.Image{{Verdict: report.Ready}, needing(report.CureFix), {Verdict: report.AtRisk}}[i])
		r.Workloads[0].Location, r.Images[0].UsedBy[0].Location = &at, &report.Location{File: at.File, Line: at.Line + 9}
		parts = append(parts, r)
	}
	got := ""
	for _, workload := range report.Merge(parts...).Workloads {
		got += string(workload.Verdict) + " "
	}
	if got != "ready not-ready at-risk " {
		t.Errorf("got %s", got)
	}
}

func TestWorkloadOfAnEarlierReleaseGetsAVerdict(t *testing.T) {
	const (
		image  = `{"reference": "a", "verdict": "ready", "usedBy": [{"kind": "Pod", "namespace": "shop", "name": "web", "container": "a"}]}`
		notice = `{"severity": "warning", "message": "the image of container b of Pod shop/web was not checked: the manifest does not name it"}`
	)
	for want, rest := range map[string]string{
		"ready none passed":          `"images": [` + image + `]`,
		"unchecked check passed":     `"images": []`,
		"unchecked check incomplete": `"images": [` + image + `], "notices": [` + notice + `]`,
	} {
		r, err := report.Decode(strings.NewReader(`{"schemaVersion": 1, "workloads": [{"kind": "Pod", "namespace": "shop", "name": "web", "admitted": true}], ` + rest + `}`))
		if err != nil {
			t.Fatal(err)
		}
		if decoded, got := r.Workloads[0].Verdict, answer(scanner.Gate{}, r); got != want || decoded != r.Workloads[0].Verdict {
			t.Errorf("decoded as %s; got %q, want %q", decoded, got, want)
		}
	}
	if _, err := report.Decode(strings.NewReader(`{"schemaVersion": 1, "workloads": [{"name": "web", "admitted": false}]}`)); err == nil {
		t.Error("a rejected workload with no error would pass")
	}
}
