package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func TestListedArtifactsAreSkipped(t *testing.T) {
	t.Chdir(t.TempDir()) // fix writes its map of names here
	host := testimages.Registry(t)
	image := startScript("echo hi").Push(t, host+"/shop/web:1")
	chart, err := name.ParseReference(host + "/shop/chart:1")
	if err == nil {
		err = remote.Write(chart, mutate.ConfigMediaType(empty.Image, "application/vnd.cncf.helm.config.v1+json"))
	}
	if err != nil {
		t.Fatal(err)
	}
	flags := []string{"--no-cache", "--fail-on=never"}
	for _, command := range [][]string{{"scan"}, {"fix", "--to-prefix", host + "/fixed"}} {
		got := reportOf(t, 0, "", slices.Concat(command, flags, []string{"--catalog", host + "/shop"})...).Images
		if len(got) != 1 || !strings.HasSuffix(got[0].Reference, "/web:1") {
			t.Errorf("%s reports %+v", command[0], got)
		}
	}
	// One that was named, or is all there is, does not pass.
	reportOf(t, 2, "", append([]string{"scan", "--no-cache", "--fail-on=never"}, image, chart.String())...)
	reportOf(t, 2, "", append([]string{"scan", "--no-cache", "--fail-on=never"}, image, "--catalog", host+"/shop/chart")...)
}

func TestEachNameInALayoutIsReported(t *testing.T) {
	dir := t.TempDir()
	store, err := layout.Write(dir, empty.Index)
	if err != nil {
		t.Fatal(err)
	}
	image, err := startScript("echo hi").Build()
	for _, tag := range []string{"1.4", "latest"} {
		if err == nil {
			err = store.AppendImage(image, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": tag}))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for asked, want := range map[string][]string{"": {":1.4", ":latest"}, ":1.4": {":1.4"}} {
		var got []string
		for _, result := range reportOf(t, 0, "", "scan", "--no-cache", "--fail-on=never", "oci:"+dir+asked).Images {
			got = append(got, strings.TrimPrefix(result.Reference, "oci:"+dir))
		}
		if !slices.Equal(got, want) {
			t.Errorf("asked for %q: %q, want %q", asked, got, want)
		}
	}
}

func TestAdviceNamesTheFlagOfItsSide(t *testing.T) {
	for obstacle, flag := range map[layers.Obstacle]string{layers.NeedsLogin: "authfile", layers.UntrustedCertificate: "cert-dir", layers.PlainHTTP: "tls-verify"} {
		if pull, push := adviseFlag(obstacle, false), adviseFlag(obstacle, true); !strings.Contains(pull, "--"+flag) || !strings.Contains(push, "--dest-"+flag) {
			t.Errorf("advice is %q and %q", pull, push)
		}
	}
}
