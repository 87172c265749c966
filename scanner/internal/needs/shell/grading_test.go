package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/report"
)

func TestDenialsAreGradedByWhatFollows(t *testing.T) {
	const certain, likely, possible, tolerated = "certain write /closed/a", "likely write /closed/a", "possible write /closed/a", "tolerated write /closed/a"
	expect(t, []scriptCase{
		{`set -e; touch /closed/a; app`, certain},
		{"#!/bin/sh -e\ntouch /closed/a; app", certain},
		{`touch /closed/a; app`, possible},
		{`touch /closed/a`, certain},
		{`touch /closed/a; exit $?`, certain},
		{`touch /closed/a 2>/dev/null; app`, tolerated},
		{`touch /closed/a >/dev/null 2>&1; app`, tolerated},
		{`set -e; touch /closed/a 2>/dev/null; app`, certain},
		{`set -e; touch /closed/a || true; app`, tolerated},
		{`set -e; touch /closed/a || { echo skipped; exit 0; }; app`, tolerated},
		{`set -e; touch /closed/a || touch /tmp/a; app`, tolerated},
		{`set -e; touch /closed/a && echo done; app`, possible},
		{`set -e; ! touch /closed/a; app`, tolerated},
		{`set -e; set +e; touch /closed/a; app`, possible},
		{`touch /closed/a && exec app`, certain},
		{`touch /closed/a || exit 1; app`, certain},
		{`die() { echo "$*"; exit 1; }; touch /closed/a || die no; app`, certain},
		{`if ! touch /closed/a; then echo no; exit 1; fi; app`, certain},
		{`if touch /closed/a; then echo yes; fi; app`, tolerated},
		{`touch /closed/a; rc=$?; if [ $rc -ne 0 ]; then exit $rc; fi; app`, certain},
		{`touch /closed/a; if [ $? -ne 0 ]; then echo skipped; fi; app`, tolerated},
		{`touch /closed/a; [ -f /closed/a ] || exit 1; app`, certain},
		{`touch /closed/a && exit 0; echo failed; exit 1`, certain},
		{`touch /closed/a; exec tail -f /closed/a`, certain},
		{`touch /closed/a; exec app --log=/closed/a`, likely},
		{`app > /closed/a; sleep 9`, likely},
		{`app > /closed/a & wait`, likely},
		{`app > /closed/a & tail -f /dev/null`, likely},
		{`app > /closed/a & wc -l /etc/passwd`, possible},
		{`while true; do date > /closed/a; sleep 9; done`, likely},
		{`until touch /closed/a; do sleep 1; done; app`, certain},
		{`set -e; f() { touch /closed/a; echo; }; f; app`, certain},
		{`set -e; f() { touch /closed/a; echo; }; f || true; app`, tolerated},
		{`set -e; f() { touch /closed/a || return 1; echo; }; f; app`, certain},
		{`set -e; (touch /closed/a; echo); app`, certain},
		{`set -e; touch /closed/a | cat; app`, possible},
		{`set -eo pipefail; touch /closed/a | cat; app`, certain},
		{`set -e; echo | tee /closed/a; app`, certain},
		{`set -e; x=$(touch /closed/a); app`, certain},
		{`set -e; echo "$(touch /closed/a)"; app`, possible},
		{`set -e; sh -ec 'touch /closed/a; echo' || :; app`, tolerated},
		{`sh -ec 'touch /closed/a; echo'; rc=$?; exit $rc`, certain},
		{"#!/bin/sh\nexec > /closed/a; app", certain},
		{`set -e; if app; then touch /closed/a; fi; app`, possible},
		{`set -e; case $(app) in x) touch /closed/a;; esac; app`, possible},
		{`set -e; if app; then exit 0; fi; touch /closed/a`, possible},
		{`set -e; app || exit 1; touch /closed/a`, certain},
		{`set -e; if app; then touch /closed/a; else exit 1; fi`, certain},
		{`app && touch /closed/a`, certain},
		{`set -e; until app; do sleep 1; done; touch /closed/a`, certain},
		{`set -e; while :; do app && break; sleep 1; done; touch /closed/a`, certain},
		{`set -e; for i in $(seq 30); do if app; then break; fi; [ $i = 30 ] && exit 1; sleep 1; done; touch /closed/a`, certain},
		{`set -e; f() { app || return 0; echo; }; f; touch /closed/a`, certain},
		{"set -e; if app; then touch /closed/a; fi\ntouch /closed/a", possible + "; " + certain},
		{`set -e; [ -n "$DEBUG" ] && touch /closed/a; app`, ""},
		{`set -e; if [ -w /closed ]; then touch /closed/a; fi; app`, ""},
		{`[ -w /closed ] || { echo no; exit 1; }; app`, "certain write /closed"},
		{`set -e; exec app; touch /closed/a`, ""},
		{`set -e; trap 'touch /closed/a' EXIT; echo`, certain},
		{`set -e; trap 'touch /closed/a' EXIT; app`, possible},
		{`trap 'touch /closed/a' 0; echo`, possible},
		{`set -e; trap 'touch /closed/a' EXIT; exec app`, ""},
		{`set -e; trap 'touch /closed/a' EXIT TERM; (echo); trap - EXIT`, ""},
		{`trap 'echo failed; exit 1' ERR; touch /closed/a; app`, certain},
		{`set -e; trap 'exit 0' ERR; touch /closed/a; app`, possible},
		{`trap 'exit 0' ERR; touch /closed/a`, possible},
		{`set -e; trap 'exit 0' ERR; trap - ERR; touch /closed/a; app`, certain},
		{`trap 'exit 0' ERR; exec touch /closed/a`, certain},
		{`trap 'echo failed' ERR; touch /closed/a; app`, possible},
		{`trap 'exit 1' ERR; f() { touch /closed/a; echo; }; f; app`, possible},
		{`set -E; trap 'exit 1' ERR; f() { touch /closed/a; echo; }; f; app`, certain},
		{`set -e; (sleep 5; touch /closed/a) & exec app`, possible},
		{`while :; do date > /closed/a; sleep 9; done & exec app`, likely},
	}, start{}, followed.denials)
}

