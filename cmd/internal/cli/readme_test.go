package cli

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/testimages"
)

// serveShop serves the images that the manual speaks of, and moves to a directory with its chart.
// It returns the host that stands for quay.io. With a busybox as base, the images can be run.
func serveShop(t *testing.T, base testimages.Layer) (host string) {
	host = testimages.Registry(t)
	for name, image := range map[string]testimages.Image{
		"web:1.4":    startScript("date > /app/data/started", testimages.Dir("/app/data", 0o755)),
		"worker:2.0": startScript("date > /tmp/started"),
	} {
		image.Layers[0] = base
		image.Push(t, host+"/shop/"+name)
	}
	dir := t.TempDir()
	values, err := os.ReadFile("../../../docs/examples/chart/values.yaml")
	if err := errors.Join(err, os.CopyFS(dir+"/chart", os.DirFS("../../../docs/examples/chart")),
		os.WriteFile(dir+"/chart/values.yaml", bytes.ReplaceAll(values, []byte("quay.io"), []byte(host)), 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv(cacheDirVariable, t.TempDir())
	return host
}

// shop returns a function that runs one of the manual's commands on the images of serveShop.
func shop(t *testing.T) func(command string) (code int, output string) {
	host := serveShop(t, testimages.Base())
	return func(command string) (int, string) {
		command, _, _ = strings.Cut(strings.ReplaceAll(command, "quay.io", host), "#")
		var out strings.Builder
		code := Run(t.Context(), strings.Fields(command)[1:], nil, &out, &out)
		return code, strings.ReplaceAll(out.String(), host, "quay.io")
	}
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	blocks := codeBlocks(t, "../README.md", "console")
	run := shop(t)
	// A digest and a size depend on the compressor, and the padding on the length of the host's name.
	loosely := func(text string) string {
		return regexp.MustCompile(`sha256:\w+|\d+ (bytes|B)| +`).ReplaceAllString(text, " ")
	}
	for _, block := range blocks {
		command, want, _ := strings.Cut(block, "\n")
		want, cut := strings.CutSuffix(loosely(want), "…\n")
		if _, got := run(strings.TrimPrefix(command, "$ ")); loosely(got) != want && (!cut || !strings.HasPrefix(loosely(got), want)) {
			t.Errorf("%s prints:\n%s", command, got)
		}
	}
}

func TestRepairGuide(t *testing.T) {
	commands := codeBlocks(t, "repair.md", "sh")[0]
	run := shop(t)
	for command := range strings.Lines(commands + "uidready scan quay.io/shop/web:1.4-uid") {
		if code, output := run(command); code != 0 {
			t.Errorf("%s exits %d:\n%s", command, code, output)
		}
	}
}

func manualPages(t *testing.T) map[string]string {
	files, _ := filepath.Glob("../../../docs/*.md")
	pages := map[string]string{}
	for _, file := range append(files, "../../../README.md") {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		pages[file] = string(text)
	}
	return pages
}

// TestCommandsInTheManualParse covers those that need a cluster, an engine or the user's own files.
func TestCommandsInTheManualParse(t *testing.T) {
	commandLine := regexp.MustCompile(`(?m)(?:^ *|\| )uidready ([a-z]+ [^#|>\n]*)`)
	for file, text := range manualPages(t) {
		for _, block := range regexp.MustCompile("(?s)```sh\n.*?```").FindAllString(text, -1) {
			for _, match := range commandLine.FindAllStringSubmatch(strings.ReplaceAll(block, "\\\n", ""), -1) {
				command, args, err := newRootCommand().Find(strings.Fields(regexp.MustCompile(`'[^']*'`).ReplaceAllString(match[1], "x")))
				if err == nil {
					err = command.ParseFlags(args)
				}
				if err != nil {
					t.Errorf("%s: uidready %s: %v", file, match[1], err)
				}
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for file, text := range manualPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target, anchor := filepath.Join(filepath.Dir(file), cmp.Or(link[1], filepath.Base(file))), link[2]
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", file, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", file, target, anchor)
			}
		}
	}
}

// anchors names the headings of a page as GitHub does.
func anchors(t *testing.T, file string) (names []string) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(text), "")
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}
