package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/uidready/uidready/testimages"
)

// shopWeb serves the image that the manual speaks of, and returns a function that runs one of the manual's commands on it.
func shopWeb(t *testing.T) func(command string) (code int, output string) {
	host := testimages.Registry(t)
	startScript("date > /app/data/started", testimages.Dir("/app/data", 0o755)).Push(t, host+"/shop/web:1.4")
	t.Setenv(cacheDirVariable, t.TempDir())
	return func(command string) (int, string) {
		command, _, _ = strings.Cut(strings.ReplaceAll(command, "quay.io", host), "#")
		var out strings.Builder
		code := Run(t.Context(), strings.Fields(command)[1:], nil, &out, &out)
		return code, strings.ReplaceAll(out.String(), host, "quay.io")
	}
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	run := shopWeb(t)
	command, want, _ := strings.Cut(codeBlocks(t, "../README.md", "console")[0], "\n")
	// The digest depends on the compressor, and the padding on the length of the host's name.
	loosely := func(text string) string { return regexp.MustCompile(`sha256:\w+| +`).ReplaceAllString(text, " ") }
	if code, got := run(strings.TrimPrefix(command, "$ ")); code != 1 || loosely(got) != loosely(want) {
		t.Errorf("%s exits %d and prints:\n%s", command, code, got)
	}
}

func TestRepairGuide(t *testing.T) {
	run := shopWeb(t)
	for command := range strings.Lines(codeBlocks(t, "repair.md", "sh")[0] + "uidready scan quay.io/shop/web:1.4-uid") {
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
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[)#]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(file), link[1])); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}
