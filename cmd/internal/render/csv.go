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
	"action", "scc", "images",
}

// csvOwner holds the cells of an image or a workload, which each of its rows repeats.
type csvOwner struct{ kind, name, platform, digest, verdict, action, scc, images string }

// writeCSV writes a row for each finding, and one for each image or workload that has none.
func writeCSV(o *output, r *report.Report, _ Options) error {
	var rows [][]string
	add := func(owner csvOwner, findings ...report.Finding) {
		for _, finding := range findings {
			rows = append(rows, csvRow(owner, finding))
		}
	}
	for i, use := range r.Uses() {
		workload := r.Workloads[i]
		var images []string
		for _, at := range use.Images {
			images = append(images, r.Images[at].Reference+" ("+string(r.Images[at].Verdict)+")")
		}
		owner := csvOwner{
			kind: "workload", name: workload.Key(), verdict: string(workload.Verdict),
			action: string(workload.Action), scc: workload.SCC, images: strings.Join(images, " | "),
		}
		add(owner, workload.Findings...)
		if use.Incomplete {
			add(owner, report.Finding{Message: unreadText(use), Location: workload.Location})
		} else if len(workload.Findings) == 0 {
			add(owner, report.Finding{Location: workload.Location})
		}
	}
	for _, image := range r.Images {
		owner := csvOwner{kind: "image", name: image.Reference, platform: image.Platform, digest: image.Digest, verdict: string(image.Verdict)}
		add(owner, image.Findings...)
		if len(image.Findings) == 0 || image.Error != "" {
			add(owner, report.Finding{Message: image.Error})
		}
	}
	for _, notice := range r.Notices {
		add(csvOwner{kind: "notice"}, report.Finding{Severity: notice.Severity, Message: notice.Message, Location: notice.Location})
	}
	return csv.NewWriter(o).WriteAll(append([][]string{csvHeader}, rows...))
}

func csvRow(owner csvOwner, finding report.Finding) []string {
	port, inBaseline := "", ""
	if finding.Port != 0 {
		port = strconv.Itoa(finding.Port)
	}
	if finding.InBaseline {
		inBaseline = "yes"
	}
	row := []string{
		owner.kind, owner.name, owner.platform, owner.digest, owner.verdict,
		finding.Rule, string(finding.Severity), finding.Path, port, finding.Message,
		strings.Join(evidenceLines(finding), " | "), originText(finding.SetBy), finding.Advice, string(finding.Cure),
		locationText(finding.Location), waiverText(finding.Waiver), inBaseline,
		owner.action, owner.scc, owner.images,
	}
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
