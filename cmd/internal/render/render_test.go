package render

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func TestFormatsMatchTheirSamples(t *testing.T) {
	for _, name := range []string{"fleet.txt", "fleet.md", "fleet.csv", "fleet.xml", "fleet.sarif"} {
		got, file := rendered(t, FormatOf(name), fleet()), filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(file); got != string(want) {
			t.Errorf("%s differs; if that is meant, run with -update. Got:\n%s", file, got)
		}
	}
}

func TestTextOfOneImage(t *testing.T) {
	const want = `quay.io/shop/web:1.4  linux/amd64  sha256:9f2c41d0e7aa          NOT READY under restricted-v2
✓ root group  ✗ g=u modes  ✓ exec bits  ! numeric USER  ✓ /etc/passwd  ✓ ports

✗ /app/data is not writable                                     unwritable-path
    is         root:root drwxr-xr-x
    needed by  CMD → /app/run.sh:3   date > /app/data/started
    set by     layer 3: RUN mkdir /app/data
    fix        RUN chgrp 0 /app/data && chmod g=u /app/data

! USER is the name app                                          numeric-user
    because    USER   app
    fix        USER 1500

1 error, 1 warning.  To repair it: uidready fix quay.io/shop/web:1.4 --to quay.io/shop/web:1.4-uid
`
	if got := rendered(t, "text", &report.Report{Images: []report.Image{shopWeb()}}); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestFindingsSuggestTheFlagsOfFix(t *testing.T) {
	image := shopWeb()
	image.Findings[0].Remedies = []report.Remedy{
		{Kind: report.Grant, Path: "/app/data"}, {Kind: report.SetEnv, Name: "DATA", Value: "/tmp/my data"},
		{Kind: report.CopyFile, Path: "/etc/app.conf"}, {Kind: report.RemovePath, Path: "/app/lock"},
	}
	const want = "or use     uidready fix --set-env 'DATA=/tmp/my data' --copy EDITED-FILE:/etc/app.conf --remove /app/lock\n"
	if got := rendered(t, "text", &report.Report{Images: []report.Image{image}}); !strings.Contains(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestRepairedName(t *testing.T) {
	for source, want := range map[string]string{
		"localhost:5000/web:1":         "localhost:5000/web:1-uid",
		"quay.io/web@sha256:ab":        "quay.io/web:uid",
		"quay.io/web:1@sha256:ab":      "quay.io/web:1-uid",
		"oci:dir":                      "oci:dir:uid",
		"docker-archive:web.tar.gz":    "docker-archive:web-uid.tar",
		"docker-archive:all.tar:web:1": "docker-archive:all-uid.tar:web:1",
		"docker-archive:all.tar:@1":    "docker-archive:all-uid.tar",
	} {
		if got := repairedName(source); got != want {
			t.Errorf("repairedName(%q) = %q, want %q", source, got, want)
		}
	}
}

func TestJSONAndSARIFHoldToTheirSchemas(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			return err
		}
		return schema.Validate(document)
	}
	for _, r := range []*report.Report{fleet(), hostileFleet(hostile), {}} {
		if err := validate(rendered(t, "json", r)); err != nil {
			t.Error(err)
		}
		if _, err := sarif.FromString(rendered(t, "sarif", r), sarif.WithStrictValidation()); err != nil {
			t.Error(err)
		}
	}
	for _, damage := range [][2]string{{`"not-ready"`, `"unready"`}, {`"evidence"`, `"proof"`}, {`"line": 3`, `"line": "3"`}} {
		if validate(strings.Replace(rendered(t, "json", fleet()), damage[0], damage[1], 1)) == nil {
			t.Errorf("the schema accepts %s", damage[1])
		}
	}
}

func fingerprints(t *testing.T, images ...report.Image) []string {
	var log sarifLog
	if err := json.Unmarshal([]byte(rendered(t, "sarif", &report.Report{Images: images})), &log); err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, result := range log.Runs[0].Results {
		all = append(all, result.PartialFingerprints["primaryLocationLineHash"]+" "+result.Locations[0].Physical.Artifact.URI)
	}
	return all
}

func TestSARIFFingerprintsSurviveARebuild(t *testing.T) {
	next := shopWeb()
	next.Reference, next.Digest = "quay.io/shop/web:1.5", "sha256:0ther"
	next.Findings[0].Evidence[0].Line, next.Findings[0].SetBy.Layer = 9, 7
	if before, after := fingerprints(t, shopWeb()), fingerprints(t, next); !slices.Equal(before, after) {
		t.Errorf("before %v, after %v", before, after)
	}
	all := fingerprints(t, shopWeb(), next, next)
	if slices.Sort(all); len(slices.Compact(all)) != 6 {
		t.Errorf("not all differ: %v", all)
	}
}

func TestJUnitFailsWithTheGate(t *testing.T) {
	for _, c := range []struct {
		gate     scanner.Gate
		failures int
	}{
		{scanner.Gate{}, 1},
		{scanner.Gate{FailOn: report.FailOnWarning}, 2},
		{scanner.Gate{FailOn: report.FailOnNever}, 0},
		{scanner.Gate{FailOn: report.FailOnNever, FailOnUnknown: true}, 1},
		{scanner.Gate{Waivers: []scanner.Waiver{{Path: "/app/data", Reason: "r"}}}, 0},
	} {
		r := &report.Report{Images: []report.Image{shopWeb()}}
		r.Images[0].Unknowns = []string{"a binary"}
		c.gate.Apply(r)
		var suites junitSuites
		if err := xml.Unmarshal([]byte(rendered(t, "junit", r)), &suites); err != nil || suites.Failures != c.failures {
			t.Errorf("%+v: %d failures (%v), want %d", c.gate, suites.Failures, err, c.failures)
		}
	}
}

func TestTextFitsATerminalButLeavesCommandsWhole(t *testing.T) {
	image := shopWeb()
	image.Findings[0].Message = strings.Repeat("a long way ::error ", 12)
	image.Findings[0].SetBy.Step = strings.Repeat("RUN make && ", 12)
	r := &report.Report{Images: []report.Image{image}}
	scanner.Gate{}.Apply(r)
	for width := narrowest; width < 100; width++ {
		var text strings.Builder
		out := newOutput(&text)
		out.width = width
		if err := errors.Join(writeText(out, r, Options{}), out.Flush()); err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(text.String(), "\n") {
			whole := strings.Contains(line, image.Findings[0].Advice) || strings.Contains(line, "--to ")
			if utf8.RuneCountInString(line) > width && !whole || strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Fatalf("at width %d: %q", width, line)
			}
		}
		if !strings.Contains(text.String(), image.Findings[0].Advice) {
			t.Fatalf("at width %d the fix is broken up:\n%s", width, &text)
		}
	}
}
