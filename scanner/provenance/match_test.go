package provenance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/testimages"
)

func load(t *testing.T, image testimages.Image) *layers.Snapshot {
	t.Helper()
	sources, err := layers.NewClient(layers.Options{}).Open(t.Context(), image.Layout(t), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sources[0].Close() })
	snapshot, err := sources[0].Images[0].Snapshot(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// recorded returns the Containerfile of a folder of testdata, and an image with one of the histories that builders wrote for it.
func recorded(t *testing.T, name string) (string, *layers.Snapshot) {
	t.Helper()
	var history []v1.History
	content, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(content, &history)
	}
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "Containerfile"))
	if err != nil {
		t.Fatal(err)
	}
	var image testimages.Image
	for _, entry := range history {
		image.Layers = append(image.Layers, testimages.Layer{Step: entry.CreatedBy, Comment: entry.Comment, Empty: entry.EmptyLayer})
	}
	if strings.Contains(name, "podman") {
		image.Labels = map[string]string{"io.buildah.version": "1.43"}
	}
	return string(text), load(t, image)
}

func match(text string, image *layers.Snapshot) (*Build, error) {
	file, err := parse("Containerfile", text)
	if err != nil {
		return nil, err
	}
	return file.Match(image)
}

func TestRecordedHistoriesMatchTheirFile(t *testing.T) {
	names, _ := filepath.Glob("testdata/*/*.json")
	if len(names) == 0 {
		t.Fatal("no histories")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			text, image := recorded(t, name)
			for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), text + "\n\n# the end\n"} {
				build, err := match(saved, image)
				if err != nil {
					t.Fatal(err)
				}
				builder := map[string]Builder{"buildah": Buildah, "podman": Buildah, "buildkit": BuildKit, "docker": Classic}
				if want := builder[strings.Split(filepath.Base(name), "-")[0]]; build.Builder != want {
					t.Errorf("builder %d, want %d", build.Builder, want)
				}
			}
		})
	}
}

func TestStepsGetTheirLayersAndPaths(t *testing.T) {
	// The layers of the lines 20 (RUN), 24 (COPY) and 26 (COPY --from). The base image has layer 0.
	for builder, want := range map[string][]int{
		"buildah-1.28-layers": {1, 3, 5}, "buildah-1.28-docker-format": {2, 4, 6}, "buildah-1.28-one-layer": {2, 2, 2}, "buildah-1.28-squashed": {0, 0, 0},
		"podman-5.8-one-layer": {2, 2, 2}, "buildkit-0.8": {4, 6, 8}, "docker-classic": {4, 5, 7},
	} {
		build, err := match(recorded(t, "testdata/every-instruction/"+builder+".json"))
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		var paths []string
		for _, step := range build.Steps {
			if slices.Contains([]int{20, 24, 26}, step.Line) {
				got, paths = append(got, step.Layer), append(paths, step.Paths...)
			}
		}
		if !slices.Equal(got, want) || !slices.Equal(paths, []string{"/opt/app/sub", "/opt/app"}) {
			t.Errorf("%s: layers %v, want %v; paths %v", builder, got, want, paths)
		}
	}
}

