package rules_test

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestEveryRuleHasAPageAndATest(t *testing.T) {
	for _, rule := range scanner.Rules() {
		if rule.Doc == "" || rule.Summary == "" {
			t.Errorf("%s lacks a summary or docs/%[1]s.md", rule.Name)
		}
		if _, err := os.Stat(strings.ReplaceAll(rule.Name, "-", "_") + "_test.go"); err != nil {
			t.Error(err)
		}
	}
}

func TestFindingSaysWhatHowWhereAndCure(t *testing.T) {
	got := scantest.Case{Files: []ti.Entry{ti.Dir("/my data", 0o755)}, Script: `date > "/my data/$(echo started)"`}.Judge(t).Findings[0]
	got.SetBy.Digest = ""
	want := report.Finding{
		Rule: "unwritable-path", Severity: report.Error, Basis: report.Literal, Message: "/my data is not writable",
		Path: "/my data", State: "root:root drwxr-xr-x", SetBy: &report.Origin{Layer: 2, Step: "RUN prepare"},
		Evidence: []report.Evidence{{Source: "/start", Line: 3, Text: `date > "/my data/$(echo started)"`, Via: []string{"CMD"}}},
		Advice:   "USER 0\nRUN chmod 0775 '/my data'\nUSER 1001", Cure: report.CureFix,
		Remedies: []report.Remedy{{Kind: report.Grant, Path: "/my data", Access: "rwx", Name: "started"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestAWarningDoesNotRepeatAnErrorsAdvice(t *testing.T) {
	onTop := func(f report.Finding) bool { return f.Path == "/srv/app" }
	top := ti.Dir("/srv/app", 0o750).Owned(ti.AppID, ti.AppID)
	script := ti.File("/srv/app/run.sh", 0o755, "#!/bin/sh\necho hello\n")
	closed := "error unreadable-path /srv/app"
	scantest.Run(t, onTop,
		scantest.Case{
			Name: "one chgrp cures both", Image: ti.Image{User: "app", Cmd: []string{"/srv/app/run.sh"}},
			Files: []ti.Entry{top, script}, Want: []string{closed},
		},
		scantest.Case{
			Name: "the warning would decide the verdict", Image: ti.Image{User: "app", Cmd: []string{"/srv/app/server"}},
			Files: []ti.Entry{top, ti.Program("/srv/app/server")}, Want: []string{closed, "warning root-group /srv/app"},
		},
		scantest.Case{
			Name: "the warning asks for more", Image: ti.Image{User: "app", Cmd: []string{"/srv/app/run.sh"}},
			Files: []ti.Entry{top, script, ti.Dir("/srv/app/data", 0o755).Owned(ti.AppID, ti.AppID)}, Want: []string{closed, "warning root-group /srv/app"},
		},
	)
}

func TestAdviceNeedsNoShellWhereThereIsNone(t *testing.T) {
	image := ti.Image{User: "1001", Cmd: []string{"/server"}, Layers: []ti.Layer{ti.Step("COPY server /", ti.Program("/server"))}}
	result, err := scanner.Judge(t.Context(), scantest.Load(t, image), scanner.Options{Writable: []string{"/data"}})
	if err != nil || len(result.Findings) == 0 {
		t.Fatal(result.Findings, err)
	}
	for _, f := range result.Findings {
		if strings.Contains("\n"+f.Advice, "\nRUN ") || !strings.Contains(f.Advice, "fix --containerfile") {
			t.Errorf("%s: %s", f.Message, f.Advice)
		}
	}
}

func TestFindingsHoldNoSecrets(t *testing.T) {
	result := scantest.Case{
		Image: ti.Image{
			Env:    []string{"DB_PASSWORD=from-image-env"},
			Layers: []ti.Layer{ti.Step("RUN API_TOKEN=from-step fetch https://ci:from-url@example.com/x", ti.Dir("/data", 0o755))},
		},
		Script:  "echo $DB_PASSWORD $NAME --password from-script > /data/f\nmkdir /var/lib/$NAME",
		Options: scanner.Options{Pod: report.Pod{Env: []report.EnvVar{{Name: "NAME", Value: "from-flag", Private: true}}}},
	}.Judge(t)
	text, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != report.NotReady || strings.Contains(string(text), "from-") {
		t.Errorf("want a failing report with no secret, got %s", text)
	}
}

func TestAPasswordDoesNotGarbleThePathsOfTheImage(t *testing.T) {
	scantest.Run(t, scantest.Errors, scantest.Case{
		Files: []ti.Entry{ti.Dir("/var/lib/postgres", 0o755)}, Script: "touch /var/lib/postgres/a",
		Options: scanner.Options{Pod: report.Pod{Env: []report.EnvVar{{Name: "PASSWORD", Value: "postgres", Private: true}}}},
		Want:    []string{"error unwritable-path /var/lib/postgres"},
	})
}
