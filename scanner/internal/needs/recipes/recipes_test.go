package recipes_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/recipes"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

func directoryWith(t *testing.T, name, content string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, content string) *recipes.Set {
	set, err := recipes.Load(directoryWith(t, "own.yaml", content))
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// documentedRecipe is the first example of the manual.
func documentedRecipe(t *testing.T) string {
	manual, err := os.ReadFile("../../../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(strings.ReplaceAll(string(manual), "\r\n", "\n"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

var ledger = map[string]string{"/usr/bin/ledgerd": "program", "/etc/ledger.ini": "[server]\nuser = app\nlisten = :80\n"}

func TestDocumentedRecipe(t *testing.T) {
	clean := documentedRecipe(t)
	c := recipeCase{Run: "ledgerd", Denied: []string{"write /var/lib/ledger", "listen 80", "root /etc/ledger.ini:2 + copy /etc/ledger.ini"}}
	for _, content := range []string{clean, "\uFEFF" + strings.ReplaceAll("---\n# ours\n\n"+clean+"\n---\n", "\n", "\r\n")} {
		result, _ := c.follow(t, load(t, content), ledger)
		c.check(t, result)
	}
}

func TestNeedsQuoteTheirDirective(t *testing.T) {
	result, _ := recipeCase{Run: "ledgerd"}.follow(t, load(t, documentedRecipe(t)), ledger)
	at := slices.IndexFunc(result.Records, func(r startup.Record) bool { return r.Op == startup.Root })
	if at < 0 {
		t.Fatal("no need for root")
	}
	need := result.Records[at]
	if e := need.Evidence; e.Text != "user = app" || !slices.Equal(e.Via, []string{"CMD"}) || need.Why != "switches to user app" {
		t.Errorf("evidence %+v, why %q", e, need.Why)
	}
	want := report.Remedy{Kind: report.CopyFile, Path: "/etc/ledger.ini", Value: `delete the line "user = app"`}
	if need.Advice != "in /etc/ledger.ini:2, "+want.Value || !slices.Equal(need.Suggest, []report.Remedy{want}) {
		t.Errorf("advice %q, remedies %+v", need.Advice, need.Suggest)
	}
}

func TestOwnRecipeReplacesBuiltin(t *testing.T) {
	c := recipeCase{Run: "cron", Denied: []string{"listen 1"}}
	result, _ := c.follow(t, load(t, "name: cron\nmatch: {programs: cron}\nneeds: {listen: 1}"), map[string]string{"/usr/bin/cron": "program"})
	c.check(t, result)
}

func TestManualListsEveryRecipe(t *testing.T) {
	manual, err := os.ReadFile("../../../../docs/recipes.md")
	set, loadErr := recipes.Load()
	if err != nil || loadErr != nil {
		t.Fatal(err, loadErr)
	}
	for _, name := range set.Names() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/recipes.md does not list %s", name)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const head = "name: x\nmatch: {programs: x}\n"
	for content, want := range map[string]string{
		head + "neds: []":                           `own.yml:3: unknown key "neds": did you mean "needs"?`,
		head + "needs:\n  - write_dir: /a":          `own.yml:4: unknown key "write_dir": did you mean "write-dir"?`,
		head + "Runtime: true":                      `did you mean "runtime"?`,
		head + "zzz: 1":                             `unknown key "zzz": use one of classpath, config, flags`,
		head + "name: y":                            `own.yml:3: the key "name" is given twice`,
		head + "runtime: often":                     `expected true or false, not "often"`,
		head + "needs: {read: /a, level: likley}":   `unknown level "likley": did you mean "likely"?`,
		head + "needs: {read: /a, write: /b}":       `"read" and "write" stand in one need`,
		head + "needs: {why: x}":                    `a need has either "needs" of its own or one of create`,
		head + "needs: {read: }":                    `own.yml:3: expected a text`,
		head + "needs: {read: $(prefx)}":            `unknown variable "prefx": did you mean "prefix"?`,
		head + "needs: {read: $(flags -c)}":         `unknown function "flags": did you mean "flag"?`,
		head + "needs: {read: $(flag)}":             `$(flag) needs an argument`,
		head + "needs: {read: $(flag -c}":           `"$(" is not closed`,
		head + "needs: {read: /a, pick: (}":         "missing closing )",
		head + "needs: {read: /a, if: $(cwd) == x}": `a condition reads`,
		head + "needs: {read: {pick: x}}":           `expected either "value" or "all"`,
		head + "vars: {a: $(b), b: $(a)}":           `the variable "a" is defined by itself`,
		head + "vars: {cwd: /}":                     `$(cwd) is built in`,
		head + "vars: &a {a: [*a]}":                 `aliases are not supported`,
		head + "config: {file: /a, syntax: yml}":    `unknown syntax "yml": did you mean`,
		head + "config: {file: /a}":                 `a config needs a "syntax"`,
		head + "---\n" + head:                       `the name "x" is taken by`,
		"name: x\nmatch: {programs: /usr/bin/x}":    `give the name without its directory: "x"`,
		"name: x":                                   `a recipe needs a "name" and a "match"`,
		"- name: x":                                 `own.yml:1: expected lines of "key: value"`,
		"name: [":                                   `own.yml: yaml: line 1`,
		"# nothing yet":                             `holds no recipe`,
	} {
		if _, err := recipes.Load(directoryWith(t, "own.yml", content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", content, err, want)
		}
	}
}

func TestLoadNeedsADirectory(t *testing.T) {
	dir := directoryWith(t, "own.yaml", "")
	for _, name := range []string{filepath.Join(dir, "missing"), filepath.Join(dir, "own.yaml")} {
		if _, err := recipes.Load(name); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestLoopsInAnImageEnd(t *testing.T) {
	for _, c := range []recipeCase{
		{Run: "nginx", Files: map[string]string{
			"/usr/bin/nginx": "program", "/etc/nginx/nginx.conf": strings.Repeat("include /etc/nginx/*.conf;\n", 20),
		}},
		{Run: "nginx", Files: map[string]string{
			"/usr/bin/nginx": "program", "/etc/nginx/nginx.conf": strings.Repeat("include nginx.conf;\n", 8) + strings.Repeat("#\n", 50_000),
		}},
		{Run: "nginx", Files: map[string]string{
			"/usr/bin/nginx": "program", "/etc/nginx/nginx.conf": strings.Repeat("a", 100_000) + "{" + strings.Repeat("b;", 40_000),
		}},
		{Run: "npm start", Dir: "/tmp", Files: map[string]string{
			"/usr/bin/npm": "program", "/tmp/package.json": `{"scripts": {"start": "npm start"}}`,
		}},
	} {
		if result, _ := c.follow(t, load(t, documentedRecipe(t)), nil); len(result.Unknowns) == 0 {
			t.Errorf("%s: the loop was not reported as unknown", c.Run)
		}
	}
}
