package report

// Threshold is the least severity that fails a gate.
type Threshold string

// The thresholds.
const (
	FailOnError   Threshold = "error"
	FailOnWarning Threshold = "warning"
	FailOnNever   Threshold = "never"
)

// Outcome is a gate's answer for a whole report.
type Outcome string

// The outcomes. Where several apply, the last of this list wins.
const (
	GatePassed       Outcome = "passed"
	GateInconclusive Outcome = "inconclusive" // an image fails as its own user too
	GateFailed       Outcome = "failed"       // findings at or above the threshold
	GateIncomplete   Outcome = "incomplete"   // some input could not be read, or a result not written
)

// Gate records the settings of a gate and its answer.
type Gate struct {
	FailOn        Threshold `json:"failOn"`
	FailOnUnknown bool      `json:"failOnUnknown,omitempty"`
	Outcome       Outcome   `json:"outcome"`
}

// Fails reports whether the finding fails the gate.
func (g Gate) Fails(finding Finding) bool {
	if finding.Waiver != nil || finding.InBaseline || g.FailOn == FailOnNever {
		return false
	}
	return finding.Severity == Error || finding.Severity == Warning && g.FailOn == FailOnWarning
}

// FailsNotice reports whether a notice of something that was not checked fails the gate.
func (g Gate) FailsNotice(notice Notice) bool { return g.FailOnUnknown && notice.Kind == NotChecked }
