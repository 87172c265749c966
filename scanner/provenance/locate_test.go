package provenance

import (
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

const shop = `FROM debian:12
RUN apt-get update && apt-get install -y nginx
RUN curl -s https://example.com/setup | sh
WORKDIR /shop
RUN mkdir data logs
COPY start.sh data/seed.db data/
RUN chown app logs && chmod +x data/start.sh
ENV CACHE=/var/cache/shop
VOLUME /store
EXPOSE 80
CMD ["data/start.sh"]
`

// shopLayers are those that buildah makes of shop. It lists a directory again in each layer that changes something in it.
func shopLayers() []ti.Layer {
	const run, nop = "/bin/sh -c ", "/bin/sh -c #(nop) "
	dir := func(name string) ti.Entry { return ti.Dir(name, 0o755) }
	steps := []ti.Layer{
		ti.Base(),
		ti.Step(run+"apt-get update && apt-get install -y nginx", dir("var"), dir("var/log"), dir("var/log/nginx"), ti.File("etc/nginx.conf", 0o644, "listen 80;")),
		ti.Step(run+"curl -s https://example.com/setup | sh", dir("opt"), dir("opt/vendor")),
		{Step: nop + "WORKDIR /shop", Empty: true},
		ti.Step(run+"mkdir data logs", dir("shop"), dir("shop/data"), dir("shop/logs")),
		ti.Step(nop+"COPY multi:"+strings.Repeat("a", 64)+" in data/ ", dir("shop"), dir("shop/data"), ti.File("shop/data/start.sh", 0o644, "su app"), ti.File("shop/data/seed.db", 0o644, "")),
		ti.Step(run+"chown app logs && chmod +x data/start.sh", dir("shop"), dir("shop/data"), dir("shop/logs").Owned(1500, 0), ti.File("shop/data/start.sh", 0o755, "su app")),
		{Step: nop + "ENV CACHE=/var/cache/shop", Empty: true},
		{Step: nop + "VOLUME /store", Empty: true},
		{Step: nop + "EXPOSE 80", Empty: true},
		{Step: nop + `CMD ["data/start.sh"]`, Empty: true},
	}
	steps[1].Comment = "FROM docker.io/library/debian:12"
	return steps
}

// inOneLayer moves the files of the steps from an index on into the last one.
func inOneLayer(steps []ti.Layer, from int) []ti.Layer {
	var entries []ti.Entry
	for i := from; i < len(steps); i++ {
		for _, entry := range steps[i].Entries {
			entries = append(slices.DeleteFunc(entries, func(old ti.Entry) bool { return old.Header.Name == entry.Header.Name }), entry)
		}
		steps[i].Entries, steps[i].Empty = nil, true
	}
	slices.SortFunc(entries, func(a, b ti.Entry) int { return strings.Compare(a.Header.Name, b.Header.Name) })
	steps[len(steps)-1].Entries, steps[len(steps)-1].Empty = entries, false
	return steps
}

func TestFindingsPointAtTheirCause(t *testing.T) {
	onPath := func(name string) report.Finding { return report.Finding{Path: name, SetBy: &report.Origin{}} }
	because := func(source, text string) report.Finding {
		return report.Finding{Evidence: []report.Evidence{{Source: source, Text: text}}}
	}
	// The lines with a layer for each step, with one for the stage, and with one for the whole image. 0 is no line.
	cases := []struct {
		finding report.Finding
		lines   [3]int
	}{
		{onPath("/var/log"), [3]int{1, 1, 0}},
		{onPath("/var/log/missing.log"), [3]int{1, 1, 0}},
		{onPath("/var/log/nginx"), [3]int{2, 2, 0}},
		{onPath("/opt/vendor"), [3]int{3, 0, 0}},
		{onPath("/shop"), [3]int{4, 4, 4}},
		{onPath("/shop/data"), [3]int{5, 5, 5}},
		{onPath("/shop/data/seed.db"), [3]int{6, 6, 6}},
		{onPath("/shop/logs"), [3]int{7, 7, 7}},
		{report.Finding{Path: "/shop", SetBy: &report.Origin{Path: "/shop/logs"}}, [3]int{7, 7, 7}},
		{because("/shop/data/start.sh", "su app"), [3]int{6, 6, 6}},
		{because("ENV", "CACHE=/var/cache/shop"), [3]int{8, 8, 8}},
		{because("VOLUME", "/store"), [3]int{9, 9, 9}},
		{because("EXPOSE", "80/tcp"), [3]int{10, 10, 10}},
		{because("CMD", "data/start.sh"), [3]int{11, 11, 11}},
		{because("USER", "is absent"), [3]int{1, 1, 1}},
	}
	for i, steps := range [][]ti.Layer{shopLayers(), inOneLayer(shopLayers(), 1), inOneLayer(shopLayers(), 0)} {
		build, err := match(shop, load(t, ti.Image{Layers: steps, WorkingDir: "/shop"}))
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			got, want := build.Locate([]report.Finding{c.finding})[0], c.lines[i]
			if *got.Location != (report.Location{File: "Containerfile", Line: want}) ||
				strings.Contains(got.Message, "base image debian:12") != (want == 1) || strings.Contains(got.Message, "does not tell") != (want == 0) {
				t.Errorf("build %d: %s%v is at %v with %q, want line %d", i, c.finding.Path, c.finding.Evidence, got.Location, got.Message, want)
			}
		}
	}
}

