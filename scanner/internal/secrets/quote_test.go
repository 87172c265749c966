package secrets

import (
	"slices"
	"testing"

	"github.com/uidready/uidready/scanner/report"
)

func TestQuoteKeepsWhatShowsTheNeed(t *testing.T) {
	for _, test := range []struct{ source, text, want string }{
		{"CMD", "server --licence K7x2mQ --data-dir=/srv/Data --port 8080 Abcdef", "server --licence … --data-dir=/srv/Data --port 8080 …"},
		{"CMD", `sh -c "SEED=hunter2; echo c2VjcmV0== > /srv/Data/f"`, `sh -c "SEED=…; echo …== > /srv/Data/f"`},
		{"ENV", "DB=sqlite:////srv/Data/x.db?k=abcdef", "DB=sqlite:////srv/Data/x.db?…"},
		{"/start", `curl https://hooks.example/abcdef/ghijkl -o "$OUT_DIR/x"`, `curl https://hooks.example/… -o "$OUT_DIR/x"`},
		{"/start", `sed -i "s/PW/hunter2/" /etc/php8/app.conf`, `sed -i "s/PW/…/" /etc/php8/app.conf`},
		{"/start", "exec python3 -Djava.io.tmpdir=${TMP_DIR} && chmod -R 0755 /srv", ""},
		{"/httpd.conf", "ErrorLog /var/log/apache2/error.log", ""},
		{"/app.js", `fs.writeFileSync(PID_FILE, "K7x2mQ")`, `fs.writeFileSync(PID_FILE, "…")`},
		{"WORKDIR", "/Other", ""},
	} {
		evidence := report.Evidence{Source: test.source, Text: test.text}
		if test.source[0] == '/' {
			evidence.Line = 1
		}
		if test.want == "" {
			test.want = test.text
		}
		if evidence.Text = Quote(evidence, "/srv/Data"); evidence.Text != test.want {
			t.Errorf("got  %s\nwant %s", evidence.Text, test.want)
		}
		if again := Quote(evidence, "/srv/Data"); again != evidence.Text {
			t.Errorf("a stored quote changes: %s", again)
		}
	}
}

func TestAssignedLeavesALogItsWords(t *testing.T) {
	got := Assigned("ACTION=start EMU=beam KIND='File' run --level=INFO\nBINDPW=hush SEED=hunter2 : ${SITE:=changemenow}")
	if want := []string{"hush", "hunter2", "changemenow"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
