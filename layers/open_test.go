package layers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func TestOpenReadsTheConfig(t *testing.T) {
	image := sampleImage(false)
	image.Ports, image.Volumes = []string{"8080", "53/udp"}, []string{"/b", "a/", "/b/"}
	image.Layers[1].Step = "RUN |1 TOKEN=x /bin/sh -c make conf # buildkit"
	img := openOne(t, image.Layout(t), "").Images[0]
	want := layers.Config{
		User: "app", Env: image.Env, Cmd: image.Cmd, Healthcheck: image.Healthcheck,
		Volumes: []string{"/a", "/b"}, ExposedPorts: []string{"53/udp", "8080/tcp"},
	}
	if !reflect.DeepEqual(img.Config, want) {
		t.Errorf("config = %+v, want %+v", img.Config, want)
	}
	if img.Layers[0].Step != "COPY app /" || img.Layers[1].Step != "RUN make conf" {
		t.Errorf("layers = %+v", img.Layers)
	}
}

func TestOpenChoosesPlatforms(t *testing.T) {
	l := newRawLayout(t)
	attestation := l.add(ociManifest, l.manifest("{}"), `"platform":{"os":"unknown","architecture":"unknown"}`)
	entries := []string{attestation, l.platform("windows", "amd64", ""), l.platform("linux", "arm", "v6"), l.platform("linux", "arm", "v7"),
		l.platform("linux", "arm64", "v8"), l.platform("linux", "amd64", "v3"), l.platform("linux", "amd64", "")}
	layout := l.list(
		l.add(ociIndex, indexOf(entries...), tagged("many")),
		l.add(ociIndex, indexOf(entries[:4]...), tagged("arm")),
		l.add(ociIndex, indexOf(l.add(ociIndex, indexOf(entries...))), tagged("nested")),
		l.add(ociIndex, indexOf(entries[:2]...), tagged("windows")),
		l.add(ociManifest, l.manifest(configFor("s390x")), tagged("one")),
	)
	tests := []struct{ tag, platform, want, wantOthers, wantError string }{
		{tag: "many", want: "linux/amd64", wantOthers: "windows/amd64 linux/arm/v6 linux/arm/v7 linux/arm64/v8 linux/amd64/v3"},
		{tag: "nested", platform: "Linux/aarch64", want: "linux/arm64/v8", wantOthers: "windows/amd64 linux/arm/v6 linux/arm/v7 linux/amd64/v3 linux/amd64"},
		{tag: "arm", want: "linux/arm/v6", wantOthers: "windows/amd64 linux/arm/v7"},
		{tag: "arm", platform: "linux/arm", want: "linux/arm/v7", wantOthers: "windows/amd64 linux/arm/v6"},
		{tag: "arm", platform: "all", want: "linux/arm/v6 linux/arm/v7", wantOthers: "windows/amd64"},
		{tag: "one", want: "linux/s390x"},
		{tag: "one", platform: "linux/amd64", wantError: "no image for platform linux/amd64; it has linux/s390x"},
		{tag: "arm", platform: "linux/arm/v5", wantError: "no image for platform"},
		{tag: "windows", wantError: "only Linux images"},
		{tag: "one", platform: "arm64", wantError: "is not OS/ARCH"},
		{tag: "other", wantError: `no image is named "other"; it holds many, arm, nested, windows, one`},
	}
	for _, tt := range tests {
		t.Run(tt.tag+" "+tt.platform, func(t *testing.T) {
			if tt.wantError != "" {
				_, err := newClient().Open(t.Context(), layout+":"+tt.tag, tt.platform)
				checkSays(t, err, tt.wantError)
				return
			}
			src := openOne(t, layout+":"+tt.tag, tt.platform)
			var got []string
			for _, img := range src.Images {
				got = append(got, img.Platform)
			}
			if strings.Join(got, " ") != tt.want || strings.Join(src.OtherPlatforms, " ") != tt.wantOthers {
				t.Errorf("chose %q and left out %q", got, src.OtherPlatforms)
			}
		})
	}
}

func TestLayoutThatIsItselfAnIndex(t *testing.T) {
	l := newRawLayout(t)
	src := openOne(t, l.list(l.platform("linux", "arm64", ""), l.platform("linux", "amd64", "")), "all")
	if len(src.Images) != 2 || src.Digest == "" {
		t.Fatalf("source = %+v", src)
	}
	write(t, amended(t, src), src.Reference)
	checkHolds(t, openOne(t, l.dir, "linux/arm64").Images[0], "/arm64", "/added")
}