// built returns the build of steps on debian:12.
func built(t *testing.T, lines string, files ...[]ti.Entry) (*Build, error) {
	t.Helper()
	return match("FROM debian:12\n"+lines, imageOf(t, lines, files...))
}

// imageOf returns what podman makes of steps on debian:12. The files of each step are in a layer of its own, or all in one.
func imageOf(t *testing.T, lines string, files ...[]ti.Entry) *layers.Snapshot {
	t.Helper()
	steps := []ti.Layer{ti.Base()}
	all := strings.Split(lines, "\n")
	for i, line := range all {
		step := ti.Layer{Step: "/bin/sh -c #(nop) " + line, Empty: true}
		if command, isRun := strings.CutPrefix(line, "RUN "); isRun {
			step.Step = "/bin/sh -c " + command
		} else if strings.HasPrefix(line, "COPY ") {
			words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.HasPrefix(word, "--") })
			kind := "dir:"
			if len(words) > 3 || strings.Contains(line, "*") {
				kind = "multi:"
			}
			step.Step = "/bin/sh -c #(nop) COPY " + kind + strings.Repeat("a", 64) + " in " + words[len(words)-1]
		}
		if at := i - len(all) + len(files); at >= 0 {
			step.Entries, step.Empty = files[at], files[at] == nil
		}
		steps = append(steps, step)
	}
	steps[1].Comment = "FROM docker.io/library/debian:12"
	return load(t, ti.Image{Layers: steps})
}

func lineOf(build *Build, name string) int {
	return build.Locate([]report.Finding{{Path: name, SetBy: &report.Origin{}}})[0].Location.Line
}

