package needs_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

// sketch makes a small image of a corpus case: its settings and the files that it copies, with no RUN step.
// It runs as root, so that nearly every write of its code is a finding.
func sketch(t *testing.T, dir string) scantest.Case {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "Containerfile"))
	if err != nil {
		t.Fatal(err)
	}
	c := scantest.Case{Image: ti.Image{User: "0", WorkingDir: "/"}}
	for name := range strings.FieldsSeq("python3 node ruby perl php gunicorn uwsgi puma plackup httpd") {
		c.Files = append(c.Files, ti.Program("/usr/bin/"+name))
	}
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\\\n", " ")) {
		instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		words := slices.DeleteFunc(strings.Fields(rest), func(word string) bool { return strings.HasPrefix(word, "--") })
		command := []string{"sh", "-c", rest}
		_ = json.Unmarshal([]byte(rest), &command) // what is no list is a line for the shell
		switch instruction {
		case "WORKDIR":
			c.Image.WorkingDir = rest
		case "ENV":
			c.Image.Env = append(c.Image.Env, slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "$") })...)
		case "CMD":
			c.Image.Cmd = command
		case "ENTRYPOINT":
			c.Image.Entrypoint = command
		case "COPY":
			target := words[len(words)-1]
			if !path.IsAbs(target) {
				target = c.Image.WorkingDir + "/" + target
			}
			for _, source := range words[:len(words)-1] {
				c.Files = append(c.Files, copied(filepath.Join(dir, source), target)...)
			}
		}
	}
	return c
}

func copied(source, target string) (files []ti.Entry) {
	_ = filepath.WalkDir(source, func(name string, _ fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(name); err == nil { // a directory, or a file of another stage, is left out
			below := strings.TrimPrefix(name, source)
			if below == "" && (strings.HasSuffix(target, "/") || strings.HasSuffix(target, ".")) {
				below = filepath.Base(name)
			}
			files = append(files, ti.File(path.Join(target, filepath.ToSlash(below)), 0o755, string(content)))
		}
		return nil
	})
	return files
}

var shebang = regexp.MustCompile(`^#!.*\b(sh|bash|python|node|ruby|perl|php)`)

// languageOf gives the usual extension of a script's language, or "".
func languageOf(file ti.Entry) string {
	name := strings.TrimPrefix(path.Ext(file.Header.Name), ".")
	if match := shebang.FindStringSubmatch(file.Content); match != nil {
		name = match[1]
	}
	return map[string]string{
		"sh": "sh", "bash": "sh", "py": "py", "python": "py", "js": "js", "node": "js", "php": "php",
		"rb": "rb", "ru": "rb", "ruby": "rb", "pl": "pl", "psgi": "pl", "perl": "pl",
	}[name]
}

// An edit changes a script, and not what it does.
type edit func(random *rand.Rand, language, code string) string

var (
	indent     = regexp.MustCompile(`(?m)^ +`)
	blockBreak = regexp.MustCompile(`([{;])\n\s*`)
	blockStart = regexp.MustCompile(`(?m) \{$`)
	definition = regexp.MustCompile(`(?m)^(?:(?:async )?(?:def|function|sub) (\w+)|(?:const |my \$|\$)(\w+) = |([a-z_]+)\(\) \{|([a-z_]+)=|(\w+) = )`)
)

func reformat(random *rand.Rand, language, code string) string {
	switch hasComments := strings.Contains(code, "// ") || strings.Contains(code, "# "); {
	case language == "sh":
		file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(code), "")
		if err != nil {
			return code
		}
		var out strings.Builder
		_ = syntax.NewPrinter(syntax.Indent(random.UintN(9)), syntax.BinaryNextLine(true), syntax.FunctionNextLine(true), syntax.SpaceRedirects(true)).Print(&out, file)
		return out.String()
	case strings.Contains(code, "<<"):
		return code // a here-document is text
	case language == "py":
		return indent.ReplaceAllString(code, "$0$0")
	case language == "rb" || hasComments || random.IntN(2) == 0:
		if language != "rb" {
			code = blockStart.ReplaceAllString(code, "\n{")
		}
		return indent.ReplaceAllString(code, "")
	}
	return blockBreak.ReplaceAllString(code, "$1 ")
}