func TestOpenDockerArchives(t *testing.T) {
	first, second := layerWith(t, "/first"), layerWith(t, "/second")
	config := configFor("amd64", first, second, first)
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	archive := func(one, two testimages.Entry, oneName, twoName string) string {
		return tarOf(t, one, two, testimages.Symlink("again/layer.tar", "../"+oneName), member(hexOf(config)+".json", config),
			member("./manifest.json", fmt.Sprintf(`[{"Config":"%s.json","RepoTags":["app:1"],"Layers":[%q,%q,"again/layer.tar"]}]`, hexOf(config), oneName, twoName)))
	}
	with := func(name, content string) string {
		return archive(member("a/layer.tar", first), member(name, content), "a/layer.tar", name)
	}
	for name, content := range map[string]string{
		"old style":                    with("b/layer.tar", second),
		"gzipped whole":                gzipOf(with("b/layer.tar", second)),
		"zstd whole":                   string(encoder.EncodeAll([]byte(with("b/layer.tar", second)), nil)),
		"gzip layer named by digest":   with(hexOf(gzipOf(second))+".tar.gz", gzipOf(second)),
		"gzip layer named by diff ID":  with(hexOf(second)+".tar", gzipOf(second)),
		"zstd layer":                   with("b/layer.tar", string(encoder.EncodeAll([]byte(second), nil))),
		"blobs, as Docker 25 has them": with("blobs/sha256/"+hexOf(second), second),
	} {
		t.Run(name, func(t *testing.T) {
			path := tempFile(t, "image", content)
			for _, spelled := range []string{path, "docker-archive:" + path + ":docker.io/library/app:1"} {
				src := openOne(t, spelled, "")
				if want := "docker-archive:" + path + ":app:1"; src.Reference != want {
					t.Errorf("reference = %s, want %s", src.Reference, want)
				}
				checkHolds(t, src.Images[0], "/first", "/second")
			}
		})
	}
	for name, content := range map[string]string{"plain": layerWith(t, "/other"), "gzip": gzipOf(layerWith(t, "/other"))} {
		t.Run("exchanged layer, "+name, func(t *testing.T) {
			_, err := openOne(t, tempFile(t, "image.tar", with("b/layer.tar", content)), "").Images[0].Snapshot(t.Context(), nil)
			checkSays(t, err, "layer 2")
		})
	}
}

func TestAnArchiveKeepsAnImageOfAnotherName(t *testing.T) {
	layer := layerWith(t, "/file")
	path := tempFile(t, "one.tar", tarOf(t, member("layer", layer), member("a", configFor("amd64", layer)),
		member("manifest.json", `[{"Config":"a","RepoTags":["localhost/a:1"],"Layers":["layer"]}]`)))
	for _, destination := range []string{path, "docker-archive:" + path + ":b:1", "oci-archive:" + path + ":2"} {
		checkSays(t, layers.CheckReplaceable(t.Context(), destination), "localhost/a:1")
		check(t, layers.CheckReplaceable(t.Context(), destination, "docker-archive:"+path))
	}
	check(t, layers.CheckReplaceable(t.Context(), "docker-archive:"+path+":a:1"))
}

func TestOpenSeveralImages(t *testing.T) {
	layer := layerWith(t, "/file")
	path := tempFile(t, "two.tar", tarOf(t, member("layer", layer), member("a", configFor("amd64", layer)), member("b", configFor("arm64", layer)),
		member("manifest.json", `[{"Config":"a","RepoTags":["localhost/a:1"],"Layers":["layer"]},{"Config":"b","Layers":["layer"]}]`)))
	sources := openAll(t, path, "")
	if len(sources) != 2 {
		t.Fatalf("%d images", len(sources))
	}
	for _, src := range sources {
		if again := openOne(t, src.Reference, ""); again.Images[0].Digest != src.Images[0].Digest {
			t.Errorf("%s opens another image", src.Reference)
		}
	}
	checkSays(t, layers.CheckReplaceable(t.Context(), path), "would lose its other images")
	check(t, sources[0].Close())
	checkHolds(t, sources[1].Images[0], "/file")
}