func TestStepsThatShareALayerGetNoWrongLine(t *testing.T) {
	dir, file := func(name string) ti.Entry { return ti.Dir(name, 0o755) }, func(name string) ti.Entry { return ti.File(name, 0o644, "") }
	for _, c := range []struct {
		steps string
		entry ti.Entry
		line  int
	}{
		{"RUN useradd -m app\nUSER app\nWORKDIR /home/app\nRUN true", dir("home/app").Owned(1000, 1000), 2},
		{"RUN useradd app\nWORKDIR /app\nRUN true", dir("app"), 3},
		{"RUN apt-get install -y nginx\nRUN mkdir -p /var/log/nginx", dir("var/log/nginx"), 0},
		{"RUN apt-get install -y curl && useradd app\nRUN mkdir -p /opt/app", dir("opt/app"), 3},
		{"RUN chown -R app /app\nCOPY package*.json /app/\nCOPY . /app", file("app/app.db"), 4},
		{"RUN chown -R app /app\nCOPY package*.json /app/\nCOPY . /app", dir("app/logs").Owned(1000, 0), 2},
		{"RUN chmod -R g+w /app\nCOPY . /app", file("app/app.db"), 0},
		{"RUN useradd app\nCOPY conf/*.ini /app/\nCOPY secrets/*.key /app/", file("app/a.ini"), 3},
		{"COPY . /app\nRUN rm -rf /app/cache && mkdir /app/cache", dir("app/cache"), 3},
		{"RUN mkdir /data\nRUN if true; then LANG=C chmod 755 /data; fi", dir("data"), 3},
		{"RUN mkdir /srv/spool\nRUN (cd /srv && chmod 755 spool)", dir("srv/spool"), 3},
		{"RUN mkdir /data\nRUN for d in /logs /data; do chmod 755 \"$d\"; done", dir("data"), 3},
		{"RUN mkdir /data\nRUN d=/logs; chmod -R 755 $d", dir("data"), 2},
		{"RUN mkdir /data\nRUN chmod -R 755 $UNKNOWN", dir("data"), 0},
		{"RUN mkdir /data\nRUN find /data -type d -exec chmod 755 {} +", dir("data"), 0},
		{"RUN mkdir /data\nRUN fix-permissions /data", dir("data"), 0},
	} {
		build, err := built(t, c.steps, []ti.Entry{c.entry})
		if err != nil {
			t.Fatal(err)
		}
		if got := lineOf(build, "/"+strings.TrimSuffix(c.entry.Header.Name, "/")); got != c.line {
			t.Errorf("%q: %s is at line %d, want %d", c.steps, c.entry.Header.Name, got, c.line)
		}
	}
}

func TestTheLastCopyOfADirectoryAndAnUnmadeWorkdirGetTheLine(t *testing.T) {
	tree := []ti.Entry{ti.Dir("app", 0o755), ti.Dir("app/data", 0o755), ti.File("app/data/seed", 0o644, "")}
	build, err := built(t, "COPY data/ /app/data/\nCOPY . /app\nWORKDIR /work\nUSER 1000", tree, tree, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"/app": 2, "/app/data": 3, "/work": 4} {
		if got := lineOf(build, name); got != want {
			t.Errorf("%s is at line %d, want %d", name, got, want)
		}
	}
	if got := build.Locate([]report.Finding{{Path: "/work/out"}})[0].Location.Line; got != 4 {
		t.Errorf("a path in the missing WORKDIR is at line %d, want 4", got)
	}
}

func TestFlagsOfACopyMustShowInItsLayer(t *testing.T) {
	for flags, fits := range map[string]bool{
		"--chown=1000:1000 --chmod=0600": true, "--chown=app:$GROUP --chmod=u+r": true, "--chown=${UID:-5}": true,
		"--chown=app:0": false, "--chown=1001": false, "--chmod=640": false,
	} {
		_, err := built(t, "COPY "+flags+" a b /app/", []ti.Entry{ti.File("app/a", 0o600, "").Owned(1000, 1000)})
		if (err == nil) != fits {
			t.Errorf("%s: %v", flags, err)
		}
	}
}

func TestAnExposeMustNameTheRecordedPorts(t *testing.T) {
	image := load(t, ti.Image{Layers: []ti.Layer{ti.Base(), {Step: "EXPOSE map[80/tcp:{} 81/tcp:{} 82/tcp:{}]", Comment: "buildkit.dockerfile.v0", Empty: true}}})
	for ports, fits := range map[string]bool{"82 81 80": true, "80-82": true, "81 82": false, "80 81 82 83": false} {
		if _, err := match("FROM debian:12\nEXPOSE "+ports, image); (err == nil) != fits {
			t.Errorf("%s: %v", ports, err)
		}
	}
}
