package render

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/uidready/uidready/scanner/report"
)

// IsReport reports whether content is a report in the named format, of this release or an earlier one.
func IsReport(name string, content []byte) bool {
	i := slices.Index(Formats(), name)
	return i >= 0 && formats[i].recognize(content)
}

var (
	// Text starts with an image or a workload and its verdict, or with a count of workloads. Otherwise it has notices and a count, and then the gate.
	isText = regexp.MustCompile(`\A\S.*  (READY|AT RISK|NOT READY|INCONCLUSIVE|ERROR|ADMITTED|REJECTED|UNCHECKED)( (under|but|with|in) .*)?\n` +
		`|\A\d+ workloads\n +\d+ [^\w\s] ` +
		`|\A(([^\w\s] |  |0 images).*\n|\n)*\S (Passed the gate|Failed the gate|Could not finish:) .*\s*\z`).Match
	isJUnit    = regexp.MustCompile(`\A<\?xml.*\s*<testsuites name="uidready"`).Match
	isMarkdown = regexp.MustCompile(`\A## uidready\n\n\S \*\*`).Match
	isCSV      = regexp.MustCompile(`\Akind,name,platform,digest,verdict,rule,`).Match
	isHTML     = regexp.MustCompile(`\A<!DOCTYPE html>\n(<.*\n)*<title>uidready report</title>`).Match
)

func isJSON(content []byte) bool {
	_, err := report.Decode(bytes.NewReader(content))
	return err == nil
}

func isSARIF(content []byte) bool {
	var log struct {
		Runs []struct {
			Tool struct{ Driver struct{ Name string } }
		}
	}
	return json.Unmarshal(content, &log) == nil && len(log.Runs) == 1 && log.Runs[0].Tool.Driver.Name == "uidready"
}