func addLine(random *rand.Rand, language, code string) string {
	line := map[string]string{"sh": "zz=%q", "py": "zz = %q", "rb": "zz = %q", "js": "const zz = %q;", "pl": "my $zz = %q;", "php": "$zz = %q;"}[language]
	line = fmt.Sprintf(line, []string{"try again", "exit 1", "/var/lib/data", "if root"}[random.IntN(4)]) + "\n"
	if first, rest, _ := strings.Cut(code, "\n"); strings.HasPrefix(first, "#!") && language != "php" || first == "<?php" {
		return first + "\n" + line + rest
	} else if language == "php" {
		return code
	}
	return line + code
}

// rename gives the functions and variables of a script names that sound as if they meant something.
func rename(random *rand.Rand, _, code string) string {
	for i, match := range definition.FindAllStringSubmatch(code, -1) {
		name := strings.Join(match[1:], "")
		// A name that is also a member, a module, a keyword argument or part of a text may have a meaning elsewhere.
		elsewhere := regexp.MustCompile(`[-./:"'>]` + name + `\b|\b` + name + `[-/:"']|[(,] ?` + name + `=|import.*\b` + name + `\b|^(?:app|application)$`)
		if !elsewhere.MatchString(code) && !elsewhere.MatchString(name) {
			fresh := fmt.Sprintf("%s_%d", []string{"app_handler", "data_dir", "log_file", "x"}[random.IntN(4)], i)
			code = regexp.MustCompile(`\b`+name+`\b`).ReplaceAllString(code, fresh)
		}
	}
	return code
}

func outcome(t *testing.T, c scantest.Case) string {
	t.Helper()
	result := c.Judge(t)
	text := string(result.Verdict)
	for _, f := range result.Findings {
		if f.Severity == report.Error {
			text += fmt.Sprint(", ", f.Rule, " ", f.Path, " ", f.Port)
		}
	}
	return text
}

func TestEditsWithoutMeaningKeepTheVerdict(t *testing.T) {
	recipes, _ := filepath.Glob("../../../testimages/corpus/*/*/Containerfile")
	edited, stopped := map[string]int{}, 0
	for i, recipe := range recipes {
		original := sketch(t, filepath.Dir(recipe))
		scripts := len(slices.DeleteFunc(slices.Clone(original.Files), func(file ti.Entry) bool { return languageOf(file) == "" }))
		if scripts == 0 {
			continue
		}
		want := outcome(t, original)
		if strings.HasPrefix(want, string(report.NotReady)) {
			stopped++
		}
		for name, change := range map[string]edit{"reformat": reformat, "add a line": addLine, "rename": rename} {
			if name == "rename" && scripts > 1 {
				continue // files share their names
			}
			random, variant, changed := rand.New(rand.NewPCG(14, uint64(i))), original, ""
			variant.Files = slices.Clone(original.Files)
			for at, file := range variant.Files {
				if language := languageOf(file); language != "" {
					if code := change(random, language, file.Content); code != file.Content {
						variant.Files[at], changed = ti.File(file.Header.Name, file.Header.Mode, code), changed+code
					}
				}
			}
			if changed == "" {
				continue
			}
			edited[name]++
			if got := outcome(t, variant); got != want {
				t.Errorf("%s, %s:\n got %s\nwant %s\n%s", filepath.Dir(recipe), name, got, want, changed)
			}
		}
	}
	t.Logf("%v edits, of images of which %d are stopped", edited, stopped)
	if stopped < 10 || min(edited["reformat"], edited["add a line"], edited["rename"]) < 10 {
		t.Error("too few cases are left for this test to show anything")
	}
}
