package render

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// sharing returns a report on n admitted workloads that all run one failing image.
func sharing(n int) *report.Report {
	r := &report.Report{Images: []report.Image{shopWeb()}}
	for i := range n {
		w := report.Workload{Kind: "Deployment", Namespace: "shop", Name: fmt.Sprintf("web-%05d", i), Admitted: true, SCC: "anyuid", LeastSCC: "anyuid"}
		r.Workloads = append(r.Workloads, w)
		r.Images[0].UsedBy = append(r.Images[0].UsedBy, report.ContainerRef{Kind: w.Kind, Namespace: w.Namespace, Name: w.Name, Container: "web"})
	}
	return r
}

func TestTextOfOneWorkload(t *testing.T) {
	const want = `Deployment shop/web-00000                                       NOT READY under anyuid

    quay.io/shop/web:1.4  linux/amd64  sha256:9f2c41d0e7aa      NOT READY under anyuid

    ✗ /app/data is not writable                                 unwritable-path
        is         root:root drwxr-xr-x
        needed by  CMD → /app/run.sh:3   date > /app/data/started
        set by     layer 3: RUN mkdir /app/data
        fix        RUN chgrp 0 /app/data && chmod g=u /app/data

1 error.  To cure it:
    uidready fix --manifests 'my k8s' --namespace shop --to-prefix REGISTRY/PATH -o fixed.json
    uidready patch 'my k8s' --namespace shop --fixed fixed.json (with the same --map-image)

✗ Failed the gate (--fail-on error)
`
	r := sharing(1)
	r.Images[0].Findings = r.Images[0].Findings[:1]
	scanner.Gate{}.Apply(r)
	var got strings.Builder
	flags := Flags{Printed: []string{"--namespace", "shop"}, Withheld: []string{"--map-image"}}
	options := Options{Manifests: []string{"my k8s"}, ManifestFlags: flags, PatchFlags: flags}
	if err := Write(&got, "text", r, options); err != nil || got.String() != want {
		t.Errorf("got (%v):\n%s", err, &got)
	}
}

func TestImageIsHeadedWithWhatItsPodWasJudgedUnder(t *testing.T) {
	rejection := func(cure report.Cure) []report.Finding {
		return []report.Finding{{Rule: "scc-rejected", Severity: report.Error, Cure: cure}}
	}
	for want, change := range map[string]func(*report.Report, *report.Workload){
		"under anyuid": func(*report.Report, *report.Workload) {},
		"with no SCC":  func(_ *report.Report, w *report.Workload) { w.SCC = "" },
		"under restricted-v2, once patched": func(_ *report.Report, w *report.Workload) {
			w.Admitted, w.SCC, w.Findings = false, "", rejection(report.CurePod)
		},
		"under restricted-v3, once patched": func(r *report.Report, w *report.Workload) {
			w.Admitted, w.SCC, w.Findings, r.Images[0].SCC = false, "", rejection(report.CurePerson), "restricted-v3"
		},
		"under anyuid, once admitted": func(_ *report.Report, w *report.Workload) {
			w.Admitted, w.SCC, w.Findings = false, "", rejection(report.CureAdmin)
		},
		"under anyuid, with the profile kubernetes": func(r *report.Report, _ *report.Workload) { r.Images[0].Profile = report.Kubernetes },
		"in its pod": func(r *report.Report, _ *report.Workload) { r.Workloads = nil },
	} {
		r := sharing(1)
		change(r, &r.Workloads[0])
		if text := rendered(t, "text", r); !regexp.MustCompile(`9f2c41d0e7aa +NOT READY `+want+"\n").MatchString(text) || !IsReport("text", []byte(text)) {
			t.Errorf("want %q:\n%s", want, text)
		}
	}
}

func TestImagesOfOneWorkloadNameTheirContainers(t *testing.T) {
	r := sharing(1)
	setup := shopWeb()
	setup.UsedBy = slices.Clone(r.Images[0].UsedBy)
	setup.UsedBy[0].Container = "setup"
	r.Images = append(r.Images, setup)
	if text := rendered(t, "text", r); !regexp.MustCompile(`(?s)container  web\n.*container  setup\n`).MatchString(text) {
		t.Errorf("got:\n%s", text)
	}
}

