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

func TestReportsHideValuesOfProbesAndInitContainers(t *testing.T) {
	work := report.Mount{Path: "/work", Kind: report.MountEmpty, Volume: "work"}
	secret := report.Mount{Path: "/secret", Kind: report.MountFiles, Files: []report.MountedFile{{Name: "word", Content: "hushword", Private: true}}}
	first := report.InitContainer{Name: "render", Image: busybox(t, "cp /secret/word /work; echo $PIN >/work/pin").Layout(t), Pod: report.Pod{
		Mounts: []report.Mount{work, secret}, Env: []report.EnvVar{{Name: "PIN", Value: "91735", Private: true}},
	}}
	pod := report.Pod{
		UID: new(int64(5000)), Mounts: []report.Mount{work}, Init: []report.InitContainer{first}, Env: []report.EnvVar{{Name: "LOG_LEVEL", Value: "info"}},
		Probes: []report.Probe{
			{Name: "readinessProbe", Port: 8080, Scheme: "http", Path: "/cgi-bin/save?sig=hush%2D1", Headers: [][2]string{{"Cookie", "hushcookie"}}},
			{Name: report.PostStart, Command: []string{"sh", "-c", "echo $0 >/tmp/given", "hush-2"}},
		},
	}
	save := testimages.File("/www/cgi-bin/save", 0o755, `#!/bin/sh
echo "info got $HTTP_COOKIE ${QUERY_STRING#*=} $(httpd -d "${QUERY_STRING#*=}") $(cat /tmp/given) $(cat /work/word) $(cat /work/pin)" >&2
if date >/data/$(cat /work/word); then echo 'Status: 200'; else echo 'Status: 500'; fi; echo
`)
	result := verify(t, busybox(t, "exec "+serve, ofApp("/data"), testimages.Dir("/www/cgi-bin", 0o755), save), scanner.Options{Pod: pod}, trial.Options{})
	text, _ := json.Marshal(result)
	if result.Verdict != report.NotReady || strings.Contains(string(text), "hush") || strings.Contains(string(text), "91735") || !strings.Contains(string(text), "info got ***") {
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
