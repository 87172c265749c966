package report

// Summary tells how much work a fleet needs. Each image counts in exactly one of the
// fields from Ready to Unfinished, and one that is not ready counts under its hardest error.
type Summary struct {
	Images         int `json:"images"`
	Ready          int `json:"ready"`
	AtRisk         int `json:"atRisk"`
	CurableByFix   int `json:"curableByFix"`
	NeedPodSetting int `json:"needPodSetting"`
	NeedPerson     int `json:"needPerson"`
	Inconclusive   int `json:"inconclusive"`
	// Unfinished counts the images with the verdict "error".
	Unfinished int `json:"unfinished"`

	Workloads int `json:"workloads"`
	Admitted  int `json:"admitted"`
	// Actions splits the workloads by their next step.
	Actions []ActionCount `json:"actions,omitempty"`

	// Causes has the errors first, and the commonest first among those of one severity.
	Causes []Cause `json:"causes"`
	// WorkloadCauses is in the same order.
	WorkloadCauses []WorkloadCause `json:"workloadCauses,omitempty"`
	// BaseLayer is the layer whose repair would cure the most images, if several share one at fault.
	BaseLayer *BaseLayer `json:"baseLayer,omitempty"`
}

// Cause counts the images in which a rule fired at one severity.
type Cause struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Images   int      `json:"images"`
	// Subject is the path or port that the rule named in the most images, and SubjectImages their number.
	Subject       string `json:"subject,omitempty"`
	SubjectImages int    `json:"subjectImages,omitempty"`
}

// WorkloadCause counts the workloads in which a rule fired at one severity, on the pod or on one of its images.
type WorkloadCause struct {
	Rule      string   `json:"rule"`
	Severity  Severity `json:"severity"`
	Workloads int      `json:"workloads"`
	// Subject is the path, port or refused field that the rule named in the most workloads, and SubjectWorkloads their number.
	Subject          string `json:"subject,omitempty"`
	SubjectWorkloads int    `json:"subjectWorkloads,omitempty"`
}

// ActionCount counts the workloads that need one action.
type ActionCount struct {
	Action    Action `json:"action"`
	Workloads int    `json:"workloads"`
}

// Needing returns the number of workloads that need an action.
func (s Summary) Needing(action Action) int {
	for _, counted := range s.Actions {
		if counted.Action == action {
			return counted.Workloads
		}
	}
	return 0
}

// BaseLayer is a layer that causes errors in several images.
type BaseLayer struct {
	Digest string `json:"digest"`
	Step   string `json:"step,omitempty"`
	// Affects counts the images with an error from the layer, and Cures those with no other error.
	Affects int `json:"affects"`
	Cures   int `json:"cures"`
	// Example is one of those images.
	Example string `json:"example"`
}
