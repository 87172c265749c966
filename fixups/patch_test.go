package fixups

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/provenance"
	ti "github.com/uidready/uidready/testimages"
)

// patchCase is a Containerfile, written as the change that it is to get: a line starts with a space, a minus or a plus.
type patchCase struct {
	change string
	// files are what the instruction with that text writes. base is what the base image has beyond the usual.
	files   map[string][]ti.Entry
	base    []ti.Entry
	noShell bool
	classic bool
	image   ti.Image
	options Options
	script  string
}

func (c patchCase) side(drop byte) (text string) {
	for line := range strings.Lines(strings.TrimPrefix(c.change, "\n")) {
		if line[0] != drop {
			text += line[min(1, len(line)-1):]
		}
	}
	return text
}

// build makes the image as BuildKit or the classic builder would, from the last stage of a file with an instruction to a line.
func (c patchCase) build(text string) ti.Image {
	image, base := c.image, ti.Base()
	if c.noShell {
		base.Entries = []ti.Entry{ti.Dir("etc", 0o755), ti.File("etc/passwd", 0o644, ti.Passwd), ti.Dir("tmp", 0o1777), ti.Program("server")}
	}
	base.Entries = append(base.Entries, c.base...)
	image.Env = append(image.Env, "HOME=/tmp")
	if c.script != "" {
		image.Cmd = []string{"sh", "-ec", c.script}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		step := ti.Layer{Step: line, Entries: c.files[line], Empty: c.files[line] == nil, Comment: "buildkit.dockerfile.v0"}
		if c.classic {
			step.Comment = ""
		}
		switch keyword, rest, _ := strings.Cut(line, " "); keyword {
		case "", "#":
			continue
		case "FROM":
			image.Layers = []ti.Layer{base}
			continue
		case "USER":
			image.User = os.Expand(rest, func(string) string { return "1500" })
		case "VOLUME":
			image.Volumes = append(image.Volumes, rest)
		}
		image.Layers = append(image.Layers, step)
	}
	return image
}

func (c patchCase) diff(t *testing.T, text string, writable ...string) (string, error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("Containerfile", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := provenance.Read("Containerfile")
	if err != nil {
		t.Fatal(err)
	}
	target := scanner.Target{Reference: c.build(c.side('+')).Layout(t), Options: scanner.Options{Writable: writable}}
	patch, _, err := Patch(t.Context(), layers.NewClient(layers.Options{}), []scanner.Target{target}, file, c.options)
	if err != nil {
		return "", err
	}
	return patch.Diff("Containerfile"), nil
}

func (c patchCase) check(t *testing.T, save func(string) string, writable ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is missing")
	}
	diff, err := c.diff(t, save(c.side('+')), writable...)
	if err != nil {
		t.Fatal(err)
	}
	apply := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--allow-empty")
	apply.Stdin = strings.NewReader(diff)
	out, err := apply.CombinedOutput()
	if got, _ := os.ReadFile("Containerfile"); err != nil || string(got) != save(c.side('-')) {
		t.Errorf("%v %s\ngot:\n%s\nwant:\n%s", err, out, diff, c.change)
	}
}

func asIs(text string) string { return text }

func appsDir(name string) ti.Entry { return ti.Dir(name, 0o755).Owned(1500, 1500) }

func appsFile(name string, mode int64) ti.Entry { return ti.File(name, mode, "1").Owned(1500, 1500) }

