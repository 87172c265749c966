package render

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

// withFindings returns a report on one image that has so many warnings, and after them so many errors.
func withFindings(warnings, errors int) *report.Report {
	image := shopWeb()
	image.Findings = nil
	for i := range warnings + errors {
		finding := report.Finding{Rule: "unwritable-path", Severity: report.Warning, Path: fmt.Sprint("/d/", i), Message: fmt.Sprint("a warning ", i)}
		if i >= warnings {
			finding.Severity, finding.Message = report.Error, fmt.Sprint("an error ", i)
		}
		image.Findings = append(image.Findings, finding)
	}
	return &report.Report{Images: []report.Image{image}}
}

func manyImages(n int) *report.Report {
	r := &report.Report{}
	for i := range n {
		image := shopWeb()
		image.Reference += strconv.Itoa(i)
		r.Images = append(r.Images, image)
	}
	return r
}

func TestMarkdownFitsInACommentAndKeepsTheWorst(t *testing.T) {
	lastFails, newError, notices, huge := manyImages(1000), manyImages(1000), manyImages(1), manyImages(1)
	for i := range 999 {
		lastFails.Images[i].Verdict, lastFails.Images[i].Findings = report.AtRisk, shopWeb().Findings[1:]
		newError.Images[i].Findings[0].InBaseline = true
	}
	for i := range 5000 {
		notices.Notices = append(notices.Notices, report.Notice{Severity: report.Warning, Message: fmt.Sprint("not checked: ", i)})
		huge.Images[0].Findings[0].Evidence = append(huge.Images[0].Findings[0].Evidence, report.Evidence{Source: "/run.sh", Text: strings.Repeat("é", 50)})
	}
	notices.Notices = append(notices.Notices, report.Notice{Severity: report.Error, Message: "cannot read last.yaml"})
	huge.Images[0].Findings[0].Message = strings.Repeat("ü", 100_000)

	for name, c := range map[string]struct {
		r    *report.Report
		want []string
	}{
		"all rows that fit":  {manyImages(200), []string{"| ✗ | `quay.io/shop/web:1.4199`", "Left out: "}},
		"the last one fails": {lastFails, []string{"| ✗ | `quay.io/shop/web:1.4999`", "### ✗ `quay.io/shop/web:1.4999`", " table rows, ", "`-o report.json`"}},
		"one new error":      {newError, []string{"| ✗ | `quay.io/shop/web:1.4999`", "### ✗ `quay.io/shop/web:1.4999`"}},
		"workloads":          {sharing(3000), []string{"**3000 workloads:**", "date > /app/data/started", "uidready patch"}},
		"notices":            {notices, []string{"cannot read last.yaml", "date > /app/data/started", " notices. "}},
		"a huge finding":     {huge, []string{"more bytes are in the JSON report", "more lines in the JSON report", "RUN chgrp 0", "USER is the name"}},
		"many findings":      {withFindings(3000, 1), []string{"an error 3000", "a warning 0"}},
		"backticks":          {hostileFleet(strings.Repeat("`", 70_000)), []string{"NOT READY"}},
	} {
		got := rendered(t, "markdown", c.r)
		if len(got) > 65_536 || !utf8.ValidString(got) || name != "backticks" && strings.Count(got, "\n```")%2 != 0 {
			t.Errorf("%s: %d bytes, which end in %q", name, len(got), got[len(got)-200:])
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s: it lacks %q", name, want)
			}
		}
	}
}

func TestMarkdownCountsWhatItLeavesOut(t *testing.T) {
	got := rendered(t, "markdown", withFindings(50, 3000))
	want := fmt.Sprintf("Left out: %d errors, 50 warnings. ", 3000-strings.Count(got, "`an error "))
	if !strings.Contains(got, want) || strings.Contains(got, "`a warning ") {
		t.Errorf("want %q, got %q", want, regexp.MustCompile("Left out.*").FindString(got))
	}
}

func sarifOf(t *testing.T, r *report.Report) (run sarifRun, text, warning string) {
	t.Helper()
	scanner.Gate{}.Apply(r)
	var out strings.Builder
	var log sarifLog
	if err := Write(&out, "sarif", r, Options{ReportFile: "all.json", Warn: func(message string) { warning = message }}); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(out.String()), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0], out.String(), warning
}

func TestSARIFKeepsToTheNumberOfResultsThatGitHubTakes(t *testing.T) {
	run, _, warning := sarifOf(t, withFindings(25_000, 7))
	if len(run.Results) != 25_000 || run.Results[6].Level != "error" || run.Results[7].Level != "warning" {
		t.Errorf("%d results, which start with %+v", len(run.Results), run.Results[0])
	}
	for _, want := range []string{"leaves out 7 results", "shows only 5000", "all.json has everything"} {
		if !strings.Contains(warning, want) || run.Invocations[0].Notifications[0].Message.Text != warning {
			t.Errorf("the warning lacks %q: %s", want, warning)
		}
	}
}

func TestSARIFKeepsToTheSizeThatGitHubTakes(t *testing.T) {
	r := withFindings(3500, 1)
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 450)
	for i := range r.Images[0].Findings {
		for range 5 {
			_, _ = random.Read(noise)
			r.Images[0].Findings[i].Evidence = append(r.Images[0].Findings[i].Evidence, report.Evidence{Text: base64.StdEncoding.EncodeToString(noise)})
		}
	}
	run, text, warning := sarifOf(t, r)
	size := base64.StdEncoding.EncodedLen(gzipSize([]byte(text)))
	if size > 10_000_000 || run.Results[0].Level != "error" || !strings.Contains(warning, fmt.Sprintf("leaves out %d results", 3501-len(run.Results))) {
		t.Errorf("%d results in %d bytes: %s", len(run.Results), size, warning)
	}
}

func TestSARIFOpensNoAlertForWhatIsAccepted(t *testing.T) {
	r := withFindings(0, 3)
	all, _, _ := sarifOf(t, r)
	r.Images[0].Findings[0].Waiver, r.Images[0].Findings[1].InBaseline = &report.Waiver{Reason: "a volume covers it"}, true
	run, text, warning := sarifOf(t, r)
	if len(run.Results) != 1 || run.Results[0].PartialFingerprints["uidready/v1"] != all.Results[2].PartialFingerprints["uidready/v1"] || warning != "" {
		t.Errorf("results: %+v, warning: %s", run.Results, warning)
	}
	for _, want := range []string{"2 findings", "is waived: a volume covers it", "an error 1 (unwritable-path) is in the baseline"} {
		if !strings.Contains(text, want) {
			t.Errorf("it lacks %q:\n%s", want, text)
		}
	}
}
