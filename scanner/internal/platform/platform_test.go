package platform_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

const passwd = "root:x:0:0::/root:/bin/sh\napp:x:1000:2000::/home/app:/bin/sh\n"

var accounts = []testimages.Entry{
	testimages.File("/etc/passwd", 0o644, passwd),
	testimages.File("/etc/group", 0o644, "root:x:0:\napp:x:2000:\naudio:x:29:app,1000680000\n"),
}

// start sets up an image of one layer.
func start(t *testing.T, image testimages.Image, profile report.Profile, pod report.Pod, files ...testimages.Entry) *platform.Container {
	t.Helper()
	image.Layers = []testimages.Layer{testimages.Step("COPY . /", files...)}
	c, err := platform.Setup(t.Context(), scantest.Load(t, image), profile, pod)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestIdentity(t *testing.T) {
	for _, tt := range []struct {
		name    string
		profile report.Profile
		pod     report.Pod
		want    string
	}{
		{"USER goes, its group too", report.RestrictedV2, report.Pod{}, "1000680000 [0 1000680000] /"},
		{"a known UID is not in group 0", report.RestrictedV3, report.Pod{}, "1000 [2000 29 1000] /home/app"},
		{"runAsGroup wins", "", report.Pod{UID: new(int64(1000)), GID: new(int64(5))}, "1000 [5 29] /home/app"},
		{"the pod's groups", "", report.Pod{UID: new(int64(7)), FSGroup: new(int64(8)), Groups: []int64{9}}, "7 [0 8 9] /"},
		{"the kubelet drops the group of USER", "", report.Pod{UsesImageUser: true}, "1000 [2000 29] /home/app"},
		{"Docker keeps it", "", platform.AsOwnUser(report.Pod{StrictGroups: true}), "1000 [29] /home/app"},
		{"Strict drops the image's groups", "", report.Pod{UID: new(int64(1000)), Groups: []int64{9}, StrictGroups: true}, "1000 [2000 9] /home/app"},
	} {
		c := start(t, testimages.Image{User: "app:audio", WorkingDir: "/work"}, tt.profile, tt.pod, accounts...)
		if got := fmt.Sprint(c.Identity.UID, " ", c.Identity.Groups, " ", c.Env["HOME"]); got != tt.want {
			t.Errorf("%s: %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestInjectedPasswdLine(t *testing.T) {
	c := start(t, testimages.Image{Env: []string{"HOME=/h"}}, "", report.Pod{GID: new(int64(5)), ReadOnlyRoot: true}, accounts...)
	if want := passwd + "1000680000:x:1000680000:0:1000680000 user:/h:/sbin/nologin\n"; c.InjectedPasswd != want || c.Login != "1000680000" {
		t.Errorf("login %q in %q", c.Login, c.InjectedPasswd)
	}
	if c.ReadOnly(platform.PasswdFile) {
		t.Error("the mounted passwd file is read-only")
	}
	if c := start(t, testimages.Image{}, report.RestrictedV3, report.Pod{}, accounts...); c.InjectedPasswd != "" || c.Login != "app" {
		t.Errorf("a known UID has login %q in %q", c.Login, c.InjectedPasswd)
	}
}

func TestPasswdGaps(t *testing.T) {
	file := func(mode int64, content string) testimages.Entry {
		return testimages.File("/etc/passwd", mode, content)
	}
	for _, tt := range []struct {
		name    string
		profile report.Profile
		pod     report.Pod
		file    testimages.Entry
		want    platform.PasswdGap
	}{
		{name: "link", file: testimages.Symlink("/etc/passwd", "../real")},
		{name: "dangling link", file: testimages.Symlink("/etc/passwd", "/lost"), want: platform.PasswdMissing},
		{name: "empty", file: file(0o644, ""), want: platform.PasswdEmpty},
		{name: "writable by any group", file: file(0o664, passwd).Owned(0, 77), want: platform.PasswdWritable},
		{name: "writable by all", file: file(0o646, passwd), want: platform.PasswdWritable},
		{name: "the UID's own", file: file(0o644, passwd).Owned(platform.ArbitraryUID, 0), want: platform.PasswdWritable},
		{name: "the UID's own, read-only", file: file(0o444, passwd).Owned(platform.ArbitraryUID, 0)},
		{name: "no final newline", file: file(0o644, strings.TrimSpace(passwd)), want: platform.PasswdUnterminated},
		{name: "volume on /etc", pod: report.Pod{Mounts: []report.Mount{{Path: "/etc/"}}}, file: file(0o644, passwd), want: platform.PasswdMounted},
		{name: "containerd", profile: report.Kubernetes, file: file(0o644, passwd), want: platform.PasswdNeverAdded},
	} {
		c := start(t, testimages.Image{}, tt.profile, tt.pod, tt.file, testimages.File("/real", 0o644, passwd))
		if c.NoLoginBecause != tt.want || (c.Login == "") != (tt.want != "") {
			t.Errorf("%s: login %q because %q, want %q", tt.name, c.Login, c.NoLoginBecause, tt.want)
		}
	}
}

func TestWhatIsWritable(t *testing.T) {
	places := strings.Fields("/ /old /new /new/deep /both /work /tmp /run /dev /dev/shm /dev/stdout")
	volumes := []string{"/old", "/new/deep", "/both"}
	for _, tt := range []struct {
		name    string
		image   testimages.Image
		profile report.Profile
		pod     report.Pod
		want    string
	}{
		{name: "a missing WORKDIR is root's", image: testimages.Image{WorkingDir: "/work"}, want: "/tmp /dev/shm /dev/stdout"},
		{name: "a missing VOLUME is the UID's", image: testimages.Image{Volumes: volumes, WorkingDir: "/both"}, want: "/new /new/deep /both /tmp /dev/shm /dev/stdout"},
		{name: "containerd makes it for root", image: testimages.Image{Volumes: volumes}, profile: report.Kubernetes, want: "/tmp /dev/shm /dev/stdout"},
		{name: "a read-only root adds no tmpfs", image: testimages.Image{Volumes: volumes}, pod: report.Pod{ReadOnlyRoot: true}, want: "/dev/shm /dev/stdout"},
		{name: "systemd gets tmpfs", image: testimages.Image{Cmd: []string{"/usr/sbin/init"}}, want: "/tmp /run /dev/shm /dev/stdout"},
		{name: "an emptyDir", pod: report.Pod{ReadOnlyRoot: true, Mounts: []report.Mount{{Path: "/old", Kind: report.MountEmpty}}}, want: "/old /dev/shm /dev/stdout"},
	} {
		c := start(t, tt.image, tt.profile, tt.pod, testimages.Dir("/old", 0o755).Owned(1000, 0), testimages.Dir("/run", 0o755), testimages.Dir("/tmp", 0o1777))
		writable := slices.DeleteFunc(slices.Clone(places), func(name string) bool {
			return c.ReadOnly(name) || !c.Tree.Access(c.Identity, name).Has(rootfs.Write)
		})
		if got := strings.Join(writable, " "); got != tt.want {
			t.Errorf("%s: %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestPortsAndCapabilities(t *testing.T) {
	for profile, want := range map[report.Profile]int{report.RestrictedV2: 1024, report.RestrictedV3: 1024, report.Kubernetes: 0} {
		c := start(t, testimages.Image{}, profile, report.Pod{Capabilities: []string{"NET_BIND_SERVICE"}}, accounts...)
		if c.FirstOpenPort != want || c.Has("NET_BIND_SERVICE") || !c.Bounds("NET_BIND_SERVICE") {
			t.Errorf("%s: ports open from %d; an added capability is held: %v", profile, c.FirstOpenPort, c.Has("NET_BIND_SERVICE"))
		}
	}
}

func TestMaskerKnowsTheEnvironment(t *testing.T) {
	image := testimages.Image{Env: []string{"DB_PASSWORD=tiger", "DB_URL=mysql://app:zebra@db/", "MODE=fast", "ADMIN_PASSWORD=root"}}
	c := start(t, image, "", report.Pod{Env: []report.EnvVar{{Name: "TENANT", Value: "acme", Private: true}}}, accounts...)
	if got := c.Masker.Mask("tiger zebra acme fast root"); got != "*** *** *** fast root" {
		t.Errorf("got %q", got)
	}
}