var patchCases = map[string]patchCase{
	"a RUN goes before the USER, which becomes a number": {change: `
 FROM base
 RUN useradd app && install -d -o app /data

+# OpenShift runs the image as an arbitrary UID in group 0.
+RUN chgrp 0 /data \
+ && chmod 0775 /data
+
 # Not as root.
-USER app
+USER 1500
`, script: "date > /data/x", files: map[string][]ti.Entry{"RUN useradd app && install -d -o app /data": {appsDir("data")}}},

	"the USER takes the arguments that hold its numbers": {change: `
 FROM base
 ARG PORT=1500 APP_UID=1500
 ARG GID=1500
 RUN useradd -u $APP_UID -g $GID app -c $PORT
 ARG OTHER_UID=1500
-USER app:app
+USER $APP_UID:$GID
`, script: "true"},

	"the way back from root keeps the variables of the USER": {change: `
 FROM base
 ENV RUN_AS=1500
 USER ${RUN_AS}
 COPY data /data
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chmod 0775 /data
+USER ${RUN_AS}
`, script: "date > /data/x", files: map[string][]ti.Entry{"COPY data /data": {ti.Dir("data", 0o755)}}},

	"a SHELL of another language gets no RUN": {change: `
+# Prepares the paths that OpenShift's arbitrary UID, which is in group 0, needs in the next stage.
+FROM base AS uidready
+USER 0
+RUN mkdir -p /uidready/data \
+ && chmod 0775 /uidready/data
+
 FROM base
 SHELL ["pwsh", "-Command"]
 COPY data /data
+COPY --from=uidready /uidready/ /
 USER 1500
`, script: "date > /data/x", base: []ti.Entry{ti.Program("bin/chmod")}, files: map[string][]ti.Entry{"COPY data /data": {ti.Dir("data", 0o755)}}},

	"a RUN is root's and gives the base image's user back": {change: `
 FROM base
 COPY data /data
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chmod 0775 /data
+USER 1500
 EXPOSE 8080
`, script: "date > /data/x", image: ti.Image{User: "app"}, files: map[string][]ti.Entry{"COPY data /data": {ti.Dir("data", 0o755)}}},

	"what the base image's user could do does not show root": {change: `
 FROM base
 RUN mkdir -p /opt/app/data && chmod 700 /opt/app
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chmod 0750 /opt/app
 USER 1500
`, script: "ls /opt/app", base: []ti.Entry{appsDir("opt/app").Owned(1500, 0)}, files: map[string][]ti.Entry{
		"RUN mkdir -p /opt/app/data && chmod 700 /opt/app": {ti.Dir("opt/app", 0o700).Owned(1500, 0), ti.Dir("opt/app/data", 0o775).Owned(1500, 0)},
	}},

	"flags go on a COPY that they suit": {change: `
 FROM base
-COPY --chown=app:app a.conf /srv/
+COPY --chown=app:0 --chmod=640 a.conf /srv/
 USER 1500
`, script: "cat /srv/a.conf", files: map[string][]ti.Entry{"COPY --chown=app:app a.conf /srv/": {ti.Dir("srv", 0o755), appsFile("srv/a.conf", 0o600)}}},

	"a --chmod that spared a new directory can change": {change: `
 FROM base
-COPY --chown=app --chmod=600 a.conf /srv/new/
+COPY --chown=app:0 --chmod=640 a.conf /srv/new/
 USER 1500
`, script: "cat /srv/new/a.conf", files: map[string][]ti.Entry{"COPY --chown=app --chmod=600 a.conf /srv/new/": {appsDir("srv/new"), appsFile("srv/new/a.conf", 0o600)}}},

	"a new --chmod might close a new directory": {change: `
 FROM base
 COPY --chown=app a.conf /srv/new/
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chgrp 0 /srv/new/a.conf \
+ && chmod 0640 /srv/new/a.conf
 USER 1500
`, script: "cat /srv/new/a.conf", files: map[string][]ti.Entry{"COPY --chown=app a.conf /srv/new/": {appsDir("srv/new"), appsFile("srv/new/a.conf", 0o600)}}},

	"flags would open the COPY's other file": {change: `
 FROM base
 COPY --chown=app:app a.conf key.pem /srv/
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chgrp 0 /srv/a.conf
 USER 1500
`, script: "cat /srv/a.conf", files: map[string][]ti.Entry{
		"COPY --chown=app:app a.conf key.pem /srv/": {appsFile("srv/a.conf", 0o640), appsFile("srv/key.pem", 0o640)},
	}},

	"a later step would undo flags": {change: `
 FROM base
 COPY --chown=app:app a.conf /srv/
 RUN protect
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chgrp 0 /srv/a.conf
 USER 1500
`, script: "cat /srv/a.conf", files: map[string][]ti.Entry{
		"COPY --chown=app:app a.conf /srv/": {appsFile("srv/a.conf", 0o640)}, "RUN protect": {appsFile("srv/a.conf", 0o640)},
	}},

	"a later step would spread what flags open": {change: `
 FROM base
 COPY --chown=app:app a.conf /srv/
 RUN cp -a /srv /opt/backup
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chgrp 0 /srv/a.conf
 USER 1500
`, script: "cat /srv/a.conf", files: map[string][]ti.Entry{
		"COPY --chown=app:app a.conf /srv/": {appsFile("srv/a.conf", 0o640)}, "RUN cp -a /srv /opt/backup": {appsFile("opt/backup/a.conf", 0o640)},
	}},

	"the classic builder has no --chmod": {change: `
 FROM base
 COPY --chown=1500:0 a.conf /srv/
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chmod 0640 /srv/a.conf
 USER 1500
`, classic: true, script: "cat /srv/a.conf", files: map[string][]ti.Entry{"COPY --chown=1500:0 a.conf /srv/": {appsFile("srv/a.conf", 0o600).Owned(1500, 0)}}},

	"a RUN goes before a VOLUME": {change: `
 FROM base
 RUN mkdir /data
+# OpenShift runs the image as an arbitrary UID in group 0.
+RUN chmod 0775 /data
 VOLUME /data
 COPY run.sh /srv/
 USER 1500
`, script: "date > /data/x", files: map[string][]ti.Entry{
		"RUN mkdir /data": {ti.Dir("data", 0o755)}, "COPY run.sh /srv/": {ti.File("srv/run.sh", 0o755, "")},
	}},

	"a RUN that the builder discards is no reason to move a VOLUME": {change: `
 FROM base
 RUN useradd app && mkdir /data
+# OpenShift runs the image as an arbitrary UID in group 0.
+RUN chmod 0775 /data
 VOLUME /data
 RUN chmod -R 777 /data
 USER 1500
`, classic: true, script: "date > /data/x", files: map[string][]ti.Entry{
		"RUN useradd app && mkdir /data": {ti.Dir("data", 0o755)}, "RUN chmod -R 777 /data": {ti.Dir("data", 0o755)},
	}},

	"a RUN after a missing VOLUME would make it for root": {change: `
 FROM base
+# OpenShift runs the image as an arbitrary UID in group 0.
+RUN chmod 1775 /mnt
 VOLUME /data
 COPY run.sh /srv/
`, classic: true, script: "date > /data/x; date > /mnt/x", base: []ti.Entry{ti.Dir("mnt", 0o755)}, files: map[string][]ti.Entry{"COPY run.sh /srv/": {ti.File("srv/run.sh", 0o755, "")}}},

	"a VOLUME moves below the step that fills it": {change: `
 FROM base
-VOLUME /data
 COPY seed /data/
+# OpenShift runs the image as an arbitrary UID in group 0.
+USER 0
+RUN chmod 0775 /data
+VOLUME /data
 USER 1500
`, script: "date > /data/x", files: map[string][]ti.Entry{"COPY seed /data/": {ti.Dir("data", 0o755)}}},

	"a VOLUME of the base image takes a COPY": {change: `
+# Prepares the paths that OpenShift's arbitrary UID, which is in group 0, needs in the next stage.
+FROM base AS uidready
+USER 0
+RUN mkdir -p /uidready/mnt/data \
+ && chgrp 4 /uidready/mnt \
+ && chown 1500:0 /uidready/mnt/data \
+ && chmod 0751 /uidready/mnt \
+ && chmod 0775 /uidready/mnt/data
+
 FROM base
+COPY --from=uidready /uidready/ /
 USER 1500
`, script: "date > /mnt/data/x", image: ti.Image{Volumes: []string{"/mnt/data"}}, base: []ti.Entry{ti.Dir("mnt", 0o751).Owned(0, 4), appsDir("mnt/data")}},

	"the settings come after the steps that they could change": {change: `
 FROM base
 USER 1500
 ENV MODE=old
 RUN make
+ENV MODE="new \$one"
+USER 1001:0
 EXPOSE 8080
`, script: "true", options: Options{Env: []string{"MODE=new $one"}, User: "1001:0"}, files: map[string][]ti.Entry{"RUN make": {}}},

	"nothing to do": {change: " FROM base\n USER 1500\n", script: "true"},
}