func TestEveryCauseIsFound(t *testing.T) {
	expect(t, []scriptCase{
		{`set -e; mkdir -p /closed/d; echo > /closed/d/f; chmod 700 /closed/d; chown app /open; exec gosu app touch /closed/b`,
			"certain create /closed/d; certain root; certain root; certain write /closed/b"},
		{`mkdir -p /closed/d && cd /closed/d && touch x /closed/b`, "certain create /closed/d; certain write /closed/b"},
		{`if [ -z "$PASSWORD" ]; then echo missing; exit 1; fi; [ -n "$PASSWORD" ] && touch /closed/b`, "certain write /closed/b"},
		{`: "${TOKEN:?}"; set -u; echo $OTHER; test -f /mounted || exit 1; touch /closed/b`, "certain write /closed/b"},
	}, start{}, followed.denials)
}

var rootTests = []string{
	`[ "$(id -u)" = 0 ]`, `[ "$1" = app -a "$(id -u)" -eq 0 ]`, `[[ $EUID == 0 ]]`, `(( UID == 0 ))`, `[ "$(whoami)" = root ]`,
	`test "x$(id -un)" = xroot`, `{ u=$(id -u); [ "$u" = '0' ]; }`, `{ f() { if [[ "$(id -u)" = 0 ]]; then true; else false; fi; }; f; }`,
	`{ r=no; [ $(id -u) -eq 0 ] && r=yes; [ $r = yes ]; }`,
}

func TestRootTests(t *testing.T) {
	root := int64(0)
	for _, test := range rootTests {
		guarded := "set -e; if " + test + `; then chown app /open; exec gosu app "$0" "$@"; fi; show $(id -u)`
		expect(t, []scriptCase{
			{guarded, ""},
			{"if ! " + test + "; then echo no; exit 1; fi; app", "certain root"},
			{test + " || exit 1; app", "certain root"},
			{"if " + test + "; then exec app; fi; echo no; exit 1", "certain root"},
		}, start{}, followed.denials)
		capable := start{pod: report.Pod{UID: &root, Capabilities: []string{"CHOWN", "SETUID", "SETGID"}}}
		expect(t, []scriptCase{{guarded, "1500"}}, capable, func(f followed) string { return f.denials() + f.shown() })
		expect(t, []scriptCase{{guarded, "certain root; certain root"}}, start{pod: report.Pod{UID: &root}}, followed.denials)
	}
}

