// Package scantest judges test images and compares the findings with a short list.
package scantest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

// Load reads a test image.
func Load(t testing.TB, image testimages.Image) *layers.Snapshot {
	t.Helper()
	sources, err := layers.NewClient(layers.Options{}).Open(t.Context(), image.Layout(t), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sources[0].Close() })
	snapshot, err := scanner.Load(t.Context(), sources[0].Images[0])
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

// Case is an image on top of testimages.Base and the findings that it must get.
type Case struct {
	Name string
	// Image's USER defaults to 1001, which has no account; write "0" for root.
	Image testimages.Image
	// Files become a layer above the base.
	Files []testimages.Entry
	// Script, if set, becomes the command, run under set -e from line 3 of /start.
	Script  string
	Options scanner.Options
	// Want lists findings as "SEVERITY RULE [PATH|PORT]", in any order.
	Want []string
}

// Judge scans the case's image.
func (c Case) Judge(t testing.TB) report.Image {
	t.Helper()
	image := c.Image
	if image.User == "" {
		image.User = "1001"
	}
	files := slices.Clone(c.Files)
	if c.Script != "" {
		files = append(files, testimages.File("/start", 0o755, "#!/bin/sh\nset -e\n"+c.Script+"\n"))
		image.Cmd = []string{"/start"}
	}
	image.Layers = append([]testimages.Layer{testimages.Base(), testimages.Step("RUN prepare", files...)}, image.Layers...)
	result, err := scanner.Judge(t.Context(), Load(t, image), c.Options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Run checks each case. Only the findings that keep accepts are compared.
func Run(t *testing.T, keep func(report.Finding) bool, cases ...Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			var got []string
			for _, finding := range c.Judge(t).Findings {
				if keep(finding) {
					got = append(got, spell(finding))
				}
			}
			slices.Sort(got)
			if want := slices.Sorted(slices.Values(c.Want)); !slices.Equal(got, want) {
				t.Errorf("findings:\n got %q\nwant %q", got, want)
			}
		})
	}
}

// Rule accepts the findings of one rule.
func Rule(name string) func(report.Finding) bool {
	return func(f report.Finding) bool { return f.Rule == name }
}

// Errors accepts the findings that stop an image.
func Errors(f report.Finding) bool { return f.Severity == report.Error }

func spell(f report.Finding) string {
	if f.Port != 0 {
		return fmt.Sprintf("%s %s %d", f.Severity, f.Rule, f.Port)
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Path))
}
