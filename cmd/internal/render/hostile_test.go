package render

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/uidready/uidready/scanner/report"
)

const hostile = "=1+1\x1b[2J\u009b\u202e\xff\r\n::error::x\n```\n# EVIL `|\\| [EVIL](http://evil.example) @EVIL " +
	`"><script>document.title="EVIL"</script><img src=EVIL>]]>{0}$(EVIL);=2+2`

// hostileFleet has text in every string that an image, a manifest or a stored report can set.
func hostileFleet(text string) *report.Report {
	r := fleet()
	fillStrings(reflect.ValueOf(r), text)
	return r
}

func fillStrings(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.Pointer:
		fillStrings(value.Elem(), text)
	case reflect.Struct:
		for _, field := range value.Fields() {
			fillStrings(field, text)
		}
	case reflect.Slice:
		for i := range value.Len() {
			fillStrings(value.Index(i), text)
		}
	case reflect.String:
		// Decode refuses other verdicts and severities, and a cure is only looked up.
		if name := value.Type().Name(); name != "Verdict" && name != "Severity" && name != "Cure" {
			value.SetString(text)
		}
	}
}

func checkPrintable(t *testing.T, what, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("%s holds a control: %q", what, text)
	}
}

func FuzzEveryFormatStaysWellFormed(f *testing.F) {
	f.Add(hostile)
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		r, out := hostileFleet(text), map[string]string{}
		for _, format := range Formats() {
			out[format] = rendered(t, format, r)
			checkPrintable(t, format, out[format])
		}
		var listing bytes.Buffer
		if err := Listing(&listing, "text", []report.PathInfo{{Path: text, Target: text, State: text + " -rw-r--r--"}}); err != nil {
			t.Fatal(err)
		}
		checkPrintable(t, "ls", listing.String())
		checkPrintable(t, "an error", ErrorMessage(errors.New(text))+strings.Join(Problems(r), ""))

		var decoded report.Report
		if err := json.Unmarshal([]byte(out["json"]), &decoded); err != nil || decoded.Images[0].Findings[0].Path != string([]rune(text)) {
			t.Errorf("JSON does not give the path back: %v", err)
		}
		if err := xml.Unmarshal([]byte(out["junit"]), new(junitSuites)); err != nil || !json.Valid([]byte(out["sarif"])) {
			t.Errorf("JUnit or SARIF is broken: %v", err)
		}
		rows, err := csv.NewReader(strings.NewReader(out["csv"])).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		formula := regexp.MustCompile(`^\s*[-=+@]|;[-=+@]`)
		for _, row := range rows {
			for _, cell := range row {
				if formula.MatchString(cell) {
					t.Errorf("a cell is a formula: %q", cell)
				}
			}
		}
		if regexp.MustCompile(`(?m)^\s*::`).MatchString(out["text"]) {
			t.Error("a line of text is a command to a CI runner")
		}
	})
}

func TestHostileTextIsNotMarkup(t *testing.T) {
	r := hostileFleet(hostile)
	if page := rendered(t, "html", r); strings.Count(page, "<script") != 1 || strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img src=EVIL&gt;") {
		t.Errorf("HTML:\n%s", page)
	}
	if text := rendered(t, "sarif", r); strings.Contains(text[strings.Index(text, `"invocations"`):strings.Index(text, `"results"`)], " [EVIL](") {
		t.Errorf("SARIF holds a link:\n%s", text)
	}
	markdown := rendered(t, "markdown", r)
	if prose := outsideCode(markdown); strings.Contains(prose, "EVIL") || !strings.Contains(prose, "NOT READY") || !strings.Contains(markdown, "EVIL") {
		t.Errorf("Markdown outside code:\n%s", prose)
	}
}

// outsideCode drops fenced blocks and code spans by CommonMark's rules, after splitting table rows as GitHub does.
func outsideCode(markdown string) string {
	var prose strings.Builder
	ticks, bar := regexp.MustCompile("`+"), regexp.MustCompile(`[^\\]\|`)
	fence := ""
	for line := range strings.Lines(markdown) {
		switch {
		case fence != "":
			if strings.HasPrefix(strings.TrimSpace(line), fence) {
				fence = ""
			}
			continue
		case strings.HasPrefix(line, "```"):
			fence = ticks.FindString(line)
			continue
		}
		cells := []string{line}
		if line[0] == '|' {
			cells = bar.Split(line, -1)
		}
		for _, cell := range cells {
			opener, from := "", 0
			for _, at := range ticks.FindAllStringIndex(cell, -1) {
				if run := cell[at[0]:at[1]]; opener == "" {
					prose.WriteString(cell[from:at[0]])
					opener, from = run, at[0]
				} else if run == opener {
					opener, from = "", at[1]
				}
			}
			prose.WriteString(cell[from:])
		}
	}
	return prose.String()
}

func TestSuggestedCommandGivesTheShellTheSameWords(t *testing.T) {
	words := []string{"uidready", "fix", "oci:my dir:$(id)'`id`", "--tls-verify=false", "--writable", "/a;b\n*"}
	file, err := syntax.NewParser().Parse(strings.NewReader(shellCommand(words...)), "")
	if err != nil || len(file.Stmts) != 1 {
		t.Fatalf("%s: %v", shellCommand(words...), err)
	}
	if got, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...); err != nil || !reflect.DeepEqual(got, words) {
		t.Errorf("the shell reads %q (%v)", got, err)
	}
}