func TestAccountThatRootSwitchesTo(t *testing.T) {
	data := dir("data", 0o700)
	data.UID = 1500
	hardened := start{files: []rootfs.Entry{data}, pod: report.Pod{UID: new(int64), Capabilities: []string{"SETUID", "SETGID"}}}
	expect(t, []scriptCase{
		{`exec gosu app touch /data/a`, ""},
		{`gosu app true; touch /data`, "certain write /data"},
	}, hardened, followed.denials)
}

func TestInitScripts(t *testing.T) {
	const script = `#!/bin/sh
check() { if ! sh -ec 'mkdir -p /closed/a$DIR; chown app /closed/a'; then return 1; fi; }
do_start() { if check; then app; else return 2; fi; }
do_start
case $? in 2) exit 1;; esac`
	expect(t, []scriptCase{{`DIR=/b service demo start && app`, "certain create /closed/a; certain root"}},
		start{files: []rootfs.Entry{file("etc/init.d/demo", 0o755, script)}}, followed.denials)
}

func TestRefusals(t *testing.T) {
	expect(t, []scriptCase{
		{`case $(id -u) in 0) ;; *) exit 1;; esac; app`, "certain root"},
		{`if [ $UID != 0 ]; then echo "Please run as root"; exit; fi; app`, "certain root"},
		{`[ "$(whoami)" = app ] || exit 1; app`, "certain root"},
		{`[ "$(stat -c %u /open)" = "$(id -u)" ] || exit 1; app`, "certain own /open"},
		{`if [ $UID != 0 ]; then app; exit 1; fi`, ""},
		{`if [ $UID != 0 ]; then [ -f /mounted ] || exit 1; exec app; fi`, ""},
		{`if [ $UID = 0 ]; then echo "not as root"; exit 1; fi; app`, ""},
		{`if [ $UID = 0 ]; then exec gosu app app; fi; f() { return 1; }; f || exit 1; app`, ""},
	}, start{}, followed.denials)
}

func TestPasswdLookups(t *testing.T) {
	expect(t, []scriptCase{
		{`set -e; me=$(whoami); app`, "certain passwd"},
		{`set -e; echo "I am $(whoami)"; app`, "tolerated passwd"},
		{`set -e; whoami &>/dev/null || echo "me:x:$(id -u):0::/:/bin/sh" >> /etc/passwd; id -un`, "tolerated passwd"},
		{`set -e; export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=$(mktemp); echo "me:x:$UID:0::/:" > $NSS_WRAPPER_PASSWD; whoami`, ""},
	}, start{files: []rootfs.Entry{file("etc/passwd", 0o664, passwd)}}, followed.denials)
}

func TestEvidenceIsTheUnexpandedLine(t *testing.T) {
	library := file("lib.sh", 0o644, "save() {\n  echo \"$VALUE\" \\\n    > \"$1\"\n}\n")
	end := start{script: "VALUE=hidden\n. /lib.sh\nsave /closed/a", files: []rootfs.Entry{library}}.follow(t)
	got := end.Records[len(end.Records)-1].Evidence
	if got.Source != "/lib.sh" || got.Line != 2 || got.Text != `echo "$VALUE" > "$1"` || !slices.Equal(got.Via, []string{"CMD", "/start.sh:4"}) {
		t.Errorf("got %+v", got)
	}
	for _, script := range []string{`eval "echo $V > /closed/a"`, `sh -c "echo $V > /closed/a"`, `echo "echo $V > /closed/a" > /tmp/s; . /tmp/s`} {
		end := start{script: "V=hidden\n" + script}.follow(t)
		if got := end.Records[len(end.Records)-1].Evidence.Text; got != script {
			t.Errorf("%s is quoted as %s", script, got)
		}
	}
}

func TestScriptsAsEditorsSaveThem(t *testing.T) {
	const script = "#!/bin/sh\nset -e\n\n# state\ntouch /closed/a\napp\n"
	for _, saved := range []string{strings.ReplaceAll(script, "\n", "\r\n"), strings.ReplaceAll(script, "\n", "\r"), script + "exit\n\xff((("} {
		if got := (start{script: saved}).follow(t).denials(); got != "certain write /closed/a" {
			t.Errorf("%q gives %q", saved, got)
		}
	}
	if notes := (start{script: "#!/bin/sh\r\napp\r\n"}).follow(t).Unknowns; len(notes) != 1 || !strings.Contains(notes[0], "CRLF") {
		t.Errorf("got %q", notes)
	}
}
