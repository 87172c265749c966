//go:build services

package trial_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial"
	"github.com/uidready/uidready/testimages"
)

func TestQuotedLogsHideAssignedValues(t *testing.T) {
	const script = `#!/bin/sh
set -e
BINDPW=hush-1
. /www/secrets.env
: "${DSN:=hush-2}"
echo "login $BINDPW $ROOTPW $DSN $HOOK $(cat /www/id) $1"
cat /conf/app.conf
date > /data/$API_TOKEN
`
	image := busybox(t, "", ofApp("/data"), testimages.File("/start", 0o755, script), testimages.File("/www/id", 0o644, "hush3hush3"),
		testimages.File("/www/secrets.env", 0o644, "export ROOTPW='hush four'\r\nAPI_TOKEN=hush-5\n"))
	image.Entrypoint = []string{"/start"}
	pod := report.Pod{
		Args: []string{"hush-6"}, Env: []report.EnvVar{{Name: "HOOK", Value: "hush"}},
		Mounts: []report.Mount{{Path: "/conf", Kind: report.MountFiles, Files: []report.MountedFile{{Name: "app.conf", Content: "rootpw hush-7\n"}}}},
	}
	result := verify(t, image, scanner.Options{Pod: pod}, trial.Options{})
	if text, _ := json.Marshal(result); result.Verdict != report.NotReady || strings.Contains(string(text), "hush") || !strings.Contains(string(text), "login ***") {
		t.Errorf("got %s", text)
	}
}

func TestRunsWithoutWithheldValuesDecideNothing(t *testing.T) {
	withheld := report.Pod{Env: []report.EnvVar{{Name: "DIR", Unknown: true, Withheld: true}}}
	result := verify(t, busybox(t, `date > ${DIR:-/data}/f`, ofApp("/data")), scanner.Options{Pod: withheld}, trial.Options{})
	if result.Verdict != report.Inconclusive || !strings.Contains(result.Error, "(DIR); --manifests") {
		t.Errorf("a failed run is %s: %s", result.Verdict, result.Error)
	}

	// The run gets an empty script, which works.
	script := report.MountedFile{Name: "run", Unknown: true, Withheld: true, Excerpt: "set -e\ndate > /data/f\n"}
	withheld = report.Pod{Entrypoint: []string{"sh", "/conf/run"}, Mounts: []report.Mount{{Path: "/conf", Kind: report.MountFiles, Files: []report.MountedFile{script}}}}
	result = verify(t, busybox(t, "", ofApp("/data")), scanner.Options{Pod: withheld}, trial.Options{})
	if result.Verdict != report.NotReady || !result.Trial.Worked || !strings.Contains(strings.Join(result.Notes, "\n"), "(/conf/run)") {
		t.Errorf("a run that worked is %s, with the notes %q", result.Verdict, result.Notes)
	}
}
