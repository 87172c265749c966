package scanner_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func scanInPod(t *testing.T, reference string, pod report.Pod) report.Image {
	t.Helper()
	target := scanner.Target{Reference: reference, Options: scanner.Options{Pod: pod}, UsedBy: []report.ContainerRef{{Name: "web"}}}
	return scanner.Scan(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{target}, scanner.Batch{})[0]
}

func stored(t *testing.T, image report.Image) *report.Report {
	t.Helper()
	var text bytes.Buffer
	if err := (&report.Report{Images: []report.Image{image}}).Encode(&text); err != nil {
		t.Fatal(err)
	}
	decoded, err := report.Decode(&text)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func errorPaths(image report.Image) (paths []string) {
	for _, finding := range image.Findings {
		if finding.Severity == report.Error {
			paths = append(paths, finding.Path)
		}
	}
	return slices.Sorted(slices.Values(paths))
}

func withFile(name, content string) []report.Mount {
	return []report.Mount{{Path: "/conf", Kind: report.MountFiles, Files: []report.MountedFile{{Name: name, Mode: 0o755, Content: content}}}}
}

func imageWithScript(t *testing.T, script string) string {
	return ti.Image{User: "1001", Entrypoint: []string{"/start"}, Layers: []ti.Layer{ti.Base(), ti.Step("COPY . /",
		ti.File("/start", 0o755, "#!/bin/sh\nset -e\n"+script+"\n"), ti.Dir("/a", 0o755).Owned(1001, 1001), ti.Dir("/b", 0o755).Owned(1001, 1001))}}.Layout(t)
}

// No list of shapes knows the values that hold "hush".
func TestAReportCarriesOnlyWhatTheAnalysisUsed(t *testing.T) {
	for name, test := range map[string]struct {
		script   string
		pod      report.Pod
		withheld []string
	}{
		"passed on": {`date > $DIR/f; export COPY=$BINDPW; echo "$HOOK" > /tmp/hook`, report.Pod{
			Env: []report.EnvVar{{Name: "DIR", Value: "/a"}, {Name: "BINDPW", Value: "hush"}, {Name: "HOOK", Value: "/x/hush"}},
		}, []string{"BINDPW", "HOOK"}},
		"only tested": {`if [ -n "$X" ] && [ "$X" != changeme ]; then date > /a/f; fi`, report.Pod{Env: []report.EnvVar{{Name: "X", Value: "hush"}}}, []string{"X"}},
		"searched": {`if echo "$X" | grep -q local || [ ${#X} -lt 4 ]; then date > /b/f; fi; date > /a/f`, report.Pod{
			Env: []report.EnvVar{{Name: "X", Value: "hush-1"}},
		}, []string{"X"}},
		"used in part": {`case $URL in sqlite:*) date > /a/f;; esac`, report.Pod{Env: []report.EnvVar{{Name: "URL", Value: "sqlite:app/hush@db"}}}, []string{"URL"}},
		"sourced":      {`. /conf/env; date > $DIR/f`, report.Pod{Mounts: withFile("env", "ROOTPW=hush-1\nA=hush-2 DIR=/a\n")}, []string{"/conf/env"}},
		"quoted":       {`exec /conf/run`, report.Pod{Mounts: withFile("run", "#!/bin/sh\nset -e\necho hush-1 > /a/f\n")}, []string{"/conf/run"}},
		"unread":       {`date > /a/f`, report.Pod{Mounts: withFile("a.json", `{"x": "hush"}`)}, []string{"/conf/a.json"}},
		"arguments":    {`date > $2/f`, report.Pod{Args: []string{"hush-1", "/a", "-phush"}}, []string{"parts of the command"}},
		"inline":       {``, report.Pod{Entrypoint: []string{"sh", "-ec", "echo hush-1 > /a/f; echo hush-2 > $(what)"}}, []string{"parts of the command"}},
		"whole":        {`. /conf/env; date > $DIR/f`, report.Pod{Mounts: withFile("env", "DIR=/a\n")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			image := imageWithScript(t, test.script)
			first := scanInPod(t, image, test.pod)
			wantNoSecret(t, first)
			pod := *stored(t, first).Images[0].Pod
			if !slices.Equal(pod.Withheld(), test.withheld) || pod.Incomplete {
				t.Errorf("the pod is %+v", pod)
			}
			again := scanInPod(t, image, pod)
			if want := []string{"/a"}; !slices.Equal(errorPaths(first), want) || !slices.Equal(errorPaths(again), want) || !slices.Equal(again.Pod.Withheld(), test.withheld) {
				t.Errorf("from the whole pod: %+v\nfrom the report: %+v", first, again)
			}
		})
	}
}

func TestAValueThatOnlyTheRepairedImageUsesIsCarried(t *testing.T) {
	got := scanInPod(t, imageWithScript(t, `if [ -w /a ]; then date > $DIR/f; fi; date > /a/f`), report.Pod{Env: []report.EnvVar{{Name: "DIR", Value: "/b"}}})
	if got.Pod.Env[0].Value != "/b" {
		t.Errorf("the pod is %+v", got.Pod)
	}
}

func TestAKnownSecretIsWithheldEvenIfUsed(t *testing.T) {
	image := imageWithScript(t, `if [ "$DB_PASSWORD" = "$OTHER" ]; then date > /a/f; fi`)
	got := scanInPod(t, image, report.Pod{Env: []report.EnvVar{{Name: "DB_PASSWORD", Value: "hush"}, {Name: "OTHER", Value: "hush", Private: true}}})
	if wantNoSecret(t, got); got.Verdict != report.NotReady || !got.Pod.Incomplete {
		t.Errorf("got %+v in %+v", got, got.Pod)
	}
	if notes := scanInPod(t, image, *got.Pod).Notes; len(notes) != 1 || !strings.Contains(notes[0], "manifests") {
		t.Errorf("a scan from the report notes %q", notes)
	}
}

func TestAnEarlierReportWorksAndIsNotSpread(t *testing.T) {
	old := stored(t, report.Image{
		Verdict: report.AtRisk,
		Findings: []report.Finding{{
			Severity: report.Warning, Path: "/a", SetBy: &report.Origin{Step: "RUN login hush-1 && mkdir /a"},
			Evidence: []report.Evidence{{Source: "args", Text: "serve hush-2"}},
		}},
		Pod: &report.Pod{
			Args: []string{"serve", "hush-2"}, Env: []report.EnvVar{{Name: "X", Value: "hush-3"}, {Name: "DATA", Value: "/b"}},
			Mounts: withFile("env", "TOKEN=***\nROOTPW=hush-4\nDIR=/a\n"),
		},
	})
	pod := *old.Images[0].Pod
	if got := errorPaths(scanInPod(t, imageWithScript(t, ". /conf/env; date > $DIR/f"), pod)); !slices.Equal(got, []string{"/a"}) {
		t.Errorf("errors at %q", got)
	}
	if got := pod.Withheld(); !slices.Equal(got, []string{"/conf/env"}) {
		t.Errorf("a run would get the masked file: %q is withheld", got)
	}
	scanner.Trim(old)
	if wantNoSecret(t, old.Images...); old.Images[0].Pod.Env[1].Value != "/b" || !old.Images[0].Pod.Incomplete {
		t.Errorf("the pod is %+v", old.Images[0].Pod)
	}
}

func TestABaselineKnowsAFindingWhoseQuoteLostWords(t *testing.T) {
	with := func(quote string) *report.Report {
		finding := report.Finding{Rule: "needs-root", Severity: report.Error, Evidence: []report.Evidence{{Source: "args", Text: quote}}}
		return &report.Report{Images: []report.Image{{Reference: "a", Verdict: report.NotReady, Findings: []report.Finding{finding}}}}
	}
	for quote, want := range map[string]report.Outcome{"su app …": report.GatePassed, "su web …": report.GateFailed} {
		if got := (scanner.Gate{Baseline: with("su app serve")}).Apply(with(quote)); got != want {
			t.Errorf("%q: %s", quote, got)
		}
	}
}