func TestPatchIsWhatAnEngineerWouldWrite(t *testing.T) {
	for name, c := range patchCases {
		t.Run(name, func(t *testing.T) { c.check(t, asIs) })
	}
}

func TestPatchKeepsTheWayAFileWasSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":              func(text string) string { return "\uFEFF" + text },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"directives": func(text string) string {
			return "# syntax=docker/dockerfile:1\n# escape=`\n" + strings.ReplaceAll(text, `\`, "`")
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, c := range patchCases {
				c.check(t, save)
			}
		})
	}
}

func TestPatchNeedsNoShellInTheImage(t *testing.T) {
	image := ti.Image{Cmd: []string{"/server"}}
	for name, c := range map[string]patchCase{
		"a build stage lends its base": {change: `
 FROM golang:1.26 AS build
 RUN go build -o /server
+
+# Prepares the paths that OpenShift's arbitrary UID, which is in group 0, needs in the next stage.
+FROM golang:1.26 AS uidready
+USER 0
+RUN mkdir -p /uidready/data \
+ && chown 1500:0 /uidready/data \
+ && chmod 0775 /uidready/data

 # What ships.
 FROM distroless
 COPY --from=build /server /
+COPY --from=uidready /uidready/ /
 USER 1500
`, files: map[string][]ti.Entry{"COPY --from=build /server /": {ti.Program("server")}}},

		"without any shell, each path gets a COPY": {change: `
-FROM distroless AS app
+FROM distroless AS uidready-original
 USER 1500
+
+# Prepares the paths that OpenShift's arbitrary UID, which is in group 0, needs in the next stage.
+FROM scratch AS uidready
+COPY --from=scratch / /1/data/
+
+FROM uidready-original AS app
+# OpenShift runs the image as an arbitrary UID in group 0.
+COPY --from=uidready --chown=1500:0 --chmod=775 /1/ /
+COPY --from=uidready-original --chown=1500:0 --chmod=664 /data/rows.db /data/rows.db
`, base: []ti.Entry{appsDir("data"), appsFile("data/rows.db", 0o644)}},
	} {
		c.noShell, c.image = true, image
		t.Run(name, func(t *testing.T) { c.check(t, asIs, "/data") })
	}
}

func TestPatchFailsRatherThanLeaveAChangeOut(t *testing.T) {
	c := patchCase{change: " FROM distroless\n USER 1500\n", noShell: true, image: ti.Image{Cmd: []string{"/server"}}, options: Options{Remove: []string{"/tmp"}}}
	if _, err := c.diff(t, c.side('+')); err == nil || !strings.Contains(err.Error(), "no instruction can remove /tmp") {
		t.Errorf("got %v", err)
	}
}
