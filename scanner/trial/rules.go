package trial

import "github.com/uidready/uidready/scanner/report"

const runFailed = "run-failed"

// Rules describes the rule that only a run can find. Every other finding of Verify has a rule of the scanner.
func Rules() []report.Rule {
	return []report.Rule{{
		Name: runFailed, Severity: report.Error,
		Summary: "The image works as its own user and fails under an arbitrary UID, for a reason that no other rule names.",
		Doc: "`verify` ran the image as its own user and under an arbitrary UID. The second run ended, lost a port or a\n" +
			"process, or failed a check, and neither the scan nor what the first run wrote explains why.\n\n" +
			"Read the log in the report. Common causes are a test for one user name or UID, a UID too large for an archive\n" +
			"format, and the `nologin` shell in the passwd entry that CRI-O adds. If the log names a path that the process\n" +
			"must write, give it to `fix` with `--writable`.\n",
	}}
}
