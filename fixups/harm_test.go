package fixups_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

// script is an image that runs a shell script as root, with no HOME set.
func script(text string, entries ...ti.Entry) ti.Image {
	img := app(append(entries, ti.File("start", 0o755, "#!/bin/sh\nset -e\n"+text+"\n"))...)
	img.User, img.Env, img.Cmd = "", nil, []string{"/start"}
	return img
}

func (o outcome) changed() []string {
	var subjects []string
	for _, change := range o.Images[0].Fix.Changes {
		subjects = append(subjects, change.Subject)
	}
	return subjects
}

func TestDataInAHomeStaysOnItsVolume(t *testing.T) {
	img := script("mkdir -p ~/.store\ndate > ~/.store/db", ti.Dir("root", 0o700))
	img.Volumes = []string{"/root/.store"}
	fixed := repair(t, img, fixups.Options{})
	fixed.wantNoErrors(t)
	fixed.wantLayer(t, "root/ 1770 0:0")
	if env := fixed.config(t).Env; !slices.Contains(env, "HOME=/root") {
		t.Errorf("ENV %q", env)
	}
}

func TestPasswdIsClosedOnlyIfTheStartGoesTheSameWay(t *testing.T) {
	for text, closed := range map[string]bool{
		"echo hello": true,
		"whoami":     true, // an error
		`echo "u:x:$(id -u):0::/:/bin/sh" >> /etc/passwd`:               false,
		`if [ -w /etc/passwd ]; then export HOME=/opt; fi`:              false,
		`if ! id -un >/dev/null 2>&1; then export HOME=/opt; fi`:        false,
		`getent passwd "$(id -u)" >/dev/null || export USER=guest`:      false,
		`grep -q ":$(id -u):" /etc/passwd || export NSS_WRAPPER=needed`: false,
	} {
		fixed := repair(t, script(text, ti.Dir("etc", 0o755), ti.File("etc/passwd", 0o664, ti.Passwd)), fixups.Options{})
		fixed.wantNoErrors(t)
		if got := slices.Contains(fixed.changed(), "/etc/passwd"); got != closed {
			t.Errorf("%s: closed is %v", text, got)
		}
	}
}

func TestAPidFileIsMadeAheadOnlyForAWriterThatTakesIt(t *testing.T) {
	for text, want := range map[string]string{
		"echo $$ > /run/a.pid":                          "/run/a.pid",
		"set -C\necho $$ > /run/a.pid":                  "/run",
		"(set -o noclobber; echo $$ > /run/a.pid)":      "/run",
		"[ ! -e /run/a.pid ]\necho $$ > /run/a.pid":     "/run",
		"/server --pid-file /run/a.pid":                 "/run",
		`/python3 -c 'open("/run/a.running", "x")'`:     "/run",
		`/python3 -c 'open("/run/a.pid", "w").write()'`: "/run",
		"set -C\necho $$ > /var/a.pid":                  "",
	} {
		img := script(text, ti.Program("server"), ti.Program("python3"))
		img.Env = []string{"HOME=/tmp"}
		if got := strings.Join(repair(t, img, fixups.Options{}).changed(), " "); got != want {
			t.Errorf("%s: changed %q, want %q", text, got, want)
		}
	}
}

func TestALoginInAnOpenedHomeIsKnownByItsContent(t *testing.T) {
	fixed := repair(t, script("true", ti.Dir("root", 0o700), ti.File("root/.toolrc", 0o644, "password = made-up-1\n"),
		ti.File("root/.editorrc", 0o644, "tabs = 4\n")), fixups.Options{})
	fixed.wantLayer(t, "root/ 1770 0:0", "root/.toolrc 600 0:0 password = made-up-1")
}

func TestTheStickyBitGoesWhereTheStartReplacesAFile(t *testing.T) {
	// The second goes on if sed fails, and then serves a file that was never filled in.
	for _, text := range []string{"sed -i s/a/b/ /app/site.py", "mkdir /app/new; set +e; sed -i s/a/b/ /app/site.py; exec sleep 9"} {
		img := script(text, ti.Dir("app", 0o755), ti.File("app/site.py", 0o644, "a"))
		img.Env = []string{"HOME=/tmp"}
		fixed := repair(t, img, fixups.Options{})
		fixed.wantNoErrors(t)
		fixed.wantLayer(t, "app/ 775 0:0")
	}
}

func TestAGuessThatMakesTheStartFailIsTakenBack(t *testing.T) {
	img := script(`if [ -w /data ]; then chmod 700 /data; fi`, ti.Dir("data", 0o755))
	img.Volumes = []string{"/data"}
	fixed := repair(t, img, fixups.Options{})
	fixed.wantNoErrors(t)
	fixed.wantNote(t, "would make the start fail")
}

func TestWhatRemainsIsNotListedAsCured(t *testing.T) {
	img := script("chown nobody /data || true\nexec su nobody -c true", ti.Dir("data", 0o755))
	image := repair(t, img, fixups.Options{}).Images[0]
	if image.Verdict != report.NotReady || slices.ContainsFunc(image.Fix.Cured, func(f report.Finding) bool { return f.Rule == "needs-root" }) {
		t.Errorf("it is %s, and cured: %+v", image.Verdict, image.Fix.Cured)
	}
}
