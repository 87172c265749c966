package render

import (
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/report"
)

var csvHeader = []string{
	"kind", "name", "platform", "digest", "verdict",
	"rule", "severity", "path", "port", "message", "evidence", "set by", "fix", "cure", "location", "waived", "in baseline",
}

// writeCSV writes a row for each finding, and one for each image or workload that has none.
func writeCSV(o *output, r *report.Report, _ Options) error {
	var rows [][]string
	add := func(owner []string, findings ...report.Finding) {
		for _, finding := range findings {
			rows = append(rows, csvRow(owner, finding))
		}
	}
	for _, workload := range r.Workloads {
		owner := []string{"workload", workload.Key(), "", "", strings.ToLower(workloadSection(workload).Status)}
		add(owner, workload.Findings...)
		if len(workload.Findings) == 0 {
			add(owner, report.Finding{Location: workload.Location})
		}
	}
	for _, image := range r.Images {
		owner := []string{"image", image.Reference, image.Platform, image.Digest, string(image.Verdict)}
		add(owner, image.Findings...)
		if len(image.Findings) == 0 || image.Error != "" {
			add(owner, report.Finding{Message: image.Error})
		}
	}
	for _, notice := range r.Notices {
		add([]string{"notice", "", "", "", ""}, report.Finding{Severity: notice.Severity, Message: notice.Message, Location: notice.Location})
	}
	return csv.NewWriter(o).WriteAll(append([][]string{csvHeader}, rows...))
}

func csvRow(owner []string, finding report.Finding) []string {
	port, inBaseline := "", ""
	if finding.Port != 0 {
		port = strconv.Itoa(finding.Port)
	}
	if finding.InBaseline {
		inBaseline = "yes"
	}
	row := append(append([]string{}, owner...),
		finding.Rule, string(finding.Severity), finding.Path, port, finding.Message,
		strings.Join(evidenceLines(finding), " | "), originText(finding.SetBy), finding.Advice, string(finding.Cure),
		locationText(finding.Location), waiverText(finding.Waiver), inBaseline)
	for i, cell := range row {
		row[i] = spreadsheetText(cell)
	}
	return row
}

// formulaAfterSemicolon covers the spreadsheets that split a line at semicolons, as they do in much of Europe.
var formulaAfterSemicolon = strings.NewReplacer(";=", ";'=", ";+", ";'+", ";-", ";'-", ";@", ";'@", `;"`, `;'"`)

// spreadsheetText puts a quote before whatever a spreadsheet would take for a formula.
func spreadsheetText(cell string) string {
	cell = formulaAfterSemicolon.Replace(Printable(cell))
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}