func TestBrokenImageStopsNoOther(t *testing.T) {
	layer := layerWith(t, "/file")
	sources := openAll(t, tempFile(t, "two.tar", tarOf(t, member("layer", layer), member("config", configFor("amd64", layer)), member("manifest.json",
		`[{"Config":"config","RepoTags":["a:1"],"Layers":["lost"]},{"Config":"config","RepoTags":["b:1"],"Layers":["layer"]}]`))), "")
	checkSays(t, sources[0].Err, "a:1", "lost")
	checkHolds(t, sources[1].Images[0], "/file")
}

func TestIndexCannotPassWindowsOffAsLinux(t *testing.T) {
	l := newRawLayout(t)
	manifest := l.manifest(`{"os":"windows","architecture":"amd64"}`)
	_, err := newClient().Open(t.Context(), l.list(l.add(ociManifest, manifest, `"platform":{"os":"linux","architecture":"amd64"}`)), "")
	checkSays(t, err, "only Linux", "windows")
}

func TestOpenRefusesHostileSettings(t *testing.T) {
	long, volumes := strings.Repeat("/a", 2049), `"/v":{}`
	for i := range 6000 {
		volumes += fmt.Sprintf(`,"/v%d":{}`, i)
	}
	for settings, want := range map[string]string{
		`"WorkingDir":"` + long + `"`: "4096 bytes", `"Env":["HOME=` + long + `"]`: "4096 bytes", `"Volumes":{"` + long + `":{}}`: "4096 bytes",
		`"Volumes":{` + volumes + `}`: "32 KiB", `"Cmd":["` + strings.Repeat(long, 256) + `"]`: "1 MiB",
	} {
		l := newRawLayout(t)
		_, err := newClient().Open(t.Context(), l.list(l.add(ociManifest, l.manifest(`{"config":{`+settings+`}}`))), "")
		checkSays(t, err, want)
	}
}

func TestOpenRefuses(t *testing.T) {
	config := configFor("amd64")
	layoutOf := func(entry func(rawLayout) string) string {
		l := newRawLayout(t)
		return l.list(entry(l))
	}
	manifestOf := func(text string) string {
		return layoutOf(func(l rawLayout) string { return l.add(ociManifest, text) })
	}
	configOf := func(text string) string {
		return layoutOf(func(l rawLayout) string { return l.add(ociManifest, l.manifest(text)) })
	}
	tampered := func(pick func(manifest string) string) string {
		return layoutOf(func(l rawLayout) string {
			manifest := l.manifest(config)
			entry, victim := l.add(ociManifest, manifest), pick(manifest)
			check(t, os.WriteFile(l.blobPath(digestOf(victim)), []byte(strings.Replace(victim, "a", "A", 1)), 0o644))
			return entry
		})
	}
	archiveOf := func(entries ...testimages.Entry) string { return tempFile(t, "image.tar", tarOf(t, entries...)) }
	listOf := func(config string) testimages.Entry { return member("manifest.json", `[{"Config":"`+config+`"}]`) }
	whole := tarOf(t, member("big", strings.Repeat("x", 5000)), member("c", config), listOf("c"))

	for want, reference := range map[string]string{
		"no such file":                          filepath.Join(t.TempDir(), "absent.tar"),
		"not an OCI layout":                     t.TempDir(),
		"for a layout, write oci:":              "oci-archive:" + t.TempDir(),
		"for an archive, write oci-archive:":    "oci:" + archiveOf(),
		"not a tar archive":                     tempFile(t, "image.tar", "text"),
		"neither manifest.json nor index.json":  archiveOf(member("file", "")),
		"cut short":                             tempFile(t, "image.tar", whole[:3000]),
		"expands beyond the limit":              tempFile(t, "image.tgz", gzipOf(headerOnly(t, 1<<40))),
		"loop of links":                         archiveOf(testimages.Symlink("a", "b"), testimages.Symlink("b", "a"), listOf("a")),
		"../host in the archive: file does not": archiveOf(listOf("../host")),
		"config: blob sha256:" + hexOf("")[:12]: archiveOf(member(hexOf("")+".json", config), listOf(hexOf("")+".json")),
		"holds no image":                        newRawLayout(t).list(),
		"non-hex":                               newRawLayout(t).list(`{"digest":"sha256:../../x"}`),
		"has no digest":                         newRawLayout(t).list(`{}`),
		"manifest: blob":                        tampered(func(manifest string) string { return manifest }),
		"does not match its digest":             tampered(func(string) string { return config }),
		"limit of 4 MiB":                        manifestOf(strings.Repeat(" ", 5<<20)),
		"limit of 8 MiB":                        configOf(strings.Repeat(" ", 9<<20)),
		"more JSON objects":                     configOf(`{"history":[` + strings.Repeat("{},", 1e6) + `{}]}`),
		`unexpected JSON number at ".Config`:    configOf(`{"config":{"User":1}}`),
		"but the config lists 1":                configOf(configFor("amd64", "layer")),
		"schema 1":                              manifestOf(`{"schemaVersion":1}`),
		"both an index and":                     manifestOf(`{"config":{},"manifests":[]}`),
		`artifact of type chart\x1b[2J next`:    manifestOf(`{"config":{"mediaType":"chart\u001b[2J\nnext","digest":"` + digestOf("") + `"}}`),
		"501 layers":                            manifestOf(`{"config":{},"layers":[` + strings.Repeat("{},", 500) + `{}]}`),
		"nested deeper": layoutOf(func(l rawLayout) string {
			entry := l.platform("linux", "amd64", "")
			for range 5 {
				entry = l.add(ociIndex, indexOf(entry, entry))
			}
			return entry
		}),
		"more entries than": layoutOf(func(l rawLayout) string {
			return l.add(ociIndex, indexOf(slices.Repeat([]string{l.platform("linux", "amd64", "")}, 1001)...))
		}),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := newClient().Open(t.Context(), reference, "")
			checkSays(t, err, "reading "+reference, want)
		})
	}
}

