package config

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
)

var words = Vocabulary{Flags: []string{"fail-on", "writable", "env"}, ImageFlags: []string{"writable", "env"}, Rules: []string{"needs-root", "numeric-user"}}

const sample = `version: 1
defaults:
  fail-on: warning
images:
  - image: quay.io/shop/*
    writable: &paths [/data, /logs]
    env: {PORT: 08080}
  - image: nginx
    writable: *paths
waivers:
  - rule: needs-root
    path: /app/
    reason: >
      the vendor
      knows
    expires: 2030-05-01
`

func TestParse(t *testing.T) {
	want := &File{
		Name:     "c.yaml",
		Defaults: []Setting{{Flag: "fail-on", Values: []string{"warning"}, Line: 3}},
		Images: []Image{
			{"quay.io/shop/*", []Setting{{"writable", []string{"/data", "/logs"}, true, 6}, {"env", []string{"PORT=08080"}, true, 7}}},
			{"nginx", []Setting{{"writable", []string{"/data", "/logs"}, true, 9}}},
		},
		Waivers: []scanner.Waiver{{
			Rule: "needs-root", Path: "/app", Reason: "the vendor knows",
			Expires: time.Date(2030, 5, 1, 0, 0, 0, 0, time.UTC), Location: &report.Location{File: "c.yaml", Line: 11},
		}},
	}
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n"), sample + "---\n"} {
		if got, err := Parse("c.yaml", text, words); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "# nothing yet\n", "defaults:\nwaivers:\n"} {
		if _, err := Parse("c.yaml", text, words); err != nil {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}

func TestParseNamesLineAndNextStep(t *testing.T) {
	for text, want := range map[string]string{
		"wavers: []":                                            `c.yaml:1: unknown key "wavers"; did you mean "waivers"?`,
		"fail-on: warning":                                      `move "fail-on" under "defaults:"`,
		"failOn: warning":                                       `move "fail-on" under "defaults:"`,
		"defaults:\n  failOn: never":                            `c.yaml:2: unknown key "failOn"; did you mean "fail-on"?`,
		"defaults:\n  fail-on:":                                 `c.yaml:2: "fail-on" has no value`,
		"defaults:\n\tfail-on: never":                           "not tabs",
		"images:\n  - image: **/web":                            "in quotes",
		"defaults: {}\ndefaults: {}":                            `c.yaml:2: "defaults" is already set in line 1`,
		"images: []\n---\nimages: []":                           "a second YAML document",
		"later: 1\nversion: 2":                                  "newer release",
		"version: one":                                          "whole number",
		"- a":                                                   `expected lines of the form "key: value"`,
		"images:\n  nginx: {}":                                  `"images" takes a list`,
		"images:\n  - writable: /a":                             "which image",
		"images:\n  - {image: a, fail-on: never}":               "use one of image, writable, env",
		"waivers:\n  - rule: needs-root":                        "c.yaml:2: this waiver gives no reason",
		"waivers:\n  - {rule: needs-root, reason: ' '}":         "gives no reason",
		"waivers:\n  - {image: '**', path: /**, reason: all}":   "every finding",
		"waivers:\n  - reason: all":                             "every finding",
		"waivers:\n  - {rule: need-root, reason: r}":            `did you mean "needs-root"?`,
		"waivers:\n  - {path: app, reason: r}":                  "start it with /",
		"waivers:\n  - {path: '/a[', reason: r}":                "not a valid pattern",
		"waivers:\n  - {path: [/a, /b], reason: r}":             "one value",
		"waivers:\n  - {path: /a, reason: r, expires: 1/2/30}":  "YYYY-MM-DD",
		"waivers:\n  - {path: /a, reason: r, expiry: tomorrow}": `did you mean "expires"?`,
	} {
		if _, err := Parse("c.yaml", text, words); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("defaults: &a\n  env: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("c.yaml", text, words)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "c.yaml") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		for _, waiver := range file.Waivers {
			if waiver.Reason == "" {
				t.Errorf("a waiver with no reason: %+v", waiver)
			}
		}
	})
}
