package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/uidready/uidready/cmd/internal/config"
	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/testimages"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func rulesPage() string {
	var page strings.Builder
	page.WriteString("# Rules\n\n<!-- Generated from the rules by: go test ./cmd/internal/cli -run TestRulesPage -update -->\n\n" +
		"An `error` means that it will fail to start or to do its normal work. A `warning` means that it may, or that it\n" +
		"departs from the guideline, which is OpenShift's advice for creating images. `info` is worth knowing.\n" +
		"A path is *closed* if the arbitrary UID is denied. `uidready explain RULE` prints a rule's section of this page.\n")
	for _, set := range ruleSets() {
		fmt.Fprintf(&page, "\n## %s\n\n| Rule | Up to | Summary |\n|---|---|---|\n", set.Title)
		for _, rule := range set.Rules {
			fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s |\n", rule.Name, rule.Severity, rule.Summary)
		}
		for _, rule := range set.Rules {
			fmt.Fprintf(&page, "\n### %s\n\n%s\n", rule.Name, strings.ReplaceAll(strings.TrimSpace(rule.Doc), "\n## ", "\n#### "))
		}
	}
	return page.String()
}

func TestRulesPageIsCurrent(t *testing.T) {
	const file = "../../../docs/rules.md"
	if *update {
		if err := os.WriteFile(file, []byte(rulesPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); string(got) != rulesPage() {
		t.Error("docs/rules.md is stale; run: go test ./cmd/internal/cli -run TestRulesPage -update")
	}
}

func TestReadmeHasThePromisesOfExplain(t *testing.T) {
	var table strings.Builder
	for _, p := range render.Promises {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %d |\n", p.Verdict, p.Means, p.Next, p.ExitCode)
	}
	if readme, _ := os.ReadFile("../../../README.md"); !strings.Contains(string(readme), "|---|\n"+table.String()+"\n") {
		t.Errorf("the README's table of verdicts is stale; its rows should be:\n%s", &table)
	}
}

// codeBlocks returns the fenced blocks of one language in a page of the manual.
func codeBlocks(t *testing.T, page, language string) []string {
	text, err := os.ReadFile("../../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

func TestConfigsInTheManualParse(t *testing.T) {
	for _, block := range codeBlocks(t, "gate.md", "yaml") {
		if _, err := config.Parse("gate.md", block, vocabulary(newRootCommand())); err != nil {
			t.Error(err)
		}
	}
}

// TestGateGuide follows the guide's commands, each of which states its exit code, against a registry on loopback.
func TestGateGuide(t *testing.T) {
	blocks, waivers := codeBlocks(t, "gate.md", "sh"), codeBlocks(t, "gate.md", "yaml")[0]
	host := testimages.Registry(t)
	for _, tag := range []string{"1.4", "1.5"} {
		startScript("date > /app/started # "+tag).Push(t, host+"/shop/web:"+tag)
	}
	t.Chdir(t.TempDir())
	t.Setenv(cacheDirVariable, t.TempDir())
	for line := range strings.Lines(strings.Join(blocks, "")) {
		command, want, _ := strings.Cut(strings.ReplaceAll(line, "quay.io", host), "# exits ")
		if strings.Contains(want, "waiver") {
			if err := os.WriteFile(defaultConfigName, []byte(waivers), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var out strings.Builder
		if code := Run(t.Context(), strings.Fields(command)[1:], nil, &out, &out); !strings.HasPrefix(want, fmt.Sprint(code)) {
			t.Errorf("%s exits %d:\n%s", line, code, &out)
		}
	}
}

func TestTheLibraryPageQuotesExamples(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var examples string
	for _, dir := range []string{"scanner", "scanner/workload", "scanner/trial", "fixups"} {
		code, err := os.ReadFile("../../../" + dir + "/example_test.go")
		if err != nil {
			t.Fatal(err)
		}
		examples += words(string(code))
	}
	for _, block := range codeBlocks(t, "library.md", "go") {
		if !strings.Contains(examples, words(block)) {
			t.Errorf("no Example test holds this code:\n%s", block)
		}
	}
}
