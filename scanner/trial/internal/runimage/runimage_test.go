package runimage

import (
	"archive/tar"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

func TestRestricted(t *testing.T) {
	snapshot := scantest.Load(t, testimages.Image{
		Cmd: []string{"true"}, Volumes: []string{"/srv/app/made", "/opt"},
		Layers: []testimages.Layer{testimages.Base(), testimages.Step("RUN", testimages.Dir("/srv/app", 0o750).Owned(7, 8))},
	})
	c, err := platform.Setup(t.Context(), snapshot, "", report.Pod{
		UID: new(int64(5000)), FSGroup: new(int64(6000)), ReadOnlyRoot: true, Capabilities: []string{"NET_BIND_SERVICE", "SYS_ADMIN"},
		Env:    []report.EnvVar{{Name: "TOKEN", Unknown: true}},
		Mounts: []report.Mount{{Path: "/home", Kind: report.MountEmpty}},
	})
	if err != nil {
		t.Fatal(err)
	}
	spec, err := Restricted(t.Context(), c, nil)
	if err != nil {
		t.Fatal(err)
	}

	var got []string
	for layer := tar.NewReader(bytes.NewReader(spec.Image.Layer)); ; {
		header, err := layer.Next()
		if err != nil {
			break
		}
		got = append(got, fmt.Sprintf("%s %o %d:%d", header.Name, header.Mode, header.Uid, header.Gid))
	}
	want := []string{
		"etc/ 755 0:0", "etc/hostname 644 0:0", "etc/hosts 644 0:0", "etc/passwd 644 0:0", "etc/resolv.conf 644 0:0",
		"home/ 2777 0:6000", "home/.wh..wh..opq 0 0:0", "srv/ 755 0:0", "srv/app/ 750 7:8", "srv/app/made/ 755 5000:0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the layer holds\n%q, want\n%q", got, want)
	}
	config := spec.Image.Config
	if _, mounted := config.Volumes["/home"]; !mounted || len(config.Volumes) != 1 || config.User != "5000:0" || !slices.Contains(config.Env, "KUBERNETES_SERVICE_PORT=443") ||
		slices.ContainsFunc(config.Env, func(v string) bool { return strings.Contains(v, report.UnknownText) }) {
		t.Errorf("got the config %+v", config)
	}
	if len(spec.Capabilities) > 0 || !slices.Equal(Withheld(c), []string{"SYS_ADMIN"}) {
		t.Errorf("added %q and withheld %q", spec.Capabilities, Withheld(c))
	}
}
