package report

// Verdict is the answer for one image.
type Verdict string

// The verdicts.
const (
	Ready        Verdict = "ready"
	AtRisk       Verdict = "at-risk" // it loses something that a program may use
	NotReady     Verdict = "not-ready"
	Inconclusive Verdict = "inconclusive" // it fails as its own user too
	Failed       Verdict = "error"        // it could not be read, run or written
)

// Profile names the platform that an image is judged for.
type Profile string

// The profiles.
const (
	RestrictedV2 Profile = "restricted-v2"
	RestrictedV3 Profile = "restricted-v3"
	Kubernetes   Profile = "kubernetes" // an arbitrary UID under containerd
)

// Image is the result for one platform of one image, as one pod runs it.
type Image struct {
	// Reference is the resolved name, in a form that every command accepts.
	Reference string `json:"reference"`
	// Requested is the name as the user or manifest gave it, where that differs.
	Requested string `json:"requested,omitempty"`
	// Digest names the image manifest.
	Digest   string `json:"digest"`
	Platform string `json:"platform"`
	// OtherPlatforms are in the same index and were not judged.
	OtherPlatforms []string `json:"otherPlatforms,omitempty"`
	Profile        Profile  `json:"profile"`
	Verdict        Verdict  `json:"verdict"`
	// Error says why the verdict is Failed or Inconclusive.
	Error string `json:"error,omitempty"`
	// Unknowns are what could not be seen, such as an opaque binary.
	Unknowns []string  `json:"unknowns"`
	Findings []Finding `json:"findings"`
	// Notes are oddities of the image or the run that no rule covers.
	Notes []string `json:"notes,omitempty"`
	// Pod is the context that an audit judged the image in, with the values that the analysis used.
	Pod *Pod `json:"pod,omitempty"`
	// SCC is the one under which the audit judged it. It is empty where SCCs are not applied.
	SCC string `json:"scc,omitempty"`
	// UsedBy lists the audited containers that run the image in that context.
	UsedBy []ContainerRef `json:"usedBy,omitempty"`
	Fix    *Fix           `json:"fix,omitempty"`
	Trial  *Trial         `json:"trial,omitempty"`
}

// UpdateVerdict follows a change of the findings or their waivers, where the verdict rests on them.
func (i *Image) UpdateVerdict() {
	if i.Verdict != Inconclusive && i.Verdict != Failed {
		i.Verdict = VerdictOf(i.Findings)
	}
}

// VerdictOf returns the verdict that findings amount to. Waived and advisory findings do not count.
func VerdictOf(findings []Finding) Verdict {
	verdict := Ready
	for _, finding := range findings {
		switch {
		case finding.Waiver != nil:
		case finding.Severity == Error:
			return NotReady
		case finding.Severity == Warning && !finding.Advisory:
			verdict = AtRisk
		}
	}
	return verdict
}