func TestEveryFormatGivesTheVerdictOfAWorkload(t *testing.T) {
	r := sharing(3)
	for format, want := range map[string]string{
		"text":     `shop/web-00002 +NOT READY`,
		"markdown": "shop/web-00002` .*NOT READY .* fix ",
		"html":     `data-verdict="NOT READY" data-namespace="shop" data-needs="fix"`,
		"json":     `"web-00002",\s+"serviceAccount": "",\s+"verdict": "not-ready",\s+"action": "fix"`,
	} {
		if got := rendered(t, format, r); !regexp.MustCompile(want).MatchString(got) || !IsReport(format, []byte(got)) {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
	rows, err := csv.NewReader(strings.NewReader(rendered(t, "csv", r))).ReadAll()
	if row := rows[3]; err != nil || row[1] != "Deployment/shop/web-00002" || row[4] != "not-ready" || row[slices.Index(rows[0], "action")] != "fix" {
		t.Errorf("CSV (%v): %q", err, row)
	}
	var suites junitSuites
	if err := xml.Unmarshal([]byte(rendered(t, "junit", r)), &suites); err != nil || suites.Suites[2].Cases[0].Failure.Message != "not-ready" {
		t.Errorf("JUnit (%v): %+v", err, suites.Suites[2])
	}
	var log sarifLog
	if err := json.Unmarshal([]byte(rendered(t, "sarif", r)), &log); err != nil || log.Runs[0].Properties.Workloads[2].Verdict != report.WorkloadNotReady {
		t.Errorf("SARIF (%v): %+v", err, log.Runs[0].Properties)
	}
}

func TestFleetOpensWithOneScreen(t *testing.T) {
	r := sharing(100)
	for i := range 30 {
		cure := []report.Cure{report.CurePod, report.CurePerson, report.CureAdmin}[i%3]
		r.Workloads[i].Admitted = false
		r.Workloads[i].Findings = []report.Finding{{Rule: fmt.Sprint("rule-", i), Severity: report.Error, Cure: cure}}
	}
	screen, _, _ := strings.Cut(rendered(t, "text", r), "━━")
	for _, want := range []string{
		"100 workloads\n", "70 ✗ curable by uidready fix\n", "10 ✗ curable by fix and patch\n", "10 ✗ in need of a decision\n",
		"10 ✗ in need of an administrator\n", "100 ✗ unwritable-path     /app/data in 100\n", "To cure 80 workloads:", "Failed the gate",
	} {
		if !strings.Contains(screen, want) || strings.Count(screen, "\n") > 24 {
			t.Errorf("want %q on 24 lines:\n%s", want, screen)
		}
	}
}

func TestOutputGrowsInProportionToTheWorkloads(t *testing.T) {
	for _, format := range Formats() {
		if few, many := len(rendered(t, format, sharing(50))), len(rendered(t, format, sharing(500))); many > 10*few {
			t.Errorf("%s takes %d bytes for 50 workloads, and %d for 500", format, few, many)
		}
	}
}

func TestEveryFormatShowsTheLineOfTheContainerfile(t *testing.T) {
	r := sharing(1)
	r.Images[0].UsedBy[0].Location = &report.Location{File: "k8s/web.yaml", Line: 20}
	r.Images[0].Findings[0].Location = &report.Location{File: "web/Containerfile", Line: 7}
	for _, format := range Formats() {
		if got := rendered(t, format, r); !regexp.MustCompile(`web/Containerfile(:|"[\s},]+("region": {\s+)?"(line|startLine)": )7\b`).MatchString(got) {
			t.Errorf("%s lacks it:\n%s", format, got)
		}
	}
}

func TestInputThatWasNotCheckedShowsBesideTheGate(t *testing.T) {
	r := sharing(3)
	r.Notices = []report.Notice{{Severity: report.Warning, Kind: report.NotChecked, Message: "Application shop was not checked"}}
	scanner.Gate{FailOn: report.FailOnNever, FailOnUnknown: true}.Apply(r)
	var suites junitSuites
	if err := xml.Unmarshal([]byte(rendered(t, "junit", r)), &suites); err != nil || suites.Failures != 1 {
		t.Errorf("%d failures in JUnit (%v)", suites.Failures, err)
	}
	if screen, _, _ := strings.Cut(rendered(t, "text", r), "━━"); !strings.Contains(screen, "input that was not checked") {
		t.Errorf("got:\n%s", screen)
	}
}