func TestFailedPull(t *testing.T) {
	name := testimages.Registry(t) + "/app:1"
	_, err := newClient().Open(t.Context(), name, "")
	checkSays(t, err, "image not found", "containers-storage:"+name, "docker-daemon:"+name)
	if _, err = newClient().Open(t.Context(), "docker://"+name, ""); err == nil || strings.Contains(err.Error(), "docker-daemon") {
		t.Errorf("with an explicit transport, error = %v", err)
	}
	_, err = layers.NewClient(layers.Options{AuthFile: tempFile(t, "auth.json", "{,}")}).Open(t.Context(), name, "")
	if checkSays(t, err, "auth.json is unusable: line 1"); strings.Contains(err.Error(), "docker-daemon") {
		t.Errorf("a broken auth file is no reason to look elsewhere: %v", err)
	}
	if _, err = newClient().Open(t.Context(), "alice:hush@"+name, ""); err == nil || strings.Contains(err.Error(), "hush") {
		t.Errorf("with a password in the name, error = %v", err)
	}
}

func TestTagsAndCatalog(t *testing.T) {
	host := testimages.Registry(t)
	for _, name := range []string{"/shop/web:2", "/shop/web:1", "/shopping:1"} {
		testimages.Image{}.Push(t, host+name)
	}
	if tags, err := newClient().Tags(t.Context(), "docker://"+host+"/shop/web"); err != nil || !slices.Equal(tags, []string{"1", "2"}) {
		t.Errorf("tags = %q, %v", tags, err)
	}
	if names, err := newClient().Catalog(t.Context(), host+"/shop/"); err != nil || !slices.Equal(names, []string{host + "/shop/web"}) {
		t.Errorf("catalog = %q, %v", names, err)
	}
}

// FuzzOpenArchive covers the readers of tars, lists, manifests and configs.
func FuzzOpenArchive(f *testing.F) {
	layer := layerWith(f, "/file")
	config := configFor("amd64", layer)
	f.Add(`[{"Config":"config","RepoTags":["a:1"],"Layers":["layer"]}]`, "", config)
	f.Add("", indexOf(`{"digest":"`+digestOf(config)+`","size":1}`), config)
	f.Add(`[{"Config":"config"}]`, `{"manifests":null}`, `{"config":null,"Config":{},"history":[null]}`)
	path := filepath.Join(f.TempDir(), "image.tar")
	f.Fuzz(func(t *testing.T, list, index, config string) {
		check(t, os.WriteFile(path, []byte(tarOf(t, member("manifest.json", list), member("index.json", index), member("config", config), member("layer", layer))), 0o600))
		for _, prefix := range []string{"docker-archive:", "oci-archive:"} {
			sources, err := newClient().Open(t.Context(), prefix+path, "all")
			if err != nil {
				checkSays(t, err, "reading")
			}
			for _, src := range sources {
				result, err := layers.Amend(src, map[*layers.Image]layers.Addition{src.Images[0]: {User: new("7")}})
				if err == nil && result.Images[0].Config.User != "7" {
					t.Errorf("USER is %q after it was set", result.Images[0].Config.User)
				}
				check(t, src.Close())
			}
		}
	})
}
