package fixups_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/uidready/uidready/fixups"
	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

func TestLayerKeepsContentLinksAndAncestors(t *testing.T) {
	fixed := repair(t, app(
		ti.Dir("srv", 0o2755).Owned(7, 8).WithXattr("user.note", "kept"),
		ti.Dir("srv/data", 0o755).WithXattr("trusted.overlay.opaque", "y"),
		ti.File("srv/data/a", 0o644, "content").Owned(1000680000, 5).WithXattr("user.sum", "1"),
		ti.HardLink("srv/z", "srv/data/a").WithMode(0o644).Owned(1000680000, 5),
		ti.File("srv/untouched", 0o644, "x"), ti.Symlink("link", "srv/data"),
	), fixups.Options{}, writable("/link"))
	fixed.wantNoErrors(t)
	fixed.wantLayer(t,
		`srv/ 2755 7:8 user.note="kept"`,
		`srv/data/ 775 0:0`,
		`srv/data/a 664 1000680000:0 content user.sum="1"`,
		`srv/z 664 1000680000:0 srv/data/a user.sum="1"`)
}

func TestNothingToChangeCopiesTheSource(t *testing.T) {
	img := app()
	fixed := repair(t, img, fixups.Options{})
	if want := must(must(img.Build())(t).Digest())(t).String(); fixed.Digest != want || len(fixed.Images[0].Fix.Changes) > 0 {
		t.Errorf("digest %s, want %s; changes %v", fixed.Digest, want, fixed.Images[0].Fix.Changes)
	}
}

func TestOneCureUncoversTheNext(t *testing.T) {
	img := app(ti.Dir("opt", 0o755), ti.Dir("opt/x", 0o700), ti.File("opt/x/start", 0o700, "#!/bin/sh\nset -e\nmkdir -p ~/.cache/x\n"))
	img.User, img.Env, img.Cmd = "", nil, []string{"/opt/x/start"}
	for _, profile := range []report.Profile{report.RestrictedV2, report.Kubernetes} {
		fixed := repair(t, img, fixups.Options{}, scanner.Options{Profile: profile})
		fixed.wantNoErrors(t)
		if config := fixed.config(t); config.User != "" || !slices.Contains(config.Env, "HOME=/root") {
			t.Errorf("%s: USER %q, ENV %q", profile, config.User, config.Env)
		}
	}
}

func TestAFirstStartMarkerIsNotMadeAhead(t *testing.T) {
	script := "#!/bin/sh\nset -e\nif [ ! -d /app/db ]; then mkdir /app/db; cp /app/seed /app/db/; fi\n"
	img := app(ti.Dir("app", 0o755), ti.File("app/seed", 0o644, "x"), ti.File("app/start", 0o755, script))
	img.User, img.Cmd = "0", []string{"/app/start"}
	repair(t, img, fixups.Options{}).wantLayer(t, "app/ 1775 0:0")
}

func TestMeantLosses(t *testing.T) {
	img := app(ti.Dir("etc", 0o755), ti.File("etc/group", 0o664, ti.Group), ti.Program("server").WithCapability(ti.NetBindService, true))
	img.User, img.Cmd, img.Ports = "app", []string{"/server"}, []string{"80/tcp"}
	fixed := repair(t, img, fixups.Options{})
	if layer := fixed.topLayer(t); !strings.Contains(layer, "etc/group 644") || !strings.Contains(layer, "server 755") || strings.Contains(layer, "capability") {
		t.Errorf("the layer holds:\n%q", layer)
	}
	fixed.wantNote(t, "/server: lost its file capability")
	fixed.wantNote(t, "/etc/group: only its owner")
	if settings := fixed.Images[0].Fix.PodSettings; len(settings) != 1 || !strings.Contains(settings[0], "ip_unprivileged_port_start") {
		t.Errorf("pod settings %q", settings)
	}
	if user := fixed.config(t).User; user != "1500" {
		t.Errorf("USER %q", user)
	}
}

func TestKeysAreKnownByContent(t *testing.T) {
	fixed := repair(t, app(ti.Dir("d", 0o755), ti.File("d/deploy", 0o600, "-----BEGIN OPENSSH PRIVATE KEY-----\nx\n")), fixups.Options{}, writable("/d"))
	fixed.wantLayer(t, "d/ 775 0:0")
	fixed.wantNote(t, "ssh private key")
}

func TestEveryPodIsServed(t *testing.T) {
	img := app(ti.File("a", 0o744, "#!/bin/sh\n").Owned(ti.AppID, 0), ti.File("b", 0o744, "#!/bin/sh\n"))
	env := []report.EnvVar{{Name: "ONLY_IN_POD", Value: "1"}}
	fixed := repair(t, img, fixups.Options{},
		scanner.Options{Pod: report.Pod{Entrypoint: []string{"/a"}, Env: env}}, scanner.Options{Pod: report.Pod{Entrypoint: []string{"/b"}}})
	fixed.wantNoErrors(t)
	fixed.wantLayer(t, "a 754 1500:0 #!/bin/sh", "b 754 0:0 #!/bin/sh")
	if config := fixed.config(t); len(fixed.Images) != 2 || len(config.Env) != len(img.Env) || len(config.Entrypoint) > 0 {
		t.Errorf("%d reports, config %+v", len(fixed.Images), config)
	}
}

