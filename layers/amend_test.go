package layers_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func checkContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s\nlacks %s", text, part)
		}
	}
}

func TestAmendKeepsWhatItDoesNotKnow(t *testing.T) {
	l, layer := newRawLayout(t), layerWith(t, "/base")
	config := strings.Replace(configFor("amd64", layer), "{", `{"future":12345678901234567890,"created":"2020-01-02T03:04:05Z",`+
		`"config":{"user":"app","Env":["HOME=/","A=<&>"],"Healthcheck":{"StartInterval":5}},`, 1)
	manifest := strings.Replace(l.manifest(config, layer), `"layers":[{`, `"annotations":{"team":"shop"},"later":[1],"layers":[{"odd":true,`, 1)
	src := openOne(t, l.list(l.add(ociManifest, manifest, tagged("1"))), "")

	out := newRawLayout(t)
	got := out.read(write(t, amended(t, src), "oci:"+out.dir+":fixed"))
	checkContains(t, got, `"team":"shop"`, `"later":[1]`, `"odd":true`, `base.digest":"`+src.Images[0].Digest, `base.name":"oci:001:1"`)
	var parsed struct{ Config struct{ Digest string } }
	check(t, json.Unmarshal([]byte(got), &parsed))
	checkContains(t, out.read(parsed.Config.Digest), `"future":12345678901234567890`, `"StartInterval":5`, `"created":"2020-01-02T03:04:05Z","created_by":"repair"`)

	img := openOne(t, "oci:"+out.dir, "").Images[0]
	if img.Config.User != "1001" || !slices.Equal(img.Config.Env, []string{"HOME=/home/app", "A=<&>", "B=2"}) || img.Layers[1].Step != "repair" {
		t.Errorf("image = %+v", img)
	}
}

func TestAmendKeepsTheFamily(t *testing.T) {
	host := testimages.Registry(t)
	for vendor, docker := range map[string]bool{"vnd.docker": true, "vnd.oci": false} {
		source := sampleImage(docker).Push(t, host+"/app:"+vendor)
		result := amended(t, openOne(t, source, "all"))
		checkHolds(t, result.Images[0], "/app", "/added")
		digest := write(t, result, source+"-fixed")
		if again := amended(t, openOne(t, source, "all")); digest != again.Images[0].Digest {
			t.Errorf("the same input gave %s and %s", digest, again.Images[0].Digest)
		}
		ref, err := name.ParseReference(source + "-fixed")
		check(t, err)
		pushed, err := remote.Image(ref)
		check(t, err)
		check(t, validate.Image(pushed))
		raw, err := pushed.RawManifest()
		check(t, err)
		if strings.Count(string(raw), "application/"+vendor) != strings.Count(string(raw), "mediaType") {
			t.Errorf("families are mixed: %s", raw)
		}
		if strings.Contains(string(raw), "annotations") == docker || !docker && !strings.Contains(string(raw), `base.name":"`+source) {
			t.Errorf("the base belongs in the annotations of OCI manifests alone: %s", raw)
		}
	}
}

func TestAmendIndex(t *testing.T) {
	l := newRawLayout(t)
	platforms := []string{l.platform("linux", "amd64", ""), l.platform("linux", "arm64", ""), l.platform("windows", "386", "")}
	attestations := make([]string, 2)
	entries := slices.Clone(platforms)
	for i := range attestations {
		var subject struct{ Digest string }
		check(t, json.Unmarshal([]byte(platforms[i]), &subject))
		attestations[i] = l.manifest(fmt.Sprintf(`{"about":%d}`, i))
		entries = append(entries, l.add(ociManifest, attestations[i], `"platform":{"os":"unknown","architecture":"unknown"}`,
			`"annotations":{"vnd.docker.reference.type":"attestation-manifest","vnd.docker.reference.digest":"`+subject.Digest+`"}`))
	}
	index := strings.Replace(indexOf(entries...), "{", `{"annotations":{"team":"shop"},`, 1)
	layout := l.list(l.add(ociIndex, index))
	src := openOne(t, layout, "all")

	unchanged, err := layers.Amend(src, nil)
	check(t, err)
	pushed := testimages.Registry(t) + "/app:1"
	if got := write(t, unchanged, pushed); got != digestOf(index) || openOne(t, pushed, "all").Digest != got {
		t.Errorf("an unchanged copy has digest %s, want %s", got, digestOf(index))
	}

	result, err := layers.Amend(src, map[*layers.Image]layers.Addition{src.Images[0]: {User: new("1001")}})
	check(t, err)
	out := newRawLayout(t)
	got := out.read(write(t, result, out.dir))
	checkContains(t, got, `"team":"shop"`, `base.digest":"`+src.Digest, result.Images[0].Digest, src.Images[1].Digest, "windows", digestOf(attestations[1]))
	if strings.Contains(got, digestOf(attestations[0])) || strings.Contains(got, src.Images[0].Digest) {
		t.Errorf("the old image or its attestation is still listed: %s", got)
	}
	out.read(digestOf(`{"about":1}`))

	checkSays(t, src.CheckDestination("docker-archive:out.tar"), "choose one platform")
	one := openOne(t, layout, "linux/arm64")
	if got := write(t, one, "oci:"+t.TempDir()); got != one.Images[0].Digest {
		t.Errorf("one platform was written as %s, want its manifest", got)
	}
}
