package trial

import (
	_ "embed"

	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/trial/internal/compare"
)

// Rules describes the rules that only a run can find. Every other finding of Verify has a rule of the scanner.
func Rules() []report.Rule { return []report.Rule{runFailed} }

//go:embed run-failed.md
var runFailedDoc string

var runFailed = report.Rule{
	Name: "run-failed", Severity: report.Error, Doc: runFailedDoc,
	Summary: "The image works as its own user and fails under an arbitrary UID, for a reason that no other rule names.",
}

func (t *trial) unexplained(run *compare.Result) report.Finding {
	finding := report.Finding{
		Rule: runFailed.Name, Severity: report.Error, Basis: report.Observed, Cure: report.CurePerson,
		Message:  "the image works as its own user but not under an arbitrary UID",
		Advice:   "read the run's log; if it names a path that must be written, give that with --writable",
		Evidence: []report.Evidence{{Source: run.Name, Text: t.lastWords(run)}},
	}
	if run.Container.Pod.ReadOnlyRoot {
		finding.Message += " with a read-only root"
		finding.Advice = "read the run's log: a path may lack a volume, or a volume may hide a file that is needed"
	}
	return finding
}