func TestEveryPlatformIsRepaired(t *testing.T) {
	var index v1.ImageIndex = empty.Index
	for _, arch := range []string{"amd64", "arm64"} {
		img := app(ti.Dir("data", 0o755))
		img.Arch = arch
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: must(img.Build())(t), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	dir := t.TempDir()
	if err := must(layout.Write(dir, empty.Index))(t).AppendIndex(index); err != nil {
		t.Fatal(err)
	}
	fixed := must(tryRepair(t, "oci:"+dir, fixups.Options{}, writable("/data")))(t)
	fixed.wantNoErrors(t)
	again := must(tryRepair(t, fixed.Job.Destination, fixups.Options{}, writable("/data")))(t)
	if len(again.Images) != 2 || again.Digest != fixed.Digest || fixed.Digest == must(index.Digest())(t).String() {
		t.Errorf("%d platforms, digests %s and %s", len(again.Images), fixed.Digest, again.Digest)
	}
}

func TestUserEdits(t *testing.T) {
	conf, extra := hostFile(t, "app.conf", "new"), hostFile(t, "conf.d/extra.conf", "extra")
	fixed := repair(t, app(
		ti.Dir("opt", 0o755), ti.File("opt/app.conf", 0o640, "old").Owned(5, 6), ti.File("opt/junk", 0o644, "x"),
		ti.Dir("opt/conf.d", 0o755), ti.File("opt/conf.d/old.conf", 0o644, "x"), ti.Symlink("opt/link", "/etc/passwd"),
	), fixups.Options{
		User: "nobody", Env: []string{"MODE=a b", "DB_PASSWORD=hunter2x"}, Remove: []string{"/opt/junk", "/opt/conf.d", "/opt/link", "/absent"},
		Copy: []fixups.Copy{{Source: conf, Destination: "/opt"}, {Source: filepath.Dir(extra), Destination: "/opt/conf.d"}},
	})
	fixed.wantLayer(t, "opt/ 755 0:0", "opt/app.conf 640 5:6 new", "opt/conf.d/ 755 0:0", "opt/conf.d/extra.conf 644 0:0 extra",
		"opt/conf.d/.wh.old.conf 0 0:0", "opt/.wh.junk 0 0:0", "opt/.wh.link 0 0:0")
	fixed.wantNote(t, "/absent: not removed")
	if config := fixed.config(t); config.User != "65534" || !slices.Contains(config.Env, "MODE=a b") || !slices.Contains(config.Env, "DB_PASSWORD=hunter2x") {
		t.Errorf("config %+v", config)
	}
	if text := string(must(json.Marshal(fixed.Images))(t)); strings.Contains(text, "hunter2x") {
		t.Errorf("the report holds the password: %s", text)
	}
}

func TestBadRequestsWriteNothing(t *testing.T) {
	source, file := app(ti.Symlink("conf", "/etc/cron.d")).Layout(t), hostFile(t, "job", "x")
	for want, options := range map[string]fixups.Options{
		"--user stranger":   {User: "stranger"},
		"write UID or":      {User: "1 2"},
		"absolute path":     {Remove: []string{"/"}},
		"NAME=VALUE":        {Env: []string{"NAME"}},
		"--copy missing:/x": {Copy: []fixups.Copy{{Source: "missing", Destination: "/x"}}},
		"links lead it to":  {Copy: []fixups.Copy{{Source: file, Destination: "/conf/job"}}},
		"deletes a file":    {Copy: []fixups.Copy{{Source: file, Destination: "/etc/.wh.passwd"}}},
	} {
		failed, err := tryRepair(t, source, options)
		if _, statErr := os.Stat(failed.dir); err == nil || !strings.Contains(err.Error(), want) || statErr == nil {
			t.Errorf("error %v, want %q and no destination", err, want)
		}
	}
}

func TestDryRunForetellsTheRepair(t *testing.T) {
	img := app(ti.Dir("data", 0o755), ti.File("data/f", 0o644, "x").Owned(0, 3))
	img.Volumes = []string{"/data"}
	source, pod := img.Layout(t), writable("/data", "/run/a b.pid")
	dry, written := must(tryRepair(t, source, fixups.Options{DryRun: true}, pod))(t), must(tryRepair(t, source, fixups.Options{}, pod))(t)
	fix := dry.Images[0].Fix
	if _, err := os.Stat(dry.dir); err == nil || dry.Digest != written.Digest || fix.LayerBytes == 0 {
		t.Errorf("stat: %v; digests %s and %s; %d bytes", err, dry.Digest, written.Digest, fix.LayerBytes)
	}
	want := `# Warning: a builder may discard what a RUN changes below VOLUME /data.
# Put these lines before that VOLUME line. If the base image has it, use uidready fix in their place.
USER 0
RUN touch '/run/a b.pid' \
 && chgrp -R 0 /data \
 && chown 1500:0 '/run/a b.pid' \
 && chmod -R g=u /data \
 && chmod 0664 '/run/a b.pid'
USER 1500`
	if got := strings.Join(fix.Containerfile, "\n"); got != want {
		t.Errorf("Containerfile:\n%s\nwant:\n%s", got, want)
	}
}

func BenchmarkWritableTreeOf50000Files(b *testing.B) {
	entries := []ti.Entry{ti.Dir("app", 0o755), ti.File("app/id_rsa", 0o600, "x")}
	for i := range 50000 {
		if i%10 == 0 {
			entries = append(entries, ti.Dir(fmt.Sprint("app/", i/10), 0o755))
		}
		entries = append(entries, ti.File(fmt.Sprint("app/", i/10, "/", i, ".js"), 0o644, "content"))
	}
	job := fixups.Job{Targets: []scanner.Target{{Reference: app(entries...).Layout(b), Options: writable("/app")}}}
	for b.Loop() {
		if _, err := fixups.Repair(b.Context(), layers.NewClient(layers.Options{}), job, fixups.Options{DryRun: true}); err != nil {
			b.Fatal(err)
		}
	}
}