func TestTheHistoryTellsWhichStagesWereBuilt(t *testing.T) {
	for name, want := range map[string][]string{
		"every-instruction/buildah-1.28-target-mid": {"mid"},
		"every-instruction/buildkit-0.8":            {"mid", ""},
		"stage-by-argument/buildkit-0.8-full":       {"common", "flavour-full", ""},
	} {
		build, err := match(recorded(t, "testdata/"+name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, stage := range build.Stages {
			got = append(got, stage.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: stages %q, want %q", name, got, want)
		}
	}
}

func TestAnotherFileIsRefused(t *testing.T) {
	edits := map[string][2]string{
		"another command":       {"mkdir -p /data", "mkdir -p /other"},
		"the end of a command":  {"run mkdir -p /data && \\\n  # comment\n", "RUN"},
		"another destination":   {"ADD t.tar /t", "ADD t.tar /u"},
		"a step more":           {"USER $U\n", "USER $U\nRUN true\n"},
		"a last step more":      {`CMD ["a", "b"]`, "CMD [\"a\", \"b\"]\nUSER 2"},
		"a step less":           {"RUN echo shell\n", ""},
		"a last step less":      {`CMD ["a", "b"]`, ""},
		"another start":         {`CMD ["a", "b"]`, `CMD ["b"]`},
		"another port":          {"EXPOSE 80", "EXPOSE 8080"},
		"another volume":        {"VOLUME /data /x", "VOLUME /data"},
		"steps in a new order":  {"STOPSIGNAL SIGTERM\nHEALTHCHECK --interval=5s CMD true", "HEALTHCHECK CMD true\nSTOPSIGNAL SIGTERM"},
		"another variable":      {"A=1", "A=2"},
		"another working place": {"WORKDIR sub", "WORKDIR other"},
	}
	for _, builder := range []string{"buildah-1.28-layers", "buildah-1.28-one-layer", "podman-5.8-layers", "buildkit-0.8", "docker-classic"} {
		text, image := recorded(t, "testdata/every-instruction/"+builder+".json")
		for name, edit := range edits {
			if _, err := match(strings.Replace(text, edit[0], edit[1], 1), image); err == nil || !strings.Contains(err.Error(), "did not build this image") {
				t.Errorf("%s, %s: %v", builder, name, err)
			}
		}
	}
}

func TestBuildahShowsWhereTheBaseImageEnds(t *testing.T) {
	for _, builder := range []string{"buildah-1.28-layers", "podman-5.8-layers", "podman-5.8-one-layer"} {
		text, image := recorded(t, "testdata/every-instruction/"+builder+".json")
		_, tail, _ := strings.Cut(text, "RUN echo shell\n")
		for name, other := range map[string]string{
			"another base":   strings.Replace(text, "FROM ${BASE} AS mid", "FROM debian:12 AS mid", 1),
			"only the end":   "FROM corpus-busybox\n" + tail,
			"from nothing":   "FROM scratch\n" + tail,
			"no step at all": "FROM corpus-busybox\n",
		} {
			if _, err := match(other, image); err == nil {
				t.Errorf("%s takes a file with %s", builder, name)
			}
		}
	}
}

func TestMarksOfTheBaseImagesOwnBuildDoNotCount(t *testing.T) {
	image := load(t, testimages.Image{Labels: map[string]string{"io.buildah.version": "1.33"}, Layers: []testimages.Layer{
		{Step: `/bin/sh -c #(nop) LABEL "release"="1"`, Comment: "FROM registry.example.com/builder:9"},
		{Step: "RUN |1 NAME=flash-cache /bin/bash -o pipefail -c make # buildkit", Comment: "buildkit.dockerfile.v0"},
	}})
	if _, err := match("FROM ubi9\nARG NAME\nRUN make\n", image); err != nil {
		t.Error(err)
	}
}

func TestACopyOfAnotherFileIsRefused(t *testing.T) {
	image := load(t, testimages.Image{Layers: []testimages.Layer{
		testimages.Base(),
		testimages.Step("/bin/sh -c #(nop) COPY file:"+strings.Repeat("a", 64)+" in /srv/ ", testimages.File("srv/a.sh", 0o755, "")),
	}})
	for source, fits := range map[string]bool{"a.sh": true, "bin/a.sh": true, "*.sh": true, "b.sh": false} {
		if _, err := match("FROM base\nCOPY "+source+" /srv/\n", image); (err == nil) != fits {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestWhatCannotBeMatchedSaysWhy(t *testing.T) {
	bare := load(t, testimages.Image{Layers: []testimages.Layer{{}}})
	repaired := load(t, testimages.Image{Layers: []testimages.Layer{{Step: "RUN make"}, {Step: "uidready fix sha256:1"}}})
	for _, c := range []struct {
		text  string
		image *layers.Snapshot
		want  string
	}{
		{"FROM base\nRUN make\n", bare, "no build history"},
		{"FROM base\nRUN make\n", repaired, "a repair by uidready"},
		{"", bare, "no instructions"},
		{"ARG A\n", bare, "no FROM"},
		{"RUN make\n", bare, "line 1: RUN comes before any FROM"},
		{"FROM base\nservices:\n", bare, "line 2 does not start with an instruction"},
		{"FROM base\nRUN <<EOF\nmake\n", bare, "line 2: unterminated heredoc"},
		{"\xff\xfeF\x00R\x00", bare, "UTF-16"},
	} {
		if _, err := match(c.text, c.image); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func FuzzNoFileMakesAMatchPanic(f *testing.F) {
	for _, line := range []string{"COPY []", "VOLUME []", "ONBUILD", "ONBUILD WORKDIR", "ENV a", "RUN []", "WORKDIR ${", "COPY a", "USER", "\u017fhell a"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		image := load(t, testimages.Image{Layers: []testimages.Layer{{Step: "WORKDIR /"}, {Step: line}}})
		for _, text := range []string{"FROM base\n" + line, "FROM base AS a\n" + line + "\nFROM a\n"} {
			if build, err := match(text, image); err == nil && len(build.Stages) == 0 {
				t.Error("a match without a stage")
			}
		}
	})
}
