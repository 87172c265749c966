package provenance

import (
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestWhatCameBeforeTheFirstStep(t *testing.T) {
	const refused, run, nop, kit = -1, "/bin/sh -c ", "/bin/sh -c #(nop) ", "buildkit.dockerfile.v0"
	now := time.Unix(1_700_000_000, 0)
	data, app := []ti.Entry{ti.Dir("data", 0o755)}, []ti.Entry{ti.Dir("app", 0o755)}
	byBuildKit := []ti.Layer{{Step: "RUN " + run + "make # buildkit", Comment: kit, Entries: app}, {Step: "EXPOSE map[80/tcp:{}]", Comment: kit, Empty: true}}
	byClassic := []ti.Layer{{Step: run + "make", Entries: app}, {Step: nop + " EXPOSE 80", Empty: true}}
	byPodman := []ti.Layer{{Step: run + "make", Comment: "FROM base", Entries: app}, {Step: nop + "EXPOSE 80", Empty: true}}
	oneLayer := func(entries []ti.Entry) []ti.Layer {
		return []ti.Layer{{Step: run + "make", Empty: true, Created: now}, {Step: nop + "EXPOSE 80", Comment: "FROM base", Entries: entries, Created: now}}
	}
	kitMkdir := ti.Layer{Step: "RUN " + run + "mkdir /data # buildkit", Comment: kit, Entries: data, Created: now}
	mkdir := ti.Layer{Step: run + "mkdir /data", Entries: data, Created: now}
	// The lines are those of /data, which was there before "RUN make". 1 is the FROM.
	for name, c := range map[string]struct {
		before, own []ti.Layer
		line        int
	}{
		"BuildKit after BuildKit":          {[]ti.Layer{kitMkdir}, byBuildKit, 0},
		"BuildKit after a command":         {[]ti.Layer{kitMkdir, {Step: `CMD ["sh"]`, Comment: kit, Empty: true}}, byBuildKit, 1},
		"BuildKit after another builder":   {[]ti.Layer{mkdir}, byBuildKit, 1},
		"classic after classic":            {[]ti.Layer{mkdir}, byClassic, 0},
		"classic after BuildKit":           {[]ti.Layer{kitMkdir}, byClassic, 1},
		"classic after another tool":       {[]ti.Layer{{Step: "bazel build //base", Entries: data}}, byClassic, 1},
		"podman marks its first step":      {[]ti.Layer{mkdir}, byPodman, 1},
		"one layer on a base of just now":  {[]ti.Layer{mkdir, {Step: nop + "USER 1", Empty: true, Created: now}}, oneLayer(app), 1},
		"one layer after an old empty RUN": {[]ti.Layer{mkdir, {Step: run + "node -v", Empty: true, Created: now.AddDate(0, 0, -1)}}, oneLayer(app), 1},
		"one layer with a RUN more":        {[]ti.Layer{{Step: mkdir.Step, Empty: true, Created: now.Add(-time.Minute)}}, oneLayer(data), 0},
		"one layer after a new empty RUN":  {[]ti.Layer{mkdir, {Step: run + "node -v", Empty: true, Created: now}}, oneLayer(app), 1},
		"one layer with a COPY more":       {[]ti.Layer{{Step: nop + "COPY dir:1 in /data", Empty: true, Created: now}}, oneLayer(data), refused},
		"one layer with a WORKDIR more":    {[]ti.Layer{{Step: nop + "WORKDIR /data", Empty: true, Created: now}}, oneLayer(data), 0},
	} {
		steps := append(append([]ti.Layer{ti.Base()}, c.before...), c.own...)
		got := refused
		if build, err := match("FROM base\nRUN make\nEXPOSE 80\n", load(t, ti.Image{Layers: steps, WorkingDir: "/data"})); err == nil {
			if got = lineOf(build, "/data"); lineOf(build, "/etc/passwd") != 1 {
				t.Errorf("%s: the lowest layer is not the base image's", name)
			}
		}
		if got != c.line {
			t.Errorf("%s: line %d, want %d", name, got, c.line)
		}
	}
}

func TestASettingOfALostStepIsNotBlamedOnTheBaseImage(t *testing.T) {
	const kit = "buildkit.dockerfile.v0"
	build, err := match("FROM base\nRUN make\n", load(t, ti.Image{Layers: []ti.Layer{
		ti.Base(), {Step: "USER app", Comment: kit, Empty: true}, {Step: "RUN /bin/sh -c make # buildkit", Comment: kit},
	}}))
	if err != nil {
		t.Fatal(err)
	}
	for source, line := range map[string]int{"USER": 0, "VOLUME": 1} {
		got := build.Locate([]report.Finding{{Evidence: []report.Evidence{{Source: source}}}})[0]
		if got.Location.Line != line || strings.Contains(got.Message, "no longer has") != (line == 0) {
			t.Errorf("%s is at %v with %q, want line %d", source, got.Location, got.Message, line)
		}
	}
}
