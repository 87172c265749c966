package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"

	"github.com/uidready/uidready/scanner/report"
)

var (
	//go:embed html/report.html
	pageTemplate string
	//go:embed html/report.css
	pageStyle string
	//go:embed html/report.js
	pageScript string
)

// page is what the template shows. It is whole without its script, which only sorts and filters.
type page struct {
	Version  string
	Overview overview
	Notices  []item
	Tables   []pageTable
	Policy   string
	Style    template.CSS
	Script   template.JS
}

type pageTable struct {
	Title    string
	IsImages bool
	Rows     []section
	// Filters name the data attributes of a row that a reader can choose by.
	Filters []string
	// Open shows the detail at once, where there is only one row.
	Open bool
}

// segment is one part of a bar that is 100 wide.
type segment struct {
	share
	Start, Width float64
}

func writeHTML(o *output, r *report.Report, options Options) error {
	summaries := map[string]string{}
	for _, rule := range options.Rules {
		summaries[rule.Name] = rule.Summary
	}
	parsed, err := template.New("report").Funcs(template.FuncMap{
		"segments":    segments,
		"percent":     func(part, whole int) float64 { return 100 * float64(part) / float64(whole) },
		"ruleSummary": func(name string) string { return summaries[name] },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	v := viewOf(r, options)
	var workloads []section
	for _, g := range v.Groups {
		workloads = append(workloads, g.Workloads...)
	}
	alone := len(workloads)+len(v.Loose) == 1
	return parsed.Execute(o, page{
		Version:  Printable(r.ToolVersion),
		Overview: v.Overview,
		Notices:  v.Notices,
		Tables: []pageTable{
			{Title: "Workloads", Rows: workloads, Filters: []string{"verdict", "namespace", "action"}, Open: alone},
			{Title: "Images", IsImages: true, Rows: v.Images, Filters: []string{"verdict"}, Open: alone && len(workloads) == 0},
		},
		// The page can load nothing and run only our script, even if some text were to slip past the template.
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'", sourceHash(pageStyle), sourceHash(pageScript)),
		Style:  template.CSS(pageStyle), //nolint:gosec // our own embedded file
		Script: template.JS(pageScript), //nolint:gosec // our own embedded file
	})
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func segments(shares []share) []segment {
	total := 0
	for _, s := range shares {
		total += s.Count
	}
	var parts []segment
	start := 0.0
	for _, s := range shares {
		width := 100 * float64(s.Count) / float64(total)
		parts = append(parts, segment{share: s, Start: start, Width: width})
		start += width
	}
	return parts
}
