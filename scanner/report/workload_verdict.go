package report

import "slices"

// WorkloadVerdict is the answer for one workload.
type WorkloadVerdict string

// The verdicts of a workload. Where several apply, the last of this list wins.
const (
	WorkloadReady     WorkloadVerdict = "ready"
	WorkloadAtRisk    WorkloadVerdict = "at-risk"
	WorkloadUnchecked WorkloadVerdict = "unchecked" // one of its images was not judged
	WorkloadNotReady  WorkloadVerdict = "not-ready" // it has an error, or one of its images has
	WorkloadRejected  WorkloadVerdict = "rejected"
)

// Action is the next step for a workload.
type Action string

// The actions. Those from ActionPatch on remove errors, and the last that applies wins.
const (
	ActionNone        Action = "none"          // it runs as it is
	ActionWaived      Action = "waived"        // it is rejected, and a waiver accepts that
	ActionVerify      Action = "verify"        // it is at risk, which a run settles
	ActionCheck       Action = "check"         // one of its images has yet to be judged
	ActionPatch       Action = "patch"         // uidready patch cures it
	ActionFix         Action = "fix"           // uidready fix cures its images
	ActionFixAndPatch Action = "fix-and-patch" // it takes uidready fix, and then patch --fixed
	ActionDecide      Action = "decide"        // somebody has to choose, or to change an image's build
	ActionAdmin       Action = "admin"         // an administrator has to grant an SCC or change the nodes
)

// SetVerdicts gives each workload its Verdict and Action, from the findings of r as they are waived now.
func (r *Report) SetVerdicts() {
	for i, use := range r.Uses() {
		workload := &r.Workloads[i]
		workload.Verdict = WorkloadReady
		ofImages := map[Cure]bool{}
		judged := map[Verdict]bool{}
		for _, at := range use.Images {
			image := r.Images[at]
			judged[image.Verdict] = true
			if image.Verdict == NotReady {
				addCures(ofImages, image.Findings)
			}
		}
		own := addCures(map[Cure]bool{}, workload.Findings)
		unchecked := use.Unread || judged[Failed] || judged[Inconclusive]
		switch {
		case !workload.Admitted:
			workload.Verdict = WorkloadRejected
		case len(own) > 0 || judged[NotReady]:
			workload.Verdict = WorkloadNotReady
		case unchecked:
			workload.Verdict = WorkloadUnchecked
		case judged[AtRisk]:
			workload.Verdict = WorkloadAtRisk
		}
		switch {
		case own[CureAdmin] || ofImages[CureAdmin]:
			workload.Action = ActionAdmin
		case own[CurePerson] || ofImages[CurePerson]:
			workload.Action = ActionDecide
		case ofImages[CurePod] || own[CurePod] && (own[CureFix] || ofImages[CureFix]):
			workload.Action = ActionFixAndPatch // patch learns an image's pod settings from the report of fix.
		case own[CureFix] || ofImages[CureFix]:
			workload.Action = ActionFix
		case own[CurePod]:
			workload.Action = ActionPatch
		case !workload.Admitted:
			workload.Action = ActionWaived
		case unchecked:
			workload.Action = ActionCheck
		case judged[AtRisk]:
			workload.Action = ActionVerify
		default:
			workload.Action = ActionNone
		}
	}
}

// CureOf returns the hardest cure that the errors among findings need, or "" if there is no error.
// Waived findings do not count, and one with no known cure needs a person.
func CureOf(findings []Finding) Cure {
	needed := addCures(map[Cure]bool{}, findings)
	for _, cure := range slices.Backward(cures) {
		if needed[cure] {
			return cure
		}
	}
	return ""
}

var cures = []Cure{CureFix, CurePod, CurePerson, CureAdmin}

func addCures(needed map[Cure]bool, findings []Finding) map[Cure]bool {
	for _, finding := range findings {
		switch {
		case finding.Severity != Error || finding.Waiver != nil:
		case slices.Contains(cures, finding.Cure):
			needed[finding.Cure] = true
		default:
			needed[CurePerson] = true
		}
	}
	return needed
}
